"""`hwperf measure` for one device: Triton beside torch, size by size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import torch

from hwperf.basics.errors import InputError
from hwperf.calculators.tile.config import Layout, TileConfig
from hwperf.calculators.tile.resources import resources
from hwperf.evaluate.records import Record, with_tile
from hwperf.hardware.schema import Hardware
from hwperf.measure.bench import Bench
from hwperf.measure.device import Device
from hwperf.measure.launchers import TORCH_DTYPES, op_module
from hwperf.measure.sizes import Size
from hwperf.model import tune
from hwperf.model.constants import Lookup
from hwperf.model.elementwise import Stream, default_block, obstacles

_INTERPRETED_ELEMENTS, _INTERPRETED_FMAS = 1 << 20, 1 << 27


@dataclass(frozen=True)
class Plan:
    """What to measure. `tries` is how many of the model's best configurations are timed."""

    kernel: str
    sizes: Sequence[Size]
    dtype: str
    timer: str = "cold"
    layout: Layout = Layout.NN
    block: int | None = None
    tile: TileConfig | None = None
    tries: int = 5


def settle_dtype(
    device: Device, hw: Hardware, kernel: str, dtype: str | None
) -> tuple[str, list[str]]:
    """The dtype to run in, and a note if it is not the one asked for."""
    name = hw.matmul_dtype(dtype) if kernel == "matmul" else hw.elementwise_dtype(dtype)
    if name not in TORCH_DTYPES:
        raise InputError(
            f"The kernels do not run in {name}. Choose from: {', '.join(TORCH_DTYPES)}."
        )
    if name == "bf16" and not device.timed:
        return "fp16", ["Triton's interpreter cannot compute in bf16, so fp16 stands in."] * bool(
            dtype
        )
    return name, []


class Sweep:
    def __init__(self, bench: Bench, hw: Hardware, lookup: Lookup, plan: Plan) -> None:
        self.bench, self.device = bench, bench.device
        self.hw, self.lookup, self.plan = hw, lookup, plan
        if plan.tile and (short := resources(hw, plan.tile, plan.dtype, plan.layout).obstacle):
            raise InputError(f"Tile {plan.tile} does not fit {hw.name}: {short.resource}")
        # The grid is left out: on an NPU the kernel loops, and a GPU's limit is out of reach.
        if plan.block and (found := obstacles(hw, Stream(1, plan.dtype, plan.block))):
            cause = (
                "overflows the vector buffer"
                if "buffer" in found
                else "is no power of two up to 2^20"
            )
            raise InputError(f"A block of {plan.block} {cause} on {hw.name}")

    def _library_row(self, size: Size, dtype: str) -> Record:
        plan = self.plan
        if plan.kernel == "matmul":
            m, n, k = size
            return Record("matmul", "torch", plan.timer, dtype, m, n, k, plan.layout)
        op = op_module(plan.kernel)
        passes = {"arrays": op.TORCH_ARRAYS, "launches": op.TORCH_LAUNCHES}
        return Record(plan.kernel, "torch", plan.timer, dtype, n=size[0], **passes)

    def _options(self, base: Record) -> list[list[Record]]:
        """For each of our kernels, the configurations worth trying, best first."""
        plan, hw = self.plan, self.hw
        if base.kind != "matmul":
            block = plan.block or default_block(hw, base.stream())
            return [[replace(base, provider="triton", block=block, arrays=None, launches=None)]]
        if plan.tile:
            return [[with_tile(base, plan.tile)]]
        problem = base.matmul()
        spaces: list[Sequence[TileConfig]] = [tune.plain_space(hw, plan.dtype, plan.layout)]
        if self.device.has_descriptors() and tune.has_tuned_path(hw, problem):
            spaces.append(tune.tuned_space(hw, problem))
        tries = plan.tries if self.device.timed else 1
        ranked = (tune.rank(hw, problem, space, self.lookup)[:tries] for space in spaces)
        return [[with_tile(base, e.problem.tile) for e in best] for best in ranked if best]

    def _ragged(self, row: Record) -> Record:
        """The row's kernel at a size that is no multiple of its block or tile."""
        if (tile := row.tile) is None:
            return replace(row, n=3 * (row.block or 1) + 5)
        if not tile.tuned:
            return replace(row, m=2 * tile.bm + 3, n=tile.bn + 5, k=2 * tile.bk + 7)
        # A full wave and one more tile, with rows that a descriptor can address.
        rows = self.device.cores() + 1 if tile.persistent or tile.tail_cut > 1 else 3
        return replace(row, m=rows * tile.bm - 3, n=tile.bn - 8, k=9 * tile.bk + 8)

    def check_first(self) -> None:
        """Check each kernel on a ragged size before anything is timed."""
        for options in self._options(self._library_row(self.plan.sizes[0], self.plan.dtype)):
            self.bench.verify(self._ragged(options[0]))

    def _choose(self, options: list[Record]) -> Record:
        if len(options) == 1:
            return options[0]
        brief = Bench(self.device, self.bench.seconds_each / 4)
        timer = "cold" if self.plan.timer == "sustained" else self.plan.timer
        timed = brief.run([replace(row, timer=timer) for row in options], checked=False)
        best = min(range(len(timed)), key=lambda index: timed[index].time_s or 0)
        return replace(options[best], tried=len(options))

    def _one(self, size: Size) -> Iterator[Record | str]:
        base = self._library_row(size, self.plan.dtype)
        most = _INTERPRETED_FMAS if base.kind == "matmul" else _INTERPRETED_ELEMENTS
        if not self.device.timed and torch.Size(size).numel() > most:
            yield f"{base.size} is too large for the interpreter: predicted, but not run."
            yield from [base, *(options[0] for options in self._options(base))]
        elif not self.bench.fits(base):
            yield f"Skipped {base.size}: it does not fit in the device's free memory."
        else:
            yield from self.bench.run([base, *map(self._choose, self._options(base))])
            if base.kind == "matmul" and base.timer == "sustained" and base.dtype != "fp32":
                yield from self.bench.run([self._library_row(size, "fp32")])

    def measure(self, size: Size) -> Iterator[Record | str]:
        """One size's rows as they finish, and notes on what was left out."""
        try:
            yield from self._one(size)
        except RuntimeError as error:
            if "out of memory" not in str(error):  # torch_npu has no class for it
                raise
            yield f"Skipped {'x'.join(map(str, size))}: the device ran out of memory."
