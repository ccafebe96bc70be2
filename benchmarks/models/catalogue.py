"""The Hugging Face models that the whole-model benchmarks run, with random bf16 weights."""

from typing import Any

import torch
import transformers
from transformers import AutoModel, AutoModelForCausalLM


def _decoder(width: int, hidden: int, layers: int, heads: int, **more: int) -> dict[str, int]:
    sizes = {"hidden_size": width, "intermediate_size": hidden, "num_hidden_layers": layers}
    return sizes | {"num_attention_heads": heads, "num_key_value_heads": 8} | more


_LLAMA3 = {"vocab_size": 128256, "max_position_embeddings": 8192}
# The type, and what differs from its default configuration.
LANGUAGE_MODELS = {
    "gpt2": ("gpt2", {}),
    "gpt2-large": ("gpt2", {"n_embd": 1280, "n_layer": 36, "n_head": 20}),
    "llama-1b": ("llama", _decoder(2048, 8192, 16, 32, **_LLAMA3)),
    "llama-8b": ("llama", _decoder(4096, 14336, 32, 32, **_LLAMA3)),
    "qwen3-0.6b": ("qwen3", _decoder(1024, 3072, 28, 16, head_dim=128)),
    "opt-125m": ("opt", {}),
    "phi-1.5": ("phi", {}),
    "gemma2-2b": ("gemma2", {"attn_logit_softcapping": None}),  # which fused attention lacks
}
ENCODERS = {"bert-base": ("bert", {}), "distilbert": ("distilbert", {})}
VISION_MODELS = {
    "vit-base": ("vit", {}),
    "resnet-50": ("resnet", {}),
    "convnext-tiny": ("convnext", {}),
    "swin-tiny": ("swin", {}),
    "mobilenet-v2": ("mobilenet_v2", {}),
}


def model_of(name: str, device: str) -> Any:
    kind, changes = (LANGUAGE_MODELS | ENCODERS | VISION_MODELS)[name]
    config = transformers.AutoConfig.for_model(kind, use_cache=False, **changes)
    maker = AutoModelForCausalLM if name in LANGUAGE_MODELS else AutoModel
    with torch.device(device):
        model = maker.from_config(config, dtype=torch.bfloat16)
    if kind == "gemma2":  # the recordings have fused attention, which later versions switch off
        model.config._attn_implementation = "sdpa"
    return model


def input_of(name: str, batch: int, size: int, device: str) -> torch.Tensor:
    """`size` is an image's side, or a number of tokens."""
    if name in VISION_MODELS:
        return torch.randn(batch, 3, size, size, dtype=torch.bfloat16, device=device)
    return torch.randint(10, 20000, (batch, size), device=device)


def run(model: Any, x: torch.Tensor, mode: str) -> None:
    """`backward` is a training step without its optimiser."""
    trains = mode == "backward"
    model.train(trains).zero_grad()
    with torch.set_grad_enabled(trains):
        result = model(x)[0]
    if trains:
        result.mean().backward()
