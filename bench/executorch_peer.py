"""ExecuTorch's own kernels, the optimized ones where it has them. Run executorch/build first."""

import importlib
import re
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
import yaml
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


_WHEEL = _BUILD / "wheels/executorch"


def _portable_ops() -> set[str]:
    """The wheel's library has an op's portable function only if it has no optimized one."""
    library = (_WHEEL / "lib/libexecutorch_kernels_optimized.so").read_bytes()
    exported = set(re.findall(rb"executor6native\d+(\w+?)ERN", library))
    entries = yaml.safe_load((_WHEEL / "kernels/portable/functions.yaml").read_bytes())
    return {
        f"aten::{entry.get('op')}"
        for entry in entries
        if entry["kernels"][0]["kernel_name"].split("::")[-1].encode() in exported
    }


_PORTABLE_OPS = _portable_ops()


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
    if isinstance(value, str):
        is_text = "str" in schema_type
        return call.add_string(value) if is_text else call.add_number(MEMORY_FORMATS.index(value))
    if not isinstance(value, list):
        return call.add_number(value)
    if "float" in schema_type:
        return call.add_floats(value)
    items = [_add(call, item) for item in value]
    if "Optional[Tensor]" in schema_type:
        return call.add_optional_tensors(items)
    return call.add_tensors(items) if "Tensor" in schema_type else call.add_ints(items)


def _indexes_by_a_large_mask(operands: Operands) -> bool:
    """Such a call of ExecuTorch's takes minutes."""
    indices = operands.args[1] if operands.case.base_name in ("index", "index_put") else []
    return any(x is not None and x.dtype == bool and x.size > 10_000 for x in indices)


def idioms(operands: Operands) -> Iterator[Idiom]:
    name = operands.case.op
    if name not in torch._C._dispatch_get_all_op_names() or _indexes_by_a_large_mask(operands):
        return
    parameters = torch._C._get_schema(*name.partition(".")[::2]).arguments
    given = dict(zip((p.name for p in parameters), operands.args, strict=False))
    outs = [p.name for p in parameters if p.is_out]
    given |= operands.kwargs
    given |= zip(outs, operands.outputs if len(outs) > 1 else [operands.out], strict=True)

    call = _kernels.Call()
    stack = [_add(call, given.get(p.name, p.default_value), str(p.type)) for p in parameters]
    # The last output comes again, as the result.
    if call.bind(name, [*stack, stack[-1]]) and call():
        is_optimized = name.startswith("aten::") and name not in _PORTABLE_OPS
        yield Idiom("optimized" if is_optimized else "portable", call)
