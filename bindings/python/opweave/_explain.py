"""What `opweave explain` says of one call, whose arguments are Python expressions."""

import itertools
import math
import re
import timeit
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import numpy_dtype
from ._build import build
from ._calls import bind
from ._native import BoundCall, Error
from ._types import Step
from .codegen import pictures
from .codegen.dtypes import DTYPES
from .codegen.loader import is_shipped
from .codegen.model import Entry, TensorLiteral

Array = NDArray[Any]

_KEYWORD = re.compile(r"(\w+)=(?!=)(.*)", re.DOTALL)
_MOST_STEPS = 20
_TURNS = 20
_TURN_SECONDS = 0.005


def describe_call(schema: Path, entry: Entry, texts: Sequence[str]) -> str:
    """Its results, its plan, and its speed."""
    random = np.random.default_rng(0)

    def draw(count: int, dtype: np.dtype[Any]) -> Array:
        if dtype.kind in "biu":
            return random.integers(2 if dtype.kind == "b" else 100, size=count)
        return random.random(count, np.float32)

    bound, inputs = _bind(schema, entry, texts, draw)
    steps = Counter(map(_step, bound.trace()))
    results = _arrays(bound())
    shown = itertools.islice(steps.items(), _MOST_STEPS)
    plan = [f"{count} x {step}" if count > 1 else step for step, count in shown] or ["no steps"]
    if len(steps) > _MOST_STEPS:
        plan.append(f"and {len(steps) - _MOST_STEPS} more")

    read = sum(array.nbytes for _, array in inputs)
    written = sum(array.nbytes for array in results)
    # A move reads no more than it writes, however large its inputs are.
    size = max(1, ((min(read, written) if entry.copy else read) + written) // 2)
    to, source = np.ones(size, np.uint8).data, np.ones(size, np.uint8).data
    ours, memcpy = _best_seconds([bound, partial(to.__setitem__, slice(None), source)])
    return "\n".join(
        [
            f"Result: {', '.join(f'{array.dtype}{list(array.shape)}' for array in results)}",
            "Plan, with loops outermost first and strides in bytes",
            *(f"  {line}" for line in plan),
            f"Speed: {memcpy / ours:.2f} of memcpy's "
            f"({ours * 1e6:,.2f} us; memcpy of {size:,} bytes takes {memcpy * 1e6:,.2f} us)",
        ]
    )


def draw_call(schema: Path, entry: Entry, texts: Sequence[str]) -> str:
    """An SVG of the call, or without arguments of one of the entry's examples."""
    if entry.copy is None:
        raise Error(f"{entry.name} has no `copy`, so there are no moves to draw")
    if not texts:
        if picture := pictures.draw_example(entry):
            return picture
        raise Error(f"no example of {entry.name} shows its moves; give the arguments of a call")

    numbers = itertools.count(1)

    def draw(count: int, dtype: np.dtype[Any]) -> Array:
        _check_drawable(count)
        return np.arange(count) % 2 == 0 if dtype.kind == "b" else np.fromiter(numbers, int, count)

    bound, inputs = _bind(schema, entry, texts, draw)
    before = [(name, _literal(array)) for name, array in inputs]
    if picture := pictures.draw(entry, before, list(map(_literal, _arrays(bound())))):
        return picture
    raise Error("elements can be followed only if an input has distinct ones that reach the result")


def _check_drawable(count: int) -> None:
    if count > pictures.MOST_ELEMENTS:
        raise Error(
            f"a picture takes up to {pictures.MOST_ELEMENTS} elements an array, not {count}"
        )


def _literal(array: Array) -> TensorLiteral:
    _check_drawable(array.size)
    return TensorLiteral(DTYPES[array.dtype.name], array.shape, tuple(array.ravel().tolist()))


def _arrays(value: object) -> list[Array]:
    items = value if isinstance(value, list | tuple) else [value]
    return [item for item in items if isinstance(item, np.ndarray)]


def _bind(
    schema: Path, entry: Entry, texts: Sequence[str], draw: Callable[[int, np.dtype[Any]], Array]
) -> tuple[BoundCall, list[tuple[str, Array]]]:
    """The call, and its input arrays by name. `draw` gives the elements of each `dtype[shape]`."""

    class Dtype(str):
        def __getitem__(self, sizes: Any) -> Any:
            shape, dtype = sizes if isinstance(sizes, tuple) else (sizes,), numpy_dtype(str(self))
            return draw(math.prod(shape), dtype).astype(dtype).reshape(shape)

        def __call__(self, values: Any) -> Array:
            return np.array(values, numpy_dtype(str(self)))

    words = {word: word for words in entry.choices.values() for word in words}
    names = {**words, **{name: Dtype(name) for name in DTYPES}, "np": np}

    def evaluate(text: str) -> object:
        try:
            return eval(text, names)
        except Exception as error:
            raise Error(f"cannot work out the argument `{text}`: {error}") from None

    args: list[object] = []
    kwargs: dict[str, Any] = {}
    for text in texts:
        if keyword := _KEYWORD.fullmatch(text):
            kwargs[keyword[1]] = evaluate(keyword[2])
        else:
            args.append(evaluate(text))
    if not is_shipped(schema):
        build(schema)
    bound = bind(entry.signature.full_name, *args, **kwargs)
    given = dict(zip((p.name for p in entry.signature.parameters), args, strict=False)) | kwargs
    inputs = entry.signature.inputs
    return bound, [(p.name, array) for p in inputs for array in _arrays(given.get(p.name))]


def _step(step: Step) -> str:
    return (
        f"{step.kernel} ({step.isa}) on {step.element_bytes}-byte elements: {list(step.extents)}, "
        f"to {list(step.to_strides)} from {list(step.from_strides)}"
    )


def _best_seconds(actions: Sequence[Callable[[], object]]) -> list[float]:
    """They take turns, so that a busy moment slows them alike."""
    best = [timeit.timeit(action, number=1) for action in actions]
    for _ in range(_TURNS if max(best) < 10 * _TURN_SECONDS else 2):
        for k, action in enumerate(actions):
            count = math.ceil(_TURN_SECONDS / max(best[k], 1e-7))
            best[k] = min(best[k], timeit.timeit(action, number=count) / count)
    return best
