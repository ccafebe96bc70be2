"""The functions behind `import hwperf`: they read arguments and call the model."""

from hwperf.model.result import Result


def _to_html(result: Result) -> str:
    from hwperf.report.notebook import to_html

    return to_html(result)


Result.to_html = _to_html
