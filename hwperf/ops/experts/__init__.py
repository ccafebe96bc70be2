"""A mixture-of-experts layer."""

from hwperf.ops.experts.model import EXPERTS, ExpertsPredictor
from hwperf.ops.experts.problem import Experts
from hwperf.ops.operation import Operation

OPERATION = Operation(
    problem=Experts,
    families=(EXPERTS,),
    predictor=ExpertsPredictor,
    implied_name="experts",
)
