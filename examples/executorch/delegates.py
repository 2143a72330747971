"""Times models in ExecuTorch's Python runtime, with XNNPACK alone and with opweave's delegates."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean, median

import opweave.executorch
import torch
from executorch.extension.pybindings.portable_lib import _unsafe_reset_threadpool
from executorch.runtime import Runtime

BACKENDS = ("xnnpack", "xnnpack+opweave", "lean+opweave")
MIN_ROUNDS = 5
TOLERANCE = 1e-3
"""Of the largest element of an output."""


def time_programs(paths: Sequence[Path], seconds: float) -> list[float]:
    """The median run of each. They take turns, and must agree."""
    programs = [Runtime.get().load_program(path) for path in paths]
    inputs = programs[0].load_method("sample_inputs").execute([])
    methods = [program.load_method("forward") for program in programs]
    expected, *others = (method.execute(inputs) for method in methods)
    for path, outputs in zip(paths[1:], others, strict=True):
        for ours, theirs in zip(outputs, expected, strict=True):
            if not torch.allclose(ours, theirs, 0, TOLERANCE * float(theirs.abs().max())):
                sys.exit(f"error: {path.name} gives other outputs than {paths[0].name}")

    times: list[list[float]] = [[] for _ in methods]
    deadline = time.monotonic() + seconds
    while len(times[0]) < MIN_ROUNDS or time.monotonic() < deadline:
        for method, own in zip(methods, times, strict=True):
            start = time.perf_counter()
            method.execute(inputs)
            own.append(time.perf_counter() - start)
    return [median(own) for own in times]


def compare(models: dict[str, list[Path]], seconds: float, threads: bool) -> None:
    """Each model has a program for each of BACKENDS."""
    opweave.executorch.register_backend()
    if not threads:
        _unsafe_reset_threadpool(1)
    print(f"\n{'end to end, ms':<16}{'XNNPACK':>10}{'and opweave':>22}{'with its moves too':>22}")
    gains = []
    for name, paths in models.items():
        alone, *others = time_programs(paths, seconds)
        gains.append(alone / others[0])
        columns = "".join(f"{each * 1e3:14.3f}{alone / each:7.2f}x" for each in others)
        print(f"{name:<16}{alone * 1e3:10.3f}{columns}", flush=True)
    print(f"\nThe outputs agree. Geometric mean of the first gains: {geometric_mean(gains):.2f}.")
