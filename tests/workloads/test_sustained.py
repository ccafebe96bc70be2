"""Kernels that run one after another share one power cap, which sees their mean power."""

import pytest
from pytest import approx

from hwperf.calibration.borrowing import lookup_for
from hwperf.model.timer import Timer
from hwperf.ops.common.problem import Case
from hwperf.ops.matmul.problem import Matmul, MatmulKernel
from hwperf.workloads.sustained import estimate_sustained
from tests.round_numbers import PRICES, assert_fields, round_chip


@pytest.fixture
def total(constants):
    """Runs a matmul three times and a shallower one once, with the voltage held at its top."""
    path = constants("library", prices=PRICES | {"lowest_voltage": 1}, energy_scale=1, burst_s=1e-3)

    def run(power, **idling):
        hw = round_chip({"power": power})
        cases = [
            Case(Matmul.of("matmul", (1024, 1024, k), "bf16"), MatmulKernel(), Timer.GRAPH, count=n)
            for k, n in ((2048, 3), (1024, 1))
        ]
        return estimate_sustained(hw, cases, lookup_for(hw, path), **idling)

    return run


def apart(whole):
    """Adds up the kernels' own times, and the energy that they spend beside static power."""
    large, small = (term.estimate for term in whole.terms)
    joules = [e.power.chip_j + e.power.dram_j for e in (large, small)]
    return 3 * large.time_s + small.time_s, 3 * joules[0] + joules[1]


def test_without_a_cap_the_times_and_energies_add_up(total):
    """The chip draws its static 100 W while it waits for the host, too."""
    whole = total(None, waiting_s=1e-3)
    kernels_s, joules = apart(whole)
    assert_fields(whole, time_s=kernels_s + 1e-3, joules=joules + 100 * (kernels_s + 1e-3))
    low, high = total(None).band_s
    assert whole.band_s == approx((low + 1e-3, high + 1e-3))


def test_the_chip_idles_for_what_the_kernels_leave_of_the_wall_time(total):
    whole = total(None, wall_s=0.5)
    kernels_s, joules = apart(whole)
    assert_fields(whole, time_s=kernels_s, joules=joules + 100 * 0.5)


def test_the_cap_stretches_the_run_and_each_kernel_bears_its_share(total):
    """A cap of 20 W leaves 10 W spare, so the run lasts until those have paid for its energy."""
    whole = total("20 W", waiting_s=1e-4)
    kernels_s, joules = apart(whole)
    assert_fields(
        whole, time_s=joules / 10, capped_s=joules / 10 - kernels_s - 1e-4, joules=2 * joules
    )
    large, small = whole.terms
    ratio = 3 * large.estimate.power.chip_j / small.estimate.power.chip_j
    assert large.capped_s / small.capped_s == approx(ratio)
