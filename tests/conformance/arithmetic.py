"""What an op that computes is held to: the promises of docs/arithmetic.md.

Its differences from PyTorch have rows in docs/pytorch-differences.md, like those of differences.py.
"""

import math
from dataclasses import replace
from functools import partial

import torch

from .differences import difference, refused
from .examples import entry
from .oracle import Refused, ask_torch, takes_dtype
from .tensors import MOVED_ONLY, bits, is_integer, memory, replica

ADJUSTMENTS = []
CORRECTIONS = []

_EXACT = """
    abs add amax amin ceil clamp div floor fmod hardtanh max max_pool2d_with_indices maximum min
    minimum mul neg reciprocal relu remainder round rsub sign sqrt sub trunc
"""
_EXTREMES = "amax amin clamp hardtanh max max_pool2d_with_indices maximum min minimum"
_SUMS = """
    _adaptive_avg_pool2d _log_softmax _native_batch_norm_legit_no_training _softmax
    _upsample_bilinear2d_aa avg_pool2d grid_sampler_2d mean native_group_norm native_layer_norm prod
    sum upsample_bilinear2d var var_mean
"""
_HALVES = (torch.float16, torch.bfloat16)
_WIDER = {torch.uint16: torch.int64, torch.uint32: torch.int64}
_WIDER |= dict.fromkeys(_HALVES, torch.float32)
_TOLERANCES = {  # Those of torch.testing.assert_close.
    torch.float16: (1e-3, 1e-5),
    torch.bfloat16: (1.6e-2, 1e-5),
    torch.float32: (1.3e-6, 1e-5),
    torch.float64: (1e-7, 1e-7),
}


def computes(op):
    return entry(op).compute is not None


def is_among(call, names):
    return call.op.base_name in names.split()


def is_exact(call):
    """Whether its floats must have PyTorch's bits."""
    return is_among(call, _EXACT) and call.get("alpha", 1) == 1 and not call.get("rounding_mode")


def expected_outcome(call, ours):
    ask = ask_torch
    for correction in reversed(CORRECTIONS):
        ask = partial(correction, ours=ours, ask=ask)
    return ask(call)


def _dtypes(call):
    named = [value for value in call.arguments.values() if isinstance(value, torch.dtype)]
    return {tensor.dtype for tensor in call.tensors} | {*named, call.out_dtype} - {None}


def _converted(call, conversions):
    named = {
        n: conversions.get(v, v) for n, v in call.arguments.items() if isinstance(v, torch.dtype)
    }
    call = replace(call, out_dtype=conversions.get(call.out_dtype, call.out_dtype)).having(**named)
    return call.map_tensors(lambda tensor: tensor.to(conversions.get(tensor.dtype, tensor.dtype)))


def _in_float64(call, ours):
    """PyTorch's results in double precision, or None."""
    if call.op.base_name == "arange":
        return None
    wide = _converted(replace(call, out_dtype=None), dict.fromkeys(_TOLERANCES, torch.float64))
    results = ask_torch(
        wide.map_tensors(lambda t: t.double() if ours[0].is_floating_point() else t)
    )
    return None if refused(results) else [result.double() for result in results]


def has_pointwise_layout(call):
    """Whether it is held to PyTorch's strides. Sizes of 1 sway those in other ways."""
    is_pointwise = torch.Tag.pointwise in call.op.functional.tags and not call.out_dtype
    return is_pointwise and all(
        t.is_contiguous() or (1 not in t.shape and 0 not in t.stride()) for t in call.tensors
    )


def mismatches(call, actual, expected):
    """For each result, where it breaks its promise."""
    exact = None if is_exact(call) else _in_float64(call, actual)
    return list(map(partial(_mismatches, call), actual, expected, exact or [None] * len(actual)))


def _mismatches(call, ours, theirs, exact):
    if not ours.is_floating_point():
        if ours.dtype == torch.uint8 and "upsample" in call.op.name:
            return (ours.int() - theirs.int()).abs() > 2  # PyTorch rounds weights and both passes.
        return bits(ours) != bits(theirs)
    same = (bits(ours) == bits(theirs)) | (ours.isnan() & theirs.isnan())
    if is_among(call, _EXTREMES + " remainder fmod"):
        same |= ours == theirs
    if is_exact(call):
        return ~same
    coarsest = max({ours.dtype, *_dtypes(call)} & _TOLERANCES.keys(), key=_TOLERANCES.get)
    if not call.out_dtype:
        coarsest = ours.dtype
    elif coarsest == torch.float64:
        coarsest = torch.float32
    rtol, atol = _TOLERANCES[coarsest]
    same |= torch.isclose(ours.double(), theirs.double(), rtol, atol)
    if exact is not None:
        same |= torch.isclose(
            ours.double(), exact.to(coarsest).double(), rtol, atol, equal_nan=True
        )
        allowed = (theirs.double() - exact).abs().nan_to_num(math.inf)
        if is_among(call, _SUMS) and allowed.numel():
            largest = max(
                (t.double().nan_to_num(0, 0, 0).abs().max() for t in call.tensors if t.numel()),
                default=0,
            )
            allowed = 2 * allowed.max() + 4 * torch.finfo(torch.float32).eps * largest
        same |= (ours.double() - exact).abs() <= allowed
    return ~same


@difference("Overflow on the way", ADJUSTMENTS)
def _stays_in_range(call):
    """Sums, and what is made of several operations, are compared on numbers of an ordinary size."""
    has_steps = call.get("rounding_mode") or call.get("alpha", 1) != 1
    if not (has_steps or is_among(call, _SUMS + " floor_divide fmod remainder")):
        return call
    dtype = call.get("dtype")
    keeps_infinities = dtype is None and is_among(call, "_softmax _log_softmax sum mean var")

    def tamed(tensor):
        tensor = tensor.to(dtype) if dtype in _HALVES else tensor
        if tensor.dtype not in _TOLERANCES:
            return tensor
        tensor = replica(tensor)
        values = memory(tensor)
        size = values.double().abs()
        is_odd = ~((size >= 1e-3) & (size <= 1000)) & (size != 0)
        values[is_odd & size.isfinite() if keeps_infinities else is_odd] = 0.75
        if is_among(call, "prod"):
            values.copy_(values.sign() * (1 + values % 0.125))
        return tensor

    return call.map_tensors(tamed)


@difference("Complex numbers", CORRECTIONS)
def _real_only(call, ours, ask):
    is_complex = any(isinstance(value, complex) for value in call.arguments.values())
    if is_complex or any(dtype.is_complex or dtype in MOVED_ONLY for dtype in _dtypes(call)):
        return Refused("not real")
    return ask(call)


@difference("More dtypes compute", CORRECTIONS)
def _missing_kernel(call, ours, ask):
    """Where wider dtypes give the same result, they stand in."""
    theirs = ask(call)
    if refused(ours) or not refused(theirs, "not implemented for", "Promotion for uint16"):
        return theirs
    dtypes = _dtypes(call)
    if len(dtypes) > 1 or not dtypes <= _WIDER.keys() or call.out_dtype:
        return ours
    if not dtypes <= set(_HALVES) and any(isinstance(v, int) for v in call.arguments.values()):
        return ours
    wide = ask(_converted(call, _WIDER))
    if refused(wide):
        return wide
    return [result.to(our.dtype) for result, our in zip(wide, ours, strict=True)]


@difference("Output dtypes", CORRECTIONS)
def _result_is_cast(call, ours, ask):
    if call.out_dtype is None or takes_dtype(call.op):
        return ask(call)
    theirs = ask(replace(call, out_dtype=None))
    if refused(theirs) or all(result.dtype == call.out_dtype for result in theirs):
        return theirs
    if entry(call.op).cast and all(torch.can_cast(t.dtype, call.out_dtype) for t in theirs):
        return [result.to(call.out_dtype) for result in theirs]
    return Refused("the output cannot take the result")


@difference("uint64", CORRECTIONS)
def _uint64_has_no_order(call, ours, ask):
    return ours if refused(ours, "cannot be computed in uint64") else ask(call)


@difference("`arange`", CORRECTIONS)
def _arange_is_cast(call, ours, ask):
    has_floats = any(isinstance(value, float) for value in call.arguments.values())
    if (
        call.op.base_name != "arange"
        or not has_floats
        or not (call.out_dtype and is_integer(call.out_dtype))
    ):
        return ask(call)
    theirs = ask(replace(call, out_dtype=torch.float64))
    fits = refused(theirs) or bool((theirs[0].abs() < 2**31).all() and (theirs[0] >= 0).all())
    return ours if not fits else theirs if refused(theirs) else [theirs[0].to(call.out_dtype)]


@difference("Checks that PyTorch skips", CORRECTIONS)
def _arguments_are_always_checked(call, ours, ask):
    phrases = ("must be vectors of", "must be 0, 1 or 2", "does not have N", "must have a batch")
    return ours if refused(ours, *phrases) else ask(call)


@difference("The position of a NaN", CORRECTIONS)
def _first_nan_of_a_window(call, ours, ask):
    theirs = ask(call)
    if call.op.base_name != "max_pool2d_with_indices" or refused(theirs) or refused(ours):
        return theirs
    (values, positions), found = theirs, ours[1]
    planes = call["self"].flatten(-2)
    is_nan = planes.gather(-1, found.flatten(-2)).view(found.shape).isnan()
    is_empty = values == -math.inf
    return [values, torch.where(is_nan | is_empty, found, positions)]


@difference("PyTorch's faults", CORRECTIONS)
def _faults(call, ours, ask):
    theirs = ask(call)
    match call.op.base_name:
        case "logit" if (call.get("eps") or 0) > 0.5:
            return ours
        case "sub" | "rsub" if call.get("alpha", 1) in (128, -128, 2**15, 2**31, -(2**63)):
            return ours
        case "sub" | "rsub" if call.get("alpha", 1) >= 2**63:
            return ours
        case "_upsample_bilinear2d_aa" if not refused(theirs) and theirs[0].shape[-1] == 1:
            scales = {"scales_h": call.get("scales_w"), "scales_w": call.get("scales_h")}
            turned = call.having(self=call["self"].mT, output_size=[1, theirs[0].shape[-2]])
            return [result.mT for result in ask(turned.having(**scales))]
        case "native_group_norm" if refused(theirs, "is_contiguous"):
            return ask(call.map_tensors(torch.Tensor.contiguous))
        case "avg_pool2d" | "max_pool2d_with_indices" if refused(
            theirs, "overflow", "numeric_limits"
        ):
            return ours
    return theirs
