"""What each `model_type` implies beyond the fields of its config.json, as in transformers 5."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from hwperf.workloads.llm.architecture import Mixture, Mlp
from hwperf.workloads.llm.fields import Fields, Trait

# These functions take the config's fields and the index of a layer, and describe that layer.
HasWindow = Callable[[Fields, int], bool]
Experts = Callable[[Fields, int], Mixture | None]


@dataclass(frozen=True, kw_only=True)
class Traits:
    """The features of one family. A `Trait` is a bool, or the name of a flag in the config."""

    defaults: Mapping[str, Any] = field(default_factory=dict)  # values for omitted fields
    qkv_bias: Trait = "attention_bias"
    out_bias: Trait = "attention_bias"
    mlp_bias: Trait = False
    head_bias: Trait = False
    gated: bool = True  # whether the MLP has a gate, as SwiGLU does
    norm: str = "rmsnorm"
    norms: int = 2  # the number of full-width norms in each layer
    normalises_heads: Trait = False  # whether queries and keys have norms of their own
    sinks: bool = False  # whether each head has a learned attention sink
    latent: bool = False  # whether the attention is MLA
    dense_field: str = "intermediate_size"  # the field that gives a dense MLP's hidden size
    window_field: str = "sliding_window"
    has_window: HasWindow = lambda fields, index: False
    experts: Experts = lambda fields, index: None


def _always(f: Fields, index: int) -> bool:
    return True


def _all_but_every(period: int, name: str = "") -> HasWindow:
    """Gives a window to all layers but every `period`-th. The field `name` overrides that."""
    return lambda f, index: (index + 1) % (f.optional(name) or period) != 0


def _qwen_window(f: Fields, index: int) -> bool:
    return f.flag("use_sliding_window") and index >= f.count("max_window_layers", least=0)


def _qwen2_moe_window(f: Fields, index: int) -> bool:
    return f.flag("use_sliding_window") and index % 2 == 0 and not _qwen_window(f, index)


def _mixture(f: Fields, hidden: str, **more: Any) -> Mixture:
    experts = f.count("num_local_experts", "num_experts")
    top_k = f.count("num_experts_per_tok", most=experts)
    return Mixture(experts=experts, top_k=top_k, hidden=f.count(hidden), **more)


def _in_every_layer(bias: bool) -> Experts:
    return lambda f, index: _mixture(f, "intermediate_size", bias=bias)


def _qwen3_experts(f: Fields, index: int) -> Mixture | None:
    skipped = (index + 1) % (f.optional("decoder_sparse_step") or 1)
    is_dense = skipped or index in (f.items("mlp_only_layers") or ())
    return None if is_dense else _mixture(f, "moe_intermediate_size")


def _qwen2_experts(f: Fields, index: int) -> Mixture | None:
    routed, shared = _qwen3_experts(f, index), Mlp(f.count("shared_expert_intermediate_size"))
    return routed and replace(routed, shared=shared, shared_gate=True)


def _deepseek_experts(f: Fields, index: int) -> Mixture | None:
    if f.optional("moe_layer_freq") not in (None, 1):
        raise f.not_understood("moe_layer_freq", f.get("moe_layer_freq"))
    if index < f.count("first_k_dense_replace", least=0):
        return None
    experts, hidden = f.count("n_routed_experts"), f.count("moe_intermediate_size")
    shared = hidden * f.count("n_shared_experts", least=0)
    return Mixture(
        experts=experts,
        top_k=f.count("num_experts_per_tok", most=experts),
        hidden=hidden,
        shared=Mlp(shared, bias=f.flag("mlp_bias")) if shared else None,
    )


def _llama4_experts(f: Fields, index: int) -> Mixture | None:
    listed, step = f.items("moe_layers"), f.optional("interleave_moe_layer_step") or 1
    has_experts = (index + 1) % step == 0 if listed is None else index in listed
    shared = Mlp(f.count("intermediate_size"))
    return _mixture(f, "intermediate_size", shared=shared) if has_experts else None


_UNBIASED = Traits(qkv_bias=False, out_bias=False, has_window=_always)
_MISTRAL = replace(_UNBIASED, defaults={"num_key_value_heads": 8, "sliding_window": 4096})
_QWEN2 = Traits(
    defaults={"max_window_layers": 28, "sliding_window": 4096, "qkv_bias": True},
    qkv_bias=True,
    out_bias=False,
    has_window=_qwen_window,
)
_QWEN3 = Traits(
    defaults={**_QWEN2.defaults, "head_dim": 128}, normalises_heads=True, has_window=_qwen_window
)
_QWEN3_MOE = Traits(
    defaults=_QWEN2.defaults,
    normalises_heads=True,
    has_window=lambda f, index: f.flag("use_sliding_window"),
    experts=_qwen3_experts,
)
_GEMMA = Traits(defaults={"head_dim": 256, "tie_word_embeddings": True})
_GEMMA2_DEFAULTS = {**_GEMMA.defaults, "sliding_window": 4096, "num_key_value_heads": 4}
_DEEPSEEK = Traits(latent=True, experts=_deepseek_experts, defaults={"q_lora_rank": 1536})
_BIASED = Traits(qkv_bias=True, out_bias=True, mlp_bias=True, gated=False, norm="layernorm")
FAMILIES = {
    "llama": Traits(mlp_bias="mlp_bias"),
    "llama4_text": Traits(
        defaults={"head_dim": 128, "attention_chunk_size": 8192},
        dense_field="intermediate_size_mlp",
        window_field="attention_chunk_size",
        has_window=_all_but_every(4, "no_rope_layer_interval"),
        experts=_llama4_experts,
    ),
    "mistral": _MISTRAL,
    "ministral": _MISTRAL,
    "mixtral": replace(
        _UNBIASED, defaults={"num_key_value_heads": 8}, experts=_in_every_layer(bias=False)
    ),
    "qwen2": _QWEN2,
    "qwen2_vl_text": _QWEN2,
    "qwen2_5_vl_text": _QWEN2,
    "qwen2_moe": replace(
        _QWEN2, qkv_bias="qkv_bias", has_window=_qwen2_moe_window, experts=_qwen2_experts
    ),
    "qwen3": _QWEN3,
    "qwen3_vl_text": _QWEN3,
    "qwen3_moe": _QWEN3_MOE,
    "qwen3_vl_moe_text": _QWEN3_MOE,
    "deepseek_v2": replace(_DEEPSEEK, mlp_bias="mlp_bias"),
    "deepseek_v3": _DEEPSEEK,
    "kimi_k2": _DEEPSEEK,
    "gemma": _GEMMA,
    "gemma2": Traits(defaults=_GEMMA2_DEFAULTS, norms=4, has_window=_all_but_every(2)),
    "gemma3_text": Traits(
        defaults={**_GEMMA2_DEFAULTS, "num_attention_heads": 8, "vocab_size": 262208},
        norms=4,
        normalises_heads=True,
        has_window=_all_but_every(6, "sliding_window_pattern"),
    ),
    "phi": replace(_BIASED, norms=1, head_bias=True, normalises_heads="qk_layernorm"),
    "phi3": _UNBIASED,
    "phimoe": Traits(
        defaults={"num_key_value_heads": 8},
        norm="layernorm",
        head_bias="lm_head_bias",
        has_window=_always,
        experts=_in_every_layer(bias=False),
    ),
    "gpt2": replace(_BIASED, defaults={"tie_word_embeddings": True, "n_positions": 1024}),
    "gpt_oss": Traits(
        defaults={"head_dim": 64, "sliding_window": 128, "attention_bias": True},
        sinks=True,
        has_window=_all_but_every(2),
        experts=_in_every_layer(bias=True),
    ),
}
