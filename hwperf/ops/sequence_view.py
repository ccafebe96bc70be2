"""The report of an operation that is several kernels."""

from collections.abc import Sequence

from hwperf.basics.messages import N_, _
from hwperf.model.limiter import Limiter
from hwperf.ops import common_view
from hwperf.ops.sequence import SequenceEstimate
from hwperf.report import words
from hwperf.report.document import Left, Page, Report, Table
from hwperf.report.working import Working

_VERDICTS = dict.fromkeys(
    Limiter,
    N_("It reaches {share:.0%} of the bound. For most of its time, the limiter is {limiter}."),
)


def steps_table(e: SequenceEstimate) -> Table:
    headers = (Left(_("Kernel")), _("Moves"), _("Time"), _("Share"), Left(_("Limiter")))
    cells = [
        [
            _(name),
            words.size(step.moved_bytes),
            words.seconds(step.time_s),
            words.share(e.parts_s[name] / e.time_s),
            common_view.limiter_name(step),
        ]
        for name, step in e.steps.items()
    ]
    return Table(headers, cells)


def working(e: SequenceEstimate) -> list[Working]:
    whole = common_view.bound_working(e)
    times = {f"kernel_{n}": (time_s, "s") for n, time_s in enumerate(e.parts_s.values(), 1)}
    whole.given(**times)
    whole.step("time", " + ".join(times), e.time_s, "s")
    return [*common_view.workings(e.steps.values()), whole]


def _page(e: SequenceEstimate) -> Page:
    return common_view.one_page(
        e,
        common_view.tflops(e),
        parts=steps_table(e),
        verdicts=_VERDICTS,
        explain=lambda: working(e),
        notes=[_(e.problem.BOUND_NOTE)] if e.problem.BOUND_NOTE else [],
    )


def report(estimates: Sequence[SequenceEstimate]) -> Report:
    return Report([common_view.row(e) for e in estimates], [_page(e) for e in estimates])
