"""These tests run the search on recorded and made-up timings, and the autotuner under Triton."""

import json
import math
import random

import numpy as np
import pytest

import hwperf
from benchmarks.tuning.recordings import recordings
from benchmarks.tuning.replay import hook_score, search_score
from hwperf.tuning import posterior, search
from hwperf.tuning.call import KernelCall
from hwperf.tuning.context import TuningContext
from hwperf.tuning.gaussian_process import Uncertainty, condition
from hwperf.tuning.kernel_kinds import models_of
from hwperf.tuning.kernel_kinds.matmul_sizes import Hints, matmul_from_shapes
from hwperf.tuning.posterior import Outcome, Prior
from hwperf.tuning.search import tune
from tests.conftest import python


@pytest.fixture(scope="module")
def recorded():
    """Gives one recorded shape of each kernel."""
    return {case.kernel: case for case in recordings()}


def tuned(case, attempt=None, budget=12):
    return tune(TuningContext(), case.call, attempt or case.outcomes.__getitem__, budget=budget)


def places(tuning):
    return [trial.proposal.index for trial in tuning.trials]


@pytest.mark.parametrize("kernel", ["swiglu", "block_fp8", "attention", "split_k", "rmsnorm"])
def test_a_dozen_tries_come_near_the_recorded_best(recorded, kernel):
    assert search_score(recorded[kernel]) > 0.95


@pytest.mark.parametrize("kernel", ["swiglu", "block_fp8", "gelu", "split_k", "clusters"])
def test_the_hooks_five_come_near_the_recorded_best(recorded, kernel):
    assert hook_score(recorded[kernel]) > 0.9


@pytest.mark.parametrize(
    ("kernel", "reading"),
    [("gathered", "matmul"), ("causal", "attention"), ("transpose", "stream")],
)
def test_the_timings_tell_what_a_kernel_is(recorded, kernel, reading):
    assert tuned(recorded[kernel]).trials[-1].proposal.kind == reading


def test_the_search_is_the_same_every_time_and_a_larger_budget_goes_on_from_a_smaller(recorded):
    case = recorded["attention"]
    first = places(tuned(case, budget=6))
    assert first == places(tuned(case, budget=6)) and first[:3] == places(tuned(case, budget=3))


def test_late_tries_go_to_near_misses_and_not_to_long_shots(recorded):
    tuning = tuned(recorded["tf32"], budget=16)
    assert max(trial.outcome.time_s for trial in tuning.trials) < 3 * tuning.best.outcome.time_s


def test_timings_correct_a_model_that_is_wrong(recorded):
    """The recorded times are made five times as long, except those with two stages."""
    case = recorded["swiglu"]

    def attempt(index):
        outcome = case.outcomes[index]
        factor = 1 if case.call.configs[index]["num_stages"] == 2 else 5
        return Outcome(**vars(outcome) | {"time_s": outcome.time_s and factor * outcome.time_s})

    best = tuned(case, attempt).best
    assert case.call.configs[best.proposal.index]["num_stages"] == 2


@pytest.mark.parametrize("seed", range(12))
def test_it_goes_past_its_budget_only_while_none_has_launched(seed, caplog):
    rng = random.Random(seed)
    count, budget, chance = rng.randint(1, 20), rng.randint(1, 6), rng.choice([0, 0.1, 0.9])
    oddities = [True, False, "fast", None, 0, -1, 0.5, (1, 2)]
    configs = [
        {"BLOCK": 1 << rng.randint(0, 12), "MODE": rng.choice(oddities), "num_stages": index % 3}
        for index in range(count)
    ]
    times = [rng.uniform(1e-6, 1) if rng.random() < chance else None for _ in configs]
    context = TuningContext(hw=hwperf.load(rng.choice(["H100", "V100", "MI300X", "910B2"])))
    tuning = tune(
        context, KernelCall({}, configs), lambda index: Outcome(times[index]), budget=budget
    )
    tried = [times[index] for index in places(tuning)]
    assert len(set(places(tuning))) == len(tried) and not caplog.messages
    assert len(tried) <= budget or not any(tried[:-1])
    if any(times):
        assert tuning.best.outcome.time_s == min(filter(None, tried))
    else:
        assert tuning.best is None and len(tried) == count


def test_it_goes_on_if_the_model_fails(recorded, monkeypatch, caplog):
    monkeypatch.setattr(search, "propose", lambda prior, seen: 1 / 0)
    tuning = tuned(recorded["attention"], budget=3)
    assert places(tuning) == [63, 95, 31]  # of 128: the middle, and then the quarters
    (message,) = caplog.messages
    assert "without its model" in message and "ZeroDivisionError" in message


def test_of_many_configurations_it_weighs_the_likeliest_and_can_reach_the_rest(
    recorded, monkeypatch
):
    monkeypatch.setattr(posterior, "MOST_CONFIGS", 20)
    case = recorded["swiglu"]
    assert search_score(case) > 0.95 and hook_score(case) > 0.95
    assert sorted(places(tuned(case, lambda index: Outcome()))) == list(range(192))


@pytest.mark.parametrize(
    ("kernel", "shape"),
    [("int4_weights", (2048, 5120, 2048)), ("convolution", (8 * 64 * 64, 512, 3 * 3 * 256))],
)
def test_a_products_sizes_are_found_without_their_names(recorded, kernel, shape):
    call = recorded[kernel].call
    arguments = {name: one for name, one in call.arguments.items() if not isinstance(one, int)}
    configs = [{name.replace("BLOCK_", "T"): v for name, v in one.items()} for one in call.configs]
    arguments["grid"] = lambda c: (shape[0] // c["TM"], shape[1] // c["TN"])
    found = matmul_from_shapes(hwperf.load("H100"), KernelCall(arguments, configs), Hints()).problem
    assert (found.m, found.n, found.k, found.batch) == (*shape, 1)


def test_accumulators_that_fill_the_registers_go_to_memory_in_every_step(recorded):
    """256x256 on 8 warps is 256 a thread. For 4096³, the H100 took 9 times its best time."""
    call, hw = recorded["persistent"].call, hwperf.load("H100")
    (sketch,) = models_of(hw, TuningContext().constants(hw), call, Hints())
    predicted = np.median(Prior(call, [sketch]).posterior(sketch, {}).log_times.samples, axis=0)
    full = {"BLOCK_M": 256, "BLOCK_N": 256, "BLOCK_K": 32, "num_warps": 8, "num_stages": 3}
    cycles = 2 * (4096 / 32) * (256 * 256 * 16 / 128)  # 2 tiles a core, their steps, and 128 lanes
    assert 1 < np.exp(predicted[call.configs.index(full)]) / (cycles / 1.98e9) < 2.5


def test_a_correction_by_hand():
    """Variances of 4, a covariance of 2 and a noise of 1 pass on 4/5 and 2/5 of an error of 5."""
    doubts = Uncertainty(noise=1, level=0)
    corrected = condition(np.zeros((3, 2)), np.array([[4.0, 2], [2, 4]]), {0: 5}, doubts)
    assert corrected.samples == pytest.approx(np.tile([4, 2], (3, 1)))
    widened = (4 + 5**2 / 5) / (4 + 1)
    assert corrected.spread**2 == pytest.approx([widened * (4 - 16 / 5), widened * (4 - 4 / 5)])
    assert corrected.log_likelihood == pytest.approx(-(math.log(5) + 5 * math.log(1 + 5 / 4)) / 2)


def test_guesses_that_move_together_are_corrected_together():
    samples = np.array([[-1.0, 3], [1, -3]])
    corrected = condition(samples, np.zeros((2, 2)), {0: 0.5}, Uncertainty(noise=1e-6, level=0))
    assert corrected.samples == pytest.approx(np.tile([0.5, -1.5], (2, 1)))


def test_the_report(monkeypatch):
    clock = iter([0, 1, 3, 4, 8, 9])  # two tries of 2 and 4 s, within 9 s
    monkeypatch.setattr(search, "perf_counter", lambda: next(clock))
    configs = [{"BLOCK": 1 << power, "MODE": "[bold]", "num_warps": 4} for power in range(10)]
    configs[0]["MODE"] = "[/]"
    outcomes = iter([Outcome(shared_bytes=300 * 1024), Outcome(25e-6, 2048, 40, 0)])
    call = KernelCall({"n": 64}, configs)
    tuning = tune(
        TuningContext(), call, lambda index: next(outcomes), budget=2, kernel="f", key=["n"]
    )
    assert tuning.saved_s == 10 * 3 - 9
    text = " ".join(str(tuning).split())
    for part in ("f(n=64)", "[bold] 300 KiB", "no launch", "takes 25.0 µs", "2 of 10", "21.0 s"):
        assert part in text
    rows = json.loads(json.dumps(tuning.report().rows))
    assert [(row["measured_s"], row["best"]) for row in rows] == [(None, False), (25e-6, True)]
    assert all(row["predicted_s"] > 0 for row in rows)


@pytest.mark.parametrize("budget", [0, -1, 2.5, {"top_k": 3}])
def test_a_budget_is_a_count(budget):
    with pytest.raises(hwperf.HwperfError, match="budget"):
        hwperf.autotune([], [], budget)


def test_tritons_internals_are_as_the_autotuner_expects():
    """This runs the part of `make targets` that the installed Triton allows."""
    outcome = python("-m", "targets.autotuner")
    assert outcome.code == 0 and "passes" in outcome.out, outcome.text
