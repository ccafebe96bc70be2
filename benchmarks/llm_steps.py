"""`hwperf llm` beside serving engines' own times.

    python benchmarks/llm_steps.py PUBLIC

PUBLIC holds llm_steps.csv, which docs/accuracy.md describes.
"""

import csv
import statistics
import sys
from collections import defaultdict
from pathlib import Path

import hwperf


def main(public: str) -> None:
    errors = defaultdict(list)
    with (Path(public) / "llm_steps.csv").open() as file:
        for row in csv.DictReader(file):
            sizes = {name: row[name] for name in ("tp", "batch", "prompt", "output")}
            e = hwperf.llm(row["model"], hw=row["hardware"], **sizes)
            prefill = 1e3 * e.prefill_time_s / float(row["prefill_ms"]) - 1
            decode = 1e3 * e.decode_step_time_s / float(row["decode_step_ms"]) - 1
            print(
                *(f"{cell:12}" for cell in list(row.values())[:6]),
                f"{prefill:+6.1%} {decode:+6.1%}",
            )
            group = (
                "A100, H100" if row["hardware"] in ("A100", "H100", "H200", "H800") else "others"
            )
            errors[group].append((abs(prefill), abs(decode)))
    for group, pairs in errors.items():
        prefill, decode = map(statistics.mean, zip(*pairs, strict=True))
        print(f"{group}: prefill {prefill:.1%}, decode {decode:.1%}, on {len(pairs)} rows")


if __name__ == "__main__":
    main(sys.argv[1])
