"""Lists the kernels that one rank of a serving engine runs in a prefill or a decode step."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hwperf.basics.arithmetic import ceil_div, round_up
from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.basics.messages import N_
from hwperf.hardware.parts import Backend, Pipeline
from hwperf.hardware.spec import Hardware
from hwperf.model.timer import Timer
from hwperf.ops.attention.problem import Attention, AttentionKernel
from hwperf.ops.collective.problem import Collective
from hwperf.ops.common.problem import TRITON, Case, Implementation, Problem
from hwperf.ops.elementwise.problem import Elementwise
from hwperf.ops.experts.problem import Experts
from hwperf.ops.matmul.problem import Matmul
from hwperf.ops.reduction.problem import Reduction
from hwperf.ops.registry import operation
from hwperf.ops.softmax_norm.model import default_block
from hwperf.ops.softmax_norm.problem import RowKernel, Rowwise
from hwperf.workloads.llm.architecture import (
    Architecture,
    GroupedHeads,
    LatentHeads,
    Layer,
    Mixture,
    Mlp,
    Part,
)
from hwperf.workloads.llm.storage import Storage

Kernels = Iterator[tuple[str, Problem]]  # each kernel comes with a label, which is translated later
_PADDED_TO = 16  # engines pad each rank's slice of a matrix, so that its rows stay aligned
_PROJECTIONS, _NORMS = N_("attention's projections"), N_("norms and residuals")


@dataclass(frozen=True, kw_only=True)
class EngineStep:
    """One forward pass of a batch through the model."""

    hw: Hardware
    model: Architecture
    storage: Storage
    kv_dtype: str
    tp: int
    batch: int
    new: int  # the tokens that each sequence adds: the whole prompt in prefill, and 1 in decoding
    context: int  # the tokens that each sequence has after the step

    @property
    def tokens(self) -> int:
        return self.batch * self.new

    def _per_rank(self, size: int) -> int:
        """Returns one rank's padded slice of a dimension that tensor parallelism splits."""
        return round_up(ceil_div(size, self.tp), _PADDED_TO)

    def _linear(self, part: Part, inputs: int, outputs: int, **settings: Any) -> Matmul:
        dtype, stored = self.storage.dtypes_on(self.hw, part)
        rows = settings.pop("rows", self.tokens)
        out = self.storage.dtype if dtype.startswith("int") else None
        settings |= {"layout": "nt", "b_dtype": stored, "out_dtype": out}
        return Matmul.of("matmul", (rows, round_up(outputs, _PADDED_TO), inputs), dtype, **settings)

    def _elementwise(self, per_token: int, inputs: int = 1) -> Elementwise:
        n = self.tokens * per_token
        return Elementwise.of("elementwise", (n,), self.storage.dtype, inputs=inputs)

    def _norm(self, cols: int, passes: int = 1) -> Rowwise:
        return Rowwise.of(self.model.norm, (passes * self.tokens, cols), self.storage.dtype)

    def _attention(self, heads: int, head_dim: int, **settings: Any) -> Attention:
        settings |= {"kv_len": self.context, "causal": self.new > 1}
        sizes = (self.batch, heads // self.tp, self.new, head_dim)
        return Attention.of("attention", sizes, self.storage.dtype, **settings)

    def _grouped_heads(self, h: GroupedHeads, window: int | None) -> Kernels:
        width, heads, kv_heads = self.model.width, h.heads // self.tp, max(1, h.kv_heads // self.tp)
        yield _PROJECTIONS, self._linear(Part.ATTENTION, width, (heads + 2 * kv_heads) * h.head_dim)
        rotated = self._elementwise((heads + kv_heads) * h.head_dim)
        if self.model.normalises_heads:
            yield _NORMS, rotated
        if not self.model.learned_positions:
            yield N_("rotary positions"), rotated
        cache = {"kv_heads": kv_heads, "window": window, "kv_dtype": self.kv_dtype}
        yield N_("attention"), self._attention(h.heads, h.head_dim, **cache)
        yield _PROJECTIONS, self._linear(Part.ATTENTION, heads * h.head_dim, width)

    def _latent_heads(self, h: LatentHeads) -> Kernels:
        width, heads, part = self.model.width, h.heads // self.tp, Part.ATTENTION
        yield _PROJECTIONS, self._linear(part, width, h.compressed)
        yield from ((_NORMS, self._norm(rank)) for rank in (h.q_rank, h.kv_rank) if rank)
        yield _PROJECTIONS, self._linear(part, h.q_rank or width, heads * h.head_dim)
        yield N_("rotary positions"), self._elementwise((heads + 1) * h.rotary_dim)
        if self.new > 1:
            yield _PROJECTIONS, self._linear(part, h.kv_rank, heads * (h.plain_dim + h.value_dim))
            yield N_("attention"), self._attention(h.heads, h.head_dim, value_dim=h.value_dim)
        else:  # decoding projects the queries and the result instead, so the cache is not expanded
            cache = {"latent": h.kv_rank, "kv_dtype": self.kv_dtype}
            yield _PROJECTIONS, self._linear(part, h.plain_dim, h.kv_rank, batch=heads)
            yield N_("attention"), self._attention(h.heads, h.kv_rank + h.rotary_dim, **cache)
            yield _PROJECTIONS, self._linear(part, h.kv_rank, h.value_dim, batch=heads)
        yield _PROJECTIONS, self._linear(part, heads * h.value_dim, width)

    def _mlp(self, mlp: Mlp) -> Kernels:
        width, hidden, projections = (
            self.model.width,
            self._per_rank(mlp.hidden),
            2 if mlp.gated else 1,
        )
        yield N_("MLP"), self._linear(Part.MLP, width, projections * hidden)
        yield N_("activation"), self._elementwise(hidden, inputs=projections)
        yield N_("MLP"), self._linear(Part.MLP, hidden, width)

    def _mixture(self, m: Mixture) -> Kernels:
        width, (dtype, stored) = self.model.width, self.storage.dtypes_on(self.hw, Part.EXPERTS)
        yield N_("router"), self._linear(Part.ROUTER, width, m.experts)
        yield N_("router"), self._elementwise(m.experts)
        sizes = (self.tokens, width, self._per_rank(m.hidden), m.busy_experts(self.tokens), m.top_k)
        yield N_("experts"), Experts.of("experts", sizes, dtype, b_dtype=stored)
        yield from self._mlp(m.shared) if m.shared else ()

    def _collective(self, op: str, elements: int) -> Kernels:
        if self.tp > 1:
            size = elements * DTYPE_BYTES[self.storage.dtype]
            yield N_("communication"), Collective.of(op, (size, self.tp), None)

    def _layer(self, layer: Layer) -> Kernels:
        """Lists one layer's kernels. A norm that also adds the residual moves twice the bytes."""
        a, heads = self.model, self.model.attention
        residuals = min(2, a.norms)  # with one norm, attention and the MLP run in parallel
        for index in range(a.norms):
            yield _NORMS, self._norm(a.width, passes=2 if index < residuals else 1)
        if isinstance(heads, LatentHeads):
            yield from self._latent_heads(heads)
        else:
            yield from self._grouped_heads(heads, layer.window)
        yield from self._mlp(layer.mlp) if isinstance(layer.mlp, Mlp) else self._mixture(layer.mlp)
        for _sum in range(residuals):
            yield from self._collective("all-reduce", self.tokens * a.width)

    def _embedding_and_logits(self) -> Kernels:
        """Lists the kernels outside the layers. Only each sequence's last token gets logits."""
        a, label = self.model, N_("embedding and logits")
        yield label, self._elementwise(a.width)
        yield from self._collective("all-reduce", self.tokens * a.width)
        yield _NORMS, self._norm(a.width, passes=2)
        logits = self._per_rank(a.vocabulary)
        yield label, self._linear(Part.EMBEDDING, a.width, logits, rows=self.batch)
        yield from self._collective("all-gather", self.batch * a.vocabulary)
        yield label, Reduction.of("reduction", (self.batch, a.vocabulary), "fp32")

    def _implementation(self, problem: Problem) -> Implementation:
        """Picks the kernel that an engine would use, where that is not torch's default.

        An engine has its own norm kernels, like hwperf's in Triton, and FlashAttention-3 on Hopper.
        Before Hopper, it decodes with a split KV cache and tiles of 16 queries, as cuDNN does.
        """
        if isinstance(problem, Rowwise):
            return RowKernel(provider=TRITON, block=default_block(self.hw, problem))
        if isinstance(problem, Attention) and self.hw.pipeline is Pipeline.WARPGROUP:
            return AttentionKernel(backend=Backend.FLASH3)
        if isinstance(problem, Attention) and self.new == 1 and self.hw.pipeline is Pipeline.WARP:
            return AttentionKernel(backend=Backend.CUDNN)
        return operation(problem.op).implementation()

    def cases(self) -> list[Case[Any, Any]]:
        """Lists each distinct kernel with its count. They run back to back, as in a CUDA graph."""
        counts: Counter[tuple[str, Problem]] = Counter()
        runs = [(self._layer(layer), count) for layer, count in self.model.layers.items()]
        for kernels, count in (*runs, (self._embedding_and_logits(), 1)):
            for kernel in kernels:
                counts[kernel] += count
        return [
            Case(problem, self._implementation(problem), Timer.GRAPH, label, count)
            for (label, problem), count in counts.items()
        ]
