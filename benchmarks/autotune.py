"""Wall time of exhaustive and of pruned autotuning, each from an empty compile cache. Needs a GPU.

python benchmarks/autotune.py
"""

import os
import subprocess
import sys
import tempfile
import time

SIDE = 4096


def first_call(pruned: bool) -> None:
    """Time the first launch: the import of hwperf's model, compiling, and Triton's own timing."""
    import torch
    import triton

    from hwperf.hardware.catalogue import load
    from hwperf.ops.matmul.kernels import matmul_kernel

    a, b, c = (torch.randn(SIDE, SIDE, dtype=torch.bfloat16, device="cuda") for _ in range(3))
    triton.runtime.driver.active.get_current_target()  # builds Triton's driver, once for any kernel
    start = time.perf_counter()
    import hwperf
    from hwperf.calculators.tile.config import Layout
    from hwperf.ops.matmul.tune import plain_space

    configs = [
        triton.Config({"BM": t.bm, "BN": t.bn, "BK": t.bk, "GROUP_M": 8}, t.warps, t.stages)
        for t in plain_space(load(torch.cuda.get_device_name()), "bf16", Layout.NN)
    ]
    hook = hwperf.prune_configs() if pruned else None
    kernel = triton.autotune(configs, ["M", "N", "K"], prune_configs_by=hook)(matmul_kernel)

    def launch() -> None:
        kernel[lambda meta: (triton.cdiv(SIDE, meta["BM"]) * triton.cdiv(SIDE, meta["BN"]),)](
            a,
            b,
            c,
            SIDE,
            SIDE,
            SIDE,
            SIDE,
            1,
            IN_FP32=False,
            PRECISION="ieee",
            WIDE=False,
            LOOP=False,
        )

    launch()
    torch.cuda.synchronize()
    wall_s = time.perf_counter() - start
    kernel_us = 1e3 * triton.testing.do_bench(launch, return_mode="median")
    print(
        f"{'pruned' if pruned else 'exhaustive'}: {len(kernel.configs_timings)} configurations in "
        f"{wall_s:.1f} s; the winner takes {kernel_us:.1f} us on {torch.cuda.get_device_name()}"
    )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        first_call(sys.argv[1] == "pruned")
    else:
        for mode in ("pruned", "exhaustive"):
            with tempfile.TemporaryDirectory() as cache:
                environment = os.environ | {"TRITON_CACHE_DIR": cache}
                subprocess.run([sys.executable, __file__, mode], env=environment, check=True)
