"""The types of the expression language."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum


class Sort(Enum):
    """Each value is how messages speak of it."""

    BOOL = "a bool"
    INT = "an int"
    FLOAT = "a float"
    SCALAR = "a Scalar"
    NONE = "None"
    DTYPE = "a dtype"
    DTYPE_SET = "a set of dtypes"
    FORMAT = "a memory format"
    STRING = "a string"
    INTS = "a list of ints"
    FLOATS = "a list of floats"
    TENSORS = "a list of tensors"
    TENSOR = "a tensor"
    VIEW = "a view of a tensor"
    RESHAPED = "a reshaped tensor"
    ELEMENT = "an element of a tensor"
    VALUE = "a computed value"
    STREAM = "a stream"
    TUPLE = "a tuple"


@dataclass(frozen=True)
class Type:
    sort: Sort
    optional: bool = False
    parts: tuple[Type, ...] = ()
    """A tuple's members, or the one item type of what can be looped over."""
    roots: tuple[str, ...] = ()
    """The arguments whose memory a tensor may lie in."""
    choices: tuple[str, ...] = ()
    """What a string may be."""
    dtypes: frozenset[str] = frozenset()
    """What a dtype may be, or that of a tensor or a value, where that is known."""

    def __str__(self) -> str:
        return self.sort.value + (" or None" if self.optional else "")

    @property
    def required(self) -> Type:
        return replace(self, optional=False)

    @property
    def item(self) -> Type:
        return self.parts[0]

    @property
    def is_tensor(self) -> bool:
        return self.sort in (Sort.TENSOR, Sort.VIEW, Sort.RESHAPED)

    @property
    def is_iterable(self) -> bool:
        return self.sort in (Sort.INTS, Sort.FLOATS, Sort.TENSORS, Sort.STREAM)

    @property
    def is_storable(self) -> bool:
        """Whether a C variable can hold it. Other values are written out wherever they are used."""
        return self.sort not in (
            Sort.NONE,
            Sort.DTYPE_SET,
            Sort.RESHAPED,
            Sort.ELEMENT,
            Sort.VALUE,
            Sort.STREAM,
            Sort.TUPLE,
        )


BOOL = Type(Sort.BOOL)
INT = Type(Sort.INT)
FLOAT = Type(Sort.FLOAT)
SCALAR = Type(Sort.SCALAR)
NONE = Type(Sort.NONE)
DTYPE = Type(Sort.DTYPE)
DTYPE_SET = Type(Sort.DTYPE_SET)
FORMAT = Type(Sort.FORMAT)
ELEMENT = Type(Sort.ELEMENT)
VALUE = Type(Sort.VALUE)
INTS = Type(Sort.INTS, parts=(INT,))
FLOATS = Type(Sort.FLOATS, parts=(FLOAT,))


def stream_of(item: Type) -> Type:
    return Type(Sort.STREAM, parts=(item,))


def tuple_of(*members: Type) -> Type:
    return Type(Sort.TUPLE, parts=members)
