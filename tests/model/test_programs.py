"""These tests work out the time of a traced Triton launch, on the round chip."""

from dataclasses import fields

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hwperf.model.programs import Placement, demand_of, time_programs
from hwperf.model.work import Work
from tests.round_numbers import (
    CHIP,
    HZ,
    MEMORY,
    POWER,
    assert_fields,
    in_arrays,
    in_floats,
    round_chip,
    soft,
)

CONSTANTS = MEMORY | POWER | {
    "dispatch_cycles": 40, "block_cycles": 500, "block_bytes_per_clock": 50, "pipe_overlap": 2,
    "issue_efficiency": 0.8, "matrix_efficiency": 0.5, "l1_line_cycles": 2, "l2_line_cycles": 3,
    "partial_sector_cycles": 0.1, "unshared_share": 0.75, "skipped_byte_cost": 0.5,
    "spill_cost": 2, "atomic_cycles": 5, "l2_latency_cycles": 200, "dram_latency_cycles": 400,
    "loads_together": 2, "barrier_cycles": 20, "tail_cost": 0.6, "core_overlap": 3,
    "latency_overlap": 0.25,
}  # fmt: skip
# The busiest core runs 16 of the 155 programs. The launch has 620 warps.
PLACEMENT = {
    "programs": 155, "cores": 10, "resident": 4, "warps": 4, "stages": 3, "longest_share": 1.5,
    "matrix_flops_per_cycle": 4096, "matrix_energy_weight": 1, "back_to_back": False,
}  # fmt: skip
SHARE = 16 / 155
WORK = {
    "flops": 3e8, "matrix_flops": 2e8, "issued_matrix_flops": 4e8, "least_bytes": 1e6,
    "partial_sectors": 3000, "atomic_sectors": 2000, "queued_atomics": 700,
    "l1_lines": 50_000, "l2_lines": 20_000, "l2_bytes": 3e6, "copied_bytes": 2e6,
    "dram_read_bytes": 640_000, "dram_write_bytes": 500_000, "skipped_bytes": 100_000,
    "spill_bytes": 256_000, "spill_l2_bytes": 64_000, "spill_dram_bytes": 5000,
    "instructions": 400_000, "float_instructions": 200_000, "integer_instructions": 100_000,
    "multiply_instructions": 50_000, "special_instructions": 30_000,
    "shared_cycles": 60_000, "conflict_cycles": 9000, "stall_cycles": 900_000,
    "barriers": 6200, "fences": 620, "round_trips": 1860, "copy_trips": 1550,
    "matrix_groups": 400, "matrix_waits": 100,
}  # fmt: skip
NO_WORK = dict.fromkeys((field.name for field in fields(Work)), 0)


def inputs(work, placement):
    return in_arrays(Work, **NO_WORK | work), in_arrays(Placement, **PLACEMENT | placement)


def demand(work, **placement):
    return in_floats(demand_of(CHIP, CONSTANTS, *inputs(work, placement)))


def timing(work, hw=CHIP, **placement):
    return in_floats(time_programs(hw, CONSTANTS, *inputs(work, placement), POWER))


def test_the_cycles_of_every_resource():
    matrix = SHARE * 4e8 / (4096 * 0.5)
    assert_fields(
        demand(WORK),
        issue=SHARE * 400_000 / 4 / 0.8,
        special=SHARE * 30_000 * 32 / 16 / 0.8,
        matrix=matrix,
        shared=SHARE * 69_000,
        l1=SHARE * (50_000 * 2 + 256_000 / 128),
        port=SHARE * (20_000 + 2 * 64_000 / 128) * 3,
        l2=(1e6 + 0.75 * 2e6 + 2 * 64_000) / 1000 + 5000 * 0.1,
        atomics=700 * 5,
        dram_bytes=640_000 + 500_000 + 0.5 * 100_000 + 2 * 5000,
        # A warp waits for a quarter of its program's dots.
        stalls=(900_000 + 6200 * 20 + 620 * 200) / 620 + matrix / 16 / 4,
        # Of 50,000 lines, 20,000 go to L2 and 5,000 to DRAM, and a wait is for two lines.
        waits=3 * (35 + 0.8 * 200 + 0.2 * 400),
        copies=10 * (200 + 400) / (3 - 1),
    )


@pytest.mark.parametrize(
    ("kind", "lanes"), [("float", 128), ("integer", 64), ("multiply", 64), ("double", 64)]
)
def test_the_slowest_lanes_set_the_rate_of_issue(kind, lanes):
    found = demand({"instructions": 100, f"{kind}_instructions": 1550})
    assert_fields(found, issue=160 * 32 / lanes / 0.8)


def test_a_wait_is_never_longer_than_one_miss_of_both_caches():
    work = {"round_trips": 620, "l1_lines": 100, "l2_lines": 100, "dram_read_bytes": 12_800}
    assert_fields(demand(work), waits=35 + 200 + 400)


@pytest.mark.parametrize(("stages", "in_flight"), [(1, 1), (2, 1), (5, 4)])
def test_more_stages_hide_more_of_a_copy(stages, in_flight):
    assert_fields(demand({"copy_trips": 155}, stages=stages), copies=600 / in_flight)


def test_every_term_of_the_time():
    t, d = timing(WORK), demand(WORK)
    # There are 3 full waves of 40, a last one of 35, and half a wave for the longest program.
    waves = 3 + 35 / 40 + 0.6 * 5 / 40 + 0.5
    latency_s = waves * (soft(2, d.stalls + d.waits, d.copies) + 600) / HZ
    cores_s = soft(3, max(d.issue, d.special), d.matrix, d.shared + d.l1) / HZ
    dram_s = (1.2e6 + 640_000 / 4) / 200e9  # the reads evict lines that the flush left dirty
    memory_s = soft(2, dram_s, d.l2 / HZ, d.port / HZ)
    overlap = 1 + 0.25 * 2  # the fourth root of 16 programs
    working_s = soft(overlap, soft(3, cores_s, memory_s), latency_s)
    assert_fields(t, waves=waves, latency_s=latency_s, cores_s=cores_s, memory_s=memory_s)
    assert_fields(t, overlap=overlap, launch_s=5e-6)
    assert_fields(t, time_s=5e-6 + soft(2, working_s, 155 * 40 / HZ, 3500 / HZ))
    assert_fields(
        t.power.activity,
        matrix_flops=4e8, vector_flops=1e8, shared_bytes=60_000 * 128, l2_bytes=2.5e6,
        dram_bytes=1.36e6, clocked_s=5e-6 + max(cores_s, soft(2, d.l2, d.port) / HZ),
    )  # fmt: skip


@pytest.mark.parametrize(
    ("programs", "waves"), [(1, 1), (40, 1), (41, 1 + 1 / 40 + 0.6 * 39 / 40), (80, 2)]
)
def test_the_only_wave_costs_a_whole_one_and_a_last_wave_most_of_one(programs, waves):
    assert_fields(timing(WORK, programs=programs, longest_share=1), waves=waves)


@pytest.mark.parametrize(("back_to_back", "launch_s"), [(False, 5e-6), (True, 2e-6)])
def test_an_empty_kernel_takes_its_launch_and_its_dispatch(back_to_back, launch_s):
    assert_fields(timing({}, back_to_back=back_to_back), time_s=launch_s + 155 * 40 / HZ)


def test_a_low_power_cap_adds_its_lost_time():
    work = {name: 1000 * count for name, count in WORK.items()}
    free, capped = timing(work), timing(work, round_chip({"power": "110 W"}))
    assert capped.power.lost_s > 0
    assert_fields(capped, time_s=free.time_s + capped.power.lost_s)


# These are left out: each divides another count, so more of it alone is no more work.
SHARES = ("copied_bytes", "l1_lines", "matrix_groups")


@given(st.sampled_from([name for name in WORK if name not in SHARES]), st.floats(1, 1000))
def test_more_work_is_never_faster(name, times):
    assert timing(WORK | {name: WORK[name] * times}).time_s >= timing(WORK).time_s * (1 - 1e-12)


@given(st.integers(1, 5000), st.integers(1, 50))
def test_more_of_the_same_programs_are_never_faster(programs, more):
    def time_s(count):
        return timing({k: v * count / 155 for k, v in WORK.items()}, programs=count).time_s

    assert time_s(programs + more) >= time_s(programs)


@given(st.integers(1, 10**6), st.floats(1, 1e11), st.floats(1, 1e14))
def test_a_cold_launch_never_beats_the_data_sheet(programs, moved, flops):
    work = {"least_bytes": moved, "dram_read_bytes": moved / 2, "dram_write_bytes": moved / 2}
    work |= dict.fromkeys(("flops", "matrix_flops", "issued_matrix_flops"), flops)
    assert timing(work, programs=programs).time_s >= max(moved / 400e9, flops / (10 * 4096 * HZ))
