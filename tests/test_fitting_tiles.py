"""tile and launch against the compiler and CUDA's occupancy calculator."""

import csv
import json
from dataclasses import asdict

import pytest
from pytest import approx

import hwperf
from tests.conftest import DATA, python

CHIP_OF = {"80": "A100", "89": "L40S", "90": "H100"}
BLOCK_LIMITS = {"80": 166_912, "89": 101_376, "90": 232_448}


def table(name):
    with (DATA / name).open() as file:
        return list(csv.DictReader(file))


def analyse(row, **settings):
    sides = (row["bm"], row["bn"], row["bk"])
    return hwperf.tile(sides, warps=row["warps"], stages=row["stages"], **settings)


def test_the_lecture_table(rows, cli):
    found = rows("tile 64x64 128x128 128x256 256x256")
    assert [r["flops_per_byte"] for r in found] == approx([32, 64, 85.33, 128], abs=0.01)
    assert [r["dram_only_fraction"] for r in found] == approx([0.11, 0.22, 0.29, 0.43], abs=0.005)
    assert [r["stage_bytes"] // 1024 for r in found] == [16, 32, 48, 64]
    assert [r["max_stages"] for r in found] == [14, 7, 4, 3]
    assert "256x256 cannot hold its fp32 accumulator in registers" in cli("tile 256x256").text


def test_shared_memory_is_what_triton_allocated():
    for row in table("shared_memory.csv"):
        tile = analyse(row, hw=CHIP_OF[row["sm"]], dtype=row["dtype"])
        assert tile.shared_bytes == int(row["shared_bytes"]), row
        assert tile.fits == (int(row["shared_bytes"]) <= BLOCK_LIMITS[row["sm"]]), row


def test_the_verdict_is_what_an_h100_did():
    for row in table("triton_resources.csv"):
        assert analyse(row).fits == (row["launches"] == "1"), row


def test_the_installed_compiler_still_agrees(tmp_path):
    """If this fails after a Triton upgrade, its allocation has changed: see tile/resources.py."""
    outcome = python("benchmarks/shared_memory.py", "9", env={"TRITON_CACHE_DIR": str(tmp_path)})
    assert "9 of 9 tiles agree" in outcome.text, outcome.out


def test_a_tile_that_does_not_fit_names_the_resource_and_others_that_do(cli):
    assert (
        "needs 294,912 B of shared memory, and 232,448 B"
        in cli("tile 64x128x128 --dtype fp32 --stages 4 --warps 4").text
    )
    nearest = hwperf.tile("64x128x128", dtype="fp32", stages=4).nearest
    assert nearest and all(analyse(asdict(t), dtype="fp32").fits for t in nearest)


def test_unchecked_architectures_are_marked(rows):
    assert [rows(f"tile 64x64 --hw {hw}")[0]["checked"] for hw in ("A100", "MI300X")] == [
        True,
        False,
    ]


def test_occupancy_is_cudas():
    for row in table("occupancy.csv"):
        settings = {"hw": row["hardware"], "regs": row["regs"], "shared": row["shared_bytes"]}
        assert hwperf.launch(row["threads"], **settings).blocks_per_sm == int(row["blocks_per_sm"])


def test_a_launch_by_hand(rows):
    (row,) = rows("launch --block 5,4,2 --grid 3,2,2 --block-index 1,1,1 --thread-index 2,3,1")
    assert (row["threads"], row["warps_per_block"], row["idle_lanes"]) == (480, 2, 24)
    assert row["linear_index"] == (6 + 3 + 1) * 40 + (20 + 15 + 2)
    (row,) = rows("launch --block 256 --elements 1e6 --regs 64")
    assert (row["blocks"], row["blocks_per_sm"], row["waves"]) == (3907, 4, 8)
    assert (row["occupancy"], row["limiter"]) == (0.5, "registers")


def test_each_remedy_raises_occupancy_as_promised():
    launch = hwperf.launch(256, regs=70)
    assert [(r.setting, r.value) for r in launch.remedies] == [("registers", 64), ("threads", 224)]
    assert hwperf.launch(256, regs=64).occupancy == launch.remedies[0].occupancy == 0.5


@pytest.mark.parametrize(
    ("options", "legal"),
    [("1024 --regs 128", True), ("2048", False), ("1,1,128", False), ("32 --grid 1,70000", False)],
)
def test_launches_that_cannot_run_answer_zero(cli, options, legal):
    (row,) = json.loads(cli(f"launch --format json --block {options}").out)["rows"]
    assert (row["blocks_per_sm"], row["legal"]) == (0, legal)
