"""The signatures and docstrings of `call` and `bind`, whose code is in the extension module."""

from __future__ import annotations

from collections.abc import Sequence
from functools import update_wrapper
from typing import TYPE_CHECKING, Any, TypeVar, cast

from . import _native

if TYPE_CHECKING:
    from ._types import Array, Dtype

_Stub = TypeVar("_Stub")


def _native_function(stub: _Stub) -> _Stub:
    described: Any = stub
    return cast(_Stub, update_wrapper(getattr(_native, described.__name__), described))


@_native_function
def call(
    name: str | _native.Op,
    /,
    *args: object,
    out: Array | Sequence[Array] | None = None,
    out_dtype: Dtype | Sequence[Dtype] | None = None,
    **kwargs: object,
) -> Any:
    """Runs the op `name`, such as "aten::flip.out", and returns its output.

    Arguments follow the op's schema. A given `out` must have the result's shape. Without it, the
    result is a new array of the first array's kind, in `out_dtype` if that is given.
    """
    raise NotImplementedError


@_native_function
def bind(
    name: str | _native.Op,
    /,
    *args: object,
    out: Array | Sequence[Array] | None = None,
    out_dtype: Dtype | Sequence[Dtype] | None = None,
    **kwargs: object,
) -> _native.BoundCall:
    """Takes the same as `call`, and returns a callable that makes that call."""
    raise NotImplementedError
