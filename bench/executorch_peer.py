"""ExecuTorch's own kernels, the optimized ones where it has them. Run executorch/build first."""

import importlib
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from opweave.codegen.dtypes import DTYPES
from opweave.codegen.model import MEMORY_FORMATS

from .peer import Idiom
from .workload import Operands

_BUILD = Path(__file__).resolve().parent.parent / "build-executorch"
sys.path += [str(_BUILD / "peer"), str(_BUILD / "wheels")]
_kernels = importlib.import_module("stock_kernels")
# This registers its tile_crop, in its runtime and in PyTorch.
importlib.import_module("executorch.extension.llm.custom_ops.op_tile_crop_aot")

NAME = "ExecuTorch"
VERSION = version("executorch")


def set_threads(count: int) -> None:
    """The wheel cannot size its pool: any count above 1 means all cores."""
    _kernels.use_thread_pool(count > 1)


def _add(call: Any, value: Any, schema_type: str = "") -> Any:
    """Hands an operand to `call`, without copying an array, and returns its number there."""
    if value is None:
        return call.add_none()
    if isinstance(value, np.ndarray):
        dim_order = sorted(range(value.ndim), key=lambda d: -value.strides[d])
        if value.flags.c_contiguous:
            dim_order.sort()
        dtype = DTYPES[value.dtype.name].number
        return call.add_tensor(value.ctypes.data, dtype, value.shape, dim_order)
    if not isinstance(value, list):
        return call.add_number(MEMORY_FORMATS.index(value) if isinstance(value, str) else value)
    if "float" in schema_type:
        return call.add_floats(value)
    items = [_add(call, item) for item in value]
    if "Optional[Tensor]" in schema_type:
        return call.add_optional_tensors(items)
    return call.add_tensors(items) if "Tensor" in schema_type else call.add_ints(items)


def idioms(operands: Operands) -> Iterator[Idiom]:
    name = operands.case.op
    parameters = torch._C._get_schema(*name.partition(".")[::2]).arguments
    given = dict(zip((p.name for p in parameters), operands.args, strict=False))
    given |= {**operands.kwargs, "out": operands.out}

    call = _kernels.Call()
    stack = [_add(call, given.get(p.name, p.default_value), str(p.type)) for p in parameters]
    # The output comes again, as the result.
    if call.bind(name, [*stack, stack[-1]]) and call():
        yield Idiom("kernel", call)
