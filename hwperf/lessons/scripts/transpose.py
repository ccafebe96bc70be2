"""A transposing copy. Each argument is a block to try: hwperf run transpose.py -- 1x256 64x64"""

import sys

import torch
import triton
import triton.language as tl


@triton.jit
def transpose(x, y, rows, cols, BR: tl.constexpr, BC: tl.constexpr):
    r = tl.program_id(1) * BR + tl.arange(0, BR)[:, None]
    c = tl.program_id(0) * BC + tl.arange(0, BC)[None, :]
    block = tl.load(x + r * cols + c)
    tl.store(y + c * rows + r, block)


rows = cols = 2048  # every block must divide these, since the kernel has no mask
x = torch.randn(rows, cols, device="cuda")
for shape in sys.argv[1:] or ["1x256"]:
    block_rows, block_cols = map(int, shape.split("x"))
    y = torch.empty(cols, rows, device="cuda")
    transpose[cols // block_cols, rows // block_rows](x, y, rows, cols, block_rows, block_cols)
    print(f"Blocks of {shape} give the transpose:", torch.equal(y, x.T))
