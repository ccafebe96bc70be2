"""A sweep draws its cases at random, and a seed repeats them."""

from types import SimpleNamespace

import hwperf
from hwperf.recordings import runner


def test_a_sweep_draws_new_cases_unless_it_is_given_a_seed(monkeypatch):
    drawn = []
    bench = SimpleNamespace(sweep=lambda draw: drawn.append(draw.random()) or iter(()))
    monkeypatch.setattr(runner, "benches", lambda *arguments: {"any": bench})
    runs = [runner.MeasuringRun(None, hwperf.load("H100")) for _ in range(6)]
    for run, seed in zip(runs, (7, 7, None, None, None, None), strict=True):
        runner.sweep(run, None, 1, seed)
    assert drawn[0] == drawn[1] and len(set(drawn)) > 3
    assert "--seed 7" in runs[0].notes[0]
