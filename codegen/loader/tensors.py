"""The tensors of examples: a number, nested lists, or `{data, shape, dtype}`."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ..diagnostics import Diagnostics, Location, Mistake
from ..dtypes import Category, Dtype
from ..model import Number, TensorLiteral
from . import limits, nodes
from .literals import INT64, as_dtype, as_int, as_number
from .nodes import Node

TENSOR_KEYS = ("data", "shape", "dtype")

_PYTHON_TYPES: dict[Category, Callable[[Any], Number]] = {
    Category.BOOL: bool,
    Category.UNSIGNED: int,
    Category.SIGNED: int,
    Category.FLOATING: float,
    Category.COMPLEX: complex,
}


@dataclass(frozen=True)
class WrittenTensor:
    """A tensor whose dtype may still be open."""

    where: Location
    what: str
    shape: tuple[int, ...]
    values: tuple[Number, ...] | None
    """None if it counts 0, 1, 2, ..."""
    dtype: Dtype | None

    @property
    def boolean(self) -> bool:
        return bool(self.values) and all(isinstance(value, bool) for value in self.values or ())

    def fits(self, dtype: Dtype) -> bool:
        return self._misfit(dtype) is None

    def literal(self, dtype: Dtype) -> TensorLiteral:
        if (value := self._misfit(dtype)) is not None:
            raise Mistake(self.where, f"{self.what} is {dtype.name}, which cannot hold {value}")
        values = _count(math.prod(self.shape), dtype) if self.values is None else self.values
        return TensorLiteral(dtype, self.shape, tuple(map(_PYTHON_TYPES[dtype.category], values)))

    def _misfit(self, dtype: Dtype) -> Number | None:
        """The first value that `dtype` cannot hold. Floating dtypes round, so hold any real."""
        integers = _integer_range(dtype)
        for value in self.values or ():
            if isinstance(value, complex):
                if dtype.category is not Category.COMPLEX:
                    return value
            elif integers and not (float(value).is_integer() and int(value) in integers):
                return value
        return None


def read_tensor(node: Node, what: str, diagnostics: Diagnostics) -> WrittenTensor:
    fields = {"data": node}
    if isinstance(node, nodes.Mapping):
        pairs = nodes.as_pairs(node, what)
        fields = nodes.as_fields(pairs, TENSOR_KEYS, "a tensor", diagnostics).values

    shape, values = _nested(fields["data"], what) if "data" in fields else ((), None)
    one_for_all = shape == ()
    if "shape" in fields:
        shape = _shape(fields["shape"], f"the shape of {what}")
    count = math.prod(shape)
    if len(shape) > limits.EXAMPLE_RANK or count > limits.EXAMPLE_ELEMENTS:
        raise Mistake(
            node.where,
            f"{what} is over the limit of {limits.EXAMPLE_RANK} dimensions "
            f"or {limits.EXAMPLE_ELEMENTS:,} elements",
        )
    if values is not None and one_for_all:
        values *= count
    if values is not None and len(values) != count:
        message = f"{what} has {len(values)} values, but shape {list(shape)} holds {count}"
        raise Mistake(node.where, message)
    dtype = as_dtype(fields["dtype"], f"the dtype of {what}") if "dtype" in fields else None
    return WrittenTensor(node.where, what, shape, values, dtype)


def _nested(node: Node, what: str) -> tuple[tuple[int, ...], tuple[Number, ...]]:
    """The shape and the values of nested lists."""
    if not isinstance(node, nodes.Sequence):
        return (), (as_number(node, f"an element of {what}"),)
    rows = [_nested(item, what) for item in node.items]
    row_shape = rows[0][0] if rows else ()
    for item, (shape, _) in zip(node.items, rows, strict=True):
        if shape != row_shape:
            message = f"the rows of {what} differ in shape: {list(row_shape)} and {list(shape)}"
            raise Mistake(item.where, message)
    return (len(rows), *row_shape), tuple(value for _, values in rows for value in values)


def _shape(node: Node, what: str) -> tuple[int, ...]:
    shape = tuple(as_int(item, f"a size in {what}") for item in nodes.as_list(node, what))
    if any(size < 0 for size in shape):
        raise Mistake(node.where, f"{what} has a negative size")
    # Also an empty tensor needs strides.
    if math.prod(max(size, 1) for size in shape[: limits.EXAMPLE_RANK]) not in INT64:
        raise Mistake(node.where, f"the sizes in {what} multiply to more than int64 holds")
    return shape


def _integer_range(dtype: Dtype) -> range | None:
    bits = 8 * dtype.width
    return {
        Category.BOOL: range(2),
        Category.UNSIGNED: range(1 << bits),
        Category.SIGNED: range(-(1 << bits - 1), 1 << bits - 1),
    }.get(dtype.category)


def _count(length: int, dtype: Dtype) -> Iterable[int]:
    """Counting wraps around in a narrow integer dtype."""
    integers = _integer_range(dtype) or INT64
    low, span = integers.start, integers.stop - integers.start
    return ((position - low) % span + low for position in range(length))
