"""PyTorch, in eager mode."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from .own_ops import IN_PYTORCH
from .peer import Idiom
from .views import view_copies
from .workload import Array, Operands

NAME = "PyTorch"
VERSION = str(torch.__version__)


def set_threads(count: int) -> None:
    torch.set_num_threads(count)
    torch.set_grad_enabled(False)


def to_torch(value: Any) -> Any:
    """An operand as PyTorch takes it. An array keeps its memory."""
    if isinstance(value, list):
        return [to_torch(item) for item in value]
    if isinstance(value, str) and isinstance(getattr(torch, value, None), torch.memory_format):
        return getattr(torch, value)
    if not isinstance(value, np.ndarray):
        return value
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The given NumPy array is not writable")
        if value.dtype.name == "bfloat16":
            return torch.from_numpy(value.view(np.int16)).view(torch.bfloat16)
        return torch.from_numpy(value)


def _arrays(result: torch.Tensor | list[torch.Tensor]) -> list[Array]:
    if not isinstance(result, torch.Tensor):
        return [array for tensor in result for array in _arrays(tensor)]
    if result.dtype == torch.bfloat16:
        return [result.view(torch.int16).numpy().view("bfloat16")]
    return [result.numpy()]


def idioms(operands: Operands) -> Iterator[Idiom]:
    pairs = view_copies(operands)
    if pairs and all(min(source.strides, default=0) >= 0 for _, source in pairs):
        copies = [partial(to_torch(to).copy_, to_torch(source)) for to, source in pairs]
        yield Idiom("copy_(view)", copies[0] if len(copies) == 1 else lambda: [f() for f in copies])
    yield from filter(_is_accepted, _op_idioms(operands))


def _op_idioms(operands: Operands) -> Iterator[Idiom]:
    """Ways that PyTorch has for some ops and not for others."""
    case = operands.case
    args, out = to_torch(operands.args), to_torch(operands.out)
    if case.op.startswith("mine::"):
        yield Idiom("by hand", partial(IN_PYTORCH[case.base_name], *args), _arrays)
    if not case.op.startswith("aten::"):
        return
    kwargs = {name: to_torch(value) for name, value in operands.kwargs.items()}
    packet = getattr(torch.ops.aten, case.base_name)
    overload = getattr(packet, case.op.partition(".")[2] or "default")
    names = [parameter.name for parameter in overload._schema.arguments if parameter.is_out]
    outs = dict(zip(names, out if len(names) > 1 else [out], strict=True))
    yield Idiom(".out", partial(overload, *args, **outs, **kwargs))

    # Where torch has the function itself, it costs less to call than torch.ops.
    function = getattr(torch, case.base_name, getattr(torch._C._nn, case.base_name, packet))
    if function is not packet:
        yield Idiom("out=", partial(function, *args, out=out, **kwargs))
    if case.out_dtype:
        kwargs["dtype"] = getattr(torch, case.out_dtype)
    yield Idiom("allocating", partial(function, *args, **kwargs), _arrays)
    if case.base_name in ("full", "full_like", "scalar_tensor"):
        yield Idiom("fill_", partial(out.fill_, args[-1]))


def _is_accepted(idiom: Idiom) -> bool:
    try:
        idiom.run()
    except (RuntimeError, TypeError):
        return False
    return True
