"""Puts a run's figures in the docs."""

import re
from pathlib import Path

from . import chart, report
from .report import Run

ROOT = Path(__file__).resolve().parent.parent
PAGES = ("README.md", "docs/performance.md")
CASES_PAGE = Path("docs/performance-cases.md")

_REGION = re.compile(r"(<!-- bench: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def publish(one_thread: Run, two_threads: Run) -> None:
    """Writes the page of cases, and in the others, what stands between each `<!-- bench: NAME -->`
    and the next `<!-- end -->`."""
    figures = {
        "machine": report.machine(one_thread),
        "speeds": report.speeds(one_thread),
        "leads": report.leads(one_thread),
        "executorch": report.executorch_leads(one_thread),
        "threads": report.leads(two_threads),
    }
    texts = {
        ROOT / page: _REGION.sub(
            lambda region: f"{region[1]}\n{figures[region[2]]}\n{region[3]}",
            (ROOT / page).read_text(encoding="utf-8"),
        )
        for page in PAGES
    }
    texts[ROOT / CASES_PAGE] = "\n".join(
        [
            "# Performance on one thread, case by case\n",
            "`bench/run --publish` writes this page. Speeds are fractions of memcpy's.\n"
            "[Performance](performance.md) has the summary, the machine and the method.\n",
            f"![Each case's speed in opweave and its peers]({CASES_PAGE.stem}.png)\n",
            report.details(one_thread),
        ]
    )
    chart.draw(one_thread, ROOT / CASES_PAGE.with_suffix(".png"))
    for path, text in texts.items():
        path.write_text(text, encoding="utf-8")
