"""A launch's counts agree with arithmetic, with an H100's counters, and with the compiler."""

import csv
import importlib
import re
import subprocess

import pytest
import torch
import triton

import hwperf
from tests.conftest import ROOT
from tests.launches import kernels
from tests.launches.stand_in import NPU, QUICK, line_with, normal, row_of, sampled, unfilled

N = 2**24
BENCHMARKS = ROOT / "benchmarks" / "launches"


def vector_add(n=N, hw="H100"):
    grid = (triton.cdiv(n, 1024),)
    return sampled(kernels.add, grid, unfilled(n), unfilled(n), unfilled(n), n, 1024, hw=hw)


def square_matmul(side, hw="H100"):
    a, b, out = (unfilled(side, side, dtype=torch.float16) for _ in range(3))
    return sampled(kernels.matmul, (side // 64,) * 2, a, b, out, side, side, 64, 32, hw=hw)


@pytest.mark.parametrize("hw", ["H100", "V100", QUICK, NPU])
def test_a_vector_add_moves_each_byte_once(hw):
    e = vector_add(hw=hw)
    assert (e.kernel, e.launches, e.programs, e.fits) == ("add", 1, N // 1024, True)
    assert (e.flops, e.dram_bytes) == (N, 3 * 4 * N)
    assert (e.load_sectors, e.store_sectors) == (2 * 4 * N // 32, 4 * N // 32)
    assert e.bound_time_s == pytest.approx(12 * N / hwperf.load(hw).dram.bandwidth)
    assert e.bound_time_s < e.time_s < 3 * e.bound_time_s


def test_a_warp_that_loads_16_bytes_a_lane_asks_for_16_sectors():
    e = vector_add()
    found = [(a["vector_bytes"], a["sectors"] / a["requests"]) for a in row_of(e)["accesses"]]
    assert found == [(16, 32 * 16 / 32)] * 3
    # An SM holds 64 warps, which are 16 programs, and there are 132 SMs.
    assert (e.occupancy, e.waves) == (1, pytest.approx(N / 1024 / (16 * 132)))
    assert e.limiter == "dram"


def test_masked_elements_are_not_counted():
    e = vector_add(1024 + 16)
    assert (e.programs, e.load_sectors, e.store_sectors) == (2, 2 * 1040 // 8, 1040 // 8)


def test_narrow_loads_touch_each_sector_several_times():
    """With an odd length, each lane still holds 4 neighbours, but loads them one at a time.

    Each of those 4 instructions then touches all 16 sectors of the warp's 128 elements.
    """
    e = vector_add(N + 1)
    assert {access["vector_bytes"] for access in row_of(e)["accesses"]} == {4}
    assert e.load_sectors == pytest.approx(4 * 2 * N / 8, rel=0.01)
    assert e.dram_bytes == pytest.approx(12 * N, rel=0.01)


@pytest.mark.parametrize(("stride", "sectors_each"), [(2, 1 / 4), (4, 1 / 2), (8, 1), (50, 1)])
def test_a_strided_load_takes_whole_sectors(stride, sectors_each):
    n = 2**20
    x, out = unfilled(n * stride), unfilled(n)
    e = sampled(kernels.strided_copy, (n // 128,), x, out, stride, 1, 128, hw="H100")
    assert (e.load_sectors, e.store_sectors, e.flops) == (n * sectors_each, n / 8, 0)
    assert row_of(e)["asked_bytes"] == 2 * 4 * n
    assert 32 * e.load_sectors + 4 * n <= 1.01 * e.dram_bytes <= 1.02 * (4 * n * stride + 4 * n)


@pytest.mark.parametrize("trips", [1, 24, 25, 1001])
def test_a_long_loop_is_sampled_and_still_adds_up(trips):
    rows, cols = 5000, 256 * trips
    e = sampled(kernels.row_sums, (rows,), unfilled(rows, cols), unfilled(rows), cols, 256)
    assert e.load_sectors == pytest.approx(rows * cols * 4 / 32, rel=1e-6)
    assert e.flops == pytest.approx(rows * (cols + 255), abs=rows)  # the loop, and then tl.sum
    assert row_of(e)["asked_bytes"] == rows * (cols + 1) * 4


def test_the_trips_of_a_loop_can_come_from_data():
    def sums(lengths):
        x, lengths, out = normal(4, 100 * 256), torch.tensor(lengths).int(), normal(4, 256)
        return sampled(kernels.ragged_sums, (4,), x, lengths, out, 100 * 256, 256)

    uneven, even = sums([0, 3, 97, 20]), sums([30, 30, 30, 30])
    assert uneven.flops == even.flops == 120 * 256
    assert row_of(uneven)["asked_bytes"] == (120 * 256 + 4 + 4 * 256) * 4
    assert uneven.time_s > even.time_s  # the launch ends with its longest program


def test_a_matmul_reads_its_operands_from_dram_once_if_they_fit_in_l2():
    e = square_matmul(1024)
    assert e.flops == 2 * 1024**3
    # Each of 16 x 16 programs loads 64 rows and 64 columns of fp16, and stores its tile.
    assert row_of(e)["asked_bytes"] == 256 * 2 * 64 * 1024 * 2 + 1024**2 * 2
    assert e.dram_bytes == pytest.approx(3 * 1024**2 * 2, rel=0.05)
    assert e.bound_time_s == pytest.approx(2 * 1024**3 / 989.4e12, rel=1e-3)


@pytest.mark.parametrize("hw", ["H100", QUICK, NPU])
def test_a_larger_matmul_takes_longer_and_never_beats_its_bound(hw):
    estimates = [square_matmul(side, hw) for side in (64, 512, 4096)]
    assert [e.flops for e in estimates] == [2 * side**3 for side in (64, 512, 4096)]
    assert estimates[0].time_s < estimates[1].time_s < estimates[2].time_s
    assert all(e.time_s > e.bound_time_s for e in estimates)


@pytest.mark.parametrize("hw", ["H100", QUICK, NPU])
def test_the_lines_add_up_to_the_launch(hw):
    for e in (vector_add(hw=hw), vector_add(16, hw), square_matmul(1024, hw)):
        assert sum(line.share for line in e.lines) == pytest.approx(1)
        assert min(line.share for line in e.lines) >= 0
        assert sum(line.bytes for line in e.lines) == row_of(e)["asked_bytes"]
        assert sum(e.parts_s.values()) == pytest.approx(e.time_s)


@pytest.mark.parametrize("hw", ["H100", QUICK, NPU])
def test_an_empty_kernel_costs_its_launch(hw):
    e = sampled(kernels.nothing, (1,), hw=hw)
    assert (e.flops, e.dram_bytes, e.limiter, row_of(e)["accesses"]) == (0, 0, "launch", [])
    assert sum(line.share for line in e.lines) == pytest.approx(1)


def test_each_line_has_its_source_and_its_bytes():
    moving = [line for line in vector_add().lines if line.bytes]
    texts = ["tl.load(x", "tl.load(y", "tl.store"]
    assert [line.line for line in moving] == [line_with(kernels.add, text) for text in texts]
    assert all(text in line.source for text, line in zip(texts, moving, strict=True))
    assert {(line.file, line.bytes) for line in moving} == {(kernels.__file__, 4 * N)}


def test_resources_are_those_that_the_compilers_tools_report(tmp_path):
    compiled = []

    def call():
        a = unfilled(1024, 1024, dtype=torch.float16)
        compiled.append(kernels.matmul[(16, 16)](a, a, torch.empty_like(a), 1024, 1024, 64, 32))

    (e,) = hwperf.kernels(call)
    (tmp_path / "a.cubin").write_bytes(compiled[0].asm["cubin"])
    command = [triton.knobs.nvidia.cuobjdump.path, "-res-usage", tmp_path / "a.cubin"]
    usage = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert e.registers == compiled[0].n_regs == int(re.search(r"REG:(\d+)", usage)[1])
    assert e.shared_bytes == compiled[0].metadata.shared > 0


def test_equal_launches_share_a_row():
    def call():
        for n in (2048, 4096, 2048, 2048, 0):
            x = torch.zeros(n, device="cuda")
            kernels.add[(n // 1024,)](x, x, torch.empty_like(x), n, 1024)

    found = [(e.programs, e.launches, e.flops) for e in hwperf.kernels(call, hw=QUICK)]
    assert found == [(2, 3, 2048), (4, 1, 4096)]  # an empty grid launches nothing


@pytest.mark.skipif(not triton.__version__.startswith("3.6."), reason="counted with Triton 3.6")
@pytest.mark.parametrize(
    ("call", "settings"),
    [
        ("pad", "planes=64 side=64 border=1 block=128"),  # masks, and addresses by division
        ("channels_last", "batch=8 channels=64 side=14 bc=64 bp=64"),  # through shared memory
        ("conv1d", "rows=64 length=4096 taps=63 block=512"),  # a long loop of narrow loads
        ("dequantise_int4", "rows=8192 cols=4096 bk=32 bn=32 warps=4"),  # a sampled grid
    ],
)
def test_counts_are_those_of_an_h100s_counters(call, settings, monkeypatch):
    with (BENCHMARKS / "h100.csv").open(encoding="utf-8") as file:
        (row,) = (r for r in csv.DictReader(file) if (r["call"], r["settings"]) == (call, settings))
    monkeypatch.syspath_prepend(BENCHMARKS)
    sizes = {name: int(size) for name, size in (each.split("=") for each in settings.split())}
    (e,) = hwperf.kernels(importlib.import_module("layout_kernels").CALLS[call], "meta", **sizes)
    exact, close = ("programs", "registers", "shared_bytes"), ("load_sectors", "store_sectors")
    assert [getattr(e, key) for key in exact] == [int(row[key]) for key in exact]
    assert [getattr(e, key) for key in close] == pytest.approx([int(row[k]) for k in close], 0.1)
    assert row_of(e)["instructions"] == pytest.approx(int(row["warp_instructions"]), rel=0.1)
    assert not e.faults
