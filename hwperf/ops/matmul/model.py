"""The calibrated estimate of a matmul's time."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

from hwperf.basics.arithmetic import round_up
from hwperf.basics.messages import N_
from hwperf.calculators.tile.config import Layout, TileConfig
from hwperf.calculators.tile.resources import Resources, resources
from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, each_case, take
from hwperf.model.constants import Constants, Family, Values
from hwperf.model.limiter import Limiter
from hwperf.model.power import Power
from hwperf.model.waves import Grid, WaveTiming, time_waves, wave_limiter
from hwperf.ops.common.estimate import CaseEstimate
from hwperf.ops.common.predictor import Predictor
from hwperf.ops.matmul.families import family_of
from hwperf.ops.matmul.problem import Matmul, MatmulCase, MatmulKernel
from hwperf.ops.matmul.tiling import (
    TRITON_MULTIPLE,
    Candidates,
    given_kernels,
    library_kernels,
    library_tiles,
    rate_of,
)
from hwperf.ops.matmul.traffic import Tiling, dram_traffic

# What element-by-element loads show up as.
_SLOWED = (Limiter.SHARED, Limiter.LATENCY, Limiter.L2, Limiter.MATRIX)


def time_matmuls(hw: Hardware, values: Values, candidates: Candidates) -> WaveTiming[Array]:
    tiling, grid = candidates
    return time_waves(hw, values, grid, dram_traffic(hw, values, tiling, grid))


@dataclass(frozen=True, kw_only=True)
class MatmulEstimate(CaseEstimate[Matmul, MatmulKernel]):
    """The tiling is the one given, or the one that the library is taken to use."""

    tiling: Tiling[float] = field(repr=False)
    grid: Grid[float] = field(repr=False)
    timing: WaveTiming[float] = field(repr=False)

    @property
    def tile(self) -> TileConfig | None:
        return self.case.implementation.tile

    @cached_property
    def resources(self) -> Resources | None:
        """What the given tile occupies."""
        p = self.problem
        return resources(self.hardware, self.tile, p.dtype, p.layout) if self.tile else None

    @property
    def time_s(self) -> float | None:
        return None if self.resources and not self.resources.fits else self.timing.time_s

    @property
    def flops_per_s(self) -> float | None:
        return self.time_s and self.problem.flops / self.time_s

    @property
    def limiter(self) -> Limiter:
        if not self.fits:
            return Limiter.DOES_NOT_FIT
        found = wave_limiter(self.grid, self.timing)
        if not self.grid.narrow_loads or found not in _SLOWED:
            return found
        is_aligned = all(
            size % TRITON_MULTIPLE == 0 for size in self.problem.contiguous_sides.values()
        )
        return Limiter.TRANSPOSES if is_aligned else Limiter.ALIGNMENT

    @property
    def working_dtype(self) -> str:
        return rate_of(self.hardware, self.case).dtype

    def padded(self, multiple: int) -> "MatmulEstimate":
        """The estimate with its rows' lengths rounded up."""
        hw, p, lookup = self.hardware, self.problem, self.constants.others
        sizes = {name: round_up(size, multiple) for name, size in p.contiguous_sides.items()}
        case = replace(self.case, problem=p.model_copy(update=sizes))
        constants = lookup(family_of(hw, case)) if lookup else self.constants
        return MatmulPredictor(hw, [case]).estimates(constants)[0]

    @property
    def parts_s(self) -> dict[str, float]:
        if not self.fits:
            return {}
        t = self.timing
        stretch = 1 + t.drain_s / (t.waves_s + t.tail_s)  # every wave waits for DRAM
        return {
            "launch": t.launch_s,
            "start": t.start_s,
            "waves": t.waves_s * stretch,
            "tail": t.tail_s * stretch,
            "split": t.split_s,
            "power": t.power_s,
        }

    @property
    def blocks(self) -> int:
        return int(self.grid.blocks)

    @property
    def slots(self) -> int:
        """Blocks that run at once."""
        return int(self.grid.resident) * self.hardware.cores

    @property
    def waves(self) -> int:
        return int(self.timing.full_waves) + 1

    @property
    def dram_bytes(self) -> float:
        return self.timing.traffic.read_bytes + self.timing.traffic.write_bytes

    @property
    def tail_waste(self) -> float | None:
        """The share of all waves' block slots that the last wave leaves empty."""
        return max(0.0, 1 - self.blocks / (self.waves * self.slots)) if self.fits else None

    @property
    def power(self) -> Power[float] | None:
        return self.timing.power if self.fits else None


def _unmeasured(hw: Hardware, p: Matmul) -> tuple[str, ...]:
    turns = p.element_bytes < 2 and p.layout is not Layout.NT and not hw.transposes_narrow_operands
    return (*p.unmeasured, *([N_("the transposing load of narrow operands")] if turns else ()))


class MatmulPredictor(Predictor[Matmul, MatmulKernel]):
    @classmethod
    def family_of(cls, hw: Hardware, case: MatmulCase) -> Family:
        return family_of(hw, case)

    def __init__(
        self, hw: Hardware, cases: Sequence[MatmulCase], candidates: Candidates | None = None
    ) -> None:
        """An operation that is a matmul in disguise gives its own `candidates`."""
        super().__init__(hw, cases)
        if candidates:
            self._candidates = candidates
        elif cases[0].implementation.tile:
            self._candidates = given_kernels(hw, cases)
        else:
            self._candidates = library_kernels(
                hw, cases, library_tiles(hw, family_of(hw, cases[0]))
            )

    def with_best_kernels(self, values: Values) -> "MatmulPredictor":
        """With each case's fastest candidate alone."""
        tiling, grid = self._candidates
        if tiling.bm.shape[1] == 1:
            return self
        fastest, chosen = (
            time_matmuls(self.hw, values, self._candidates).time_s.argmin(axis=1),
            copy(self),
        )
        chosen._candidates = Candidates(take(tiling, fastest), take(grid, fastest))
        return chosen

    def times_s(self, values: Values) -> Array:
        times: Array = time_matmuls(self.hw, values, self._candidates).time_s.min(axis=1)
        return times

    def estimates(self, constants: Constants) -> list[MatmulEstimate]:
        best = self.with_best_kernels(constants.values)
        terms = (*best._candidates, time_matmuls(self.hw, constants.values, best._candidates))
        tilings, grids, timings = (each_case(each, len(self.cases)) for each in terms)
        return [
            MatmulEstimate(
                hardware=self.hw,
                case=case,
                constants=constants.for_dtype(case.problem.dtype).for_features(
                    _unmeasured(self.hw, case.problem)
                ),
                tiling=tiling,
                grid=grid,
                timing=timing,
            )
            for case, tiling, grid, timing in zip(self.cases, tilings, grids, timings, strict=True)
        ]
