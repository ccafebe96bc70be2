"""How a model's weights are stored."""

import math
from dataclasses import dataclass

from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.hardware.spec import Hardware
from hwperf.workloads.llm.architecture import Architecture, Matrix, Part
from hwperf.workloads.llm.fields import Fields

LINEAR_PARTS = frozenset((Part.ATTENTION, Part.MLP, Part.EXPERTS))
_WHOLE = 1 << 40  # a block's side, where one scale serves all of it
# What the names of modules hold, where they mean one of the parts in every layer.
_MODULES = {
    Part.ATTENTION: ("self_attn", "attention"),
    Part.EXPERTS: (".experts",),
    Part.MLP: ("shared_expert",),
}
# Those that stay as they are in any case, or that are no part of the decoder.
_NEVER_QUANTISED = (
    "lm_head", "embed", "norm", "router", "gate", "vis", "projector", "audio", "output_layer",
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Quantisation:
    """Each `block` of inputs x outputs has `block_bytes` of scale and zero point."""

    dtype: str
    of_activations: bool = False  # whether it multiplies in that dtype too
    block: tuple[int, int] = (_WHOLE, 1)
    block_bytes: float = 4
    parts: frozenset[Part] = LINEAR_PARTS

    def bytes_of(self, m: Matrix) -> float:
        blocks = math.ceil(m.inputs / self.block[0]) * math.ceil(m.outputs / self.block[1])
        return m.inputs * m.outputs * DTYPE_BYTES[self.dtype] + blocks * self.block_bytes


def usual_quantisation(dtype: str) -> Quantisation:
    """A scale for each output in 8 bits, and in 4 bits for each 128 inputs too."""
    if DTYPE_BYTES[dtype] < 1:
        return Quantisation(dtype=dtype, block=(128, 1), block_bytes=2)
    return Quantisation(dtype=dtype, of_activations=True)


def _integers(f: Fields, name: str) -> str:
    if (bits := f.count(name)) not in (4, 8):
        raise f.not_understood(name, bits)
    return f"int{bits}"


def _group(f: Fields) -> tuple[int, int]:
    return (_WHOLE if f.get("group_size") == -1 else f.optional("group_size") or _WHOLE), 1


def _block(f: Fields, name: str) -> tuple[int, int] | None:
    if (sides := f.items(name)) is None:
        return None
    if len(sides) != 2:
        raise f.not_understood(name, sides)
    outputs, inputs = (Fields({name: side}, f.path).count(name) for side in sides)
    return inputs, outputs


def _parts(f: Fields) -> frozenset[Part]:
    """Exceptions for single layers are refused, since they would change the bytes unseen."""
    kept = set(LINEAR_PARTS)
    for name in ("modules_to_not_convert", "ignore", "ignored_layers", "llm_int8_skip_modules"):
        for module in map(str, f.items(name) or ()):
            if any(word in module for word in _NEVER_QUANTISED) and "gate_" not in module:
                continue
            named = {
                part for part, words in _MODULES.items() if module.rstrip(".*").endswith(words)
            }
            if not named or "*" not in module:
                raise f.not_understood(name, module)
            kept -= named
    return frozenset(kept)


def _compressed_tensors(f: Fields) -> Quantisation:
    groups = f.section("config_groups")
    if groups is None or len(groups.data) != 1:
        raise f.not_understood("config_groups", f.get("config_groups"))
    group = groups.section(next(iter(groups.data)))
    if group is None or (weights := group.section("weights")) is None:
        raise f.not_understood("config_groups", groups.data)
    dtype = _integers(weights, "num_bits")
    dtype = dtype.replace("int", "fp") if weights.get("type") == "float" else dtype
    return Quantisation(
        dtype=dtype,
        of_activations=group.get("input_activations") is not None,
        block=_block(weights, "block_structure") or _group(weights),
        block_bytes=1 if dtype == "fp4" else 2,
        parts=_parts(f),
    )


def read_quantisation(f: Fields) -> Quantisation:
    method = f.get("quant_method")
    if method in ("fp8", "fbgemm_fp8"):
        block = _block(f, "weight_block_size") or (_WHOLE, _WHOLE if method == "fp8" else 1)
        return Quantisation(dtype="fp8", of_activations=True, block=block, parts=_parts(f))
    if method in ("awq", "gptq"):
        dtype = _integers(f, "bits")
        each = 2 + DTYPE_BYTES[dtype]
        return Quantisation(dtype=dtype, block=_group(f), block_bytes=each, parts=_parts(f))
    if method == "mxfp4":
        return Quantisation(
            dtype="fp4", block=(32, 1), block_bytes=1, parts=frozenset([Part.EXPERTS])
        )
    if method == "bitsandbytes" and f.flag("load_in_4bit"):
        each = 1 + 4 / 256 if f.flag("bnb_4bit_use_double_quant") else 4
        return Quantisation(dtype="int4", block=(64, 1), block_bytes=each, parts=_parts(f))
    if method == "bitsandbytes":
        return Quantisation(dtype="int8", of_activations=True, parts=_parts(f))
    if method == "compressed-tensors":
        return _compressed_tensors(f)
    raise f.not_understood("quant_method", method)


@dataclass(frozen=True)
class Storage:
    """`dtype` is that of the activations, and of every weight that is not quantised."""

    dtype: str
    quantisation: Quantisation | None = None

    def quantisation_of(self, part: Part) -> Quantisation | None:
        return self.quantisation if self.quantisation and part in self.quantisation.parts else None

    def dtypes_on(self, hw: Hardware, part: Part) -> tuple[str, str | None]:
        """What a chip multiplies in, and what the weights are stored in if that is another."""
        narrow = self.quantisation_of(part)
        if narrow and narrow.of_activations and narrow.dtype in hw.matrix.fma_per_clock:
            return narrow.dtype, None
        return self.dtype, narrow.dtype if narrow else None

    def bytes_of(self, m: Matrix) -> float:
        """One copy's, with its bias."""
        if narrow := self.quantisation_of(m.part):
            return narrow.bytes_of(m) + m.bias * m.outputs * DTYPE_BYTES[self.dtype]
        return m.each * DTYPE_BYTES[self.dtype]

    def weight_bytes(self, a: Architecture, tp: int = 1) -> int:
        """On each of `tp` ranks."""
        matrices = sum(
            count * m.copies * self.bytes_of(m) / (1 if m.replicated else tp)
            for m, count in a.matrices()
        )
        return round(matrices + a.other_parameters * DTYPE_BYTES[self.dtype])

    def __str__(self) -> str:
        return self.quantisation.dtype if self.quantisation else self.dtype
