"""These tests give the parsers input as people write it, and seeded random input."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hwperf
from hwperf.basics.dtypes import parse_dtype
from hwperf.basics.errors import InputError
from hwperf.basics.shapes import parse_shape
from hwperf.basics.units import format_quantity, parse_elements, parse_quantity
from hwperf.ops.common.cases import CaseDefaults
from hwperf.ops.common.sizes import read_sizes
from hwperf.recordings.sources import read_measurements
from tests.conftest import DATA


@pytest.mark.parametrize(
    "tile", ["128X256", "128×256", "128*256", "128,256", "128 x 256", "１２８x2^8"]
)
def test_shapes(rows, tile):
    assert rows("tile", tile) == rows(f"tile {tile}") == rows("tile 128x256")


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("2^24", 2**24),
        ("2**24", 2**24),
        ("1e6", 10**6),
        ("64MiB", 2**24),
        ("1,024", 1024),
        ("4096.0", 4096),
    ],
)
def test_sizes(text, count):
    assert parse_elements(text, 4) == count


@pytest.mark.parametrize(
    ("text", "unit", "value"),
    [
        ("3.35 TB/s", "B/s", 3.35e12), ("400 Gb/s", "B/s", 50e9), ("228KiB", "B", 233_472),
        ("1 kB", "B", 1000), ("1830 mhz", "Hz", 1.83e9), ("2 PFLOP/s", "FLOP/s", 2e15),
        ("437µs", "s", 437e-6), ("1,5 ms", "s", 1.5e-3), ("3 ns", "s", 3e-9),
        ("1.1 pJ", "J", 1.1e-12),
    ],
)  # fmt: skip
def test_quantities(text, unit, value):
    assert parse_quantity(text, unit) == pytest.approx(value)


def test_dtypes():
    assert [parse_dtype(t) for t in ("float16", "half", "torch.bfloat16")] == [
        "fp16",
        "fp16",
        "bf16",
    ]


CLEAN = "m,n,k,time_us\n1024,4096,512,12.5\n16,64,2048,7\n"
MESSY = {
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16 and tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "gbk title": ("测量结果\n\n" + CLEAN).encode("gbk"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "case, order, blanks": b"Time (us),K,N,M\n\n12.5,512,4096,1024\n,,,\n7,2048,64,16\n",
    "total row": (CLEAN + "Total,4160,2560,19.5\n").encode(),
    "whole numbers": b'm,n,k,time_us\n"1,024",4096.0,512,12.5\n16,64,2048,7\n',
}


@pytest.mark.parametrize("name", MESSY)
def test_a_messy_file_reads_as_the_clean_one(rows, tmp_path, name):
    (tmp_path / "clean.csv").write_text(CLEAN)
    (tmp_path / "messy.csv").write_bytes(MESSY[name])
    for command in ("matmul --shapes", "validate"):
        assert rows(command, tmp_path / "messy.csv") == rows(command, tmp_path / "clean.csv")


@pytest.mark.parametrize(
    ("row", "cause"),
    [('1,1,1,"1,234"', "ambiguous"), ("1,024,1,1,5", "5 cells under 4"),
     ("1.5,1,1,5", "whole number"),
     ("1,1,,5", "column k has no value"), ("1,1,1,nan", "time_us")],
)  # fmt: skip
def test_a_bad_row_is_named(cli, tmp_path, row, cause):
    (tmp_path / "x.csv").write_text(f"m,n,k,time_us\n1,1,1,5\n{row}\n")
    outcome = cli("validate", tmp_path / "x.csv")
    assert outcome.code == 2 and "line 3" in outcome.err and cause in outcome.err


numberlike = st.text("0123456789.,ex×*^ -+_kKMiBs/²٣n", max_size=14) | st.text(max_size=8)


@given(numberlike)
def test_words_give_a_positive_value_or_our_error(text):
    with suppress(InputError):
        assert 0 < parse_quantity(text, "B") < 1e31
    with suppress(InputError):
        assert parse_elements(text, 4) >= 1
    with suppress(InputError):
        assert min(parse_shape(text, "a shape", (1, 2, 3))) >= 1
    with suppress(InputError):
        assert all(min(size) >= 1 for size in read_sizes([text], "matmul", None))


@given(st.floats(1e-12, 1e15), st.sampled_from(["s", "J", "B/s", "FLOP/s", "Hz"]))
def test_what_is_printed_can_be_read(value, unit):
    printed = format_quantity(value, unit).replace(",", "")
    assert parse_quantity(printed, unit) == pytest.approx(value, rel=0.006)


@st.composite
def damaged(draw, original):
    data = bytearray(original)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        noise = st.binary(max_size=3) | st.text('019-.,:;"{}[]&*\n e', max_size=4).map(str.encode)
        data[at : at + draw(st.integers(0, 5))] = draw(noise)
    return bytes(data)


@given(damaged(CLEAN.encode()) | damaged((DATA / "version-1/recording.json").read_bytes()))
def test_damaged_measurements(tmp_path, data):
    (tmp_path / "x").write_bytes(data)
    with suppress(InputError):
        found = read_measurements(tmp_path / "x", CaseDefaults(hwperf.load()))
        assert all(row.sample.time_s is None or row.sample.time_s > 0 for row in found.rows)


@given(damaged((DATA / "version-1/spec.yaml").read_bytes()))
def test_damaged_specs(cli, tmp_path, data):
    (tmp_path / "x.yaml").write_bytes(data)
    for command in ("peak", "tile 64x64", "matmul 99x99x99", "launch --block 64"):
        assert cli(command, "--format", "json", "--hw", tmp_path / "x.yaml").code in (0, 2)
