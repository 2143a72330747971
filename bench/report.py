"""A run's results as Markdown, and how they stand to the project's targets."""

import platform
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from .measure import MEMCPY, ONE_THREAD, OPWEAVE, Result

LARGE_BYTES = 64 * 1024
MAIN = "core and family"
LARGE_MODELS = "models, 64 KB and more"

_EAGER = ("PyTorch", "NumPy")
_FLOOR = 0.4
_SPARSE_READERS = ("batched diagonal", "pick columns", "gather rows")
"""They use a small part of each cache line that they read, so the floor does not apply."""


@dataclass(frozen=True)
class Run:
    results: list[Result]
    peers: dict[str, str]
    """The version of each."""
    threads: int

    @property
    def contenders(self) -> list[str]:
        return [OPWEAVE, *([ONE_THREAD] if self.threads > 1 else []), *self.peers]

    def groups(self) -> dict[str, list[Result]]:
        """The results by the sets that are summarised."""
        groups: dict[str, list[Result]] = {}
        for result in self.results:
            name = result.case.workload
            if name == "models":
                name = LARGE_MODELS if result.output_bytes >= LARGE_BYTES else "models, smaller"
            groups.setdefault(name, []).append(result)
        if "core" in groups and "family" in groups:
            return {MAIN: groups["core"] + groups["family"], **groups}
        return groups


def _mean(ratios: Iterable[float | None]) -> float | None:
    known = [ratio for ratio in ratios if ratio is not None]
    return geometric_mean(known) if known else None


def mean_of_memcpy(results: Iterable[Result], contender: str = OPWEAVE) -> float | None:
    return _mean(r.of_memcpy(contender) for r in results if contender in r.seconds)


def _number(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _duration(seconds: float) -> str:
    return f"{seconds * 1e6:,.{2 if seconds < 1e-4 else 0}f} µs"


def _title(result: Result) -> str:
    case = result.case
    return f"{case.name} `{case.describe()}`"


def progress_line(result: Result) -> str:
    rivals = [name for name in result.seconds if name not in (OPWEAVE, MEMCPY)]
    speeds = "".join(f"  {name} {result.of_memcpy(name):.2f}" for name in rivals)
    lost = f"  LOST to {', '.join(result.lost_to)}" if result.lost_to else ""
    call = f"  {result.case.describe()}" if result.case.workload not in ("core", "family") else ""
    return (
        f"{result.case.name:<20}{_duration(result.seconds[OPWEAVE]):>11}"
        f"{result.of_memcpy():6.2f} of memcpy{speeds}{lost}  [{result.kernels}]{call}"
    )


def machine(run: Run) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    facts = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)$", text, re.MULTILINE))
    cpu = facts.get("model name", platform.processor() or "An unnamed CPU")
    if "cpu family" in facts:
        cpu += f" (family {facts['cpu family']}, model {facts['model']})"
    software = [
        f"{platform.system()} on {platform.machine()}",
        " ".join(platform.libc_ver()).strip(),
        f"Python {platform.python_version()}",
        *(f"{name} {version}" for name, version in run.peers.items()),
    ]
    isas = " and ".join(sorted({isa for result in run.results for isa in result.isas}))
    return f"{cpu}, with the {isas} kernels.\n{', '.join(filter(None, software))}.\n"


def summary(run: Run) -> str:
    """Geometric means of memcpy's speed. A peer that cannot run a whole set shows on how many."""

    def cell(results: list[Result], contender: str) -> str:
        ran = sum(contender in result.seconds for result in results)
        count = f" (on {ran})" if 0 < ran < len(results) else ""
        return _number(mean_of_memcpy(results, contender)) + count

    eager = [name for name in _EAGER if name in run.peers]
    header = ["Set", "Cases", *run.contenders]
    rows = []
    for name, results in run.groups().items():
        rows.append([name, str(len(results)), *(cell(results, c) for c in run.contenders)])
        if eager:
            rows[-1].append(_number(_mean(result.lead_over(eager) for result in results)))
    if eager:
        header.append(f"Times the best of {' and '.join(eager)}")
    return _table(header, rows)


def _at_least(what: str, measured: float | None, target: float) -> Iterator[list[str]]:
    if measured is not None:
        yield [what, f"at least {target:g}", _number(measured), _verdict(measured >= target)]


def _none_of(what: str, cases: Sequence[Result]) -> list[str]:
    return [what, "none", str(len(cases)), _verdict(not cases)]


def _verdict(met: bool) -> str:
    return "yes" if met else "**no**"


def _under_floor(results: Iterable[Result]) -> list[Result]:
    return [r for r in results if r.of_memcpy() < _FLOOR and r.case.name not in _SPARSE_READERS]


def _one_thread_targets(run: Run) -> Iterator[list[str]]:
    groups = run.groups()
    yield from _at_least("core: of memcpy", mean_of_memcpy(groups.get("core", [])), 0.6)
    for name in (MAIN, LARGE_MODELS):
        results = groups.get(name, [])
        yield from _at_least(f"{name}: of memcpy", mean_of_memcpy(results), 0.75)
        if results and run.peers:
            lost = [result for result in results if result.lost_to]
            yield _none_of(f"{name}: cases over 10% slower than a peer", lost)
    if main := groups.get(MAIN):
        yield _none_of(f"{MAIN}: cases under {_FLOOR} of memcpy", _under_floor(main))
        if all(name in run.peers for name in _EAGER):
            lead = _mean(result.lead_over(_EAGER) for result in main)
            yield from _at_least(f"{MAIN}: times the best of PyTorch and NumPy", lead, 2.2)
    for name, results in ((MAIN, groups.get(MAIN, [])), ("all cases", run.results)):
        lead = _mean(result.lead_over(["ExecuTorch"]) for result in results)
        yield from _at_least(f"{name}: times ExecuTorch", lead, 12)


def _many_thread_targets(run: Run) -> Iterator[list[str]]:
    slower = [result for result in run.results if ONE_THREAD in result.lost_to]
    yield _none_of("cases over 10% slower than on one thread", slower)
    for name in (MAIN, LARGE_MODELS):
        lead = _mean(result.lead_over(["PyTorch"]) for result in run.groups().get(name, []))
        yield from _at_least(f"{name}: times PyTorch on {run.threads} threads", lead, 1)


def targets(run: Run) -> str:
    rows = list(_many_thread_targets(run) if run.threads > 1 else _one_thread_targets(run))
    return _table(["Measure", "Target", "Measured", "Met"], rows) if rows else ""


def shortfalls(run: Run) -> str:
    """The cases that were lost, and on one thread those under the floor."""
    lines = [
        f"- {_title(result)} takes {result.seconds[OPWEAVE] / result.seconds[rival]:.2f} times as"
        f" long as {rival} ({result.idioms[rival]}).\n"
        for result in run.results
        for rival in result.lost_to
    ]
    if not lines and run.contenders != [OPWEAVE]:
        lines.append("- No case is over 10% slower than another contender.\n")
    if run.threads == 1:
        slow = _under_floor(run.groups().get(MAIN, []))
        lines += [f"- {_title(r)} runs at {r.of_memcpy():.2f} of memcpy.\n" for r in slow]
    return "".join(lines)


def cases(run: Run, results: Iterable[Result]) -> str:
    def row(result: Result) -> list[str]:
        speeds = [result.of_memcpy(c) if c in result.seconds else None for c in run.contenders]
        time = _duration(result.seconds[OPWEAVE])
        return [_title(result), time, *map(_number, speeds), result.kernels]

    return _table(["Case", "Time", *run.contenders, "Kernels"], map(row, results))


def overview(run: Run) -> str:
    return "\n".join(filter(None, [summary(run), targets(run), shortfalls(run)]))


def full_report(run: Run) -> str:
    heading = f"Speeds are fractions of memcpy's. Threads: {run.threads}.\n"
    return "\n".join([heading + machine(run), overview(run), cases(run, run.results)])
