"""PyTorch's tensors, for the extension module, which imports this once it meets one.

A ValueError here says what is unsuitable, in a sentence whose subject the caller supplies.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch.autograd import forward_ad

from ._arrays import dtype_name

WATCHERS = (
    torch._C._is_tracing,
    torch._C._len_torch_dispatch_stack,
    torch._C._is_torch_function_mode_enabled,
    torch._C._are_functorch_transforms_active,
)
"""Cheap to call. While none is true and no dual level is open, check_unwatched has no complaint."""

_USE_DEFINE_OP = "call the op through torch.ops (opweave.executorch.define_op adds your own)"
_CPU = torch.device("cpu")
_TENSOR_TYPES = {
    kind.dtype: kind
    for name in (
        "Bool",
        "Byte",
        "Char",
        "Short",
        "Int",
        "Long",
        "Half",
        "BFloat16",
        "Float",
        "Double",
    )
    for kind in [getattr(torch, f"{name}Tensor")]
}


def row_major_allocator(name: str) -> Callable[..., torch.Tensor]:
    """A function of the sizes. A tensor type is the quickest, as it has no keywords to parse."""
    dtype = getattr(torch, name)
    return _TENSOR_TYPES.get(dtype) or partial(torch.empty, dtype=dtype, device=_CPU)


def allocate_strided(name: str, sizes: tuple[int, ...], strides: tuple[int, ...]) -> torch.Tensor:
    return torch.empty_strided(sizes, strides, dtype=getattr(torch, name), device=_CPU)


def share(tensor: torch.Tensor, writable: bool) -> object:
    """A DLPack capsule of the tensor's own memory."""
    if not tensor.is_cpu:
        raise ValueError(f"is on device {tensor.device}, not on the CPU")
    if tensor.layout is not torch.strided:
        raise ValueError(f"has layout {tensor.layout}; pass its to_dense()")
    if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        raise ValueError(f"is a {type(tensor).__name__}, not plain memory; {_USE_DEFINE_OP}")
    _check_untransformed(tensor)
    if tensor.is_conj():
        raise ValueError("is conjugated lazily; pass its resolve_conj()")
    if tensor.is_neg():
        raise ValueError("is negated lazily; pass its resolve_neg()")
    if writable and tensor.requires_grad:
        raise ValueError("requires grad, and autograd would miss the write; pass its detach()")
    dtype_name(tensor.dtype)
    try:
        return torch.to_dlpack(tensor)
    except (RuntimeError, BufferError) as error:
        raise ValueError(f"has no memory to share: {error}") from None


def check_unwatched(tensor: torch.Tensor) -> None:
    # It takes long to import, and only a dispatch mode needs it.
    from torch.fx.experimental.proxy_tensor import get_proxy_mode

    if torch.jit.is_tracing() or get_proxy_mode() is not None:
        raise ValueError(f"is being traced, and the trace would miss this call; {_USE_DEFINE_OP}")
    _check_untransformed(tensor)
    if forward_ad.unpack_dual(tensor).tangent is not None:
        raise ValueError("has a forward-mode tangent, which would be lost; pass its detach()")


def _check_untransformed(tensor: torch.Tensor) -> None:
    if torch._C._functorch.is_functorch_wrapped_tensor(tensor):
        raise ValueError("is inside a torch.func transform, such as vmap or grad")
