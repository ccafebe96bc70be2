"""Shared memory by the model and by the installed Triton, for seeded random tiles. Needs no GPU.

python benchmarks/shared_memory.py [TILES [attention]]
"""

import random
import sys
from concurrent.futures import ProcessPoolExecutor

import triton

import hwperf
from hwperf.ops.attention import launchers
from hwperf.ops.matmul.launchers import compiled_shared_bytes

CHIPS = {80: "A100", 89: "L40S", 90: "H100"}
ATTENTION_CHIPS = CHIPS | {86: "A10", 120: "RTX 5090"}
DTYPES = ("fp16", "bf16", "tf32", "fp32", "fp8")


def case(index: int) -> str | None:
    """A description of the disagreement, if there is one."""
    pick, capability = random.Random(index).choice, list(CHIPS)[index % len(CHIPS)]
    dtype = pick(DTYPES if capability > 80 else DTYPES[:-1])
    most = 3 if dtype == "fp32" else 5  # a large fp32 tile takes minutes to compile
    sides = [pick((16, 32, 64, 128, 256)[:most]) for _ in range(2)]
    sides.append(pick((16, 32, 64, 128)[1 if dtype == "fp8" else 0 : most]))
    settings = {"dtype": dtype, "warps": pick((4, 8)), "stages": pick((1, 2, 3, 4, 5))}
    layout = pick(("nn", "nt"))
    model = hwperf.tile(sides, hw=CHIPS[capability], layout=layout, **settings)
    compiled = compiled_shared_bytes(capability, model.tile, dtype, layout)
    if compiled == model.shared_bytes:
        return None
    return f"sm_{capability} {sides} {settings} {layout}: {model.shared_bytes}, not {compiled}"


def attention_case(index: int) -> str | None:
    pick = random.Random(index).choice
    capability = list(ATTENTION_CHIPS)[index % len(ATTENTION_CHIPS)]
    sides, dtype = (pick((16, 32, 64, 128)), pick((16, 32, 64, 128))), pick(("fp16", "bf16"))
    settings = {
        "head_dim": pick((32, 64, 128, 256)),
        "warps": pick((4, 8)),
        "stages": pick((1, 2, 3, 4)),
    }
    model = hwperf.attention_tile(sides, hw=ATTENTION_CHIPS[capability], dtype=dtype, **settings)
    causal = pick((False, True))
    compiled = launchers.compiled_shared_bytes(
        capability, model.tile, model.head_dim, dtype, causal
    )
    if compiled == model.shared_bytes:
        return None
    return f"sm_{capability} {sides} {settings} {causal=}: {model.shared_bytes}, not {compiled}"


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 300
    compare = attention_case if sys.argv[2:] == ["attention"] else case
    with ProcessPoolExecutor() as pool:
        misses = [miss for miss in pool.map(compare, range(count)) if miss]
    print(*misses, sep="\n")
    print(f"Triton {triton.__version__}: {count - len(misses)} of {count} tiles agree")
