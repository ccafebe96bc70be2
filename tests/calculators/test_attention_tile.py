"""An attention tile is checked against hand arithmetic, and against the compiler."""

import csv
import statistics

import pytest

import hwperf
from hwperf.calculators.tile.attention import attention_resources
from hwperf.calculators.tile.config import TileConfig
from tests.conftest import DATA, python


def test_tiles_take_what_an_h100_gave_another_attention_kernel():
    with (DATA / "attention_tiles.csv").open() as file:
        compiled = list(csv.DictReader(file))
    errors = []
    for row in compiled:
        settings = {key: row[key] for key in ("head_dim", "warps", "stages")}
        tile = hwperf.attention_tile((row["bm"], row["bn"]), **settings)
        assert (tile.shared_bytes, tile.fits) == (int(row["shared_bytes"]), row["launches"] == "1")
        errors += [abs(tile.resources.registers / int(row["regs"]) - 1)] if row["regs"] else []
    assert len(compiled) == 256 and statistics.mean(errors) < 0.1


def test_the_installed_compiler_agrees_on_attention_tiles(tmp_path):
    script = ("benchmarks/shared_memory.py", "5", "attention")
    assert "5 of 5 tiles agree" in python(*script, env={"TRITON_CACHE_DIR": str(tmp_path)}).text


def test_a_tile_that_does_not_fit_is_shown_with_some_that_do(cli):
    """Triton's own error says: Required: 163840, Hardware limit: 101376."""
    text = cli("tile 128x128 --head-dim 128 --hw RTX4090").text
    assert "it needs 163,840 B of shared memory, and 101,376 B are available" in text
    obstacle = hwperf.attention_tile("128x128", head_dim=128, hw="RTX4090").resources.obstacle
    assert (obstacle.needed_bytes, obstacle.available_bytes) == (163_840, 101_376)
    nearest = hwperf.attention_tile("128x128", head_dim=128, hw="RTX4090").nearest
    for tile in nearest:
        settings = {"warps": tile.warps, "stages": tile.stages, "head_dim": 128, "hw": "RTX4090"}
        assert hwperf.attention_tile((tile.bm, tile.bn), **settings).fits
    assert len(nearest) >= 2


Q, K, P = 64 * 128 * 2, 32 * 128 * 2, 64 * 32 * 2  # These are the bytes of one copy of each.


@pytest.mark.parametrize(
    ("hw", "stages", "shared_bytes"),
    [
        ("H100", 3, Q + 2 * 3 * K),
        ("H100", 1, Q + K),  # K and V take turns.
        (
            "A100",
            3,
            Q + 2 * 2 * K + P,
        ),  # The head is wider than the tile, so warps exchange weights.
        ("B200", 3, Q + 2 * 3 * K + 4 * 8),  # The last term is for barriers.
        ("B200", 1, Q + K + 8),
        ("910B2", 1, Q + 2 * 2 * K + P),
    ],
)
def test_the_buffers_of_64_queries_and_32_keys(hw, stages, shared_bytes):
    tile = hwperf.attention_tile("64x32", head_dim=100, hw=hw, stages=stages)
    assert (tile.padded_head_dim, tile.shared_bytes) == (128, shared_bytes)


def test_a_tile_as_tall_as_the_head_is_wide_exchanges_no_weights():
    tile = hwperf.attention_tile("64x32", head_dim=64, hw="A100")
    assert tile.shared_bytes == (64 + 2 * 2 * 32) * 64 * 2


@pytest.mark.parametrize(
    ("hw", "stages", "registers"),
    [
        ("H100", 3, 28 + 1.05 * 64 + 1.45 * 16),
        ("A100", 3, 43 + 1.29 * 64 + 1.6 * 16),
        ("A100", 1, 43 + 1.29 * 64 + 1.6 * 16 + 0.61 * 32),
    ],
)
def test_registers_are_a_line_in_a_threads_results_scores_and_keys(hw, stages, registers):
    """Each of 128 threads has 64 results and 16 scores, and 32 keys if it loads those itself."""
    used = hwperf.attention_tile("64x32", head_dim=128, hw=hw, stages=stages).resources
    assert used.registers == round(registers)


@pytest.mark.parametrize(("stages", "per_score"), [(1, 1.1), (2, 1.45)])
def test_descriptors_need_fewer_registers_while_nothing_is_in_flight(stages, per_score):
    tile = TileConfig(64, 32, 128, 4, stages)
    used = attention_resources(hwperf.load("H100"), tile, "bf16", True)
    assert used.registers == round(28 + 1.05 * 64 + per_score * 16)


@pytest.mark.parametrize(("hw", "columns"), [("H100", 32 + 128), ("910B2", 128)])
def test_a_gpu_holds_the_scores_beside_the_result_and_an_npu_in_turn(hw, columns):
    used = hwperf.attention_tile("64x32", head_dim=128, hw=hw).resources
    assert used.accumulator_bytes == 64 * columns * 4


@pytest.mark.parametrize(("queries", "warps"), [(64, 4), (128, 8)])
def test_each_key_that_is_loaded_meets_every_query(queries, warps):
    """An element takes 2 B, and does 2 FLOPs for each query."""
    tile = hwperf.attention_tile((queries, 32), head_dim=64)
    assert (tile.flops_per_byte, tile.tile.warps, tile.checked) == (queries, warps, True)
    narrow = hwperf.attention_tile((queries, 32), head_dim=64, dtype="fp8")
    assert (narrow.flops_per_byte, narrow.checked) == (2 * queries, False)


def test_triton_leaves_a_v100s_tensor_cores_idle_in_attention():
    chips = (hwperf.load(name, {"triton": "3.2"}) for name in ("V100", "T4"))
    found = [
        hwperf.attention_tile("64x32", head_dim=64, hw=hw).resources.instruction for hw in chips
    ]
    assert found == ["widened fma", "mma"]


def test_a_single_stage_may_be_suggested():
    """Two stages need 32 + 2 x 2 x 64 KiB, and with one, K and V share 64 KiB."""
    first = hwperf.attention_tile("64x128", head_dim=256, stages=2, warps=8).nearest[0]
    assert (str(first), first.stages) == ("64x128", 1)
