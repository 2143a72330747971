"""Tensors as memory and bits."""

import torch

DTYPES = [
    *(torch.float32, torch.uint8, torch.int64, torch.bool, torch.float16, torch.bfloat16),
    *(torch.float64, torch.int8, torch.int16, torch.int32, torch.complex64, torch.complex128),
    *(torch.uint16, torch.uint32, torch.uint64),
    *(torch.float8_e4m3fn, torch.float8_e5m2, torch.complex32),
]
REAL_DTYPES = [*DTYPES[:10], *DTYPES[12:15]]
MOVED_ONLY = DTYPES[-3:]
INTEGER_OF_WIDTH = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


def is_integer(dtype):
    return not (dtype.is_floating_point or dtype.is_complex or dtype == torch.bool)


def memory(tensor):
    """A 1-D view from the first element to the furthest."""
    reach = sum((n - 1) * stride for n, stride in zip(tensor.shape, tensor.stride(), strict=True))
    return tensor.as_strided([reach + 1 if tensor.numel() else 0], [1])


def replica(tensor):
    """A copy with the same strides, in a storage that holds nothing before or after it."""
    storage = memory(tensor.detach()).view(torch.uint8).clone().view(tensor.dtype)
    return storage.as_strided(tensor.shape, tensor.stride())


def real_parts(tensor):
    return torch.view_as_real(tensor) if tensor.is_complex() else tensor


def bits(tensor):
    """A view as integers, with a further dimension for the parts of a complex number."""
    parts = real_parts(tensor)
    return parts.view(INTEGER_OF_WIDTH[parts.itemsize])


def dense(shape, order, dtype):
    """Zeros in the memory order `order`, outermost first."""
    stored = torch.zeros([shape[d] for d in order], dtype=dtype)
    return stored.permute([order.index(d) for d in range(len(shape))])


def describe(value):
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(describe, value))}]"
    if not isinstance(value, torch.Tensor):
        return repr(value)
    strides = "" if value.is_contiguous() else f" strides {list(value.stride())}"
    values = f" {value.tolist()}" if 0 < value.numel() <= 8 else ""
    return f"<{str(value.dtype).removeprefix('torch.')}{list(value.shape)}{strides}{values}>"
