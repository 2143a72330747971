"""Random calls of any op: mostly valid, and otherwise wrong in one place."""

import math

import torch

from .arithmetic import computes
from .drawing import EXTREME_INTS, MEMORY_FORMATS, Draw
from .examples import entry, example_calls
from .oracle import takes_dtype
from .recipes import RECIPES
from .registry import Call
from .tensors import DTYPES, REAL_DTYPES, is_integer, memory, replica


def random_call(op, random):
    draw = Draw(random, REAL_DTYPES if computes(op) else DTYPES)
    arguments = _starting_point(draw, op)
    for parameter in op.inputs:
        if parameter.name not in arguments and not (
            parameter.has_default_value() and draw.one_in(4)
        ):
            arguments[parameter.name] = _by_type(draw, op, parameter, arguments)
    if arguments and draw.one_in(3):
        name = draw.choice(list(arguments))
        arguments[name] = _changed(draw, arguments[name])
    casts = not op.in_place and draw.one_in(2 if takes_dtype(op) else 5)
    return Call(op, arguments, draw.dtype() if casts else None)


def _starting_point(draw, op):
    if op.base_name in RECIPES:
        return RECIPES[op.base_name](draw, op)
    # A new op has no recipe, and may need arguments that blind luck never finds.
    examples = example_calls(op)
    return dict(draw.choice(examples).arguments) if examples and draw.one_in(8) else {}


def _by_type(draw, op, parameter, arguments):
    """A likely value, going by the parameter's type and name and by the first tensor."""
    first = next((value for value in arguments.values() if isinstance(value, torch.Tensor)), None)
    rank = len(arguments.get("size", [])) if first is None else first.dim()
    name, kind = parameter.name, str(parameter.real_type).replace("SymInt", "int")
    if kind.startswith("Optional["):
        if draw.one_in(4):
            return None
        kind = kind.removeprefix("Optional[")[:-1]

    match kind:
        case "Tensor" if first is None:
            return draw.tensor(draw.shape(), writable=op.in_place)
        case "Tensor" if name.startswith("ind"):
            return draw.indices(draw.shape(rank, rank), 0, min(first.shape, default=1))
        case "Tensor":
            dtype = torch.bool if name in ("mask", "condition") else first.dtype
            if computes(op) and draw.one_in(2):
                dtype = draw.dtype()
            return draw.tensor(draw.broadcasting_to(first.shape), dtype)
        case "List[Tensor]" | "List[Optional[Tensor]]":
            shape, dtype = draw.shape(), draw.dtype()
            return [draw.tensor(shape, dtype) for _ in range(draw.int(1, 3))]
        case "int":
            return draw.dim(rank) if name.startswith("dim") else draw.choice([1, 2, 0, 3, -1, 4])
        case "List[int]" if name.startswith("dim"):
            return draw.dims(rank)
        case "List[int]":
            return draw.shape(parameter.N or 0, parameter.N or 5)
        case "float":
            return draw.int(1, 40) / 10
        case "List[float]":
            return [draw.int(1, 40) / 10 for _ in range(parameter.N or draw.int(1, 3))]
        case "bool":
            return draw.one_in(2)
        case "number":
            return draw.scalar()
        case "str":
            return draw.choice(entry(op).choices[name])
        case "ScalarType":
            return draw.dtype()
        case "MemoryFormat":
            fitting = {4: torch.channels_last, 5: torch.channels_last_3d}.get(rank)
            return fitting if fitting and draw.one_in(2) else draw.choice(MEMORY_FORMATS)
    raise NotImplementedError(f"no way to draw {name}, of type {kind}")


def _changed(draw, value):
    match value:
        case bool():
            return not value
        case int():
            near = [n for n in (value + 1, value - 1, 0, -1, -value, value + 7) if abs(n) < 2**62]
            return draw.choice(EXTREME_INTS if draw.one_in(2) else near)
        case float():
            return draw.choice([0.0, -value, 1e-3, 1e30, math.inf, math.nan])
        case torch.Tensor():
            return _changed_tensor(draw, value)
        case [*items] if items:
            k = draw.int(0, len(items) - 1)
            before, item, after = items[:k], items[k], items[k + 1 :]
            if draw.one_in(3):
                return draw.choice([before + after, [*items, item], []])
            return [*before, _changed(draw, item), *after]
        case []:
            return [draw.choice([0, -1, 1])]
    return value


def _changed_tensor(draw, tensor):
    shape = list(tensor.shape)
    change = draw.choice(["dtype", "size", "rank", "value", "value"])
    if change == "value" and is_integer(tensor.dtype) and tensor.dtype.is_signed and tensor.numel():
        limits = torch.iinfo(tensor.dtype)
        stray = draw.choice([-1, min(int(tensor.max()) + 1, limits.max), limits.max, limits.min])
        tensor = replica(tensor)
        memory(tensor)[draw.choice([0, -1])] = stray
        return tensor
    if change == "dtype":
        dtype = draw.dtype()
        return draw.indices(shape, 0, 2, dtype) if is_integer(dtype) else draw.tensor(shape, dtype)
    if change == "rank" or not shape:
        shape = draw.choice([[1, *shape], shape[1:], [*shape, 1], [], [0]])
    else:
        d = draw.dim(len(shape))
        shape[d] = draw.choice([shape[d] + 1, max(shape[d] - 1, 0), 0, 1])
    if is_integer(tensor.dtype):
        return draw.indices(shape, 0, 2, tensor.dtype)
    return draw.tensor(shape, tensor.dtype)
