"""Puts a run's figures in the docs."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from . import chart, report
from .report import Run

DOCS = Path(__file__).resolve().parent.parent / "docs"

_REGION = re.compile(r"(<!-- bench: (\w+) -->\n)(.*?)(<!-- end -->)", re.DOTALL)


def fill_in(figures: Mapping[str, str]) -> None:
    """Rewrites what stands between `<!-- bench: NAME -->` and the next `<!-- end -->`."""

    def replace(region: re.Match[str]) -> str:
        name = region[2]
        return f"{region[1]}\n{figures[name]}\n{region[4]}" if name in figures else region[0]

    page = DOCS / "performance.md"
    page.write_text(_REGION.sub(replace, page.read_text(encoding="utf-8")), encoding="utf-8")


def write_page(name: str, title: str, command: str, parts: Sequence[str]) -> None:
    lead = (
        f"`{command}` writes this page. Speeds are fractions of memcpy's.\n"
        "[Performance](performance.md) has the summary, the machine and the method.\n"
    )
    (DOCS / name).write_text("\n".join([f"# {title}\n", lead, *parts]), encoding="utf-8")


def publish(one_thread: Run, two_threads: Run, python_calls: str) -> None:
    chart.draw_summary(one_thread, DOCS / "performance.png")
    chart.draw(one_thread, DOCS / "performance-cases.png")
    parts = [
        "![Each case's speed in opweave and its peers](performance-cases.png)\n",
        f"## ExecuTorch's two kinds of kernel\n\n{report.executorch_leads(one_thread)}",
        report.details(one_thread),
        f"## Small calls from Python\n\n{python_calls}",
    ]
    write_page(
        "performance-cases.md",
        "Performance on one thread, case by case",
        "bench/run --publish",
        parts,
    )
    fill_in(
        {
            "machine": report.machine(one_thread),
            "speeds": report.speeds(one_thread),
            "leads": report.leads(one_thread),
            "threads": report.leads(two_threads),
        }
    )
