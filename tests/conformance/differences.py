"""Where opweave differs from PyTorch on purpose, and what it is held to there.

Each has a row in docs/pytorch-differences.md, which starts with the title that is given here.
"""

import cmath
import math
from dataclasses import replace
from functools import partial

import torch

from .examples import entry
from .oracle import Refused, ask_torch, takes_dtype
from .tensors import INTEGER_OF_WIDTH, MOVED_ONLY, bits, is_integer, memory, real_parts, replica

TITLES = set()
ADJUSTMENTS = []
"""Each takes a call, and returns the one to compare in its place."""
CORRECTIONS = []
"""Each takes a call, opweave's outcome and a way to ask PyTorch, and returns the right outcome.

What it asks goes through the corrections after it.
"""
_SELECTORS = ("index", "indices", "mask", "condition")
_INDEX_DTYPES = (torch.int32, torch.int64)
_HAS_OVERLAP = 1
_MAX_RANK = 16


def difference(title, group):
    def register(function):
        TITLES.add(title)
        group.append(function)
        return function

    return register


def expected_outcome(call, ours):
    ask = ask_torch
    for correction in reversed(CORRECTIONS):
        ask = partial(correction, ours=ours, ask=ask)
    return ask(call)


def refused(outcome, *phrases):
    """Whether it is a refusal, with one of the phrases if any are given."""
    return isinstance(outcome, Refused) and any(p in outcome.message for p in phrases or [""])


def _mapped(outcome, function):
    return outcome if refused(outcome) else [function(tensor) for tensor in outcome]


def _data(call):
    """The call without the tensors that only choose among elements."""
    kept = {name: value for name, value in call.arguments.items() if name not in _SELECTORS}
    return replace(call, arguments=kept)


def _dtypes(call):
    return {tensor.dtype for tensor in _data(call).tensors} | ({call.out_dtype} - {None})


def _scalars(call):
    names = [parameter.name for parameter in call.op.inputs if str(parameter.type) == "number"]
    return {name: call[name] for name in names if name in call.arguments}


def _adds(call):
    return call.op.base_name == "scatter_add" or call.get("accumulate")


@difference("`as_strided_copy`", ADJUSTMENTS)
def _storage_ends_with_the_tensor(call):
    return call.map_tensors(replica) if call.op.base_name == "as_strided_copy" else call


@difference("Floats that fit no integer", ADJUSTMENTS)
def _floats_fit_their_integers(call):
    target = call.out_dtype or (call.tensors[0].dtype if call.tensors else torch.bool)
    if not is_integer(target):
        return call
    limits = torch.iinfo(target if target.itemsize >= 4 else torch.int32)

    def fitting(tensor):
        if is_integer(tensor.dtype) or tensor.dtype == torch.bool:
            return tensor
        tensor = replica(tensor)
        values = real_parts(memory(tensor)).double()
        bits(memory(tensor))[~((values > limits.min - 1.0) & (values < limits.max + 1.0))] = 0
        return tensor

    return call.map_tensors(fitting)


@difference("NaNs", CORRECTIONS)
def any_nan_will_do(call, ours, ask):
    theirs = ask(call)
    if refused(theirs) or refused(ours) or len(ours) != len(theirs):
        return theirs

    def with_our_nans(result, our_result):
        inexact = result.is_floating_point() or result.is_complex()
        if not inexact or (result.shape, result.dtype) != (our_result.shape, our_result.dtype):
            return result
        excused = real_parts(result).isnan() & real_parts(our_result).isnan()
        if not excused.any():
            return result
        makes_nans = _adds(call) or any(map(cmath.isnan, _scalars(call).values()))
        if _dtypes(call) == {result.dtype} and call.tensors and not makes_nans:
            given = torch.cat([bits(tensor).flatten() for tensor in _data(call).tensors])
            excused &= torch.isin(bits(our_result), given)
        result = result.clone()
        bits(result)[excused] = bits(our_result)[excused]
        return result

    return list(map(with_our_nans, theirs, ours))


@difference("float8 and complex32", CORRECTIONS)
def _moved_only(call, ours, ask):
    theirs = ask(call)
    if refused(ours) and not refused(theirs):
        dtypes = _dtypes(call)
        if len(dtypes) > 1:
            dtypes |= {result.dtype for result in theirs}
        if dtypes & set(MOVED_ONLY) and (len(dtypes) > 1 or _adds(call)):
            return ours
    return theirs


@difference("Fused casts", CORRECTIONS)
def _fused_cast(call, ours, ask):
    theirs = ask(call)
    cast = entry(call.op).cast
    if not (refused(theirs) and call.out_dtype and cast) or takes_dtype(call.op):
        return theirs
    if call.out_dtype not in [getattr(torch, dtype.name) for dtype in cast.dtypes]:
        return theirs
    plain = replace(call, out_dtype=None)
    if len(_dtypes(plain)) > 1 and not refused(ask(plain)):
        plain = plain.having(**_data(plain).map_tensors(lambda t: t.to(call.out_dtype)).arguments)
    return _mapped(ask(plain), lambda result: result.to(call.out_dtype))


@difference("Fill values", CORRECTIONS)
def _fill_value_must_fit(call, ours, ask):
    theirs = ask(call)
    if refused(ours, "does not fit") and not refused(theirs):
        (result,) = theirs
        narrow = result.is_floating_point() and result.itemsize <= 2
        if (narrow and result.numel() == 1) or result.dtype == torch.complex32:
            (value,) = _scalars(call).values()
            if max(abs(value.real), abs(value.imag)) > torch.finfo(result.dtype).max:
                return ours
    return theirs


@difference("Every dtype moves", CORRECTIONS)
def _missing_kernel(call, ours, ask):
    theirs = ask(call)
    if not refused(theirs, "not implemented for") or len(_dtypes(call)) != 1:
        return theirs
    (dtype,) = _dtypes(call)
    if call.op.base_name == "upsample_nearest2d":
        return _by_positions(call, ask)
    integer = INTEGER_OF_WIDTH[dtype.itemsize]
    stand_ins = _data(call).map_tensors(lambda tensor: tensor.view(integer)).arguments
    for name, value in _scalars(call).items():
        try:
            stand_ins[name] = torch.empty(2, dtype=dtype).fill_(value).view(integer)[0].item()
        except RuntimeError as error:
            return Refused(str(error))
    stand_in = replace(call, out_dtype=call.out_dtype and integer).having(**stand_ins)
    return _mapped(ask(stand_in), lambda result: result.view(dtype))


def _by_positions(call, ask):
    """Moves the input's elements as PyTorch moves float32 ones in the same layout."""
    x = call["input"]
    if x.numel() == 0:
        floats = replace(call, out_dtype=None).having(input=torch.empty(x.shape))
        return _mapped(ask(floats), lambda result: result.to(x.dtype))
    positions = torch.arange(float(len(memory(x)))).as_strided(x.shape, x.stride())
    moved = ask(replace(call, out_dtype=None).having(input=positions))
    elements = memory(x).view(torch.uint8).view(-1, x.itemsize)
    return _mapped(moved, lambda at: elements[at.long()].contiguous().view(x.dtype)[..., 0])


@difference("Overlap", CORRECTIONS)
def _output_overlaps_itself(call, ours, ask):
    if call.op.in_place and torch._debug_has_internal_overlap(call.tensors[0]) == _HAS_OVERLAP:
        return ours if refused(ours) else ask(call)
    return ask(call)


@difference("Repeated indices", CORRECTIONS)
def _indices_are_visited_row_major(call, ours, ask):
    """PyTorch follows its operands' strides, and so agrees if they are all row-major."""
    theirs = ask(call)
    if call.op.base_name.rstrip("_") != "index_put" or refused(theirs):
        return theirs
    indices = list(call["indices"])
    numbers = [k for k, t in enumerate(indices) if t is not None and t.dtype in _INDEX_DTYPES]
    if not numbers:
        return theirs
    expanded = torch.broadcast_tensors(*(indices[k] for k in numbers))
    for k, index in zip(numbers, expanded, strict=True):
        indices[k] = index
    return ask(call.having(indices=indices).map_tensors(torch.Tensor.contiguous))


@difference("Limits", CORRECTIONS)
def _limits(call, ours, ask):
    theirs = ask(call)
    if refused(ours) and not refused(theirs):
        shapes = [tensor.shape for tensor in (*call.tensors, *theirs)]
        if any(len(s) > _MAX_RANK or math.prod(n or 1 for n in s) >= 2**59 for s in shapes):
            return ours
    return theirs


@difference("Indexing's shortcuts", CORRECTIONS)
def _checks_are_never_skipped(call, ours, ask):
    if call.op.base_name in ("index", "index_put", "index_put_") and refused(ours):
        given = [index for index in call["indices"] if index is not None]
        one_mask = len(given) == 1 and given[0].dtype not in _INDEX_DTYPES
        if not given:
            return ours
        if one_mask and (values := call.get("values")) is not None and values.numel() == 1:
            malformed = values.dim() > 0 or values.dtype != call["self"].dtype
            return ours if malformed or given[0].dim() == 0 else ask(call)
    return ask(call)


@difference("PyTorch's faults", CORRECTIONS)
def _faults(call, ours, ask):
    """Asks an equivalent question that PyTorch gets right."""
    index = call.get("index")
    if isinstance(index, torch.Tensor) and index.dtype == torch.int32 and 0 in index.stride():
        call = call.having(index=index.contiguous())
    theirs = ask(call)
    match call.op.base_name:
        case "slice_copy" | "slice_scatter" | "unfold_copy" if call.get("step", 1) > 2**32:
            return ask(call.having(step=2**32))
        case "roll" if refused(theirs, "only concrete integers"):
            period = math.prod(n or 1 for n in call["self"].shape)
            return ask(call.having(shifts=[shift % period for shift in call["shifts"]]))
        case "pixel_shuffle" | "pixel_unshuffle" if refused(theirs, "Unsupported memory format"):
            return ask(call.having(self=call["self"].clone(memory_format=torch.contiguous_format)))
        case "pixel_unshuffle" if not refused(theirs) and call["self"].numel() == 0:
            *batch, channels, height, width = call["self"].shape
            r = call["downscale_factor"]
            shape = [*batch, channels * r * r, height // r, width // r]
            if math.prod(n or 1 for n in shape) >= 2**63:
                return Refused("the shape overflows")
            return _mapped(theirs, lambda result: result.new_empty(shape))
        case "index_put" | "index_put_" if refused(theirs, "only supports boolean masks"):
            masks = [t.bool() if t is not None else None for t in call["indices"]]
            return ask(call.having(indices=masks))
    if not refused(theirs) and any(size < 0 for result in theirs for size in result.shape):
        return Refused("a negative size")
    return theirs
