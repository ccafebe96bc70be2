"""Every command's JSON, held still while the code is restructured.

`python -m tests.pinned` rewrites the stored answers; test_pinned.py compares with them.
"""

import gzip
import io
import json
import tempfile
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path

from hwperf.cli import main
from tests.conftest import DATA, ROOT

STORED = DATA / "pinned.json.gz"
CHIPS = ("H100", "A100", "T4", "L40S", "B200", "MI300X", "910B2")
FOR_EACH_CHIP = [
    "show",
    "peak --explain",
    "roofline --explain",
    "roofline --op add:2^20 --op gate:99 --op matmul:512x64x4096 --op softmax:64x1000 --explain",
    "roofline --op rmsnorm:8x8 --op attention:2x4x512x64 --op causal-attention:2x4x99x8 --explain",
    "energy --explain",
    "energy --op matmul:4096x4096x4096 --explain",
    "energy --op matmul:2048x2048x2048 --tile 64x64 --explain",
    "energy --op add:2^26 --explain",
    "tile --explain",
    "tile 64x128x256 48x48 --stages 4 --warps 2 --dtype fp32",
    "tile 64x64x8 --stages 1",
    "launch --block 16,16 --elements 1e6 --regs 70 --shared 20KiB --explain",
    "launch --block 2048 --grid 1,70000",
    "launch --block 33 --grid 1 --elements 99 --shared 300KiB",
    "matmul 4096x4096x4096 --explain",
    "matmul 16x4096x14336 --timer graph --layout nt --explain",
    "matmul 8x8x8 1001x1002x1003 128x128x65536 8192x8192x32 --explain",
    "matmul 2048x2048x2048 --dtype fp32",
    "matmul 2000x1999x2001 --tile 64x64x32 --stages 2 --explain",
    "matmul 512x512x512 --tile 256x256x256",
    "matmul 512x512x512 99x99x99 --tile 256x256x256",
    "matmul --shapes examples/llama-3-8b.csv",
    "add 2^24 --explain",
    "add 1000 2^20 2^28 --block 128 --timer graph --explain",
    "add 2^30 --block 65536 --no-multibuffer --dtype fp16",
    "add 2^20 --block 3",
    "tune 1536x1536x1536 --explain",
    "comm all-reduce --bytes 1KiB --bytes 1GiB --ranks 8 --explain",
    "comm all-to-all --bytes 1MB --ranks 4",
    "comm broadcast --bytes 1MB --ranks 2 --explain",
    "overlap all-gather-gemm 8192x3584x8192 --ranks 8 --explain",
    "overlap gemm-all-reduce 256x256x256 --ranks 2 --comm-time 40us",
    "lecture",
]
COMMANDS = [
    *(f"{command} --hw {chip}" for command in FOR_EACH_CHIP for chip in CHIPS),
    "list",
    "peak V100 A100 H100 910B2",
    "peak --clock 1.5GHz --sparse",
    "peak --dtype fp32",
    "roofline A100 H100 --flops 2e12 --bytes 3GB --time 1ms",
    "energy --node 7nm",
    "matmul 4096x4096x4096 --dtype tf32",
    "matmul 4096x4096x4096 --dtype fp8 --timer graph",
    "matmul 4096x4096x4096 --dtype tf32 --hw A100",
    "matmul 999x999x999 --hw H200 --calibration tests/data/version-1/calibration.yaml",
    "matmul 999x999x999 --hw tests/data/version-1/spec.yaml",
    "tune 1536x1536x1536 --tuned --top 30 --explain",
    "tune 16x4096x4096 --tuned --top 30",
    "comm all-reduce --bytes 1MB --ranks 32 --explain",
    "comm p2p --bytes 1MB --ranks 16 --hw 910B2",
    "overlap gemm-reduce-scatter 4096x4096x512 --ranks 16",
    "replay",
    *(f"replay h100-{name}" for name in ("add", "gate", "matmul", "energy", "energy-workloads")),
    "replay ascend-published",
    "replay tests/data/version-1/recording.json",
    *(f"validate {chip}" for chip in ("H200", "910B2", "h100-matmul-tiles", "h100-sustained")),
    "calibrate ascend-published --save SAVED",
    "calibrate h100-add-graph h100-sustained --save SAVED",
]


def answer(command, form="json"):
    out = io.StringIO()
    with tempfile.TemporaryDirectory() as folder:
        saved = str(Path(folder, "saved.yaml"))
        words = [
            str(ROOT / word) if "/" in word else word.replace("SAVED", saved)
            for word in command.split()
        ]
        with redirect_stdout(out), redirect_stderr(io.StringIO()), suppress(SystemExit):
            main([*words, "--format", form])
    return out.getvalue().replace(saved, "SAVED")


if __name__ == "__main__":
    answers = {command: json.loads(answer(command)) for command in COMMANDS}
    STORED.write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
