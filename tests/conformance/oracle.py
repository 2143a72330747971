"""What PyTorch makes of a call."""

import inspect
from dataclasses import dataclass

import torch

from .definitions import DEFINITIONS
from .tensors import replica

TORCH_ERRORS = (RuntimeError, IndexError, ValueError, TypeError, OverflowError)


@dataclass(frozen=True)
class Refused:
    """A call's outcome is one of these, or a list of tensors."""

    message: str


def has_oracle(op):
    return op.name in DEFINITIONS or op.functional is not None


def takes_dtype(op):
    """Whether the result's dtype is an argument, outside the `.out` overload."""
    if op.name in DEFINITIONS:
        return "dtype" in inspect.signature(DEFINITIONS[op.name]).parameters
    own, theirs = ([p.name for p in s.arguments] for s in (op.schema, op.functional._schema))
    return "dtype" in theirs and "dtype" not in own


def ask_torch(call):
    try:
        return _results(call)
    except TORCH_ERRORS as error:
        return Refused(str(error).partition("\n")[0])


def _results(call):
    op = call.op
    if op.in_place:
        updated = op.inputs[0].name
        call = call.having(**{updated: replica(call[updated])})
    function = DEFINITIONS.get(op.name, op.functional)
    if call.out_dtype and takes_dtype(op):
        return [function(**call.arguments, dtype=call.out_dtype)]

    results = function(**call.arguments)
    results = list(results) if op.many else [results]
    if all(call.out_dtype in (None, result.dtype) for result in results):
        return results
    if op.out_variant is None:
        raise TypeError("the output's dtype cannot be chosen")
    outputs = [torch.empty(result.shape, dtype=call.out_dtype) for result in results]
    op.out_variant(**call.arguments, out=outputs if op.many else outputs[0])
    return outputs
