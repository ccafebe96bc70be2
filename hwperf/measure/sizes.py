"""The sizes of a sweep: as the user wrote them, or the defaults. This imports no torch."""

import re
from collections.abc import Sequence

from hwperf.basics.dtypes import DTYPE_BYTES, parse_dtype
from hwperf.basics.errors import InputError, quoted
from hwperf.basics.numerals import tidy
from hwperf.basics.units import parse_elements
from hwperf.basics.words import join_spaced_shapes, parse_shape
from hwperf.model.comm import OPS

Size = tuple[int, ...]
LLAMA_PROJECTIONS = ((6144, 4096), (4096, 4096), (28672, 4096), (4096, 14336))  # N x K, 8B
MATMUL_SUITE: list[Size] = list(
    dict.fromkeys(
        [
            *((side, side, side) for side in range(1024, 8193, 512)),
            *((m, n, k) for m in (16, 256, 4096) for n, k in LLAMA_PROJECTIONS),
        ]
    )
)
_GROUPED = re.compile(r"\d{1,3}(,\d{3})+")


def default_sizes(kernel: str, timer: str, timed: bool) -> list[Size]:
    """Small ones where nothing is timed: the interpreter is slow."""
    if kernel in OPS:
        return [(1 << power,) for power in range(10, 31 if timed else 19, 2)]
    if timer == "sustained":
        return [(8192, 8192, 8192)] if kernel == "matmul" else [(1 << 27,)]
    if kernel == "matmul":
        return MATMUL_SUITE if timed else [(64, 64, 64), (128, 128, 128), (200, 136, 264)]
    return [(1 << power,) for power in range(12, 28 if timed else 17)]


def _doubling(word: str, element_bytes: float) -> list[int]:
    """One size, or the powers-of-two multiples in a range like 2^12..2^27."""
    first, dots, last = word.partition("..")
    low, high = (parse_elements(end, element_bytes) for end in (first, last if dots else first))
    if low > high:
        raise InputError(f"size: the range {quoted(word)} runs backwards")
    return [low << doublings for doublings in range((high // low).bit_length())]


def read_sizes(texts: Sequence[str], kernel: str, dtype: object) -> list[Size]:
    """Elements, bytes of a collective, or matmul shapes, where one number means a square."""
    width = DTYPE_BYTES[parse_dtype(dtype or "fp32")]
    sizes: list[Size] = []
    for text in map(tidy, texts):
        joined = " ".join(
            join_spaced_shapes(re.sub(r"(?<=\d) +(?=[A-WYZa-wyz])", "", text).split())
        )
        for word in re.split(r"[ ;]+" if _GROUPED.fullmatch(joined) else r"[ ,;]+", joined):
            if kernel != "matmul":
                sizes += [(n,) for n in _doubling(word, 1 if kernel in OPS else width)]
            elif re.search("[xX×*]", word.replace("**", "^")):
                sizes.append(
                    parse_shape(word, "{value} is not a shape like 4096x4096x1024 (MxNxK)", (3,))
                )
            else:
                sizes += [
                    parse_shape([n] * 3, "{value} is not a square", (3,))
                    for n in _doubling(word, width)
                ]
    return list(dict.fromkeys(sizes))
