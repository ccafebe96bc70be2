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


def _rows(t: Tuning) -> Iterator[dict[str, Any]]:
    for number, trial in enumerate(t.trials, start=1):
        proposal, outcome = trial.proposal, trial.outcome
        yield {
            "kernel": t.kernel,
            "key": _assignments(t.key),
            "try": number,
            "config": _assignments(t.configs[proposal.index]),
            "reading": proposal.kind and proposal.kind.value,
            "predicted_s": proposal.predicted_s,
            "measured_s": outcome.time_s,
            "shared_bytes": outcome.shared_bytes,
            "registers": outcome.registers,
            "spills": outcome.spills,
            "best": trial is t.best,
        }


def _varying(t: Tuning) -> list[str]:
    names = distinct(name for settings in t.configs for name in settings)
    varying = [name for name in names if len({repr(one.get(name)) for one in t.configs}) > 1]
    return varying or names


def _cells(t: Tuning, names: Sequence[str], number: int, trial: Trial) -> Sequence[str]:
    settings, outcome = t.configs[trial.proposal.index], trial.outcome
    predicted_s = trial.proposal.predicted_s
    cells = [
        str(number),
        " ".join(str(settings.get(name, "-")) for name in names),
        "-" if outcome.shared_bytes is None else fmt.size(outcome.shared_bytes),
        "-" if outcome.spills is None else str(outcome.spills),
        "-" if predicted_s is None else fmt.seconds(predicted_s),
        _("no launch") if outcome.time_s is None else fmt.seconds(outcome.time_s),
    ]
    return highlighted(cells) if trial is t.best else cells


def _verdict(t: Tuning, names: Sequence[str]) -> list[str]:
    if t.best is None or t.best.outcome.time_s is None:
        return [_("No configuration launched.")]
    settings = t.configs[t.best.proposal.index]
    fastest = _(
        "The fastest takes {time}: {config}.",
        time=fmt.seconds(t.best.outcome.time_s),
        config=_assignments({name: settings[name] for name in names if name in settings}),
    )
    cost = _(
        "Trying {tried} of {count} took {time}.",
        tried=len(t.trials),
        count=len(t.configs),
        time=fmt.seconds(t.wall_s),
    )
    if t.saved_s <= 0:
        return [fastest, cost]
    saved = _("That saved about {time}, going by the mean try.", time=fmt.seconds(t.saved_s))
    return [fastest, paragraph(cost, saved)]


def _notes(t: Tuning, names: Sequence[str]) -> list[str]:
    notes = [_("A configuration is written as {names}.", names=series(names))]
    readings = {
        KernelKind.MATMUL: _("a matmul"),
        KernelKind.ATTENTION: _("a fused attention"),
        KernelKind.STREAM: _("one pass over its tensors, which is the plain prior"),
    }
    if kind := t.trials[-1].proposal.kind:
        taken = _(
            "On {chip}, the kernel is modelled as {reading}. Each prediction is made before its "
            "try, and is corrected by the tries above it.",
            chip=t.hardware.name,
            reading=readings[kind],
        )
        notes.append(taken)
    return notes


def _page(t: Tuning) -> Page:
    headers = [
        _("Try"),
        Left(_("Configuration")),
        _("Shared"),
        _("Spills"),
        _("Predicted"),
        _("Measured"),
    ]
    names = _varying(t)
    cells = [_cells(t, names, number, trial) for number, trial in enumerate(t.trials, start=1)]
    return Page(
        title=_("Autotuning {kernel}({key})", kernel=t.kernel, key=_assignments(t.key)),
        blocks=[Table(headers, cells)],
        verdict=_verdict(t, names),
        notes=_notes(t, names),
    )


def report(tunings: Sequence[Tuning]) -> Report:
    return Report([row for t in tunings for row in _rows(t)], [_page(t) for t in tunings])
