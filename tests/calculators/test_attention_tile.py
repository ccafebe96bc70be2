"""An attention tile is checked against hand arithmetic, and against the compiler."""

import csv
import statistics

import hwperf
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
    nearest = hwperf.attention_tile("128x128", head_dim=128, hw="RTX4090").nearest
    for tile in nearest:
        settings = {"warps": tile.warps, "stages": tile.stages, "head_dim": 128, "hw": "RTX4090"}
        assert hwperf.attention_tile((tile.bm, tile.bn), **settings).fits
    assert len(nearest) >= 2
