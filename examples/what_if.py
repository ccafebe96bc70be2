"""Which of a model's matmuls would gain from twice the memory bandwidth?"""

from pathlib import Path

import hwperf

HERE = Path(__file__).parent
today = hwperf.matmuls(HERE / "llama-3-8b.csv", hw="H100", timer="graph")
wider = hwperf.matmuls(
    HERE / "llama-3-8b.csv", hw=HERE / "h100-double-bandwidth.yaml", timer="graph"
)
for before, after in zip(today, wider, strict=True):
    assert before.time_s and after.time_s  # only a given tile can fail to fit
    print(
        f"{before.problem!s:>18}  {before.time_s * 1e6:7.1f} us, limited by {before.limiter:<7}"
        f"  ->  {before.time_s / after.time_s:.2f}x faster"
    )
