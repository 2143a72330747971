"""OpenCV, on transpositions and on what it can do to an image. It writes into given outputs."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np

from .peer import Idiom
from .views import nearest_places, permutation_of
from .workload import Array, Operands

NAME = "OpenCV"
VERSION = cv2.__version__

_MOST_CHANNELS = 4
"""Of an image. Planes take a call each, which would be unfair to it for many."""
_BORDERS = {
    "constant_pad_nd": cv2.BORDER_CONSTANT,
    "reflection_pad2d": cv2.BORDER_REFLECT_101,
    "replication_pad2d": cv2.BORDER_REPLICATE,
}

Call = Callable[[], object]


def set_threads(count: int) -> None:
    cv2.setNumThreads(count)


def idioms(operands: Operands) -> Iterator[Idiom]:
    case, args = operands.case, operands.args
    if case.computes or operands.many or not args or not isinstance(args[0], np.ndarray):
        return
    if args[0].dtype != operands.out.dtype or args[0].itemsize > 8:
        return
    x, out = _as_known(args[0]), _as_known(operands.out)
    order = permutation_of(operands)
    calls = _permuting(x, order, out) if order else _on_images(case.base_name, x, args[1:], out)
    for label, call in calls:
        yield Idiom(label, call)


def _as_known(array: Array) -> Array:
    """With a dtype of its width that every function takes."""
    return array.view({1: "uint8", 2: "uint16", 4: "float32", 8: "float64"}[array.itemsize])


def _permuting(x: Array, order: list[int], out: Array) -> Iterator[tuple[str, Call]]:
    kept = [d for d in order if x.shape[d] > 1]
    x, out, order = x.squeeze(), out.squeeze(), [sorted(kept).index(d) for d in kept]
    few = range(1, _MOST_CHANNELS + 1)
    if order == [1, 0] or (order == [1, 0, 2] and x.shape[2] in few):
        yield "transpose", partial(cv2.transpose, x, out)
    elif order == [2, 0, 1]:
        yield (
            "transpose",
            partial(cv2.transpose, x.reshape(-1, len(out)), out.reshape(len(out), -1)),
        )
        if len(out) in few:
            yield "split", partial(cv2.split, x, list(out))
    elif order == [1, 2, 0]:
        yield "transpose", partial(cv2.transpose, x.reshape(len(x), -1), out.reshape(-1, len(x)))
        if len(x) in few:
            yield "merge", partial(cv2.merge, list(x), out)
    elif len(order) > 2 and x.shape[-1] > _MOST_CHANNELS:  # Or it would take those for channels.
        as_one_channel = partial(cv2.Mat, wrap_channels=False)
        yield "transposeND", partial(cv2.transposeND, as_one_channel(x), order, as_one_channel(out))


def _on_images(op: str, x: Array, args: list[Any], out: Array) -> Iterator[tuple[str, Call]]:
    is_interleaved = x.ndim == 3 and x.shape[2] <= _MOST_CHANNELS
    match op, args:
        case "flip", [[0 | 1 as dim]] if is_interleaved:
            yield "flip", partial(cv2.flip, x, dim, out)
        case "flip", [[2]] if is_interleaved and x.shape[2] == 3 and x.itemsize < 8:
            yield "cvtColor", partial(cv2.cvtColor, x, cv2.COLOR_RGB2BGR, out)
        case "flip", [[dim]] if dim == x.ndim - 1:
            rows = x.reshape(-1, x.shape[-1])
            yield "flip", partial(cv2.flip, rows, 1, out.reshape(rows.shape))
        case "constant_pad_nd", [[0, 0, left, right, top, bottom], 0] if is_interleaved:
            margins = (top, bottom, left, right)
            yield "copyMakeBorder", partial(cv2.copyMakeBorder, x, *margins, _BORDERS[op], out)
        case _, [[left, right, top, bottom], *value] if op in _BORDERS and not any(value):
            margins = (top, bottom, left, right)
            yield from _by_planes(cv2.copyMakeBorder, x, (*margins, _BORDERS[op]), out)
        case "upsample_nearest2d", _ if all(map(_resizes_alike, x.shape, out.shape)):
            size = (out.shape[-1], out.shape[-2])
            yield from _by_planes(cv2.resize, x, (size,), out, interpolation=cv2.INTER_NEAREST)


def _resizes_alike(old: int, new: int) -> bool:
    return np.array_equal(np.floor(np.arange(new) * (1 / (new / old))), nearest_places(old, new))


def _by_planes(
    function: Callable[..., object], x: Array, args: tuple[Any, ...], out: Array, **options: int
) -> Iterator[tuple[str, Call]]:
    planes, results = (array.reshape(-1, *array.shape[-2:]) for array in (x, out))
    calls = [
        partial(function, a, *args, b, **options) for a, b in zip(planes, results, strict=True)
    ]
    if len(calls) <= _MOST_CHANNELS:
        yield function.__name__, lambda: [call() for call in calls]
