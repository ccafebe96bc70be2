"""What can set the pace of a kernel."""

from collections.abc import Mapping

from hwperf.basics.keywords import Keyword


class Limiter(Keyword):
    MATRIX = "matrix"  # the multiplying unit
    EXPONENTIALS = "exponentials"
    SHARED = "shared"
    L2 = "l2"
    DRAM = "dram"
    LATENCY = "latency"
    POWER = "power"
    EPILOGUE = "epilogue"
    LAUNCH = "launch"
    ALIGNMENT = "alignment"  # rows that can only be loaded an element at a time
    SPLIT_K = "split-k"
    TRANSPOSES = "transposes"  # to channels last and back
    DISPATCH = "dispatch"
    CORES = "cores"
    LINK = "link"
    DOES_NOT_FIT = "does not fit"


def largest(costs: Mapping[Limiter, float]) -> Limiter:
    return max(costs, key=lambda limiter: costs[limiter])
