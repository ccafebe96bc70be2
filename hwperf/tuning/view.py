"""The report of `hwperf.autotune`."""

from collections.abc import Iterator, Sequence
from typing import Any

from hwperf.basics.groups import distinct
from hwperf.basics.messages import _, paragraph, series
from hwperf.report import formatting as fmt
from hwperf.report.document import Left, Page, Report, Table
from hwperf.report.formatting import highlighted
from hwperf.tuning.kernel_model import KernelKind
from hwperf.tuning.search import Trial, Tuning


def _assignments(values: Any) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


def _rows(tuning: Tuning) -> Iterator[dict[str, Any]]:
    for number, trial in enumerate(tuning.trials, start=1):
        proposal, outcome = trial.proposal, trial.outcome
        yield {
            "kernel": tuning.kernel,
            "key": _assignments(tuning.key),
            "try": number,
            "config": _assignments(tuning.configs[proposal.index]),
            "reading": proposal.kind and proposal.kind.value,
            "predicted_s": proposal.predicted_s,
            "measured_s": outcome.time_s,
            "shared_bytes": outcome.shared_bytes,
            "registers": outcome.registers,
            "spills": outcome.spills,
            "best": trial is tuning.best,
        }


def _varying_settings(tuning: Tuning) -> list[str]:
    names = distinct(name for settings in tuning.configs for name in settings)
    return [n for n in names if len({repr(one.get(n)) for one in tuning.configs}) > 1] or names


def _cells(tuning: Tuning, names: Sequence[str], number: int, trial: Trial) -> Sequence[str]:
    settings, outcome = tuning.configs[trial.proposal.index], trial.outcome
    predicted_s = trial.proposal.predicted_s
    cells = [
        str(number),
        " ".join(str(settings.get(name, "-")) for name in names),
        "-" if outcome.shared_bytes is None else fmt.size(outcome.shared_bytes),
        "-" if outcome.spills is None else str(outcome.spills),
        "-" if predicted_s is None else fmt.seconds(predicted_s),
        _("no launch") if outcome.time_s is None else fmt.seconds(outcome.time_s),
    ]
    return highlighted(cells) if trial is tuning.best else cells


def _verdict(tuning: Tuning, names: Sequence[str]) -> list[str]:
    if tuning.best is None or tuning.best.outcome.time_s is None:
        return [_("No configuration launched.")]
    settings = tuning.configs[tuning.best.proposal.index]
    fastest = _(
        "The fastest takes {time}: {config}.",
        time=fmt.seconds(tuning.best.outcome.time_s),
        config=_assignments({name: settings[name] for name in names if name in settings}),
    )
    cost = _(
        "Trying {tried} of {count} took {time}.",
        tried=len(tuning.trials),
        count=len(tuning.configs),
        time=fmt.seconds(tuning.wall_s),
    )
    if tuning.saved_s <= 0:
        return [fastest, cost]
    saved = _("That saved about {time}, going by the mean try.", time=fmt.seconds(tuning.saved_s))
    return [fastest, paragraph(cost, saved)]


def _notes(tuning: Tuning, names: Sequence[str]) -> list[str]:
    notes = [_("A configuration is written as {names}.", names=series(names))]
    kinds = {
        KernelKind.MATMUL: _("a matmul"),
        KernelKind.ATTENTION: _("a fused attention"),
        KernelKind.STREAM: _("one pass over its tensors, which is the plain prior"),
    }
    if kind := tuning.trials[-1].proposal.kind:
        note = _(
            "On {chip}, the kernel is modelled as {reading}. Each prediction is made before its "
            "try, and is corrected by the tries above it.",
            chip=tuning.hardware.name,
            reading=kinds[kind],
        )
        notes.append(note)
    return notes


def _page(tuning: Tuning) -> Page:
    headers = [
        _("Try"),
        Left(_("Configuration")),
        _("Shared"),
        _("Spills"),
        _("Predicted"),
        _("Measured"),
    ]
    names = _varying_settings(tuning)
    cells = [_cells(tuning, names, number, trial) for number, trial in enumerate(tuning.trials, 1)]
    return Page(
        title=_("Autotuning {kernel}({key})", kernel=tuning.kernel, key=_assignments(tuning.key)),
        blocks=[Table(headers, cells)],
        verdict=_verdict(tuning, names),
        notes=_notes(tuning, names),
    )


def report(tunings: Sequence[Tuning]) -> Report:
    return Report([row for each in tunings for row in _rows(each)], list(map(_page, tunings)))
