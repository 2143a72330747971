"""Runs exported models with ExecuTorch's kernels and with opweave's, and compares them."""

import argparse
import importlib
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import TypeVar

import delegates
import numpy as np
import opweave
from models import MODELS

# isort: split
import runner  # After PyTorch, which may bring a newer C++ library than the system's.

T = TypeVar("T")
Events = dict[str, tuple[int, float]]
"""Calls and seconds, by the name of an op, which ends in OURS if opweave ran it."""

OURS = " (opweave)"
SHIPPED = {name.partition("::")[2] for name in opweave.list_ops()}
BACKENDS = ("undelegated", "xnnpack")
MIN_ROUNDS = 5
TOLERANCE = 1e-4
"""Of the largest element of a float32 output. Maths functions and sums round differently."""


@dataclass(frozen=True)
class Times:
    stock: float
    ours: float

    @property
    def gain(self) -> float:
        return self.stock / self.ours

    def __str__(self) -> str:
        if not self.stock:
            return f"{'all delegated':>28}"
        return f"{self.stock * 1e3:10.3f}{self.ours * 1e3:10.3f}{self.gain:7.2f}x"


def take_turns(
    measure: Callable[[runner.Model], T], models: list[runner.Model], seconds: float
) -> list[list[T]]:
    results: list[list[T]] = [[] for _ in models]
    deadline = time.monotonic() + seconds
    while len(results[0]) < MIN_ROUNDS or time.monotonic() < deadline:
        for model, measured in zip(models, results, strict=True):
            measured.append(measure(model))
    return results


def time_run(model: runner.Model) -> float:
    start = time.perf_counter()
    model.run()
    return time.perf_counter() - start


def profile_run(model: runner.Model) -> Events:
    model.run()
    events = {re.sub("^native_call_|^.*::", "", name): x for name, x in model.events().items()}
    return {name: total for name, total in events.items() if name.removesuffix(OURS) in SHIPPED}


def seconds_in(events: Events) -> float:
    return sum(seconds for _, seconds in events.values())


def load(path: Path, profiled: bool) -> list[runner.Model]:
    return [runner.Model(str(path), with_opweave, profiled) for with_opweave in (False, True)]


def agree(stock: tuple[str, list[int], bytes], ours: tuple[str, list[int], bytes]) -> bool:
    if stock[:2] != ours[:2] or stock[0] != "float32":
        return stock == ours
    a, b = (np.frombuffer(data, np.float32) for _, _, data in (stock, ours))
    return bool(np.allclose(a, b, rtol=0, atol=TOLERANCE * np.abs(a).max(initial=0)))


def time_end_to_end(path: Path, seconds: float) -> Times:
    """Medians, because one lucky run can outweigh a small gain or loss."""
    stock, ours = models = load(path, profiled=False)
    times = take_turns(time_run, models, seconds)
    if not all(agree(*pair) for pair in zip(stock.outputs(), ours.outputs(), strict=True)):
        sys.exit(f"error: {path.name} gives other outputs with opweave's kernels")
    return Times(*map(median, times))


def profile(path: Path, seconds: float) -> tuple[Events, Events]:
    """Each side's best run of the ops that opweave has."""
    runs = take_turns(profile_run, load(path, profiled=True), seconds)
    stock, ours = (min(side, key=seconds_in) for side in runs)
    expected = {name + OURS: calls for name, (calls, _) in stock.items()}
    if expected != {name: calls for name, (calls, _) in ours.items()}:
        sys.exit(f"error: opweave's kernels missed calls in {path.name}: {ours}")
    if not ours and ".undelegated" in path.suffixes:
        sys.exit(f"error: none of opweave's kernels ran in {path.name}")
    return stock, ours


def exported(models: list[str], backends: Sequence[str], folder: Path) -> list[Path]:
    """The models' programs. Exporting takes another process, as it defines tile_crop too."""
    programs = [folder / f"{model}.{backend}.pte" for backend in backends for model in models]
    script = Path(__file__).with_name("export.py")
    edited = max(source.stat().st_mtime for source in (script, script.with_name("models.py")))
    due = [path for path in programs if not path.exists() or path.stat().st_mtime < edited]
    if due and subprocess.run([sys.executable, script, *due], check=False).returncode != 0:
        sys.exit("error: the export failed")
    return programs


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="examples/executorch/run", description=__doc__)
    add = parser.add_argument
    add("models", nargs="*", metavar="MODEL", help=f"{', '.join(MODELS)}; all by default")
    add("--folder", type=Path, required=True, help="keeps the exported models for another run")
    add("--seconds", type=float, default=2, help="for each measurement (default: 2)")
    add("--delegate", action="store_true", help="time opweave's backend, not its kernels")
    add("--ops", action="store_true", help="give each op a line too")
    add("--threads", action="store_true", help="use ExecuTorch's thread pool, not one thread")
    arguments = parser.parse_args()
    if unknown := set(arguments.models) - set(MODELS):
        parser.error(f"no model is called {min(unknown)}; there are {', '.join(MODELS)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    models = arguments.models or list(MODELS)
    backends = delegates.BACKENDS if arguments.delegate else BACKENDS
    programs = exported(models, backends, arguments.folder)

    # This registers ExecuTorch's own tile_crop.
    importlib.import_module("executorch.extension.llm.custom_ops.op_tile_crop_aot")
    if arguments.delegate:
        by_model = {name: programs[k :: len(models)] for k, name in enumerate(models)}
        delegates.compare(by_model, arguments.seconds, arguments.threads)
        return
    print(f"Threads: {runner.use_thread_pool(arguments.threads)}")

    columns = f"{'stock':>10}{'opweave':>10}{'gain':>8}"
    print(f"\n{'':38}{'ops of opweave, ms':>28}{'end to end, ms':>28}")
    print(f"{'model':32}{'calls':>6}{columns}{columns}")
    gains = []
    for path in programs:
        whole = time_end_to_end(path, arguments.seconds)
        stock, ours = profile(path, arguments.seconds)
        shipped = Times(seconds_in(stock), seconds_in(ours))
        print(f"{path.stem:32}{sum(n for n, _ in ours.values()):6}{shipped}{whole}", flush=True)
        if arguments.ops:
            for name, (calls, seconds) in stock.items():
                times = Times(seconds, ours[name + OURS][1])
                print(f"  {name:30}{calls:6}{times}")
        if ".undelegated" in path.suffixes:
            gains.append(shipped.gain)

    print("\nThe outputs agree, and opweave's kernels ran every call of an op that it has.")
    if gains:
        print(f"Undelegated, those calls are {geometric_mean(gains):.1f}x faster (geometric mean).")


if __name__ == "__main__":
    main()
