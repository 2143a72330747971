"""The benchmark's command."""

import argparse
import dataclasses
import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import opweave

from . import report
from .measure import WrongResult, keep_freed_memory, measure
from .peer import Peer, load_peer, peer_names
from .report import Run
from .workload import SETS, Case, read_cases

_BASELINE = "baseline"
_PEERS = [name for name in peer_names() if name != _BASELINE]
_SECONDS = 0.06
_QUICK_SECONDS = 0.015


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bench/run", description="Times opweave beside memcpy and its peers."
    )
    add = parser.add_argument
    add("workloads", nargs="*", help=f"{', '.join(SETS)} (the default), or .jsonl files")
    add("--name", metavar="REGEX", default="", help="only the cases whose name has a match")
    add("--op", metavar="REGEX", default="", help="only the cases whose op has a match")
    add("--threads", type=int, default=1, help="for opweave and its peers (default: 1)")
    add("--peers", nargs="*", choices=_PEERS, help="default: all that are installed")
    add("--baseline", metavar="REVISION", help="a git revision of opweave, to be one more peer")
    add("--quick", action="store_true", help="short timings of core and family, beside memcpy only")
    add("--seconds", type=float, help=f"for each case and contender (default: {_SECONDS})")
    add("--out", type=Path, default=Path("build-bench/results"), help="the folder for the results")
    add("--publish", action="store_true", help="run everything and update the figures in the docs")
    return parser


def _load_peers(names: Sequence[str] | None) -> list[Peer]:
    peers = []
    for name in _PEERS[::-1] if names is None else names:
        try:
            peers.append(load_peer(name))
        except ImportError as error:
            if names is not None:
                sys.exit(f"error: the peer {name} is not installed: {error}")
            print(f"Leaving out {name}: {error}")
    return peers


def _run(cases: Sequence[Case], peers: Sequence[Peer], threads: int, seconds: float) -> Run:
    for peer in peers:
        peer.set_threads(threads)
    results, failures = [], []
    for count, case in enumerate(cases, 1):
        try:
            results.append(measure(case, peers, threads, seconds))
            line = report.progress_line(results[-1])
        except (WrongResult, opweave.Error) as error:
            failures.append(line := f"{case.name} {case.describe()} FAILED: {error}")
        print(f"{count:3}/{len(cases)} {line}", flush=True)
    if failures:
        sys.exit("\n".join(["error: some cases have no right result to time:", *failures]))
    return Run(results, {peer.NAME: peer.VERSION for peer in peers}, threads)


def _save(run: Run, folder: Path, with_chart: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    stem = folder / f"threads-{run.threads}"
    stem.with_suffix(".md").write_text(report.full_report(run), encoding="utf-8")
    stem.with_suffix(".json").write_text(json.dumps(dataclasses.asdict(run)), encoding="utf-8")
    if with_chart:
        from .chart import draw  # Matplotlib takes longer to load than a quick run should.

        draw(run, stem.with_suffix(".png"))
    print("", report.overview(run), report.lost_cases(run), sep="\n")
    print(f"Wrote {stem}.{{md,json{',png' if with_chart else ''}}}")


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    narrowed = options.workloads or options.name or options.op or options.quick
    if options.publish and (narrowed or options.threads != 1):
        parser.error("--publish runs every case, on one thread and on two")
    try:
        opweave.set_num_threads(options.threads)
        cases = [
            case
            for workload in options.workloads or (SETS[:2] if options.quick else SETS)
            for case in read_cases(workload)
            if re.search(options.name, case.name) and re.search(options.op, case.op)
        ]
    except (OSError, TypeError, ValueError, re.error, opweave.Error) as error:
        parser.error(str(error))
    if not cases:
        parser.error("no case matches")

    keep_freed_memory()
    names = options.peers or [] if options.quick else options.peers
    peers = _load_peers(names) + (_load_peers([_BASELINE]) if options.baseline else [])
    seconds = options.seconds or (_QUICK_SECONDS if options.quick else _SECONDS)
    run = _run(cases, peers, options.threads, seconds)
    _save(run, options.out, with_chart=not options.quick)
    small_calls = ""
    if not narrowed and "PyTorch" in run.peers:
        from .python_calls import table

        print(f"\nSmall calls from Python:\n\n{(small_calls := table())}")
    if options.publish:
        from .publish import publish

        # On threads, PyTorch's index_put has no one result where indices repeat.
        cases = [case for case in cases if case.workload != "cliffs"]
        two_threads = _run(cases, [peer for peer in peers if peer.NAME == "PyTorch"], 2, seconds)
        _save(two_threads, options.out, with_chart=True)
        publish(run, two_threads, small_calls)


if __name__ == "__main__":
    main()
