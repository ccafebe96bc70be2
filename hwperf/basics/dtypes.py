"""The element types (dtypes), their sizes, and the other names that people use for them."""

from hwperf.basics.errors import InputError, choose_from, quoted
from hwperf.basics.messages import _, paragraph
from hwperf.basics.numbers import normalise

DTYPE_BYTES = {
    "fp64": 8,
    "fp32": 4,
    "tf32": 4,
    "fp16": 2,
    "bf16": 2,
    "fp8": 1,
    "int8": 1,
    "fp4": 0.5,
    "int4": 0.5,
}

_ALIASES = {
    "fp64": "float64 double f64",
    "fp32": "float32 float single f32",
    "tf32": "tensorfloat32 tfloat32 hf32",
    "fp16": "float16 half f16",
    "bf16": "bfloat16 bfloat",
    "fp8": "float8 f8 e4m3 e5m2 fp8e4m3 fp8e5m2 fp8e4nv fp8e5 float8e4m3 float8e4m3fn "
    "float8e4m3fnuz float8e4nv float8e5 float8e5m2 float8e5m2fnuz",
    "int8": "i8 s8",
    "fp4": "float4 e2m1 nvfp4 mxfp4",
    "int4": "i4 s4",
}
_NAMES = {word: name for name, words in _ALIASES.items() for word in (name, *words.split())}


def parse_dtype(value: object) -> str:
    """Returns hwperf's name for a dtype such as `half`, `FP16` or the object `torch.bfloat16`."""
    word = normalise(value).lower()
    for noise in ("torch.", "triton.language.", "tl.", "numpy.", "np.", "_", "-", " "):
        word = word.replace(noise, "")
    if word not in _NAMES:
        complaint = _("Unknown dtype {value}.", value=quoted(value))
        raise InputError(paragraph(complaint, choose_from(DTYPE_BYTES)))
    return _NAMES[word]


def output_bytes(dtype: str) -> float:
    """Returns the element size of a matmul's result: 4 for integers, and at least 2 for floats."""
    return 4 if dtype.startswith("int") else max(2, DTYPE_BYTES[dtype])
