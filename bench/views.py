"""Ops as copies between strided views, which is the fastest idiom for many in NumPy and PyTorch."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view

from .workload import Array, Operands

_RESHAPES = {"clone", "_to_copy", "alias_copy", "view_copy", "squeeze_copy", "unsqueeze_copy"}


def view_copies(operands: Operands) -> list[tuple[Array, Array]]:
    """The (destination, source) pairs that make the call, or none if it is no such op."""
    outputs = operands.outputs
    match operands.case.base_name, operands.args:
        case "split_with_sizes_copy", [x, sizes, *dim]:
            return list(zip(outputs, _pieces(x, sizes, *dim), strict=True))
        case "cat", [parts, *dim]:
            sizes = [part.shape[dim[0] if dim else 0] for part in parts]
            return list(zip(_pieces(outputs[0], sizes, *dim), parts, strict=True))
        case "stack", [parts, *dim]:
            return list(zip(np.moveaxis(outputs[0], dim[0] if dim else 0, 0), parts, strict=True))
    source = _source(operands.case.base_name, operands.args, outputs[0])
    if source is None:
        return []
    return [(outputs[0].reshape(source.shape), source)]


def permutation_of(operands: Operands) -> list[int] | None:
    """The order of the input's dimensions in the result, if the call is only that."""
    match operands.case.base_name, operands.args:
        case "permute_copy", [x, dims]:
            return [dim % x.ndim for dim in dims]
        case "transpose_copy", [x, a, b]:
            order = list(range(x.ndim))
            order[a], order[b] = order[b], order[a]
            return order
    return None


def nearest_places(old: int, new: int) -> Array:
    """Where PyTorch resizes from. A peer that rounds to other neighbours cannot make the call."""
    places: Array = np.floor(np.arange(new, dtype=np.float32) * np.float32(old / new))
    return places


def _pieces(x: Array, sizes: list[int], dim: int = 0) -> list[Array]:
    return np.split(x, np.cumsum(sizes)[:-1], dim)


def _sliced(
    x: Array, dim: int = 0, start: int | None = None, end: int | None = None, step: int = 1
) -> Array:
    return x[(slice(None),) * (dim % x.ndim) + (slice(start, end, step),)]


def _source(op: str, args: list[Any], out: Array) -> Array | None:
    """A view with the result's elements in row-major order, perhaps in more dimensions."""
    view: Array | None = None
    match op, args:
        case _, [x, *_] if op in _RESHAPES:
            view = x.reshape(out.shape)
        case ("expand_copy", [x, *_]) | ("copy", [_, x, *_]):
            view = np.broadcast_to(x, out.shape)
        case "flip", [x, dims]:
            view = np.flip(x, dims)
        case "permute_copy", [x, dims]:
            view = x.transpose(dims)
        case "transpose_copy", [x, a, b]:
            view = x.swapaxes(a, b)
        case "diagonal_copy", [x, *rest]:
            view = x.diagonal(*rest)
        case "slice_copy", _:
            view = _sliced(*args)
        case "select_copy", [x, dim, index]:
            view = np.moveaxis(x, dim, 0)[index, ...]
        case "unfold_copy", [x, dim, size, step]:
            view = _sliced(sliding_window_view(x, size, dim), dim % x.ndim, step=step)
        case "as_strided_copy", [x, size, strides]:
            view = as_strided(x, size, [stride * x.itemsize for stride in strides])
        case "repeat", [x, repeats] if len(repeats) == x.ndim:
            spread = np.expand_dims(x, tuple(range(0, 2 * x.ndim, 2)))
            view = np.broadcast_to(spread, np.column_stack([repeats, x.shape]).ravel())
        case "tile_crop", [x, t]:
            c, h, w = x.shape
            view = x.reshape(c, h // t, t, w // t, t).transpose(1, 3, 0, 2, 4)
        case "pixel_shuffle", [x, r]:
            view = x.reshape(-1, r, r, *x.shape[-2:]).transpose(0, 3, 1, 4, 2)
        case "pixel_unshuffle", [x, r]:
            h, w = out.shape[-2:]
            view = x.reshape(-1, h, r, w, r).transpose(0, 2, 4, 1, 3)
        case "upsample_nearest2d", [x, None, [a, b]] if a == int(a) and b == int(b):
            n, c, h, w = x.shape
            view = np.broadcast_to(x[:, :, :, None, :, None], (n, c, h, int(a), w, int(b)))
    return view
