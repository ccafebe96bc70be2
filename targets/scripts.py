"""Check `hwperf.kernels` against the internals of the Triton at hand. It needs no GPU.

    python -m targets.scripts

It runs a tuned add, a softmax and a matmul as if on each kind of chip that this Triton knows.
"""

import torch
import triton
import triton.language as tl

import hwperf

N, SIDE = 100_000, 256


@triton.jit  # type: ignore[untyped-decorator]  # Triton ships no types
def add(x: tl.tensor, out: tl.tensor, n: int, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, mask=at < n) + 1, mask=at < n)


@triton.jit  # type: ignore[untyped-decorator]
def softmax(x: tl.tensor, out: tl.tensor, COLS: tl.constexpr) -> None:
    at = tl.program_id(0) * COLS + tl.arange(0, COLS)
    weights = tl.exp(tl.load(x + at) - tl.max(tl.load(x + at), 0))
    tl.store(out + at, weights / tl.sum(weights, 0))


@triton.jit  # type: ignore[untyped-decorator]
def square(x: tl.tensor, out: tl.tensor, side: int, TILE: tl.constexpr) -> None:
    along = tl.arange(0, TILE)
    rows, cols = tl.program_id(0) * TILE + along[:, None], tl.program_id(1) * TILE + along[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for k in range(0, side, TILE):
        left = tl.load(x + rows * side + k + along[None, :])
        total = tl.dot(left, tl.load(x + (k + along[:, None]) * side + cols), total)
    tl.store(out + rows * side + cols, total)


def right_kernels() -> None:
    x, out = torch.randn(N, device="cuda"), torch.empty(N, device="cuda")
    tuned = triton.autotune([triton.Config({"BLOCK": block}) for block in (32, 1024)], ["n"])(add)
    launch = tuned[lambda meta: (triton.cdiv(N, meta["BLOCK"]),)]
    assert 0 < triton.testing.do_bench(lambda: launch(x, out, N)) < 0.1
    assert torch.equal(out, x + 1) and tuned.best_config.kwargs == {"BLOCK": 1024}
    x, out = torch.randn(SIDE, SIDE, device="cuda"), torch.empty(SIDE, SIDE, device="cuda")
    softmax[(SIDE,)](x, out, SIDE)
    torch.testing.assert_close(out, x.softmax(1))
    square[SIDE // 64, SIDE // 64](half := x.half(), out, SIDE, 64)
    torch.testing.assert_close(out, half.float() @ half.float(), atol=1e-3, rtol=1e-3)


def one_row_too_many() -> None:
    x = torch.randn(SIDE, SIDE, device="cuda")
    softmax[(SIDE + 1,)](x, torch.empty_like(x), SIDE)


def check(chip: str) -> None:
    added, normalised, squared = hwperf.kernels(right_kernels, hw=chip)
    assert not any(each.faults for each in (added, normalised, squared))
    assert added.load_sectors == added.store_sectors == N * 4 // 32, added.trace.accesses
    assert squared.flops == 2 * SIDE**3
    assert abs(squared.dram_bytes / (SIDE * SIDE * (2 + 4)) - 1) < 0.01, squared.dram_bytes
    if added.registers:
        assert {access.vector_bytes for access in added.trace.accesses} == {16}
        assert squared.trace.work.issued_matrix_flops == squared.flops
    (faulty,) = hwperf.kernels(one_row_too_many, hw=chip)
    assert {(fault.kind, fault.program) for fault in faulty.faults} == {("out-of-bounds", (SIDE,))}
    times = (f"{1e6 * (each.time_s or 0):.1f} us" for each in (added, normalised, squared))
    print(f"| {triton.__version__} | {chip} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    gpus = ["A100", "H100", "MI300X"] if "nvidia" in triton.backends.backends else []
    for name in (*gpus, "Atlas A2"):
        check(name)
