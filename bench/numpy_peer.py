"""NumPy, which has one thread."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from .peer import Idiom
from .views import view_copies
from .workload import Array, Operands

NAME = "NumPy"
VERSION = np.__version__

_PAD_MODES = {"reflection": "reflect", "replication": "edge"}


def set_threads(count: int) -> None:
    pass


def idioms(operands: Operands) -> Iterator[Idiom]:
    copies = [partial(np.copyto, *pair, "unsafe") for pair in view_copies(operands)]
    if copies:
        yield Idiom("copyto", copies[0] if len(copies) == 1 else lambda: [f() for f in copies])

    op, args, out = operands.case.base_name, operands.args, operands.outputs[0]
    if writing := _writing_call(op, args, out):
        yield Idiom("out=", writing)
    if allocating := _allocating_call(op, args):
        yield Idiom("allocating", allocating, lambda result: [result])


def _writing_call(op: str, args: list[Any], out: Array) -> Callable[[], object] | None:
    match op, args:
        case "cat", [parts, *dim]:
            return partial(np.concatenate, parts, *dim, out=out)
        # In its default mode, take() goes through a buffer.
        case "embedding", [x, index, *_]:
            return partial(x.take, index, 0, out, "clip")
        case "index_select", [x, dim, index]:
            return partial(x.take, index, dim, out, "clip")
        case "index", [x, indices] if sum(index is not None for index in indices) == 1:
            dim = next(d for d, index in enumerate(indices) if index is not None)
            if indices[dim].dtype != bool:
                return partial(x.take, indices[dim], dim, out, "clip")
        case ("full" | "full_like", [_, value]) | ("scalar_tensor", [value]):
            return partial(out.fill, value)
        case "index_put", [x, [mask], values] if mask.dtype == bool and values.ndim == 0:
            return partial(_put_one, out, x, mask, values)
        case "index_put", [x, indices, values]:
            return partial(_put, out, x, _key(indices), values)
    return None


def _allocating_call(op: str, args: list[Any]) -> Callable[[], object] | None:
    match op, args:
        case "roll" | "where" | "tril" | "triu", _:
            return partial(getattr(np, op), *args)
        case "repeat", [x, repeats]:
            return partial(np.tile, x, repeats)
        case "gather", [x, dim, index]:
            return partial(np.take_along_axis, x, index, dim)
        case "index", [x, indices]:
            return partial(x.__getitem__, _key(indices))
        case "masked_select", [x, mask]:
            return partial(_select, x, mask)
        case "constant_pad_nd", [x, amounts, value] if min(amounts) >= 0:
            return partial(np.pad, x, _pad_widths(x, amounts), constant_values=value)
        case _, [x, amounts] if mode := _PAD_MODES.get(op.partition("_")[0]):
            pad: Callable[..., Array] = np.pad
            return partial(pad, x, _pad_widths(x, amounts), mode)
    return None


def _key(indices: list[Array | None]) -> tuple[Array | slice, ...]:
    return tuple(slice(None) if index is None else index for index in indices)


def _select(x: Array, mask: Array) -> Array:
    """Rows that the mask takes whole are picked as rows."""
    while mask.ndim > 1 and mask.shape[-1] == 1:
        mask = mask[..., 0]
    selected: Array = x[mask]
    return selected.ravel()


def _put(out: Array, x: Array, key: Any, values: Array) -> None:
    np.copyto(out, x)
    out[key] = values


def _put_one(out: Array, x: Array, mask: Array, value: Array) -> None:
    np.copyto(out, x)
    np.copyto(out, value, where=mask)


def _pad_widths(x: Array, amounts: list[int]) -> list[tuple[int, int]]:
    pairs = list(zip(amounts[::2], amounts[1::2], strict=True))
    return [(0, 0)] * (x.ndim - len(pairs)) + pairs[::-1]
