"""The limiter of a kernel: the resource or overhead that accounts for most of its time."""

from collections.abc import Mapping

from hwperf.basics.keywords import Keyword


class Limiter(Keyword):
    MATRIX = "matrix"  # the unit that multiplies, which is usually the tensor cores
    EXPONENTIALS = "exponentials"
    SHARED = "shared"
    INSTRUCTIONS = "instructions"  # the rate at which the cores issue them
    L1 = "l1"
    L2 = "l2"
    DRAM = "dram"
    SPILLS = "spills"
    ATOMICS = "atomics"
    LATENCY = "latency"
    POWER = "power"
    EPILOGUE = "epilogue"
    LAUNCH = "launch"
    ALIGNMENT = "alignment"  # misaligned rows, which must be loaded one element at a time
    SPLIT_K = "split-k"
    TRANSPOSES = "transposes"  # changes of layout, such as to channels-last and back
    DISPATCH = "dispatch"
    CORES = "cores"
    LINK = "link"
    DOES_NOT_FIT = "does not fit"


def largest(costs: Mapping[Limiter, float]) -> Limiter:
    return max(costs, key=lambda limiter: costs[limiter])
