"""opweave's ops, and calls of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import opweave
import torch
from opweave import _native

from .tensors import describe

FACTORY_OPTIONS = ("dtype", "layout", "device", "pin_memory")


def inputs_of(schema):
    """The parameters that an op's `.out` and functional overloads have in common."""
    return [p for p in schema.arguments if not p.is_out and p.name not in FACTORY_OPTIONS]


def typed_names(schema):
    return [(parameter.name, str(parameter.type)) for parameter in inputs_of(schema)]


class Op:
    def __init__(self, name):
        self.name = name
        self.schema = torch._C.parse_schema(_native.schema(name))
        self.namespace, _, self.base_name = self.schema.name.partition("::")
        self.inputs = [parameter for parameter in self.schema.arguments if not parameter.is_out]
        self.in_place = self.base_name.endswith("_")
        self.many = len(self.schema.returns) != 1

    def __repr__(self):
        return self.name

    @cached_property
    def overloads(self):
        """PyTorch's overloads of this name that take the same inputs."""
        packet = self.namespace == "aten" and getattr(torch.ops.aten, self.base_name, None)
        found = [getattr(packet, name) for name in packet.overloads()] if packet else []
        return [o for o in found if typed_names(o._schema) == typed_names(self.schema)]

    @cached_property
    def functional(self):
        """The overload that takes no `out`, if PyTorch has the op."""
        return next((o for o in self.overloads if not _writes_out(o)), None)

    @cached_property
    def out_variant(self):
        return next(filter(_writes_out, self.overloads), None)


def _writes_out(overload):
    return any(parameter.is_out for parameter in overload._schema.arguments)


OPS = {name: Op(name) for name in opweave.list_ops()}


@dataclass(frozen=True)
class Call:
    op: Op
    arguments: dict
    """By name. Those with defaults may be left out."""
    out_dtype: torch.dtype | None = None

    def __repr__(self):
        listed = ", ".join(f"{name}={describe(value)}" for name, value in self.arguments.items())
        return f"{self.op}({listed})" + (f" to {self.out_dtype}" if self.out_dtype else "")

    def __getitem__(self, name):
        return self.arguments[name]

    def get(self, name, default=None):
        return self.arguments.get(name, default)

    def having(self, /, **arguments):
        return replace(self, arguments=self.arguments | arguments)

    def map_tensors(self, function):
        def mapped(value):
            if isinstance(value, list | tuple):
                return [mapped(item) for item in value]
            return function(value) if isinstance(value, torch.Tensor) else value

        return replace(self, arguments={name: mapped(v) for name, v in self.arguments.items()})

    @property
    def tensors(self):
        found = []
        self.map_tensors(found.append)
        return found


def call_by_position(op, args, kwargs, out_dtype=None):
    names = [parameter.name for parameter in op.inputs]
    return Call(op, dict(zip(names, args, strict=False)) | kwargs, out_dtype)
