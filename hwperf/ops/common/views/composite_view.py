"""The report of an operation that runs as several kernels."""

from collections.abc import Sequence

from hwperf.basics.messages import N_, _
from hwperf.model.limiter import Limiter
from hwperf.ops.common.composite import CompositeEstimate
from hwperf.ops.common.views import estimate_view
from hwperf.report import formatting as fmt
from hwperf.report.derivation import Derivation
from hwperf.report.document import Left, Page, Report, Table

_VERDICTS = dict.fromkeys(
    Limiter,
    N_("It reaches {share:.0%} of the bound. For most of its time, the limiter is {limiter}."),
)


def steps_table(e: CompositeEstimate) -> Table:
    headers = (Left(_("Kernel")), _("Moves"), _("Time"), _("Share"), Left(_("Limiter")))
    cells = [
        [
            _(name),
            fmt.size(step.moved_bytes),
            fmt.seconds(step.time_s),
            fmt.share(e.parts_s[name] / e.time_s),
            estimate_view.limiter_name(step),
        ]
        for name, step in e.steps.items()
    ]
    return Table(headers, cells)


def derivation(e: CompositeEstimate) -> list[Derivation]:
    whole = estimate_view.bound_derivation(e)
    times = {f"kernel_{n}": (time_s, "s") for n, time_s in enumerate(e.parts_s.values(), 1)}
    whole.given(**times)
    whole.step("time", " + ".join(times), e.time_s, "s")
    return [*estimate_view.derivations(e.steps.values()), whole]


def _page(e: CompositeEstimate) -> Page:
    return estimate_view.one_page(
        e,
        estimate_view.tflops(e),
        parts=steps_table(e),
        verdicts=_VERDICTS,
        explain=lambda: derivation(e),
        notes=[_(e.problem.BOUND_NOTE)] if e.problem.BOUND_NOTE else [],
    )


def report(estimates: Sequence[CompositeEstimate]) -> Report:
    return Report([estimate_view.row(e) for e in estimates], [_page(e) for e in estimates])
