"""No estimate may beat the hardware, and better hardware may never make one slower."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import hwperf
from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.calculators.tile.config import tile_config
from hwperf.calibration.borrowing import lookup_for
from hwperf.calibration.files import families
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
    """Gives the chip with more DRAM bandwidth, with more L2 bandwidth, and with faster units."""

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


small_sizes = st.integers(1, 40) | st.integers(1, 64).map(lambda n: 32 * n)


@given(st.tuples(small_sizes, small_sizes, small_sizes), st.sampled_from(shipped()), st.data())
def test_no_estimate_beats_its_bound(shape, hw, data):
    (a, b, c), pick = shape, lambda *choices: data.draw(st.sampled_from(choices))
    spellings = (
        f"matmul:{a}x{b}x{c},groups={pick(2, 64)},layout={pick('tn', 'tt')},b_dtype=int4,bias",
        f"conv:{a}x{b}x{c}x{pick(7, 56)}x{pick(1, 3)},stride={pick(1, 2)}",
        f"conv:{a}x{b}x{b}x14x3,groups={b},layout=nhwc",
        f"experts:{a}x{4 * b}x{c}x128x{pick(1, 8, 100)}",
        f"elementwise:{a * b * c},inputs={pick(0, 2)},pattern={pick('contiguous', 'strided')}",
        f"reduction:{a * b}x{c},along={pick('rows', 'columns')}",
        f"{pick('rmsnorm', 'layernorm')}:{a * b}x{c}",
    )
    for estimate, _count in hwperf.estimate(*spellings, hw=hw).terms:
        assert estimate.time_s > estimate.bound_time_s, estimate.problem.label
        assert sum(estimate.parts_s.values()) == approx(estimate.time_s)
        assert estimate.band_s[0] <= estimate.time_s <= estimate.band_s[1]


every_chip = pytest.mark.parametrize("hw", shipped(), ids=lambda hw: hw.name)
lengths = st.integers(1, 64) | st.integers(1, 4096).map(lambda n: 16 * n)


@every_chip
def test_no_efficiency_exceeds_one(hw):
    for family in families().values():
        values = lookup_for(hw)(family).values
        assert all(0 < v <= 1 for name, v in values.items() if name.endswith("_efficiency"))


@every_chip
def test_a_result_far_larger_than_l2_must_cross_dram(hw):
    for tile in (None, "64x64x32"):
        estimate = hwperf.matmul("32768x32768x16", hw=hw, tile=tile)
        assert estimate.time_s > 32768**2 * 2 / hw.dram.bandwidth
        assert sum(estimate.parts_s.values()) == approx(estimate.time_s)
        assert estimate.parts_s["tail"] < 0.05 * estimate.time_s


@given(st.tuples(lengths, lengths, lengths), st.sampled_from([None, "64x128x32"]), st.data())
def test_no_cold_estimate_beats_its_bound(shape, tile, data):
    for hw in data.draw(st.lists(st.sampled_from(shipped()), min_size=8, max_size=8)):
        dtype = data.draw(st.sampled_from(hw.dtypes))
        (m, n, _k) = shape
        for estimate in (
            hwperf.matmul(shape, hw=hw, dtype=dtype, tile=tile),
            hwperf.add(m * n, hw=hw),
            hwperf.estimate(f"softmax:{m}x{n}", hw=hw),
        ):
            assert not estimate.fits or estimate.time_s > estimate.bound_time_s
