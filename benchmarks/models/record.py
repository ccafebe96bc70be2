"""Time whole models on a GPU, and set `hwperf llm` beside one.

    python benchmarks/models/record.py FOLDER

FOLDER gets times.csv, and a trace of each run. Device time is the sum of the profiler's kernels.
"""

import csv
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from catalogue import input_of, model_of, run
from torch.profiler import ProfilerActivity, profile
from transformers.models.llama import modeling_llama

import hwperf

# A batch for the forward pass, one for a training step, and their size.
CASES = {
    "gpt2": (32, 16, 256),
    "bert-base": (32, 16, 512),
    "distilbert": (64, 32, 256),
    "opt-125m": (16, 8, 512),
    "llama-1b": (8, 1, 1024),
    "qwen3-0.6b": (4, 2, 2048),
    "phi-1.5": (8, 4, 1024),
    "gemma2-2b": (4, 2, 1024),
    "vit-base": (128, 64, 224),
    "resnet-50": (128, 64, 224),
    "convnext-tiny": (64, 32, 224),
    "swin-tiny": (64, 32, 224),
    "mobilenet-v2": (128, 64, 224),
    "llama-8b": (4, 1, 2048),
}
_WARM_S = 0.5  # for the power cap to settle


def traced(step: Callable[[], object], path: Path) -> tuple[float, float]:
    """The device time of one step, and the wall time of one without the profiler."""
    step()
    torch.cuda.synchronize()
    start, steps = time.perf_counter(), 0
    while (wall_s := time.perf_counter() - start) < _WARM_S:
        step()
        torch.cuda.synchronize()
        steps += 1
    activities = [ProfilerActivity.CPU, ProfilerActivity.CUDA]
    with profile(activities=activities, record_shapes=True) as profiler:
        step()
        torch.cuda.synchronize()
    profiler.export_chrome_trace(str(path))
    return hwperf.profile_trace(path).time_s, wall_s / steps


@torch.no_grad()
def serve(model: torch.nn.Module, folder: Path, chip: str) -> None:
    """transformers' Llama, with its small kernels fused by torch.compile, as an engine's are."""
    modeling_llama.apply_rotary_pos_emb = torch.compile(modeling_llama.apply_rotary_pos_emb)
    for module in model.eval().modules():
        if isinstance(module, modeling_llama.LlamaRMSNorm | modeling_llama.LlamaMLP):
            module.compile()
    prompt = input_of("llama-8b", 1, 2048, "cuda")
    prefill = partial(model, prompt, use_cache=True, logits_to_keep=1)
    decode = partial(model, prompt[:, :1], past_key_values=prefill().past_key_values)
    decode(), decode()  # the second call compiles for any length
    e = hwperf.llm("llama-3.1-8b", hw=chip, prompt=2048, output=0)
    for name, step, priced in (("prefill", prefill, e.prefill), ("decode", decode, e.decode)):
        model_s = priced.time_s - priced.waiting_s  # the kernels alone
        device_s, _wall_s = traced(step, folder / f"llm-{name}.json.gz")
        print(f"llm {name}: measured {device_s * 1e3:.2f} ms, model {model_s * 1e3:.2f} ms")


def main(folder: Path) -> None:
    chip = torch.cuda.get_device_name()
    with (folder / "times.csv").open("w", buffering=1) as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(("model", "mode", "batch", "size", "device_us", "wall_us", "peak_bytes"))
        for name, (*batches, size) in CASES.items():
            model = model_of(name, "cuda")
            for mode, batch in zip(("forward", "backward"), batches, strict=True):
                step = partial(run, model, input_of(name, batch, size, "cuda"), mode)
                torch.cuda.reset_peak_memory_stats()
                times = traced(step, folder / f"{name}-{mode}.json.gz")
                peak = torch.cuda.max_memory_allocated()
                rows.writerow((name, mode, batch, size, *(f"{s * 1e6:.1f}" for s in times), peak))
                predicted_s = hwperf.profile(step, hw=chip).time_s
                print(
                    name,
                    mode,
                    f"measured {times[0] * 1e3:.2f} ms, model {predicted_s * 1e3:.2f} ms",
                )
    model.zero_grad()
    serve(model, folder, chip)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
