"""RMSNorm, which has a roofline bound and no estimate."""

from hwperf.ops.operation import Operation
from hwperf.ops.rmsnorm.problem import RmsNorm

OPERATION = Operation(problem=RmsNorm)
