"""The examples in ops.yaml, as calls."""

from functools import cache

import torch
from opweave.codegen import loader
from opweave.codegen.diagnostics import Diagnostics
from opweave.codegen.model import TensorLiteral

from .registry import Call


@cache
def _entries():
    schema = loader.load(loader.SHIPPED_SCHEMA, Diagnostics())
    return {entry.signature.full_name: entry for entry in schema.entries}


def to_torch(value):
    if isinstance(value, TensorLiteral):
        dtype = getattr(torch, value.dtype.name)
        return torch.tensor(value.values, dtype=dtype).reshape(value.shape)
    if isinstance(value, tuple):
        return [to_torch(item) for item in value]
    return getattr(torch, value) if isinstance(value, str) else value


def entry(op):
    return _entries()[op.name]


def examples(op):
    return entry(op).examples


def example_call(op, example):
    words = entry(op).choices
    arguments = {n: v if n in words else to_torch(v) for n, v in example.arguments.items()}
    dtypes = {to_torch(result).dtype for result in example.results}
    casts = example.result_dtype_given and len(dtypes) == 1 and not op.in_place
    return Call(op, arguments, dtypes.pop() if casts else None)


@cache
def example_calls(op):
    return [example_call(op, example) for example in examples(op)]
