from collections.abc import Sequence
from typing import Any, SupportsIndex

from ._types import Array, Dtype, Step

class Error(RuntimeError): ...

class BoundCall:
    def __call__(self) -> Any: ...
    def trace(self) -> list[Step]: ...

def call(
    name: str,
    /,
    *args: object,
    out: Array | Sequence[Array] | None = None,
    out_dtype: Dtype | Sequence[Dtype] | None = None,
    **kwargs: object,
) -> Any: ...
def bind(
    name: str,
    /,
    *args: object,
    out: Array | Sequence[Array] | None = None,
    out_dtype: Dtype | Sequence[Dtype] | None = None,
    **kwargs: object,
) -> BoundCall: ...
def list_ops() -> list[str]: ...
def set_num_threads(count: SupportsIndex) -> None: ...
def get_num_threads() -> int: ...
def schema(name: str, /) -> str: ...
def result_layouts(
    name: str, /, *args: object, **kwargs: object
) -> list[tuple[str, tuple[int, ...], tuple[int, ...]]]:
    """The default dtype, the shape and the strides of each result."""

def add_library(address: int, /) -> list[tuple[str, str, str]]: ...

built_in_ops: list[tuple[str, str, str]]
