"""matmul, add and tune: what they report, and the model's invariants."""

import math
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import hwperf
from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.calculators.tile.config import tile_config
from hwperf.calibration.borrowing import lookup_for
from hwperf.hardware.catalogue import shipped
from hwperf.model.timer import ESTIMATE_TIMERS
from hwperf.ops.add.problem import AddKernel, VectorAdd
from hwperf.ops.common.predictor import estimate_cases
from hwperf.ops.common.problem import Case
from hwperf.ops.matmul.problem import Matmul, kernel_with

sizes = st.integers(1, 300) | st.integers(1, 4096).map(lambda n: 16 * n) | st.integers(1, 2**24)
sides = st.sampled_from([16, 32, 64, 128, 256])
tiles = st.builds(
    tile_config, sides, sides, sides, warps=st.sampled_from([4, 8]), stages=st.integers(1, 5)
)
timers = st.sampled_from(ESTIMATE_TIMERS)
chips = st.sampled_from(shipped())


@st.composite
def matmul_cases(draw):
    hw = draw(chips)
    shape, dtype = draw(st.tuples(sizes, sizes, sizes)), draw(st.sampled_from(hw.dtypes))
    layout = draw(st.sampled_from(["nn", "nt"]))
    problem = Matmul.of("matmul", shape, dtype, layout=layout)
    return hw, Case(problem, kernel_with(draw(st.none() | tiles)), draw(timers))


def replace(model, **changes):
    return model.model_copy(update=changes)


def improved(hw, gain):
    """The chip with more DRAM bandwidth, more L2 bandwidth, or faster units."""

    def faster(unit):
        return replace(unit, fma_per_clock={k: v * gain for k, v in unit.fma_per_clock.items()})

    return [
        replace(hw, dram=replace(hw.dram, bandwidth=hw.dram.bandwidth * gain)),
        replace(hw, l2=replace(hw.l2, bytes_per_clock=hw.l2.bytes_per_clock * gain)),
        replace(hw, matrix=faster(hw.matrix), vector=faster(hw.vector)),
    ]


@given(matmul_cases())
def test_a_matmul_never_beats_the_hardware(case):
    hw, asked = case
    (e,), p = estimate_cases(hw, [asked], lookup_for(hw)), asked.problem
    if not e.fits:
        assert e.tile and e.time_s is None
        return
    unit = hw.matrix if p.dtype in hw.matrix.fma_per_clock else hw.vector
    top_rate = hw.cores * unit.per_core * unit.fma_per_clock[p.dtype] * 2 * hw.clock
    moved = (p.m * p.k + p.k * p.n + p.m * p.n) * DTYPE_BYTES[p.dtype]
    fastest_level = max(hw.dram.bandwidth, hw.l2_bytes_per_s)
    assert math.inf > e.time_s >= max(p.flops / top_rate, moved / fastest_level)


@given(matmul_cases(), st.floats(1.01, 4))
def test_better_hardware_never_slows_a_matmul(case, gain):
    hw, p = case
    before, *after = (
        estimate_cases(chip, [p], lookup_for(hw))[0].time_s or 0
        for chip in (hw, *improved(hw, gain))
    )
    assert max(after) <= before * (1 + 1e-9)


@given(chips, st.integers(1, 2**34), st.sampled_from([None, 128, 1024]), timers, st.floats(1.01, 4))
def test_an_add_obeys_the_same(hw, n, block, timer, gain):
    case = Case(VectorAdd(op="add", dtype="fp32", n=n), AddKernel(block=block), timer)
    before, *after = (
        estimate_cases(chip, [case], lookup_for(hw))[0].launched_time_s
        for chip in (hw, *improved(hw, gain))
    )
    assert math.inf > before >= 12 * n / max(hw.dram.bandwidth, hw.l2_bytes_per_s)
    assert max(after) <= before * (1 + 1e-9)


def test_tiles_waves_and_parts(rows):
    (row,) = rows("matmul 4096x4096x4096 --tile 128x256x64")
    assert (row["tiles"], row["waves"], row["tail_waste"]) == (512, 4, approx(1 - 512 / 528))
    assert row["bound_time_s"] == approx(2 * 4096**3 / 989.4e12, rel=1e-3)
    parts = ("launch_s", "start_s", "waves_s", "tail_s", "split_s", "power_s")
    assert sum(row[part] for part in parts) == approx(row["time_s"])
    assert row["time_low_s"] < row["time_s"] < row["time_high_s"]


def test_one_tile_over_a_wave_costs_most_of_another():
    full, over = (hwperf.matmul((128 * m, 256, 2048), tile="128x256") for m in (132, 133))
    assert over.time_s > 1.5 * full.time_s


def test_limiters(rows):
    found = rows("matmul 8x8x8 16x28672x4096 8192x8192x8192")
    assert [row["limiter"] for row in found] == ["launch", "dram", "matrix"]
    assert rows("add 2^27 --block 64")[0]["limiter"] == "dispatch"


def test_a_tile_that_does_not_fit_is_an_answer(rows):
    (row,) = rows("matmul 512x512x512 --tile 256x256x256")
    assert (row["fits"], row["time_s"]) == (False, None)


def test_the_power_cap_holds_an_l40s_near_its_published_rate():
    rate = hwperf.matmul("8192x8192x8192", hw="L40S", timer="graph").flops_per_s
    assert rate == approx(195e12, rel=0.15)


def test_borrowed_constants_are_named(cli, rows):
    assert "borrowed from H100" in rows("matmul 64x64x64 --hw H200")[0]["calibration"]
    assert "never been validated on A40" in cli("matmul 64x64x64 --hw A40").text
    assert rows("matmul 64x64x64")[0]["validated"]


def test_a_shapes_file_is_answered_in_order(rows, tmp_path):
    path = tmp_path / "shapes.csv"
    path.write_text("note,m,n,k,dtype,bm,bn\na,64,64,64,,,\nb,32,32,32,half,32,32\nc,64,64,64,,,\n")
    found = rows("matmul --shapes", path)
    assert [(r["m"], r["dtype"], r["provider"]) for r in found] == [
        (64, "bf16", "library"), (32, "fp16", "triton"), (64, "bf16", "library"),
    ]  # fmt: skip
    assert found[0]["time_s"] == approx(hwperf.matmul("64x64x64").time_s)


@pytest.mark.parametrize("hw", ["H100", "A100", "T4", "MI300X", "910B3"])
def test_tune_lists_what_fits_fastest_first(rows, hw):
    found = rows(f"tune 2048x2048x2048 --top 8 --hw {hw}")
    assert [r["time_s"] for r in found] == sorted(r["time_s"] for r in found) and len(found) == 8
    for r in found:
        sides = (r["bm"], r["bn"], r["bk"])
        assert hwperf.tile(sides, hw=hw, stages=r["stages"], warps=r["warps"]).fits


def test_tune_prints_triton_configs(cli):
    triton = SimpleNamespace(Config=lambda sizes, **options: sizes | options)
    configs = eval(f"[{cli('tune 4096x4096x4096 --triton').out}]", {"triton": triton})
    assert len(configs) == 5 and configs[0]["BLOCK_M"] * configs[0]["BLOCK_N"] == 128 * 256
    assert "num_warps" not in cli("tune 512x512x512 --triton --hw 910B2").out


def config(names, sides, stages=4):
    return SimpleNamespace(
        kwargs=dict(zip(names, sides, strict=True)), num_warps=8, num_stages=stages
    )


@pytest.mark.parametrize("stem", ["BLOCK_SIZE_", "BLOCK_", "B"])
def test_the_autotune_hook_finds_the_usual_names(stem):
    names = [stem + side for side in "MNK"]
    small, good, huge = (config(names, s) for s in ((16, 16, 16), (128, 256, 64), (256, 256, 256)))
    prune = hwperf.prune_configs(top=3)["early_config_prune"]
    assert prune([small, huge, good], {"M": 4096, "N": 4096}, K=4096, grid=None) == [good, small]


def test_the_autotune_hook_says_which_name_it_lacks(caplog):
    prune = hwperf.prune_configs(hw="A100")["early_config_prune"]
    configs = [config(("BM", "BN", "BK"), (64, 64, 64))]
    assert prune(configs, {"rows": 1, "N": 1, "K": 1}) == configs
    assert 'names={"m": ...}; it has: rows' in caplog.text
