"""Passes over the rows of a matrix, which have a roofline bound and no estimate."""

from hwperf.ops.operation import Operation
from hwperf.ops.rowwise.problem import RowPass

OPERATION = Operation(problem=RowPass)
