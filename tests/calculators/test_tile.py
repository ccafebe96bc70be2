"""`tile` is checked against hand arithmetic, and against what the compiler allocated."""

import csv
import statistics
from dataclasses import asdict

from pytest import approx

import hwperf
from tests.conftest import DATA, python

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
    nearest = hwperf.tile("64x128x128", dtype="fp32", stages=4).nearest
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
