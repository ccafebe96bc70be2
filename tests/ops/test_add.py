"""These tests check a vector add's estimate, on a GPU and on an NPU."""

from pytest import approx

from tests.conftest import CLOCK_HZ


def test_data_that_stays_in_l2_is_not_limited_by_dram(cli, rows):
    command = "add 2^18 --hw L4 --timer graph"
    assert rows(command)[0]["limiter"] == "l2"
    assert "stays in L2" in cli(command).text and "of the bound" not in cli(command).text


def test_work_that_exceeds_the_memory_says_so(cli, rows):
    assert rows("add 2^40")[0]["time_s"] > 12 * 2**40 / 3.35e12
    assert "its 12 TiB exceed the 80 GiB" in cli("add 2^40").text
    assert "its 96 GiB exceed the 80 GiB" in cli("matmul 2^17x2^17x2^17").text
    assert "exceed" not in cli("add 2^32").text


def test_a_block_against_the_ub(cli, rows):
    # Three blocks of 16,384 fp32 are exactly 192 KiB, so they fit only without a second copy.
    assert rows("add 2^20 --block 16384 --hw 910B2 --no-multibuffer")[0]["fits"]
    text = cli("add 2^20 --block 16384 --hw 910B2").text
    assert "393,216 B of 196,608" in text and "requires 3145728 bits while 1572864 bits" in text


def test_the_grid_limit_and_a_launch_that_works(rows):
    assert rows("add --block 128 --hw 910B2", 128 * 65535)[0]["fits"]
    (row,) = rows("add --block 128 --hw 910B2", 128 * 65535 + 1)
    assert (
        not row["fits"]
        and rows("add --hw 910B2", row["n"], "--block", row["suggested_block"])[0]["fits"]
    )
    assert rows("add 2^32 --block 128 --hw 910B2")[0]["suggested_grid"] == 48


def test_an_add_pays_for_each_block_that_it_starts(rows, constants):
    path = constants("elementwise", dispatch_cycles=100)
    (row,) = rows("add 2^24 --block 128 --calibration", path)
    assert row["dispatch_s"] == approx(2**17 * 100 / CLOCK_HZ) == approx(row["time_s"], rel=0.01)
