"""The part of the extension module's dealings with arrays that need not be fast.

A ValueError here says what is unsuitable, in a sentence whose subject the caller supplies.
PyTorch is never imported: if one of its objects is at hand, it is loaded already.
"""

import importlib
import sys
from functools import cache
from typing import Any

import numpy as np

_NUMPY_DTYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "float32", "float64", "complex64", "complex128"),
)
_DTYPES = (*_NUMPY_DTYPES, "bfloat16", "float8_e4m3fn", "float8_e5m2", "complex32")
_DLPACK_CPU = 1


def is_torch(value: object, type_name: str = "Tensor") -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, getattr(torch, type_name))


def export(value: Any, writable: bool) -> object:
    """A DLPack capsule of an array that is neither NumPy's nor PyTorch's."""
    if not hasattr(type(value), "__dlpack_device__"):
        kind = "None" if value is None else type(value).__name__
        raise ValueError(f"must be a NumPy array or a PyTorch tensor, not {kind}")
    if (device := value.__dlpack_device__()[0]) != _DLPACK_CPU:
        raise ValueError(f"is on DLPack device {int(device)}, not on the CPU")
    try:
        try:
            return value.__dlpack__(max_version=(1, 1), copy=False if writable else None)
        except TypeError:  # DLPack's way to tell an exporter from before these keywords.
            return value.__dlpack__()
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ValueError(f"cannot share its memory: {error}") from None


def check_unmasked(array: Any) -> None:
    if np.ma.is_masked(array):
        raise ValueError("has masked elements; pass its filled(), or its data")


def _known(name: str) -> str:
    if name not in _DTYPES:
        raise ValueError(f"has the dtype {name}, which is none of {', '.join(_DTYPES)}")
    return name


@cache
def _torch_dtype_name(dtype: object) -> str:
    return _known(str(dtype).removeprefix("torch."))


@cache
def _numpy_dtype_name(dtype: np.dtype[Any]) -> str:
    if not dtype.isnative:
        raise ValueError(f"has the dtype {dtype}, whose byte order is not this machine's")
    return _known(dtype.name)


def dtype_name(dtype: Any) -> str:
    """opweave's name for a NumPy dtype, a scalar type, a PyTorch dtype or such a name."""
    if isinstance(dtype, str):
        return _known(dtype)
    if isinstance(dtype, np.dtype | type):
        return _numpy_dtype_name(np.dtype(dtype))
    if is_torch(dtype, "dtype"):
        return _torch_dtype_name(dtype)
    raise ValueError(f"must be a dtype or the name of one, not {dtype!r}")


def numpy_dtype(name: str) -> np.dtype[Any]:
    if name in _NUMPY_DTYPES:
        return np.dtype(name)
    try:
        dtype: np.dtype[Any] = np.dtype(getattr(importlib.import_module("ml_dtypes"), name))
    except (ImportError, AttributeError):
        raise ValueError(f"is {name}, which NumPy lacks without a recent ml_dtypes") from None
    return dtype
