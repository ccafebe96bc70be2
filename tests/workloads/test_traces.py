"""These tests run `profile TRACE` on traces from an H100."""

import gzip
import json

import pytest

import hwperf
from tests.conftest import DATA, python

TRACES = sorted((DATA / "traces").glob("*.json.gz"))
RESNET = TRACES[-1]


def unpacked(path):
    return json.loads(gzip.decompress(path.read_bytes()))


@pytest.mark.parametrize("path", TRACES, ids=lambda path: path.name)
def test_rows_add_up_to_the_device_time_and_the_model_is_near(as_json, path):
    on_device = ("kernel", "gpu_memcpy", "gpu_memset")
    device_us = sum(e["dur"] for e in unpacked(path)["traceEvents"] if e.get("cat") in on_device)
    answer = as_json("profile", path).json
    assert sum(row["time_s"] for row in answer["rows"]) == pytest.approx(device_us / 1e6)
    assert answer["total"]["predicted_time_s"] == pytest.approx(device_us / 1e6, rel=0.1)
    lost = [row["time_s"] - row["bound_time_s"] for row in answer["rows"] if row["spelling"]]
    assert lost == sorted(lost, reverse=True)


def test_a_matmul_is_read_with_its_shape_and_layout(rows):
    """Llama 1B's logits multiply 2 x 1,024 tokens of width 2,048 by 128,256 rows of weights."""
    spelt = {row["spelling"]: row["calls"] for row in rows("profile", TRACES[1])}
    assert spelt["matmul:2048x128256x2048,layout=nt,dtype=bf16"] == 1
    assert spelt["matmul:2048x8192x2048,layout=nt,dtype=bf16"] == 2 * 16


def test_a_projection_scales_each_measured_time(rows):
    own, other = rows("profile", TRACES[1]), rows("profile --hw A100", TRACES[1])
    here, there = next(pair for pair in zip(own, other, strict=True) if pair[0]["name"] == "mm")
    ratio = there["predicted_time_s"] / here["predicted_time_s"]
    assert there["projected_time_s"] == pytest.approx(here["time_s"] * ratio)
    assert ratio == pytest.approx(989.4 / 312, rel=0.25)
    slowed = rows("profile --set dram.bandwidth=1TB/s", TRACES[1])
    assert sum(row["projected_time_s"] for row in slowed) > sum(row["time_s"] for row in own)


@pytest.fixture
def changed(written):
    def write(change):
        data = unpacked(RESNET)
        for event in data["traceEvents"]:
            change(event)
        return written("t.json", json.dumps(data))

    return write


def test_plain_text_reads_the_same_and_needs_no_torch(rows, changed):
    script = "import sys, hwperf.cli; sys.modules['torch'] = None; hwperf.cli.main()"
    plain = python("-c", script, "profile", changed(lambda event: None), "--format", "json")
    assert plain.rows == rows("profile", RESNET)


def test_an_unknown_operator_keeps_its_time(changed):
    def rename(event):
        event["name"] = event["name"].replace("aten::cudnn_convolution", "mine::[b]conv")

    p = hwperf.profile_trace(changed(rename))
    assert p.time_s == pytest.approx(hwperf.profile_trace(RESNET).time_s)
    assert "mine::[b]conv" in str(p).split("Not priced")[1]


def test_what_to_switch_on(refusal, changed):
    no_shapes = changed(lambda event: event.get("args", {}).pop("Input Dims", None))
    assert "record_shapes=True" in refusal("profile", no_shapes)
    no_device = changed(lambda event: event.get("cat") == "cpu_op" or event.pop("cat", None))
    assert "ProfilerActivity.CUDA" in refusal("profile", no_device)


def test_an_unknown_device_needs_a_chip(refusal, as_json, written):
    path = written("t.json", json.dumps(unpacked(RESNET) | {"deviceProperties": [{"name": "X9"}]}))
    assert "'X9'. Pass --hw" in refusal("profile", path)
    assert "taken to be the A100" in as_json("profile --hw A100", path).notes


def test_files_that_are_no_traces(refusal, written, tmp_path, monkeypatch):
    assert "cut short" in refusal("profile", written("a.json", '{"traceEvents": ['))
    assert "export_chrome_trace" in refusal("profile", written("b.json", "[1]"))
    (tmp_path / "c.gz").write_bytes(RESNET.read_bytes()[:999])
    assert "Cannot read" in refusal("profile", tmp_path / "c.gz")
    monkeypatch.setattr("hwperf.workloads.trace.reader.MAX_TRACE_BYTES", 1 << 20)
    assert "limit of 1 MiB" in refusal("profile", TRACES[0])
