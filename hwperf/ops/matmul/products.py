"""Many matmuls as columns of numbers, and what any tiling of them has in common."""

from collections.abc import Sequence

import numpy as np

from hwperf.calculators.peak.model import Peak
from hwperf.calculators.tile.resources import ACCUMULATOR_BYTES
from hwperf.hardware.parts import UnitKind
from hwperf.hardware.schema import Hardware
from hwperf.model.arrays import Array, column
from hwperf.model.memory import LINE_BYTES
from hwperf.model.power import flop_weight
from hwperf.model.timer import Timer
from hwperf.ops.matmul.problem import MatmulCase
from hwperf.ops.matmul.tiling import Tiling


class Products:
    """Each attribute has one row a case. `rates` are those of the units that multiply them."""

    def __init__(self, cases: Sequence[MatmulCase], rates: Sequence[Peak]) -> None:
        problems = [case.problem for case in cases]
        self.batch = column(p.products for p in problems)
        self.m = column(p.rows for p in problems)
        self.n = column(p.n for p in problems)
        self.k = column(p.k for p in problems)
        self.in_bytes = column(p.element_bytes for p in problems)
        self.a_width = column(p.a_element_bytes for p in problems)
        self.b_width = column(p.b_element_bytes for p in problems)
        self.out_bytes = column(p.out_element_bytes for p in problems)
        self.b_bytes = column(p.b_bytes for p in problems)
        self.a_transposed = column(p.layout.transposes_a for p in problems)
        self.b_transposed = column(p.layout.transposes_b for p in problems)
        # The sizes along which each operand lies in memory.
        self.along_a = np.where(self.a_transposed, np.ceil(self.m), self.k)
        self.along_b = np.where(self.b_transposed, self.k, self.n)
        self.graph = column(case.timer.back_to_back for case in cases)
        self.sustained = column(case.timer is Timer.SUSTAINED for case in cases)
        self.flops_per_cycle = column(rate.flops_per_top_cycle for rate in rates)
        self.flop_weight = column(flop_weight(rate.unit, rate.dtype) for rate in rates)
        self.on_matrix_unit = column(rate.unit is UnitKind.MATRIX for rate in rates)

    def tiling(
        self, bm: Array, bn: Array, bk: Array, *, split: Array, group_m: Array
    ) -> Tiling[Array]:
        return Tiling(
            bm=bm,
            bn=bn,
            bk=bk,
            split=split,
            group_m=group_m,
            batch=self.batch,
            tiles_m=np.ceil(self.m / bm),
            tiles_n=np.ceil(self.n / bn),
            a_bytes=self.m * self.k * self.a_width,
            b_bytes=self.b_bytes,
            c_bytes=self.m * self.n * self.out_bytes,
        )

    def grid_terms(self, t: Tiling[Array]) -> dict[str, Array]:
        """The fields of a Grid that follow from the tiling alone, whatever kernel runs it."""
        partial_sums = t.split * self.batch * self.m * self.n * ACCUMULATOR_BYTES
        weighted_flops = 2 * self.batch * self.m * self.n * self.k * self.flop_weight
        # A's rows are wanted by every tile beside this one, and B's columns by every one below.
        rows_a, rows_b = self.m / t.tiles_m, self.n / t.tiles_n
        common_rows = rows_a * (t.tiles_n > 1) + rows_b * (t.tiles_m > 1)
        return {
            "blocks": self.batch * t.tiles_m * t.tiles_n * t.split,
            "graph": self.graph,
            "flops_per_cycle": self.flops_per_cycle,
            "sustained": self.sustained,
            "matrix_flops": weighted_flops * self.on_matrix_unit,
            "vector_flops": weighted_flops * (1 - self.on_matrix_unit),
            "common_share": common_rows / (rows_a + rows_b),
            "partial_sum_bytes": np.where(t.split > 1, partial_sums, 0),
            "step_flops": 2 * t.bm * t.bn * t.bk,
        }

    def stored_element_bytes(self, t: Tiling[Array]) -> Array:
        return np.where(t.split > 1, ACCUMULATOR_BYTES, self.out_bytes)

    def alignment(self, side: Array) -> Array:
        """The bytes, up to a cache line, that every row of this length starts at a multiple of."""
        aligned: Array = np.gcd(np.ceil(side * self.in_bytes).astype(np.int64), LINE_BYTES)
        return aligned

    def load_bytes(self, rows_a: Array, rows_b: Array, bk: Array) -> Array:
        loaded: Array = (rows_a * self.a_width + rows_b * self.b_width) * bk
        return loaded

    def straddled_bytes(self, rows_a: Array, rows_b: Array, runs: Array | None = None) -> Array:
        """Bytes of the cache lines that a step touches but does not use.

        An operand that does not lie along k comes in `runs` pieces, or else in boxes a line wide.
        """
        runs_a = rows_a if runs is None else np.where(self.a_transposed, runs, rows_a)
        runs_b = rows_b if runs is None else np.where(self.b_transposed, rows_b, runs)
        waste_a, waste_b = (LINE_BYTES - self.alignment(s) for s in (self.along_a, self.along_b))
        straddled: Array = runs_a * waste_a + runs_b * waste_b
        return straddled

    def rows_to_turn(self, hw: Hardware, t: Tiling[Array]) -> Array:
        """Of a step's operands, where the matrix unit takes narrow ones only along k."""
        must_turn = (self.in_bytes < 2) * self.on_matrix_unit * (not hw.transposes_narrow_operands)
        rows: Array = must_turn * (t.bm * self.a_transposed + t.bn * (1 - self.b_transposed))
        return rows

    def converting_cycles(self, hw: Hardware, t: Tiling[Array]) -> Array:
        """A lane converts an element a clock. To turn, one leaves shared memory and returns."""
        converted = t.bm * (self.a_width != self.in_bytes) + t.bn * (self.b_width != self.in_bytes)
        turning = 2 * self.rows_to_turn(hw, t) * self.in_bytes / hw.shared.bytes_per_clock
        cycles: Array = (converted / hw.lanes + turning) * t.bk
        return cycles
