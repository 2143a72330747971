"""Checks and times one case."""

import ctypes
import gc
import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, repeat

import numpy as np
import opweave

from . import numpy_peer
from .peer import Idiom, Peer
from .workload import Array, Case, Operands, aligned_array

OPWEAVE = "opweave"
ONE_THREAD = "opweave, one thread"
MEMCPY = "memcpy"

MARGIN = 1.1
"""A case is lost if it takes this many times as long as a rival."""
_RERUNS = 3
_RERUN_LENGTH = 3
_MIN_TURNS = 3
_BATCH_SECONDS = 1e-4
_TURN_SECONDS = 2e-3
_MIN_BATCHES = 3
_BEYOND_CACHE_SECONDS = 0.02
"""A call that takes this long gains little from warm caches, and runs once in a turn."""
_HOPELESS = 2
"""An idiom that takes this many times as long as another of its peer's gets no more turns."""


class WrongResult(Exception):
    pass


@dataclass(frozen=True)
class Result:
    case: Case
    output_bytes: int
    kernels: str
    isas: list[str]
    seconds: dict[str, float]
    """The best time of each contender that can make the call."""
    idioms: dict[str, str]
    """The one in which each peer was fastest."""
    lost_to: list[str]

    def of_memcpy(self, contender: str = OPWEAVE) -> float:
        return self.seconds[MEMCPY] / self.seconds[contender]

    def lead_over(self, rival: str) -> float:
        """How many times as fast opweave is."""
        return self.seconds[rival] / self.seconds[OPWEAVE]


@dataclass
class Runner:
    contender: str
    idiom: Idiom
    opweave_threads: int = 1
    best: float = math.inf

    def take_turn(self) -> None:
        """Times batches of calls for a moment. The first ones warm the caches."""
        opweave.set_num_threads(self.opweave_threads)
        run, clock = self.idiom.run, time.perf_counter
        end = clock() + _TURN_SECONDS
        calls = 1
        for batch in count(1):
            start = clock()
            for _ in repeat(None, calls):
                run()
            now = clock()
            each = (now - start) / calls
            self.best = min(self.best, each)
            if now > end and (batch >= _MIN_BATCHES or each > _BEYOND_CACHE_SECONDS):
                return
            calls = math.ceil(_BATCH_SECONDS / max(each, 1e-8))


def keep_freed_memory() -> None:
    """So that a peer that allocates pays for no page faults. These are glibc's options."""
    trim_threshold, most_mappings = -1, -4
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(trim_threshold, -1)
        mallopt(most_mappings, 0)


def measure(case: Case, peers: Sequence[Peer], threads: int, seconds: float) -> Result:
    """Spends about `seconds` on each contender, and more if the case seems lost."""
    operands = Operands(case)
    bound = opweave.bind(case.op, *operands.args, out=operands.out, **operands.kwargs)
    runners = [Runner(OPWEAVE, Idiom("bind", bound), threads)]
    if threads > 1:
        runners.append(Runner(ONE_THREAD, Idiom("bind", bound)))
    runners += [Runner(peer.NAME, idiom) for peer in peers for idiom in peer.idioms(operands)]
    _check(operands, runners)
    opweave.set_num_threads(threads)
    steps = bound.trace()
    runners.append(Runner(MEMCPY, Idiom("memcpy", memcpy_of(operands.traffic))))

    runners = race(runners, seconds)
    best = {runner.contender: runner.best for runner in runners}
    lost_to = _winners(runners)
    for _ in range(_RERUNS):
        if lost_to:
            again = [r for r in runners if r.contender in (OPWEAVE, MEMCPY, *lost_to)]
            lost_to = _winners(race(again, _RERUN_LENGTH * seconds))
            best |= {r.contender: min(r.best, best[r.contender]) for r in again}
    idioms = {runner.contender: runner.idiom.label for runner in runners}
    isas = sorted({step.isa for step in steps})
    return Result(case, operands.output_bytes, _kernels(steps), isas, best, idioms, lost_to)


def memcpy_of(size: int) -> Callable[[], None]:
    """Assigning to a memoryview calls the C library, at about the overhead of a bound call."""
    to, source = aligned_array([size], np.uint8), aligned_array([size], np.uint8)
    to.fill(0)
    source.fill(1)
    return partial(to.data.__setitem__, slice(None), source.data)


def _kernels(steps: Sequence[opweave.Step]) -> str:
    counts = Counter(step.kernel for step in steps)
    return ", ".join(f"{n} x {kernel}" if n > 1 else kernel for kernel, n in counts.items())


def _results(operands: Operands, idiom: Idiom, junk: int) -> Sequence[Array]:
    for output in operands.outputs:
        output.ravel("K").view(np.uint8).fill(junk)
    returned = idiom.run()
    return idiom.results(returned) if idiom.results else operands.outputs


def _check(operands: Operands, runners: Sequence[Runner]) -> None:
    """Holds each runner to opweave's result. Without peers, NumPy is the witness."""
    if all(runner.contender in (OPWEAVE, ONE_THREAD) for runner in runners):
        witness = next(numpy_peer.idioms(operands), None)
        if witness is None:
            raise WrongResult("no peer can make this call, so its result cannot be checked")
        runners = [*runners, Runner(numpy_peer.NAME, witness)]

    opweave.set_num_threads(runners[0].opweave_threads)
    expected = [array.copy() for array in _results(operands, runners[0].idiom, junk=0x5A)]
    for runner in runners[1:]:
        opweave.set_num_threads(runner.opweave_threads)
        actual = _results(operands, runner.idiom, junk=0xA5)
        agrees = close if operands.case.computes else _same
        if not actual or not all(map(agrees, actual, expected)):
            raise WrongResult(f"opweave and {runner.contender} ({runner.idiom.label}) disagree")


def _same(a: Array, b: Array) -> bool:
    bits = f"u{min(a.itemsize, 8)}"
    if (a.dtype, a.shape) != (b.dtype, b.shape):
        return False
    return np.array_equal(a.ravel().view(bits), b.ravel().view(bits))


def close(a: Array, b: Array) -> bool:
    """Sums taken in another order differ by a share of their terms, not of their result.

    PyTorch resizes at positions that it works out in float32, which costs about 2e-4.
    """
    if a.dtype.kind in "biu" or (a.dtype, a.shape) != (b.dtype, b.shape):
        return _same(a, b)
    tolerance = 2e-2 if a.itemsize == 2 else 1e-3
    a, b = a.astype(np.float64), b.astype(np.float64)
    scale = np.abs(b[np.isfinite(b)]).mean() if np.isfinite(b).any() else 0
    return np.allclose(a, b, tolerance, tolerance * scale, equal_nan=True)


def race(runners: Sequence[Runner], seconds: float) -> list[Runner]:
    """Lets the runners take turns, and returns each contender's fastest."""
    for runner in runners:
        runner.best = math.inf
    fastest: dict[str, Runner] = {}
    end = time.perf_counter() + seconds * len({runner.contender for runner in runners})
    turns = 0
    gc.disable()
    try:
        while turns < _MIN_TURNS or time.perf_counter() < end:
            # memcpy has its own buffers, so whoever follows it finds the caches cold.
            for runner in runners if turns % 2 == 0 else reversed(runners):
                runner.take_turn()
                if runner.best < fastest.setdefault(runner.contender, runner).best:
                    fastest[runner.contender] = runner
            turns += 1
            if turns >= 2:
                runners = [r for r in runners if r.best <= _HOPELESS * fastest[r.contender].best]
    finally:
        gc.enable()
    return list(fastest.values())


def _winners(runners: Sequence[Runner]) -> list[str]:
    ours = next(runner.best for runner in runners if runner.contender == OPWEAVE)
    return [r.contender for r in runners if r.contender != MEMCPY and ours > MARGIN * r.best]
