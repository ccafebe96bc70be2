"""hwperf reads back the files that it writes, and gives the same answers."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import hwperf
from hwperf.calibration import fit
from hwperf.calibration.borrowing import lookup_for
from hwperf.calibration.files import save_calibration
from hwperf.calibration.scoring import compare
from hwperf.hardware.catalogue import shipped
from hwperf.ops.common.cases import CaseDefaults
from hwperf.recordings.files import shipped_recordings
from hwperf.recordings.sources import read_measurements
from tests.conftest import CASES

FORMS = ["csv", "json"]
chips = st.sampled_from([hw.name for hw in shipped()])
shapes = st.lists(st.integers(1, 9000), min_size=3, max_size=3).map(lambda s: "x".join(map(str, s)))


def made_up_times(hw, seed):
    """A card that runs steadily at a share of its bound, and so never meets its power cap."""
    draw = random.Random(seed)
    lines, slowness = ["op,m,n,k,rows,cols,time_s"], draw.uniform(1.1, 2)
    for _ in range(4):
        m, n, k = (16 * draw.randint(1, 600) for _ in range(3))
        cells = {
            f"matmul:{m}x{n}x{k}": f"matmul,{m},{n},{k},,",
            f"add:{m * n}": f"add,,{m * n},,,",
            f"softmax:{m}x{k}": f"softmax,,,,{m},{k}",
        }
        for op, row in cells.items():
            lines.append(f"{row},{8e-6 + slowness * hwperf.roofline(op, hw=hw).time_s}")
    return "\n".join(lines)


# One chip of each architecture, and each that borrows in a way of its own.
FITTED_CHIPS = [
    "V100", "T4", "A100", "A40", "L4", "L20", "L40S", "H100", "H20", "B200", "RTX5090", "MI325X",
    "910B2", "910B4",
]  # fmt: skip


@pytest.mark.parametrize("hw", [hwperf.load(name) for name in FITTED_CHIPS], ids=lambda hw: hw.name)
def test_a_saved_calibration_predicts_what_its_fit_did(written, tmp_path, monkeypatch, hw):
    """The fit's own predictions are taken from the solver, before anything is saved or borrowed."""
    last_fit, solve = {}, fit.solve

    def watched(model, measured, start, family, names, **options):
        found = solve(model, measured, start, family, names, **options)
        values = {**start, **found}
        last_fit[family] = dict(zip(measured, model(values)(values), strict=True))
        return found

    monkeypatch.setattr(fit, "solve", watched)
    monkeypatch.setattr(fit, "FOLDS", 2)
    measured = read_measurements(
        written("x.csv", made_up_times(hw, hw.name)), CaseDefaults(hw)
    ).rows
    save_calibration(fit.calibrate(hw, measured, []).calibration, tmp_path / "c.yaml")
    for row in compare(hw, measured, lookup_for(hw, tmp_path / "c.yaml")):
        assert row.predicted == approx(last_fit[row.constants.family][row.measured], rel=1e-6)


@pytest.fixture
def saved(cli, written):
    """Saves a command's output in a file."""

    def save(form, command, *extra):
        outcome = cli(command, *extra, "--format", form)
        assert outcome.code == 0, outcome.err
        return written(f"saved.{form}", outcome.out)

    return save


SMALL_RECORDINGS = [
    name for name, path in shipped_recordings().items() if path.stat().st_size < 6e4
]
PASTED = ["nccl-log.txt", "perf-report.csv", "add-tutorial-table.txt", "batch.csv"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("source", [*SMALL_RECORDINGS, *PASTED])
def test_a_replay_reads_back_to_the_same_scores(as_json, saved, source, form):
    source = CASES / source if source in PASTED else source
    before, after = (as_json("validate", s).json for s in (source, saved(form, "replay", source)))
    assert (after["rows"], after["groups"]) == (before["rows"], before["groups"])


@st.composite
def estimates(draw):
    shape, n = draw(shapes), draw(st.integers(1, 2**22))
    timer, layout = draw(st.sampled_from(["cold", "graph"])), draw(st.sampled_from(["nn", "nt"]))
    commands = [
        f"matmul {shape} --timer {timer} --layout {layout}",
        f"matmul {shape} --timer {timer} --dtype fp32",
        f"matmul {shape} --tile 64x32x32 --stages 2 --warps 8 --layout {layout}",
        f"tune {shape} --timer {timer}",
        f"add {n} --timer {timer}",
        f"add {n} --block 256 --dtype fp16",
        f"estimate matmul:{shape} gate:{n} softmax:9x{n} --timer {timer}",
        f"comm all-gather --bytes {n} --ranks 2 --link 50GB/s",
    ]
    return draw(st.sampled_from(commands))


@settings(max_examples=60)
@given(estimates(), chips, st.sampled_from(FORMS))
def test_estimates_read_back_with_no_error(rows, saved, command, chip, form):
    path, asked = saved(form, command, "--hw", chip), rows(command, "--hw", chip)
    (score,) = rows("validate", path)
    assert (score["hardware"], score["rows_scored"]) == (chip, len(asked))
    assert score["mean_abs_error"] == approx(0, abs=1e-9)
    again = rows("estimate --hw", chip, "--shapes", path)
    assert [r["time_s"] for r in again] == approx([r["time_s"] for r in asked])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "command",
    ["tune 1536x1536x1536 --tuned --top 30", "comm all-reduce --bytes 1G --ranks 8 --nodes 4"],
)
def test_rarer_settings_read_back_too(rows, saved, command, form):
    assert rows("validate", saved(form, command))[0]["mean_abs_error"] == approx(0, abs=1e-9)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "command",
    [
        "peak",
        "tile",
        "roofline --op matmul:64x64x64",
        "energy --op add:2^20",
        "launch --block 64",
        "overlap gemm-all-reduce 512x512x512 --ranks 2",
        "validate h100-add",
    ],
)
def test_other_answers_are_not_taken_for_measurements(refusal, saved, command, form):
    assert f"saved.{form}" in refusal("validate", saved(form, command))


def test_rows_of_two_chips_are_scored_one_chip_at_a_time(refusal, rows, saved):
    path = saved("csv", "matmul 999x999x999 --hw A100 --hw H200")
    assert "choose one with --hw" in refusal("validate", path)
    (score,) = rows("validate --hw H200", path)
    assert (score["rows_scored"], score["mean_abs_error"]) == (1, approx(0, abs=1e-9))
