"""Autotune a kernel that has its own argument names, in a dozen tries out of 108.

Without a GPU it runs in Triton's interpreter, where nothing can be timed, and so tries only one.
"""

import os
from itertools import product

import torch

ON_GPU = torch.cuda.is_available()
if not ON_GPU:
    os.environ["TRITON_INTERPRET"] = "1"  # before Triton is imported

import triton  # noqa: E402
import triton.language as tl  # noqa: E402

import hwperf  # noqa: E402

CONFIGS = [
    triton.Config({"TR": rows, "TC": columns, "TD": depth}, num_warps=warps, num_stages=stages)
    for rows, columns, depth, warps, stages in product(
        (32, 64, 128), (64, 128, 256), (32, 64, 128), (4, 8), (3, 4)
    )
]
NAMES = {"m": "rows", "n": "columns", "k": "depth", "bm": "TR", "bn": "TC", "bk": "TD"}


@hwperf.autotune(
    CONFIGS,
    key=["rows", "columns", "depth"],
    budget=12 if ON_GPU else 1,
    names=NAMES,
    do_bench=None if ON_GPU else lambda run, quantiles: [0.0] * len(quantiles),
)
@triton.jit  # type: ignore[untyped-decorator]  # Triton ships no types
def project(
    x: tl.tensor,
    w: tl.tensor,
    y: tl.tensor,
    rows: int,
    columns: int,
    depth: int,
    TR: tl.constexpr,
    TC: tl.constexpr,
    TD: tl.constexpr,
) -> None:
    r = tl.program_id(1) * TR + tl.arange(0, TR)[:, None]
    c = tl.program_id(0) * TC + tl.arange(0, TC)[None, :]
    total = tl.zeros((TR, TC), tl.float32)
    for start in range(0, depth, TD):
        d = start + tl.arange(0, TD)
        left = tl.load(x + r * depth + d[None, :], (r < rows) & (d[None, :] < depth), 0.0)
        right = tl.load(w + d[:, None] * columns + c, (d[:, None] < depth) & (c < columns), 0.0)
        total = tl.dot(left, right, total)
    tl.store(y + r * columns + c, total.to(tl.float16), (r < rows) & (c < columns))


def main() -> None:
    side, device = (2048, "cuda") if ON_GPU else (96, "cpu")
    x, w, y = (torch.randn(side, side, dtype=torch.float16, device=device) for _ in range(3))

    def grid(meta: dict[str, int]) -> tuple[int, int]:
        return triton.cdiv(side, meta["TC"]), triton.cdiv(side, meta["TR"])

    project[grid](x, w, y, side, side, side)
    torch.testing.assert_close(y.float(), x.float() @ w.float(), atol=0.1, rtol=0.01)
    if ON_GPU:
        print(project.report())
    print(f"Of {len(CONFIGS)} configurations, the result is right with {project.best_config}")


if __name__ == "__main__":
    main()
