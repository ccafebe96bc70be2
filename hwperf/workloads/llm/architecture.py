"""What a decoder is made of, and what that comes to in parameters and cache."""

from collections.abc import Iterator
from dataclasses import dataclass

from hwperf.basics.keywords import Keyword


class Part(Keyword):
    """What a matrix is for. Quantisation picks among these."""

    ATTENTION = "attention"
    MLP = "mlp"
    EXPERTS = "experts"
    ROUTER = "router"
    EMBEDDING = "embedding"


@dataclass(frozen=True)
class Matrix:
    """A token meets `used` of its `copies`. Tensor parallelism splits all but the `replicated`."""

    part: Part
    inputs: int
    outputs: int
    bias: bool = False
    copies: int = 1
    used: int = 1
    replicated: bool = False

    @property
    def each(self) -> int:
        return (self.inputs + self.bias) * self.outputs


@dataclass(frozen=True, kw_only=True)
class GroupedHeads:
    heads: int
    kv_heads: int
    head_dim: int
    qkv_bias: bool
    out_bias: bool

    def matrices(self, width: int) -> Iterator[Matrix]:
        outputs = (self.heads + 2 * self.kv_heads) * self.head_dim
        yield Matrix(Part.ATTENTION, width, outputs, self.qkv_bias)
        yield Matrix(Part.ATTENTION, self.heads * self.head_dim, width, self.out_bias)

    def cached_elements(self, tp: int) -> int:
        """For a token, on one rank. Ranks that outnumber the KV heads keep copies of them."""
        return 2 * max(1, self.kv_heads // tp) * self.head_dim


@dataclass(frozen=True, kw_only=True)
class LatentHeads:
    """MLA: keys and values are expanded from one short vector, which alone is cached."""

    heads: int
    q_rank: int | None
    kv_rank: int
    plain_dim: int  # of a key, beside its rotary part
    rotary_dim: int
    value_dim: int
    bias: bool

    @property
    def head_dim(self) -> int:
        return self.plain_dim + self.rotary_dim

    @property
    def compressed(self) -> int:
        """What a token is first projected to."""
        return (self.q_rank or 0) + self.kv_rank + self.rotary_dim

    def matrices(self, width: int) -> Iterator[Matrix]:
        yield Matrix(Part.ATTENTION, width, self.compressed, self.bias, replicated=True)
        yield Matrix(Part.ATTENTION, self.q_rank or width, self.heads * self.head_dim)
        yield Matrix(Part.ATTENTION, self.kv_rank, self.heads * (self.plain_dim + self.value_dim))
        yield Matrix(Part.ATTENTION, self.heads * self.value_dim, width, self.bias)

    def cached_elements(self, tp: int) -> int:
        """Every rank keeps all of it."""
        return self.kv_rank + self.rotary_dim


@dataclass(frozen=True)
class Mlp:
    hidden: int
    gated: bool = True
    bias: bool = False

    def matrices(self, width: int) -> Iterator[Matrix]:
        yield Matrix(Part.MLP, width, self.hidden * (2 if self.gated else 1), self.bias)
        yield Matrix(Part.MLP, self.hidden, width, self.bias)


@dataclass(frozen=True, kw_only=True)
class Mixture:
    """Every token also goes through the `shared` expert, which may have a gate of its own."""

    experts: int
    top_k: int
    hidden: int
    shared: Mlp | None = None
    shared_gate: bool = False
    bias: bool = False

    def matrices(self, width: int) -> Iterator[Matrix]:
        yield Matrix(
            Part.ROUTER, width, self.experts + self.shared_gate, self.bias, replicated=True
        )
        for inputs, outputs in ((width, 2 * self.hidden), (self.hidden, width)):
            yield Matrix(Part.EXPERTS, inputs, outputs, self.bias, self.experts, self.top_k)
        yield from self.shared.matrices(width) if self.shared else ()

    def busy_experts(self, tokens: int) -> int:
        """Those that get any token, on average, if each token picks at random."""
        return max(
            self.top_k, round(self.experts * (1 - (1 - self.top_k / self.experts) ** tokens))
        )


@dataclass(frozen=True)
class Layer:
    mlp: Mlp | Mixture
    window: int | None


@dataclass(frozen=True, kw_only=True)
class Architecture:
    width: int
    vocabulary: int
    attention: GroupedHeads | LatentHeads
    layers: dict[Layer, int]  # each kind, with how many there are of it
    tied: bool
    head_bias: bool
    learned_positions: int
    longest_context: int | None
    norm: str  # the operation
    norms: int  # of the width, in each layer
    normalises_heads: bool
    small_parameters: int  # of each layer's attention: its own norms and sinks

    @property
    def depth(self) -> int:
        return sum(self.layers.values())

    def matrices(self) -> Iterator[tuple[Matrix, int]]:
        """Each with the layers that have it. A tied output matrix is the embedding."""
        yield Matrix(Part.EMBEDDING, self.width, self.vocabulary), 1 if self.tied else 2
        for layer, count in self.layers.items():
            for part in (self.attention, layer.mlp):
                yield from ((matrix, count) for matrix in part.matrices(self.width))

    @property
    def other_parameters(self) -> int:
        norm = self.width * (2 if self.norm == "layernorm" else 1)
        in_layers = self.depth * (self.norms * norm + self.small_parameters)
        ends = self.learned_positions * self.width + self.head_bias * self.vocabulary
        return in_layers + norm + ends

    @property
    def parameters(self) -> int:
        return self.other_parameters + sum(n * m.copies * m.each for m, n in self.matrices())

    @property
    def active_parameters(self) -> int:
        """All but the experts that a token does not go to."""
        return self.other_parameters + sum(n * m.used * m.each for m, n in self.matrices())

    def cached_tokens(self, context: float) -> float:
        """Summed over the layers, some of which keep only their window."""
        return sum(n * min(context, layer.window or context) for layer, n in self.layers.items())
