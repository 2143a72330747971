"""What a graph is traced from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ._native import Trace


@dataclass(frozen=True)
class Layout:
    """An input that has no array."""

    dtype: object
    shape: Sequence[int]
    strides: Sequence[int]


@dataclass(frozen=True)
class Outputs:
    values: Sequence[object]
    arrange: Callable[[list[Any]], Any]
    """Makes what a run returns from a list of their arrays."""
    dim_orders: Sequence[Sequence[int]] | None = None
    model: object = None
    """An array of the kind to return, if there is no input to go by."""


class Source(Protocol):
    """What a graph's calls come from."""

    def flatten(self, inputs: tuple[Any, ...]) -> Sequence[Any]: ...
    def make_calls(self, trace: Trace, inputs: Sequence[Any]) -> Outputs: ...
