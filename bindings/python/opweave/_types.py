"""The types that the package's signatures use."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import NDArray


class Step(NamedTuple):
    """One step of a call's plan: an inner kernel and the loops around it, outermost first."""

    kernel: str
    isa: str
    element_bytes: int
    """After contiguous runs are folded into wider elements."""
    extents: tuple[int, ...]
    to_strides: tuple[int, ...]
    """In bytes, as are `from_strides`."""
    from_strides: tuple[int, ...]
    parts: int
    """The tasks that it is split into; 1 if it runs on the calling thread."""


class Array(Protocol):
    """A NumPy array, a PyTorch tensor, or anything else that speaks DLPack."""

    def __dlpack__(self) -> Any: ...


if TYPE_CHECKING:
    import torch  # type: ignore[import-not-found, unused-ignore]

    Kind = TypeVar("Kind", torch.Tensor, NDArray[Any])  # The last one wins if torch is missing.
    """The kind of a call's first array, which is that of its results."""
    Dtype = str | type | np.dtype[Any] | torch.dtype
    Ints = Sequence[SupportsIndex] | NDArray[np.integer[Any]]
    Scalar = complex | np.number[Any] | np.bool_
    MemoryFormat = (
        Literal["contiguous_format", "preserve_format", "channels_last", "channels_last_3d"]
        | torch.memory_format
    )
