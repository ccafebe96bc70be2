"""One static batch of a language model: whether it fits, and how long its steps take."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.basics.errors import InputError
from hwperf.basics.messages import _
from hwperf.calculators.peak.model import matrix_peak
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Lookup
from hwperf.report.result import PrintedResult
from hwperf.workloads.llm.architecture import Architecture, GroupedHeads, Part
from hwperf.workloads.llm.steps import EngineStep
from hwperf.workloads.llm.storage import Storage
from hwperf.workloads.sustained import SustainedTotal, estimate_sustained

USABLE_SHARE = 0.9  # of the memory; the rest is for activations and the engine, as vLLM leaves it
# Between steps, an engine reads the new tokens and prepares the batch. This is the median of what
# the kernels leave of PipeWeave's A100 and H100 steps, which docs/accuracy.md credits.
HOST_S_PER_STEP = 0.75e-3
_MOST_RANKS = 128


def splits_evenly(a: Architecture, tp: int) -> bool:
    kv_heads = a.attention.kv_heads if isinstance(a.attention, GroupedHeads) else 1
    return a.attention.heads % tp == 0 and (kv_heads % tp == 0 or tp % kv_heads == 0)


@dataclass(frozen=True, kw_only=True)
class LlmEstimate(PrintedResult):
    """Times are None where it does not fit."""

    name: str
    hardware: Hardware = field(repr=False)
    architecture: Architecture = field(repr=False)
    storage: Storage = field(repr=False)
    lookup: Lookup = field(repr=False)
    kv_dtype: str
    tp: int
    batch: int
    prompt: int
    output: int

    def __post_init__(self) -> None:
        if not splits_evenly(self.architecture, self.tp):
            message = _(
                "the heads of {model} do not divide among {tp} ranks", model=self.name, tp=self.tp
            )
            raise InputError(message).at("tp")

    @cached_property
    def parameters(self) -> int:
        return self.architecture.parameters

    @cached_property
    def active_parameters(self) -> int:
        return self.architecture.active_parameters

    @cached_property
    def weight_bytes(self) -> int:
        return self.storage.weight_bytes(self.architecture)

    @cached_property
    def rank_weight_bytes(self) -> int:
        return self.storage.weight_bytes(self.architecture, self.tp)

    @property
    def cached_bytes(self) -> float:
        """For one token of one layer, on one rank."""
        return self.architecture.attention.cached_elements(self.tp) * DTYPE_BYTES[self.kv_dtype]

    @property
    def kv_bytes_per_token(self) -> int:
        """In all layers and ranks, at a context shorter than any window."""
        return round(self.cached_bytes * self.architecture.depth * self.tp)

    @property
    def sequence_bytes(self) -> float:
        """One finished sequence's cache, on one rank."""
        return self.cached_bytes * self.architecture.cached_tokens(self.prompt + self.output)

    @property
    def memory_bytes(self) -> float:
        """On one rank."""
        return self.rank_weight_bytes + self.batch * self.sequence_bytes

    @property
    def usable_bytes(self) -> float:
        return USABLE_SHARE * self.hardware.dram.capacity

    @property
    def max_batch(self) -> int:
        return max(
            0, math.floor((self.usable_bytes - self.rank_weight_bytes) / self.sequence_bytes)
        )

    @property
    def fits(self) -> bool:
        return self.batch <= self.max_batch

    @property
    def fitting_tp(self) -> int | None:
        """The fewest ranks that hold this batch."""
        counts = (tp for tp in range(1, _MOST_RANKS + 1) if splits_evenly(self.architecture, tp))
        return next((tp for tp in counts if replace(self, tp=tp).fits), None)

    @property
    def mean_context(self) -> int:
        return self.prompt + self.output // 2

    def _priced(self, new: int, context: int) -> SustainedTotal:
        step = EngineStep(
            hw=self.hardware,
            model=self.architecture,
            storage=self.storage,
            kv_dtype=self.kv_dtype,
            tp=self.tp,
            batch=self.batch,
            new=new,
            context=context,
        )
        return estimate_sustained(
            self.hardware, step.cases(), self.lookup, waiting_s=HOST_S_PER_STEP
        )

    @cached_property
    def prefill(self) -> SustainedTotal:
        return self._priced(self.prompt, self.prompt)

    @cached_property
    def decode(self) -> SustainedTotal:
        return self._priced(1, self.mean_context)

    @property
    def prefill_time_s(self) -> float | None:
        return self.prefill.time_s if self.fits else None

    @property
    def decode_step_time_s(self) -> float | None:
        return self.decode.time_s if self.fits else None

    @property
    def tokens_per_s(self) -> float | None:
        """Of the whole batch, while it decodes."""
        return self.batch / self.decode.time_s if self.fits else None

    @property
    def joules_per_token(self) -> float | None:
        """Of all ranks, while it decodes."""
        return self.tp * self.decode.joules / self.batch if self.fits else None

    @property
    def weight_costs(self) -> tuple[float, float]:
        """By the data sheet: the time to read all matrices, and to multiply a token by its own."""
        a, hw, read_s, multiply_s = self.architecture, self.hardware, 0.0, 0.0
        for m, count in a.matrices():
            layers = 1 if m.part is Part.EMBEDDING else count  # a table is looked up, and not read
            dtype = self.storage.dtypes_on(hw, m.part)[0]
            read_s += layers * m.copies * self.storage.bytes_of(m) / hw.dram.bandwidth
            multiply_s += (
                layers * m.used * 2 * m.inputs * m.outputs / matrix_peak(hw, dtype).flops_per_s
            )
        return read_s, multiply_s

    @property
    def compute_bound_batch(self) -> int:
        """From which multiplying by the weights takes longer than reading them."""
        read_s, multiply_s = self.weight_costs
        return math.ceil(read_s / multiply_s)
