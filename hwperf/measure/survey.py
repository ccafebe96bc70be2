"""The sweep behind `hwperf calibrate`: seeded random shapes of every family, until time is up."""

import math
import random
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from hwperf.calculators.tile.config import Layout
from hwperf.evaluate.records import Record, with_tile
from hwperf.hardware.schema import Hardware
from hwperf.measure.bench import Bench
from hwperf.measure.device import Device
from hwperf.model import tune
from hwperf.model.elementwise import Stream, default_block
from hwperf.model.roofline import roofline, work_of

_LONGEST_KERNEL_S = 1.5e-3
_PLAIN_TILES = 14  # each costs a compilation
_TUNED_TILES = 6  # a shape


class Survey:
    def __init__(self, device: Device, hw: Hardware, seed: int = 0) -> None:
        self.bench, self.hw, self.random = Bench(device, 0.008), hw, random.Random(seed)
        self.dtype = hw.matmul_dtype()
        space = tune.plain_space(hw, self.dtype, Layout.NN)
        self.tiles = self.random.sample(space, min(len(space), _PLAIN_TILES))

    def _size(self, low: int, high: int, multiple: int = 16) -> int:
        drawn = math.exp(self.random.uniform(math.log(low), math.log(high)))
        return max(1, round(drawn / multiple)) * multiple

    def matmul(self, dtype: str, timer: str = "cold", multiple: int = 16) -> Record:
        """A random library matmul: like a linear layer under `graph`, else of any shape."""
        while True:
            m, n, k = (self._size(128, 12288, multiple) for _ in range(3))
            if timer == "graph" or (multiple > 1 and self.random.random() < 0.25):
                m = self._size(1, 8192, 1) if timer == "graph" else self._size(16, 4096)
                n, k = (self._size(256, 32768, 256) for _ in range(2))
            if roofline(self.hw, work_of("matmul", (m, n, k), dtype)).time_s < _LONGEST_KERNEL_S:
                return Record(
                    "matmul", "torch", timer, dtype, m, n, k, "nt" if timer == "graph" else "nn"
                )

    def _streams(self, timer: str) -> list[Record]:
        n, dtype = self._size(1 << 12, 1 << 27), self.random.choice(("fp32", "fp16"))
        base = Record("add", "torch", timer, dtype, n=n)
        largest = default_block(self.hw, Stream(1 << 30, dtype))
        return [base, *(replace(base, provider="triton", block=largest // part) for part in (1, 8))]

    def _tiled(self, turn: int) -> list[Record]:
        base = self.matmul(self.dtype)
        # Tiles join a few at a time, so that a short survey is not spent on compiling.
        rows = [base, *(with_tile(base, tile) for tile in self.tiles[: 4 + 2 * turn])]
        if self.bench.device.has_descriptors() and tune.has_tuned_path(self.hw, base.matmul()):
            space = tune.tuned_space(self.hw, base.matmul())
            rows += [with_tile(base, tile) for tile in self.random.sample(space, _TUNED_TILES)]
        return rows

    def _groups(self) -> Iterator[list[Record]]:
        for turn in count():
            yield self._tiled(turn)
            for timer in ("cold", "graph"):
                yield self._streams(timer)
                yield from ([self.matmul(self.dtype, timer)] for _ in range(5))
            yield [self.matmul(self.dtype, multiple=1)]
            yield from ([self.matmul(d)] for d in ("tf32", "fp32") if d in self.hw.dtypes)

    def run(self, seconds: float) -> Iterator[list[Record]]:
        end = time.monotonic() + seconds
        for rows in self._groups():
            if time.monotonic() >= end:
                return
            if self.bench.fits(rows[0]):
                yield self.bench.run(rows, checked=False)
