"""Runs a call in opweave and in PyTorch, and compares the outcomes."""

import math
from functools import partial

import opweave
import torch
from opweave import _native

from . import arithmetic
from .differences import ADJUSTMENTS, any_nan_will_do, expected_outcome
from .oracle import Refused
from .tensors import bits, dense, describe, memory, replica

_MOST_ELEMENTS = 2**20
_UNWRITTEN = ("empty", "_empty_dim_order")


def ask_opweave(call, out=None):
    op = call.op
    if op.in_place:
        updated = op.inputs[0].name
        call = call.having(**{updated: replica(call[updated])})
    cast = {"out_dtype": call.out_dtype} if call.out_dtype else {}
    try:
        results = opweave.call(op.name, **call.arguments, out=out, **cast)
    except opweave.Error as error:
        return Refused(str(error))
    return list(map(_as_tensor, results if op.many else [results]))


def _as_tensor(result):
    """An op without tensor arguments gives NumPy's arrays."""
    if isinstance(result, torch.Tensor):
        return result
    dtype = getattr(torch, result.dtype.name)
    if result.size == 0:
        return torch.empty_strided(result.shape, [0] * result.ndim, dtype=dtype)
    stored = torch.from_numpy(result.ravel("K").view("uint8")).view(dtype)
    return stored.as_strided(result.shape, [stride // result.itemsize for stride in result.strides])


def is_too_large(call):
    """Whether a valid call would take PyTorch too long. It loops over empty results too."""
    try:
        layouts = _native.result_layouts(call.op.name, **call.arguments)
    except opweave.Error:
        return False
    return any(math.prod(n or 1 for n in shape) > _MOST_ELEMENTS for _, shape, _ in layouts)


def check(call):
    """Returns opweave's outcome, having asserted that it is the right one."""
    if arithmetic.computes(call.op):
        return _check_arithmetic(call)
    for adjust in ADJUSTMENTS:
        call = adjust(call)
    ours = ask_opweave(call)
    expected = expected_outcome(call, ours)
    _assert_same(call, ours, expected)
    if not isinstance(ours, Refused):
        _assert_layout(call, ours, expected)
        if not call.op.in_place:
            outputs = [_awkward_output(result) for result in ours]
            again = ask_opweave(call, outputs if call.op.many else outputs[0])
            _assert_same(call, again, any_nan_will_do(call, again, lambda _: ours))
    return ours


def _check_arithmetic(call):
    for adjust in arithmetic.ADJUSTMENTS:
        call = adjust(call)
    ours = ask_opweave(call)
    expected = arithmetic.expected_outcome(call, ours)
    if isinstance(ours, Refused) or isinstance(expected, Refused):
        _assert_same(call, ours, expected)
        return ours
    outputs = [_awkward_output(result) for result in ours]
    for actual in (ours, ask_opweave(call, outputs if call.op.many else outputs[0])):
        _assert_same(call, actual, expected, partial(arithmetic.mismatches, call))
    if arithmetic.has_pointwise_layout(call):
        assert _strides(ours[0]) == _strides(expected[0]), f"{describe(ours)} for {call}"
    return ours


def _other_bits(actual, expected):
    return [bits(ours) != bits(theirs) for ours, theirs in zip(actual, expected, strict=True)]


def _strides(tensor):
    pairs = zip(tensor.shape, tensor.stride(), strict=True)
    return [stride for n, stride in pairs if n > 1 and tensor.numel()]


def _awkward_output(result):
    """Column-major, and with gaps."""
    if result.numel() == 0:
        return torch.empty_strided(result.shape, [0] * result.dim(), dtype=result.dtype)
    order = [*reversed(range(result.dim())), result.dim()]
    out = dense([*result.shape, 2], order, result.dtype)[..., 1]
    memory(out).view(torch.uint8).fill_(0x5A)
    return out


def _assert_same(call, actual, expected, mismatches=_other_bits):
    def fail(what):
        outcomes = [o if isinstance(o, Refused) else describe(o) for o in (actual, expected)]
        raise AssertionError(f"{what}: {call}\n  opweave: {outcomes[0]}\n  expected: {outcomes[1]}")

    if isinstance(actual, Refused) != isinstance(expected, Refused):
        fail("only one is refused")
    if isinstance(actual, Refused):
        return
    if [(t.dtype, t.shape) for t in actual] != [(t.dtype, t.shape) for t in expected]:
        fail("the dtypes or shapes differ")
    if call.op.base_name in _UNWRITTEN:
        return
    for ours, theirs, wrong in zip(actual, expected, mismatches(actual, expected), strict=True):
        if wrong.any():
            at = tuple(wrong.nonzero()[0][: ours.dim()].tolist())
            fail(f"at {list(at)}, {ours[at].item()} is not {theirs[at].item()}")


def _assert_layout(call, actual, expected):
    """Holds an op that has a memory format or a dim order to PyTorch's strides."""
    if not any(parameter.name in ("memory_format", "dim_order") for parameter in call.op.inputs):
        return
    asked = call.get("memory_format") or call.get("dim_order")
    if asked in (None, torch.preserve_format) and any(0 in t.stride() for t in call.tensors):
        return  # A broadcast tensor has no one order to preserve.
    ours, theirs = _strides(actual[0]), _strides(expected[0])
    assert ours == theirs, f"strides {ours} are not {theirs}: {call}"
