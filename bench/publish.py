"""Puts a run's figures on the performance page."""

import re
from pathlib import Path

from . import chart, report
from .report import Run

PAGE = Path(__file__).resolve().parent.parent / "docs" / "performance.md"


def publish(one_thread: Run, two_threads: Run) -> None:
    """Replaces what stands between each `<!-- bench: NAME -->` and the next `<!-- end -->`."""
    models = [result for result in one_thread.results if result.case.workload == "models"]
    figures = {
        "machine": report.machine(one_thread),
        "summary": report.summary(one_thread),
        "targets": report.targets(one_thread),
        "shortfalls": report.shortfalls(one_thread),
        "threads": report.overview(two_threads),
        "cases": report.cases(one_thread, one_thread.groups()[report.MAIN]),
        "models": report.cases(one_thread, models),
    }
    text = PAGE.read_text(encoding="utf-8")
    for name, figure in figures.items():
        region = re.search(f"<!-- bench: {name} -->\n(.*?)<!-- end -->", text, re.DOTALL)
        if region is None:
            raise LookupError(f"{PAGE} has no place marked `<!-- bench: {name} -->`")
        text = f"{text[: region.start(1)]}\n{figure}\n{text[region.end(1) :]}"
    chart.draw(one_thread, PAGE.with_suffix(".png"))
    PAGE.write_text(text, encoding="utf-8")
