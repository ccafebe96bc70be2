"""The kernels give the right results in Triton's interpreter, or on the CPU."""

import pytest

from hwperf.ops.registry import names_in
from tests.conftest import python, spawn


@pytest.mark.parametrize("options", ["", "--causal --kv-heads 1", "--window 40 --kv-len 150"])
def test_the_kernel_at_ragged_sizes(options):
    command = f"measure --kernel attention --sizes 1x2x1x16,2x2x77x32 {options} --format json"
    found = spawn(command, env={"TRITON_INTERPRET": "1"}).rows
    assert [r["provider"] for r in found] == ["torch", "triton", "naive"] * 2
    assert all(r["correct"] and r["predicted_time_s"] > r["bound_time_s"] for r in found)


OPS = names_in("collective")


def test_two_gloo_ranks(tmp_path, rows):
    launcher = ("-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1")
    options = ("--kernel", ",".join(OPS), "--sizes", "4KiB", "--device", "cpu", "--format", "json")
    saved = tmp_path / "run.json"
    outcome = python(
        *launcher, "--nproc-per-node", "2", "-m", "hwperf", "measure", *options, "--save", saved
    )
    assert [(r["kernel"], r["ranks"], r["correct"]) for r in outcome.rows] == [
        (op, 2, True) for op in OPS
    ]
    assert all(r["time_s"] > 0 and r["predicted_time_s"] > 0 for r in rows("replay", saved))


def test_torch_runs_alone_where_there_is_no_kernel_of_ours():
    command = "measure --kernel conv,reduction,elementwise --layout nhwc --format json"
    answer = spawn(command, env={"TRITON_INTERPRET": "1"})
    assert {(r["provider"], r["correct"]) for r in answer.rows} == {("torch", True)}
    assert "torch runs alone" in answer.notes and answer.rows[0]["layout"] == "nhwc"


def test_the_kernel_on_whole_and_long_rows():
    command = "measure --kernel softmax --sizes 1x1,5x33,3x200 --block 64 --format json"
    found = spawn(command, env={"TRITON_INTERPRET": "1"}).rows
    assert [(r["provider"], r["correct"]) for r in found] == [("torch", True), ("triton", True)] * 3


def test_the_norms_on_whole_and_long_rows():
    command = "measure --kernel rmsnorm,layernorm --sizes 5x33,3x200 --block 64 --format json"
    found = spawn(command, env={"TRITON_INTERPRET": "1"}).rows
    assert [(r["provider"], r["correct"]) for r in found] == [("torch", True), ("triton", True)] * 4
