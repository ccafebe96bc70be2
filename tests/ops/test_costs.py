"""These tests count each operation's FLOPs and bytes by hand."""

import pytest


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
