"""What a recording shows, in a few sentences, and the names of its rows."""

import statistics
from collections.abc import Sequence

from hwperf.basics.units import format_quantity
from hwperf.evaluate.predict import Comparison
from hwperf.evaluate.records import TUNED_PROVIDER, Record
from hwperf.report import words

_LARGE_STREAM = 1 << 24


def size_of(r: Record) -> str:
    if r.kind == "collective":
        return f"{words.size(r.bytes)} × {r.ranks}"
    return r.size if r.kind == "matmul" else words.elements(r.n or 0)


def provider_of(r: Record) -> str:
    return "tuned" if r.provider == TUNED_PROVIDER else r.provider


def speeds_over_torch(rows: Sequence[Comparison], provider: str) -> list[tuple[Record, float]]:
    """For each size, the provider's fastest row, and its speed over torch's."""
    torch = {c.record.size: c.record.time_s for c in rows if c.record.provider == "torch"}
    own = sorted(
        (c.record for c in rows if c.record.provider == provider), key=lambda r: -(r.time_s or 0)
    )
    fastest = {r.size: r for r in own}
    return [
        (r, base / r.time_s)
        for size, base in torch.items()
        if (r := fastest.get(size)) and r.time_s and base
    ]


def _against_torch(rows: Sequence[Comparison], provider: str) -> list[str]:
    speeds = speeds_over_torch(rows, provider)
    large = [
        pair
        for pair in speeds
        if pair[0].kind == "elementwise" and (pair[0].n or 0) >= _LARGE_STREAM
    ]
    if not (speeds := large or speeds):
        return []
    slowest, least = min(speeds, key=lambda pair: pair[1])
    mean = statistics.geometric_mean(speed for _, speed in speeds)
    name = "The tuned" if provider == TUNED_PROVIDER else "The Triton"
    detail = f" (geometric mean; least {least:.3f}x, at {size_of(slowest)})" * (len(speeds) > 1)
    scope = " from 2^24 up" * bool(large)
    return [f"{name} {slowest.kernel} runs at {mean:.3f}x torch's speed{scope}{detail}."]


def _energy_verdict(rows: Sequence[Comparison]) -> list[str]:
    costs = {
        c.record.dtype: c.per_work(c.record.joules)
        for c in reversed(rows)
        if c.record.kind == "matmul" and not c.record.bm
    }
    narrow = next((dtype for dtype in ("bf16", "fp16") if costs.get(dtype)), None)
    if not ((vector := costs.get("fp32")) and (matrix := costs.get(narrow))):
        return []
    return [
        f"A FLOP takes {format_quantity(vector, 'J')} in fp32 on CUDA cores and "
        f"{format_quantity(matrix, 'J')} in {narrow} on tensor cores: {vector / matrix:.1f}x less."
    ]


def verdict(groups: Sequence[Sequence[Comparison]]) -> list[str]:
    lines = []
    for rows in groups:
        if rows[0].record.watts:
            lines += _energy_verdict(rows)
        else:
            lines += _against_torch(rows, "triton") + _against_torch(rows, TUNED_PROVIDER)
    if errors := [abs(c.error) for rows in groups for c in rows if c.error is not None]:
        return [*lines, f"The model's mean error on these rows is {statistics.mean(errors):.1%}."]
    return ["Nothing was timed: the times above are the model's predictions alone."]
