"""Fused attention, which has a roofline bound and no estimate."""

from hwperf.ops.attention.problem import Attention
from hwperf.ops.operation import Operation

OPERATION = Operation(problem=Attention)
