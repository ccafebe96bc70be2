"""The families of matmul kernels, and the constants that each fits."""

from functools import partial

from hwperf.basics.messages import N_
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import MEMORY_CONSTANTS, Family
from hwperf.model.l2_cache import VECTOR_BYTES
from hwperf.model.waves import WAVE_CONSTANTS
from hwperf.ops.matmul.problem import Matmul, MatmulCase

_EVERY_KERNEL = (
    *MEMORY_CONSTANTS,
    "straddle_cost",
    "matrix_efficiency",
    "load_latency_cycles",
    "block_cycles",
    "pipe_overlap",
    "epilogue_overlap",
    "energy_scale",
    "burst_s",
    "multicast_share",
)
_LIBRARY = (
    *_EVERY_KERNEL,
    "first_miss_cycles",
    "step_cycles",
    "store_bytes_per_clock",
    "split_cycles",
)
# What differs between the library's main kernels and its others.
_VARIANT = (
    "launch_cold_s",
    "matrix_efficiency",
    "l2_efficiency",
    "load_latency_cycles",
    "step_cycles",
    "block_cycles",
    "store_bytes_per_clock",
    "split_cycles",
    "pipe_overlap",
    "energy_scale",
    "burst_s",
)
_OUR_KERNELS = (*_EVERY_KERNEL, "warp_mma_efficiency", "shared_efficiency")
_PLAIN = (
    *_OUR_KERNELS,
    "fill_cost",
    "spill_cycles",
    "narrow_load_cycles",
)
_TUNED = (
    *_OUR_KERNELS,
    "step_cycles",
    "store_bytes_per_clock",
    "split_cycles",
)

_family = partial(Family, constants=WAVE_CONSTANTS)
LIBRARY = _family(name="library", title=N_("library"), fitted=_LIBRARY)
LIBRARY_TF32 = _family(
    name="library_tf32", title=N_("library tf32"), fitted=_LIBRARY, parent=LIBRARY, portable=False
)
LIBRARY_FP32 = _family(
    name="library_fp32", title=N_("library fp32"), fitted=_VARIANT, parent=LIBRARY
)
LIBRARY_FP8 = _family(name="library_fp8", title=N_("library fp8"), fitted=_VARIANT, parent=LIBRARY)
LIBRARY_UNALIGNED = _family(
    name="library_unaligned",
    title=N_("library unaligned"),
    fitted=(*_VARIANT, "narrow_load_cycles"),
    parent=LIBRARY,
)
LIBRARY_GROUPED = _family(
    name="library_grouped",
    title=N_("library grouped"),
    fitted=(
        "launch_cold_s",
        "matrix_efficiency",
        "block_cycles",
        "step_cycles",
        "store_bytes_per_clock",
        "epilogue_overlap",
    ),
    parent=LIBRARY,
)
PLAIN = _family(name="triton", title=N_("triton"), fitted=_PLAIN, stand_in=LIBRARY, ranked=True)
TUNED = _family(name="tuned", title=N_("tuned"), fitted=_TUNED, ranked=True)
FAMILIES = (
    LIBRARY,
    LIBRARY_TF32,
    LIBRARY_FP32,
    LIBRARY_FP8,
    LIBRARY_UNALIGNED,
    LIBRARY_GROUPED,
    PLAIN,
    TUNED,
)


def has_aligned_rows(p: Matmul) -> bool:
    """Whether every row starts where a thread's widest load can."""
    return all(side * p.element_bytes % VECTOR_BYTES == 0 for side in p.contiguous_sides.values())


def loads_narrowly(hw: Hardware, p: Matmul) -> bool:
    """Whether the library falls back on its kernels for unaligned rows."""
    has_such = p.element_bytes <= 2 and p.dtype in hw.matrix.fma_per_clock
    return has_such and not hw.has_copy_engine and not has_aligned_rows(p)


def family_of(hw: Hardware, case: MatmulCase) -> Family:
    p, tile = case.problem, case.implementation.tile
    if tile:
        return TUNED if tile.tuned else PLAIN
    if hw.has_copy_engine:  # one kernel serves every dtype and alignment
        return LIBRARY
    if p.dtype not in hw.matrix.fma_per_clock:
        return LIBRARY_FP32
    if p.element_bytes > 2:
        return LIBRARY_TF32
    if loads_narrowly(hw, p):
        return LIBRARY_UNALIGNED
    if p.element_bytes < 2:
        return LIBRARY_FP8
    return LIBRARY_GROUPED if (p.groups or 1) > 1 else LIBRARY
