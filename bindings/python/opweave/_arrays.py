"""What the extension module needs to know of NumPy and PyTorch in particular.

A ValueError here says what is unsuitable, in a sentence whose subject the caller supplies.
PyTorch is never imported: if one of its objects is at hand, it is loaded already.
"""

import importlib
import sys
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NUMPY_DTYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "float32", "float64", "complex64", "complex128"),
)
_ML_DTYPES = ("bfloat16", "float8_e4m3fn", "float8_e5m2", "complex32")
_DTYPES = _NUMPY_DTYPES + _ML_DTYPES
_DLPACK_CPU = 1


def _is_torch(value: object, type_name: str = "Tensor") -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, getattr(torch, type_name))


def share(value: Any, writable: bool) -> tuple[object, str | None]:
    """What exports the memory of `value` through DLPack, and its dtype if DLPack's is a stand-in.

    Nothing is copied, so that outputs are written and bound calls see their inputs change.
    """
    if _is_torch(value):
        return _share_torch(value, writable), None
    if isinstance(value, np.ndarray | np.generic):
        if writable and (isinstance(value, np.generic) or not value.flags.writeable):
            raise ValueError("is read-only")
        return _share_numpy(np.asarray(value))
    if not hasattr(value, "__dlpack_device__"):
        kind = "None" if value is None else type(value).__name__
        raise ValueError(f"must be a NumPy array or a PyTorch tensor, not {kind}")
    if (device := value.__dlpack_device__()[0]) != _DLPACK_CPU:
        raise ValueError(f"is on DLPack device {int(device)}, not on the CPU")
    return value, None


def _share_torch(tensor: Any, writable: bool) -> object:
    torch = sys.modules["torch"]
    if not tensor.is_cpu:
        raise ValueError(f"is on device {tensor.device}, not on the CPU")
    if tensor.layout is not torch.strided:
        raise ValueError(f"has layout {tensor.layout}; pass its to_dense()")
    if tensor.is_conj():
        raise ValueError("is conjugated lazily; pass its resolve_conj()")
    if tensor.is_neg():
        raise ValueError("is negated lazily; pass its resolve_neg()")
    if writable and tensor.requires_grad:
        raise ValueError("requires grad, and autograd would miss the write; pass its detach()")
    _torch_dtype_name(tensor.dtype)
    try:
        return torch.to_dlpack(tensor)
    except (RuntimeError, BufferError) as error:
        raise ValueError(f"has no memory to share: {error}") from None


def _share_numpy(array: NDArray[Any]) -> tuple[object, str | None]:
    name = dtype_name(array.dtype)
    if any(n > 1 and s % array.itemsize for n, s in zip(array.shape, array.strides, strict=True)):
        raise ValueError(f"has strides {array.strides} that are not whole {name} elements")
    if name in _ML_DTYPES:
        return array.view(f"u{array.itemsize}"), name
    return array, None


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
    if _is_torch(dtype, "dtype"):
        return _torch_dtype_name(dtype)
    raise ValueError(f"must be a dtype or the name of one, not {dtype!r}")


@cache
def _numpy_dtype(name: str) -> np.dtype[Any]:
    if name in _NUMPY_DTYPES:
        return np.dtype(name)
    try:
        dtype: np.dtype[Any] = np.dtype(getattr(importlib.import_module("ml_dtypes"), name))
    except (ImportError, AttributeError):
        raise ValueError(f"NumPy has no {name} without a recent ml_dtypes package") from None
    return dtype


def allocate(model: object, name: str, shape: tuple[int, ...], strides: tuple[int, ...]) -> object:
    """A new array with dense `strides`: a PyTorch tensor if `model` is one, or else NumPy's."""
    try:
        if type(model) is not np.ndarray and _is_torch(model):
            torch = sys.modules["torch"]
            return torch.empty_strided(shape, strides, dtype=getattr(torch, name), device="cpu")
        dtype = _numpy_dtype(name)
        if 0 in shape:
            return np.empty(shape, dtype)
        width = dtype.itemsize
        return np.ndarray(shape, dtype, None, 0, [stride * width for stride in strides])
    except (MemoryError, RuntimeError, ValueError) as error:
        raise ValueError(f"of shape {list(shape)} cannot be allocated: {error}") from None
