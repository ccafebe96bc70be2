"""`tile` is checked against hand arithmetic, and against what the compiler allocated."""

import csv
import statistics
from dataclasses import asdict, replace
from types import SimpleNamespace

import pytest
from pytest import approx

import hwperf
from hwperf.calculators.tile.config import Layout, TileConfig
from hwperf.calculators.tile.model import nearest_among, smaller_settings, smaller_sides
from hwperf.calculators.tile.resources import resources
from tests.conftest import DATA, python
from tests.round_numbers import CHIP, assert_fields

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
    assert hwperf.tile("256x256").resources.accumulator_bytes == 256 * 256 * 4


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
    tile = hwperf.tile("64x128x128", dtype="fp32", stages=4)
    assert tile.resources.obstacle.needed_bytes == (4 - 1) * (64 + 128) * 128 * 4
    assert tile.resources.obstacle.available_bytes == 228 * 1024 - 1024
    nearest = tile.nearest
    assert nearest and all(analyse(asdict(t), dtype="fp32").fits for t in nearest)


def test_unchecked_architectures_are_marked(rows):
    assert [rows(f"tile 64x64 --hw {hw}")[0]["checked"] for hw in ("A100", "MI300X")] == [
        True,
        False,
    ]


def test_register_counts_are_near_what_ptxas_allotted():
    with (DATA / "triton_resources.csv").open() as file:
        compiled = [row for row in csv.DictReader(file) if row["launches"] == "1"]
    errors = []
    for row in compiled:
        sides = (row["bm"], row["bn"], row["bk"])
        used = hwperf.tile(sides, warps=row["warps"], stages=row["stages"]).resources
        errors.append(abs(used.registers / int(row["regs"]) - 1))
    assert statistics.mean(errors) < 0.07


def test_with_one_stage_a_and_b_share_an_mi300xs_memory(rows):
    """Compiled for gfx942, this tile takes what B does: 256 x 128 x 2 B."""
    (row,) = rows("tile 128x256x128 --hw MI300X --stages 1 --dtype fp16")
    assert (row["shared_bytes"], row["fits"]) == (65_536, True)


def test_tiles_against_l0c_and_l1(rows):
    found = rows("tile 128x256x256 256x256 128x256x512 --hw Atlas-A2")
    assert [(r["fits"], r["limiter"]) for r in found] == [
        (True, None),
        (False, "L0C"),
        (False, "L1"),
    ]


def test_a_tiles_intensity_beside_the_ridges():
    """The round chip does 4,096 FLOPs for 128 B of shared memory, and 204.8 for a byte of DRAM."""
    tile = hwperf.tile("64x64", hw=CHIP)
    assert_fields(tile, flops_per_byte=32, shared_ridge=32, dram_only_fraction=32 / 204.8)
    assert tile.shared_feeds and not hwperf.tile("64x32", hw=CHIP).shared_feeds
    assert hwperf.tile("512x512", hw=CHIP).dram_only_fraction == 1


@pytest.mark.parametrize(
    ("settings", "registers", "spills"),
    [
        ({"warps": 4}, 4 * 32 * 255, True),
        ({"warps": 16}, 65_536, False),
        ({"hw": "910B2"}, 0, False),
    ],
)
def test_32768_accumulators_need_more_registers_than_four_warps_have(settings, registers, spills):
    tile = hwperf.tile("128x256", **settings)
    assert (tile.block_registers, tile.accumulator_spills) == (registers, spills)


def test_an_accumulator_as_large_as_the_register_file_spills():
    assert hwperf.tile("256x256", warps=16).accumulator_spills


@pytest.mark.parametrize(
    ("settings", "registers"),
    [
        ({}, 24 + 1.14 * 64 + 2.6 * 6),
        ({"hw": "A100"}, 30 + 1.3 * 64 + 2.85 * 6),
        ({"dtype": "fp32"}, 34 + 1.84 * 64 + 2.2 * 12),
        ({"hw": "B200"}, 24 + 2.6 * 6),
        # Without tensor cores, a thread holds 85% of both sides of its 8 x 8 patch, 32 deep.
        ({"hw": hwperf.load("T4", {"triton": "3.6"})}, 10 + 64 + 0.85 * (8 + 8) * 32),
    ],
)
def test_registers_are_a_line_in_the_accumulators_and_the_loads(settings, registers):
    """Each of 128 threads has 64 accumulators, and makes 6 loads of 16 B a step in 16 bits."""
    used = hwperf.tile("64x128x32", warps=4, **settings).resources
    assert (used.wanted_registers, used.accumulator_bytes) == (round(registers), 64 * 128 * 4)


@pytest.mark.parametrize(
    ("sides", "settings", "copies"),
    [
        ("64x128x32", {"stages": 4}, [4, 4]),
        ("64x128x32", {"stages": 4, "hw": "A100"}, [3, 3]),
        ("64x128x32", {"stages": 1, "hw": "A100"}, [1, 1]),
        ("64x128x32", {"stages": 4, "hw": "V100"}, [1, 1]),
        ("64x128x32", {"stages": 4, "hw": "910B2"}, [2, 2]),
        ("64x128x32", {"stages": 4, "hw": "B200"}, [4, 4, 2]),  # The last are barriers.
        # An fp8 B that does not lie along k passes through registers.
        ("64x128x32", {"stages": 4, "dtype": "fp8"}, [4, 1]),
        # So does an operand of under 4 B a thread.
        ("16x32x16", {"stages": 4, "warps": 8}, [1, 3]),
        ("32x16x16", {"stages": 4, "warps": 8}, [3, 1]),
        ("16x16x16", {"stages": 4, "warps": 16, "dtype": "tf32"}, [3, 3]),
        # With one stage, the smaller operand may take its turn in the larger one's space.
        ("32x128x32", {"stages": 1, "dtype": "fp8"}, [0, 1]),
        ("32x16x32", {"stages": 1, "dtype": "fp8"}, [1, 0]),
        ("32x32x32", {"stages": 1, "dtype": "fp8"}, [0, 1]),
        ("32x16x32", {"stages": 1}, [1, 1]),
    ],
)
def test_the_copies_of_each_operand(sides, settings, copies):
    assert [buffer.copies for buffer in hwperf.tile(sides, **settings).resources.buffers] == copies


def test_a_persistent_kernel_keeps_half_a_tile_of_results_beside_its_buffers():
    tile = TileConfig(128, 256, 64, 8, 3, tuned=True, persistent=True)
    buffers = 3 * (128 + 256) * 64 * 2 + 3 * 8  # Each stage has a barrier of 8 B.
    assert_fields(
        resources(CHIP, tile, "bf16", Layout.NN),
        shared_bytes=buffers + 128 * 256 * 2 / 2, scratch_bytes=128 * 256 * 2,
        registers=round(24 + 1.14 * 128), resident_blocks=1,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("sides", "settings", "rule"),
    [
        ("64x64x16", {}, None),
        ("64x64x8", {}, "depth"),
        ("64x64x32", {"dtype": "fp8"}, None),
        ("64x64x16", {"dtype": "fp8"}, "depth"),
        ("64x48x16", {}, "sides"),
        ("64x64x16", {"warps": 3}, "warps"),
        ("64x64x16", {"warps": 32}, None),
        ("64x64x16", {"warps": 64}, "threads"),
        # With 16 warps a thread has 128 registers, and a wgmma that is 256 wide needs 128 + 26.
        ("256x256x16", {"warps": 16}, "instruction"),
        ("128x256x16", {"warps": 16}, None),
        ("128x512x16", {"warps": 16}, "instruction"),
        ("64x512x16", {"warps": 4}, None),
    ],
)
def test_tritons_rules_for_any_tile(sides, settings, rule):
    used = hwperf.tile(sides, **settings).resources
    assert (used.obstacle and used.obstacle.rule) == rule
    assert (used.resident_blocks == 0) == bool(rule)


@pytest.mark.parametrize(("dtype", "depth"), [("bf16", 16), ("fp8", 32)])
def test_a_shallow_tile_is_told_the_least_depth(dtype, depth):
    assert hwperf.tile("64x64x8", dtype=dtype).resources.obstacle.limit == depth


def test_an_npus_core_holds_one_tile_or_none():
    fitting, large = (hwperf.tile(sides, hw="910B2").resources for sides in ("128x256", "256x256"))
    assert_fields(fitting, resident_blocks=1, scratch_bytes=0, wanted_registers=0)
    assert (large.resident_blocks, large.obstacle.needed_bytes) == (0, 256 * 256 * 4)


def test_the_nearest_tiles_each_give_up_one_thing():
    """Five stages of 48 KiB are too many. One stage is the least to lose, then depth, then area."""
    nearest = hwperf.tile("128x256x64", stages=5).nearest
    assert [(str(tile), tile.stages, tile.warps) for tile in nearest] == [
        ("128x256x64", 4, 8),
        ("128x256x32", 5, 8),
        ("128x128x64", 5, 8),
    ]


def test_smaller_tiles_have_sides_of_16_to_512_and_at_most_8_stages():
    assert (smaller_sides(1024), smaller_sides(16)) == ([512, 256, 128, 64, 32, 16], [32, 16])
    settings = smaller_settings(CHIP, TileConfig(64, 64, 64, 2, 20), 7)
    assert settings == [(8, 2), (8, 4), (8, 8), (7, 2), (7, 4), (7, 8)]


def test_the_epilogues_space_is_what_triton_allocated():
    """These tiles have one shallow stage, so the epilogue often needs more than their buffers."""
    compiled = table("epilogues.csv")
    found = [analyse(row, hw=CHIP_OF[row["sm"]], dtype=row["dtype"]) for row in compiled]
    assert [tile.shared_bytes for tile in found] == [int(row["shared_bytes"]) for row in compiled]
    assert len(found) == 424


def test_two_stages_are_the_fewest_that_are_suggested():
    """One stage of 128x256x128 is 96 KiB, and one of 128x256x256 is 192 KiB."""
    first = hwperf.tile("128x256x128", stages=3).nearest[0]
    assert (str(first), first.stages) == ("128x256x128", 2)
    assert {tile.stages for tile in hwperf.tile("128x256x256", stages=2).nearest} == {2}


WANTED = TileConfig(bm=128, bn=128, bk=64, warps=8, stages=4)


def nearest_of(*changes):
    """Gives the changes to WANTED that are suggested, in their order, if every one of them fits."""
    trials = [replace(WANTED, **change) for change in changes]
    fitting = SimpleNamespace(fits=True, spilled_registers=0)
    return [
        changes[trials.index(tile)] for tile in nearest_among(WANTED, trials, lambda _: fitting)
    ]


@pytest.mark.parametrize(
    ("nearer", "farther"),
    [
        ({"stages": 3}, {"bk": 32}),
        ({"bk": 32}, {"stages": 2}),
        ({"stages": 2}, {"bm": 64}),
        ({"stages": 2}, {"bn": 64}),
        ({"bm": 64}, {"bk": 16}),
        ({"bn": 64}, {"bk": 16}),
        ({"bk": 32}, {"warps": 4, "stages": 3}),
        ({"warps": 4, "stages": 3}, {"bk": 16}),
    ],
)
def test_the_nearer_of_two_tiles_comes_first(nearer, farther):
    """A stage counts for 0.7, half the depth or the warps for 1, and half a side for 1.5."""
    assert nearest_of(farther, nearer) == [nearer, farther]


def test_a_tile_that_is_no_larger_than_a_nearer_one_is_not_suggested():
    assert nearest_of({"bk": 32}, {"bk": 32, "warps": 4}) == [{"bk": 32}]


@pytest.mark.parametrize(
    ("sides", "settings", "blocks"),
    [
        ("16x16x16", {"warps": 16, "stages": 2}, 64 // 16),
        ("64x128x32", {"warps": 4}, 65_536 // (128 * 120)),  # 113 registers are rounded up to 120.
        ("64x64x128", {"warps": 4}, 228 // (3 * 32 + 1)),  # These are KiB of shared memory.
    ],
)
def test_warps_registers_or_shared_memory_limit_the_resident_tiles(sides, settings, blocks):
    assert hwperf.tile(sides, **settings).resources.resident_blocks == blocks
