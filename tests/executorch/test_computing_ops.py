"""Each shipped op that computes, exported and run with no stock kernels, against PyTorch."""

import importlib
from contextlib import suppress
from pathlib import Path

import pytest
import torch
from opweave.codegen import loader
from opweave.codegen.diagnostics import Diagnostics
from opweave.codegen.model import Kind, TensorLiteral
from torch.utils._pytree import tree_leaves

# They define the quantisation ops, and their out variants.
importlib.import_module("executorch.exir.passes._quant_patterns_and_replacements")
importlib.import_module("executorch.kernels.quantized")

FAMILIES = {}
for entry in loader.load(loader.SHIPPED_SCHEMA, Diagnostics()).entries:
    if entry.compute:
        FAMILIES.setdefault(Path(entry.where.file).stem, []).append(entry)

X = torch.tensor([[0.25, 3, 2, 1], [1.5, 0.75, 2, 4]])


@torch.library.impl("quantized_decomposed::add", "CompositeExplicitAutograd")
def quantised_add(*args):
    """ExecuTorch has only the out variant."""
    ops = torch.ops.quantized_decomposed
    a, b = (ops.dequantize_per_tensor(*args[k : k + 5], args[k].dtype) for k in (0, 5))
    return ops.quantize_per_tensor(a + b, *args[10:], args[0].dtype)


def typed_inputs(op):
    """Without the four options that a factory has in the place of `out`."""
    inputs = [(p.name, str(p.type)) for p in op._schema.arguments if not p.alias_info]
    return inputs[:-4] if inputs[-1][0] == "pin_memory" else inputs


def functional(signature):
    packet = getattr(getattr(torch.ops, signature.namespace), signature.base_name)
    wanted = typed_inputs(getattr(packet, signature.overload))
    ops = (getattr(packet, name) for name in packet.overloads())
    return next(op for op in ops if not op._schema.is_mutable and typed_inputs(op) == wanted)


def as_torch(parameter, value):
    if isinstance(value, TensorLiteral):
        dtype = getattr(torch, value.dtype.name)
        return torch.tensor(value.values, dtype=dtype).reshape(value.shape)
    if parameter.kind is Kind.DTYPE and value:
        return getattr(torch, value)
    return list(value) if isinstance(value, tuple) else value


def plain_argument(entry, parameter):
    if parameter.kind is Kind.TENSOR:
        tensor = X.roll(entry.signature.inputs.index(parameter))
        return tensor.int() if "bitwise" in entry.name else tensor
    if parameter.has_default:
        return as_torch(parameter, parameter.default)
    return {Kind.SCALAR: 2, Kind.INT: 0, Kind.INTS: [1]}.get(parameter.kind)


def quantisation_argument(entry, parameter):
    name = entry.name
    shape = (2,) if "channel" in name else (2, 1) if "token" in name else (1,)
    levels = 4 if "2bit" in name else 16 if "4bit" in name else 256
    by_ending = {
        "input": X.to(torch.int8) if "dequantize" in name else X,
        "weight": (X * 50).to(torch.uint8).view(torch.int8 if levels == 256 else torch.uint8),
        "weight_scales": X[:, :2].clone(),
        "weight_zero_points": X[:, 2:].round(),
        "indices": torch.tensor([1, 0, 1]),
        "quant_min": -levels // 2,
        "quant_max": levels // 2 - 1,
        "out_dtype": None,
        "output_dtype": torch.float32,
        "dtype": torch.float32 if "embedding" in name else torch.int8,
        "axis": 0,
        "eps": 1e-6,
    }
    for ending, value in by_ending.items():
        if parameter.name.endswith(ending):
            return value
    number = 0.25 if "scale" in parameter.name else 3
    if parameter.kind is not Kind.TENSOR:
        return number
    if parameter.name in ("a", "b"):
        return X.to(torch.int8)
    return torch.full(shape, number, dtype=torch.float64 if number < 1 else torch.int64)


def invoke(op, values):
    return tree_leaves(op(**{parameter.name: value for parameter, value in values.items()}))


def arguments(entry, op):
    """Plain ones if PyTorch takes them, or else those of an example."""
    inputs = entry.signature.inputs
    if entry.signature.namespace == "quantized_decomposed":
        return {p: quantisation_argument(entry, p) for p in inputs}
    with suppress(RuntimeError, IndexError):
        invoke(op, plain := {p: plain_argument(entry, p) for p in inputs})
        return plain
    example = next(example for example in entry.examples if example.refusal is None)
    return {p: as_torch(p, example.arguments[p.name]) for p in inputs}


class Calls(torch.nn.Module):
    def __init__(self, entries):
        super().__init__()
        self.ops = [functional(entry.signature) for entry in entries]
        self.values = list(map(arguments, entries, self.ops))
        values = (value for values in self.values for value in values.values())
        self.inputs = tuple(value.clone() for value in values if torch.is_tensor(value))

    def forward(self, *inputs):
        tensors, results = iter(inputs), []
        for op, values in zip(self.ops, self.values, strict=True):
            given = {p: next(tensors) if torch.is_tensor(v) else v for p, v in values.items()}
            results += invoke(op, given)
        return results


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_runs_on_opweave_alone(export, family):
    model = Calls(FAMILIES[family])
    program = export(model, model.inputs, keep=model.ops, tolerance=1e-5)
    assert program.run(stock_kernels=False) == (["same"], [])
    assert {entry.signature.full_name for entry in FAMILIES[family]} <= program.operators
