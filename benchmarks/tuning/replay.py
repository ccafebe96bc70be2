"""Score the autotuner and the hook on recorded times. It needs no GPU.

    python -m benchmarks.tuning.replay [--budget 12] [--hw H100] [RECORDING.csv.gz...]

A score is the speed of what was picked, over that of the fastest configuration of all.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import hwperf
from benchmarks.tuning.recordings import HELD_OUT, Recorded, recordings
from benchmarks.tuning.subjects import config_of
from hwperf.basics.groups import grouped
from hwperf.basics.notes import collecting_notes
from hwperf.tuning.context import TuningContext
from hwperf.tuning.search import tune


@dataclass(frozen=True)
class Score:
    kernel: str
    search: float
    hook: float | None  # None where it keeps all the configurations


def search_score(case: Recorded, budget: int = 12, hw: str = "H100") -> float:
    tuning = tune(
        TuningContext(hw=hwperf.load(hw)), case.call, case.outcomes.__getitem__, budget=budget
    )
    return case.share_of_the_best([trial.proposal.index for trial in tuning.trials])


def hook_score(case: Recorded, hw: str = "H100") -> float | None:
    configs = [config_of(dict(settings)) for settings in case.call.configs]
    with collecting_notes():
        kept = hwperf.prune_configs(hw=hw)["early_config_prune"](configs, case.call.arguments)
    return None if kept == configs else case.share_of_the_best(list(map(configs.index, kept)))


def _mean_and_worst(shares: Sequence[float]) -> str:
    if not shares:
        return "- | -"
    return f"{geometric_mean(shares) if min(shares) else 0:.1%} | {min(shares):.1%}"


def _line(name: str, scores: Sequence[Score]) -> str:
    searched = _mean_and_worst([score.search for score in scores])
    hooked = _mean_and_worst([score.hook for score in scores if score.hook is not None])
    return f"| {name} | {len(scores)} | {searched} | {hooked} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--budget", type=int, default=12)
    parser.add_argument("--hw", default="H100")
    given = parser.parse_args()
    scores = [
        Score(case.kernel, search_score(case, given.budget, given.hw), hook_score(case, given.hw))
        for case in recordings(*given.paths)
    ]
    print(
        "| Kernel | Shapes | Search, mean | Worst | Hook, mean | Worst |\n|---" + "|--:" * 5 + "|"
    )
    for kernel, own in grouped(scores, lambda score: score.kernel).items():
        print(_line(kernel, own))
    for is_held_out, own in grouped(scores, lambda score: score.kernel in HELD_OUT).items():
        print(_line("Held out" if is_held_out else "Fitted", own))
    print(_line("All", scores))


if __name__ == "__main__":
    main()
