"""A run's results as Markdown."""

import platform
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from .measure import MEMCPY, ONE_THREAD, OPWEAVE, Result

LARGE_BYTES = 64 * 1024
MAIN = "core and family"
LARGE_MODELS = "models, 64 KB and more"
SMALL_MODELS = "models, smaller"


@dataclass(frozen=True)
class Run:
    results: list[Result]
    peers: dict[str, str]
    """The version of each."""
    threads: int

    @property
    def contenders(self) -> list[str]:
        return [OPWEAVE, *([ONE_THREAD] if self.threads > 1 else []), *self.peers]

    @property
    def other_libraries(self) -> list[str]:
        return [peer for peer in self.peers if not peer.startswith(OPWEAVE)]

    def groups(self) -> dict[str, list[Result]]:
        """The results by the sets that are summarised."""
        groups: dict[str, list[Result]] = {}
        for result in self.results:
            name = result.case.workload
            if name == "models":
                name = LARGE_MODELS if result.output_bytes >= LARGE_BYTES else SMALL_MODELS
            groups.setdefault(MAIN if name in ("core", "family") else name, []).append(result)
        return groups


def _mean(ratios: Iterable[float | None]) -> float | None:
    known = [ratio for ratio in ratios if ratio is not None]
    return geometric_mean(known) if known else None


def mean_of_memcpy(results: Iterable[Result], contender: str = OPWEAVE) -> float | None:
    return _mean(r.of_memcpy(contender) for r in results if contender in r.seconds)


def _number(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def duration(seconds: float) -> str:
    return f"{seconds * 1e6:,.{2 if seconds < 1e-4 else 0}f} µs"


def _title(result: Result) -> str:
    case = result.case
    return f"{case.name} `{case.describe()}`"


def progress_line(result: Result) -> str:
    rivals = [name for name in result.seconds if name not in (OPWEAVE, MEMCPY)]
    speeds = "".join(f"  {name} {result.of_memcpy(name):.2f}" for name in rivals)
    lost = f"  LOST to {', '.join(result.lost_to)}" if result.lost_to else ""
    call = f"  {result.case.describe()}" if result.case.workload == "models" else ""
    return (
        f"{result.case.name:<20}{duration(result.seconds[OPWEAVE]):>11}"
        f"{result.of_memcpy():6.2f} of memcpy{speeds}{lost}  [{result.kernels}]{call}"
    )


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    facts = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)$", text, re.MULTILINE))
    cpu: str = facts.get("model name", platform.processor() or "An unnamed CPU")
    if "cpu family" in facts:
        cpu += f" (family {facts['cpu family']}, model {facts['model']})"
    return cpu


def machine(run: Run) -> str:
    software = [
        f"{platform.system()} on {platform.machine()}",
        " ".join(platform.libc_ver()).strip(),
        f"Python {platform.python_version()}",
        *(f"{name} {version}" for name, version in run.peers.items() if version),
    ]
    isas = " and ".join(sorted({isa for result in run.results for isa in result.isas}))
    return f"{processor()}, with the {isas} kernels.\n{', '.join(filter(None, software))}.\n"


def _among(results: Sequence[Result], contender: str) -> list[Result]:
    return [result for result in results if contender in result.seconds]


def _count_if_fewer(ran: Sequence[Result], results: Sequence[Result]) -> str:
    return f" (on {len(ran)})" if 0 < len(ran) < len(results) else ""


def speeds(run: Run) -> str:
    """Geometric means of memcpy's speed. A peer that cannot run a whole set shows on how many."""

    def cell(results: list[Result], contender: str) -> str:
        mean = _number(mean_of_memcpy(results, contender))
        return mean + _count_if_fewer(_among(results, contender), results)

    rows = (
        [name, str(len(results)), *(cell(results, contender) for contender in run.contenders)]
        for name, results in run.groups().items()
    )
    return table(["Set", "Cases", *run.contenders], rows)


def _lead(results: Sequence[Result], *rivals: str) -> str:
    each = ([r.lead_over(rival) for rival in rivals if rival in r.seconds] for r in results)
    ratios = [min(leads) for leads in each if leads]
    return f"{geometric_mean(ratios):.2f}, least {min(ratios):.2f}" if ratios else ""


def leads(run: Run) -> str:
    """How many times as fast as each rival opweave is: the geometric mean, and the least."""
    columns = {rival: [rival] for rival in run.contenders[1:]}
    if len(run.other_libraries) > 1:
        columns["The best for each case"] = run.other_libraries
    rows = (
        [name, *(_lead(results, *rivals) for rivals in columns.values())]
        for name, results in run.groups().items()
    )
    return table(["Times as fast as", *columns], rows) if columns else ""


def executorch_leads(run: Run) -> str:
    """`leads`, by the kind of kernel that ExecuTorch has for the op."""
    kinds = ("portable", "optimized")

    def cell(results: list[Result], kind: str) -> str:
        ran = [result for result in results if result.idioms.get("ExecuTorch") == kind]
        return _lead(ran, "ExecuTorch") + _count_if_fewer(ran, results)

    rows = [[name, *(cell(each, kind) for kind in kinds)] for name, each in run.groups().items()]
    header = ["Times as fast as", *(f"Its {kind} kernels" for kind in kinds)]
    return table(header, rows) if "ExecuTorch" in run.peers else ""


def lost_cases(run: Run) -> str:
    lines = [
        f"- {_title(result)} takes {1 / result.lead_over(rival):.2f} times as"
        f" long as {rival} ({result.idioms[rival]}).\n"
        for result in run.results
        for rival in result.lost_to
    ]
    if not lines and run.contenders != [OPWEAVE]:
        return "No case is over 10% slower than another contender.\n"
    return "".join(lines)


def _cases(run: Run, results: Sequence[Result]) -> str:
    contenders = [contender for contender in run.contenders if _among(results, contender)]

    def row(result: Result) -> list[str]:
        ratios = [result.of_memcpy(c) if c in result.seconds else None for c in contenders]
        time = duration(result.seconds[OPWEAVE])
        return [_title(result), time, *map(_number, ratios), result.kernels]

    return table(["Case", "Time", *contenders, "Kernels"], map(row, results))


def overview(run: Run) -> str:
    return "\n".join(filter(None, [speeds(run), leads(run), executorch_leads(run)]))


def details(run: Run) -> str:
    sections = {"Lost cases": lost_cases(run)}
    sections |= {name.capitalize(): _cases(run, each) for name, each in run.groups().items()}
    return "\n".join(f"## {title}\n\n{text}" for title, text in sections.items() if text)


def full_report(run: Run) -> str:
    heading = f"Speeds are fractions of memcpy's. Threads: {run.threads}.\n"
    return "\n".join([heading + machine(run), overview(run), details(run)])
