"""These tests count each operation's FLOPs and bytes by hand."""

import pytest

import hwperf


@pytest.mark.parametrize(
    ("spelling", "flops", "moved"),
    [
        ("matmul:2x3x5,batch=7", 7 * 60, 7 * (10 + 15 + 6) * 2),
        ("matmul:2x4x6,b_dtype=int4,out_dtype=fp32", 96, 12 * 2 + 24 / 2 + 8 * 4),
        ("matmul:2x4x6,a_dtype=fp8,bias", 96, 12 + (24 + 4 + 8) * 2),
        ("matmul:20x4x6,groups=8", 960, (120 + 8 * 24 + 80) * 2),
        ("matmul:2x4x6,groups=8", 96, (12 + 2 * 24 + 8) * 2),  # six of the groups get no row
        # ResNet-50's first layer has 118 million multiply-adds.
        ("conv:1x3x64x224x7,stride=2", 2 * 118_013_952, (3 * 224**2 + 9408 + 64 * 112**2) * 2),
        ("conv:1x8x8x10x3,groups=8,padding=0,width=6", 2 * 8 * 32 * 9, (480 + 72 + 256) * 2),
        ("conv:1x8x4x10x1,stride=2", 2 * 25 * 32, (8 * 25 + 32 + 4 * 25) * 2),
        # One token of Mixtral reads two experts of 3 x 4,096 x 14,336 weights.
        ("experts:1x4096x14336x8x2", 2 * 352_321_536, (352_321_536 + 2 * 4096) * 2),
        ("elementwise:100,inputs=3,out_dtype=bf16", 100, 100 * (12 + 2)),
        ("elementwise:100,inputs=0", 100, 400),
        ("reduction:10x100,along=columns", 1000, 1100 * 4),
    ],
)
def test_flops_and_bytes(rows, spelling, flops, moved):
    (row,) = rows(f"roofline --op {spelling}")
    assert (row["flops"], row["bytes"]) == (flops, moved)


@pytest.mark.parametrize(
    ("spelling", "flops", "moved"),
    [
        ("matmul:2x3x5,batch=2", 2 * 60, 2 * (10 + 15 + 6) * 2),
        ("matmul:2x3x5", 60, (10 + 15 + 6) * 2),
        ("matmul:20x4x6,groups=8,bias", 960, (120 + 8 * (24 + 4) + 80) * 2),
        ("add:400B", 100, 3 * 400),
        ("add:100", 100, 3 * 100 * 4),
        ("gate:100", 5 * 100, 3 * 100 * 4),
        ("rmsnorm:10x100", 4 * 1000, (2 * 10 + 1) * 100 * 4),
        ("reduction:10x100", 1000, (1000 + 10) * 4),
        # Two images of 9 x 7 give 5 x 4 results each, from 2 x 3 x 3 taps.
        ("conv:2x4x6x9x3,width=7,stride=2,groups=2", 2 * 240 * 18, (504 + 6 * 18 + 240) * 2),
        # A stride of 4 reads only 2 x 2 of each image's pixels.
        ("conv:3x4x6x8x1,stride=4,groups=2", 2 * 72 * 2, (3 * 4 * 4 + 6 * 2 + 72) * 2),
        # Three tokens go to two experts each, so six of the eight are read.
        ("experts:3x10x20x8x2,b_dtype=int4", 2 * 6 * 600, 6 * 600 / 2 + 2 * 30 * 2),
        # The last 4 of 20 tokens see 10 keys each, which are 13 keys in all.
        ("attention:2x3x4x16,kv_len=20,window=10", 6 * 40 * 64, 6 * (2 * 4 + 2 * 13) * 16 * 2),
        # The latent may be the whole head, and the cache then holds one vector a token.
        ("attention:1x1x1x16,kv_len=10,latent=16", 10 * 64, (2 + 10) * 16 * 2),
        # A window longer than the sequence leaves the whole triangle.
        ("attention:1x1x10x16,window=99", 50 * 64, 4 * 10 * 16 * 2),
        # The backward pass has three products with the keys' width, and two with the values'.
        ("attention:1x1x10x16,value_dim=8,backward", 100 * 2 * (48 + 16), 2 * 2 * 10 * 24 * 2),
    ],
)
def test_the_cost_and_its_printed_formulas_agree_with_the_hand_count(spelling, flops, moved):
    cost = hwperf.roofline(spelling).cost
    assert (cost.flops, cost.bytes) == (flops, moved)
    formulas = cost.formulas
    printed = [eval(formula, dict(formulas.terms)) for formula in (formulas.flops, formulas.bytes)]
    assert printed == [flops, moved]


@pytest.mark.parametrize(
    ("spelling", "formula"),
    [("add:9", "N"), ("gate:9", "5 * N"), ("matmul:9x9x9", "2 * M * N * K")],
)
def test_a_printed_formula_has_no_factor_of_one(spelling, formula):
    assert hwperf.roofline(spelling).cost.formulas.flops == formula
