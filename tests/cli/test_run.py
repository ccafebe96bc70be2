"""`hwperf run` runs a script as Python would, and reports on its launches."""

import csv
import io
import json
import math
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from rich.cells import cell_len

from tests.conftest import ROOT, spawn
from tests.launches import kernels
from tests.launches.stand_in import NPU, QUICK, line_with
from tests.round_numbers import soft

HEAD = """\
import torch, triton, triton.language as tl
from tests.launches import kernels
from tests.workloads.scripts.kernels import announce, scaled, too_slow
"""
FIRST = HEAD.count("\n") + 1  # the line at which a test's own text starts
ADD = """\
x = torch.ones(4096, device="cuda")
out = torch.empty_like(x)
kernels.add[(4,)](x, x.clone(), out, 4096, 1024)
print("sum", out.sum().item())
"""
LARGE = """\
x, a = torch.empty(2**24, device="cuda"), torch.empty(1024, 1024, device="cuda").half()
kernels.add[(2**14,)](x, torch.empty_like(x), torch.empty_like(x), 2**24, 1024)
kernels.matmul[(16, 16)](a, a.clone(), torch.empty_like(a), 1024, 1024, 64, 32)
"""
CHINESE = '''\
"""向量加一。"""
import torch, triton, triton.language as tl

@triton.jit
def add_one(x, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)  # 每个程序处理一块
    tl.store(x + at, tl.load(x + at) + 1)  # 忘了掩码

add_one[(2,)](torch.zeros(100, device="cuda"), 64)
print("完成")
'''
KEYS = """kernel launches programs registers shared_bytes occupancy flops dram_bytes load_sectors
store_sectors time_s bound_time_s limiter fits lines faults"""


@pytest.fixture
def run(cli, written):
    """Runs HEAD and the text as a script."""

    def run_text(text, *options, hw=QUICK):
        return cli(f"run --hw {hw}", written("script.py", HEAD + dedent(text)), *options)

    return run_text


def rows_despite_failure(outcome):
    assert outcome.code == 1, outcome.err
    return json.loads(outcome.out)["rows"]


def test_json_has_a_row_for_the_launch_and_the_scripts_output_goes_to_stderr(run):
    outcome = run(ADD, "--format", "json", hw="H100")
    (row,) = outcome.rows
    assert set(KEYS.split()) <= set(row)
    counts = [row[key] for key in ("kernel", "launches", "programs", "flops", "dram_bytes")]
    assert counts == ["add", 1, 4, 4096, 3 * 4 * 4096]
    assert (row["limiter"], row["fits"], row["faults"]) == ("launch", True, [])
    assert "sum 8192.0" in outcome.err


def test_the_table_follows_the_scripts_output_which_follows_the_warning(run):
    outcome = run(ADD + LARGE)
    text = outcome.text
    assert text.index("predicted") < text.index("sum 8192.0") < text.index("tl.load(x + at")
    table = outcome.out.partition("sum 8192.0")[2]
    assert max(map(cell_len, table.splitlines())) <= 80


def test_csv_has_rows_for_each_chip(run):
    outcome = run(ADD, "--hw", "H100", "--format", "csv")
    found = [(r["hardware"], r["kernel"]) for r in csv.DictReader(io.StringIO(outcome.out))]
    assert [kernel for _chip, kernel in found] == ["add", "add"]
    assert "MI300X" in found[0][0] and "H100" in found[1][0]


def test_a_changed_chip_changes_the_time(run):
    whole, halved = (
        run(LARGE, "--format", "json", "--set", f"dram.bandwidth={rate}TB/s").rows[0]
        for rate in (2, 1)
    )
    assert halved["bound_time_s"] == pytest.approx(2 * whole["bound_time_s"])
    assert halved["time_s"] > 1.5 * whole["time_s"]


def test_a_script_is_the_main_module_with_its_own_arguments_and_folder(run, written, tmp_path):
    written("beside_the_script.py", "ANSWER = 42")
    before = sys.argv[:], sys.path[:], sys.modules["__main__"], Path.cwd()
    text = """
        import os, sys, beside_the_script
        os.chdir(os.path.dirname(__file__))
        print(__name__, sys.argv[1:], beside_the_script.ANSWER, os.getcwd())
        sys.exit(0)
    """
    outcome = run(text, "--format", "json", "--", "--hw", "3", "two words")
    assert outcome.rows == []
    assert f"__main__ ['--hw', '3', 'two words'] 42 {tmp_path}" in outcome.err
    assert (sys.argv, sys.path, sys.modules["__main__"], Path.cwd()) == before


@pytest.mark.parametrize("hw", [QUICK, NPU])
def test_a_script_for_ascend_runs_on_any_chip(run, hw):
    text = "import torch_npu\n" + ADD.replace("cuda", "npu") + "torch.npu.synchronize()"
    assert "sum 8192.0" in run(text, hw=hw).text
    assert "torch_npu" not in sys.modules


def test_perf_report_prints_the_predicted_times(run):
    text = """
        from triton.testing import Benchmark, do_bench, perf_report

        @perf_report(Benchmark(["n"], [2**12, 2**27], "who", [0, 1], ["own", "torch"], "", {}))
        def sweep(n, who):
            x = torch.rand(n, device="cuda")
            return do_bench(lambda: x * 2 if who else scaled(x, 2), quantiles=[0.5, 0.2, 0.8])

        print(sweep.run(print_data=True, return_df=True).to_json(orient="values"))
    """
    outcome = run(text, "--format", "json")
    table = json.loads(next(line for line in outcome.err.splitlines() if line.startswith("[[")))
    assert [own for _n, own, _torch in table] == pytest.approx(
        [1e3 * row["time_s"] for row in outcome.rows], rel=1e-4
    )
    assert table[1][2] == pytest.approx(table[1][1], rel=0.5)  # both move the same bytes


def test_a_kernel_prints_in_the_order_of_its_programs(run):
    text = run('announce[(2,)](torch.tensor([71, 83], device="cuda"))').text
    assert 0 <= text.index("holds: 71") < text.index("holds: 83")


def test_a_fault_fails_the_command_and_the_report_is_still_printed(run):
    (row,) = rows_despite_failure(run(ADD.replace("4096, d", "4080, d"), "--format", "json"))
    found = {(f["kind"], *f["program"], f["index"]) for f in row["faults"]}
    assert found == {("out-of-bounds", 3, 4080)}
    lines = [line_with(kernels.add, text) for text in ("tl.load(x", "tl.load(y", "tl.store")]
    assert sorted(fault["line"] for fault in row["faults"]) == lines


def test_a_launch_that_is_refused_is_a_fault_and_stops_the_script(run):
    outcome = run(ADD.replace("1024)", "1024, num_warps=32)"), "--format", "json")
    (row,) = rows_despite_failure(outcome)
    assert (row["fits"], row["time_s"]) == (False, None)
    assert [fault["kind"] for fault in row["faults"]] == ["out-of-resources"]
    assert f"line {FIRST + 2}" in outcome.err and "8192" not in outcome.err


def test_an_unwritten_output_is_no_fault(run):
    notes = run(ADD.replace("(4,)", "(3,)"), "--format", "json").json["notes"]
    assert any("1,024" in each and "3,072" in each for each in notes)


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("x + x[:3]", "RuntimeError"),
        ("x.to('tpu')", "RuntimeError"),
    ],
)
def test_a_script_that_raises_shows_its_own_traceback(run, statement, error):
    outcome = run(ADD + statement, "--format", "json")
    assert len(rows_despite_failure(outcome)) == 1
    assert f'script.py", line {FIRST + 4}' in outcome.err and error in outcome.err
    assert str(ROOT / "hwperf") not in outcome.err


@pytest.mark.parametrize(
    ("text", "shown"), [("def (", "SyntaxError"), ("raise SystemExit('no luck')", "no luck")]
)
def test_a_script_that_does_not_finish_fails(run, text, shown):
    outcome = run(text)
    assert outcome.code == 1 and shown in outcome.err


def test_a_missing_script_is_refused(refusal, tmp_path):
    assert "absent.py" in refusal("run", tmp_path / "absent.py")


def test_a_check_that_is_too_large_stops_the_script_and_offers_the_full_run(run):
    text = """\
        x = too_slow()
        print("RIGHT" if (x == 2).all() else "WRONG")
    """
    outcome = run(text, "--format", "json")
    assert [row["kernel"] for row in rows_despite_failure(outcome)] == ["spin"]
    assert "--full" in outcome.err and f"line {FIRST + 1}" in outcome.err
    assert "RIGHT" not in outcome.err and "WRONG" not in outcome.err


def test_a_feature_that_cannot_be_followed_is_named_with_its_line(run):
    text = """\
        x = torch.ones(128, dtype=torch.int32, device="cuda")
        kernels.in_assembly[(1,)](x, x, 128)
        print("GOT", x[0].item())
    """
    outcome = run(text, hw="H100")
    error = " ".join(outcome.err.split())
    assert outcome.code == 1 and "GOT" not in outcome.out and "Traceback" not in error
    assert "inline_asm" in error and f"line {line_with(kernels.in_assembly, 'brev')}" in error


def test_a_script_whose_name_and_comments_are_chinese(cli, written):
    path = written("向量 加一.py", CHINESE)
    outcome = cli(f"run --hw {QUICK} --format json", path)
    (row,) = rows_despite_failure(outcome)
    assert "完成" in outcome.err
    assert {(Path(f["file"]).name, f["line"]) for f in row["faults"]} == {(path.name, 7)}
    assert any("忘了掩码" in line["source"] for line in row["lines"])


def test_a_script_that_was_moved_is_reported_under_its_new_name(cli, written):
    """Triton's cache ignores the name of a kernel's file, but the compiled kernel holds it."""
    for name in ("first.py", "second.py"):
        path = written(name, CHINESE.replace("add_one", "moved"))
        (row,) = rows_despite_failure(cli(f"run --hw {QUICK} --format json", path))
        path.unlink()
    assert {each["file"] for each in (*row["faults"], *row["lines"])} == {str(path)}


def test_a_document_that_ends_with_a_script_keeps_its_line_numbers(cli, written):
    path = written("guide.txt", "How to add one\n\nRun this:\n" + CHINESE.partition("\n")[2])
    (row,) = rows_despite_failure(cli(f"run --hw {QUICK} --format json", path))
    assert {fault["line"] for fault in row["faults"]} == {7 + 2}


@pytest.mark.parametrize("chip", ["H100", "H100 --set power=150W", QUICK, NPU])
def test_each_step_of_the_working_gives_its_result(run, chip):
    answer = run(LARGE, "--explain", "--format", "json", hw=chip).json
    for step in answer["steps"]:
        names = {"ceil": math.ceil, "floor": math.floor, "soft": soft, **step["terms"]}
        assert eval(step["formula"], names) == pytest.approx(step["value"], rel=1e-9, abs=0), step
    values = [step["value"] for step in answer["steps"]]
    assert [row["time_s"] for row in answer["rows"]] == [
        pytest.approx(min(values, key=lambda value: abs(value - row["time_s"])))
        for row in answer["rows"]
    ]
    assert len(answer["rows"]) == 2


def test_the_plot_puts_each_kernel_on_the_roofline(run, tmp_path):
    assert run(LARGE, "--plot", tmp_path / "roofline.svg").code == 0
    drawn = (tmp_path / "roofline.svg").read_text(encoding="utf-8")
    assert "add" in drawn and "matmul" in drawn


def test_a_shell_that_asks_for_tritons_interpreter_still_gets_its_compiler(written):
    path = written("script.py", HEAD + ADD)
    (row,) = spawn(f"run --hw {QUICK} --format json", path, env={"TRITON_INTERPRET": "1"}).rows
    assert row["registers"] > 0
