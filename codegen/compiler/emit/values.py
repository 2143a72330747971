"""A C expression, and how it represents a value of the language."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, replace
from enum import IntEnum

from ..ir import Node, is_op
from ..types import BOOL, INT, Sort, Type
from . import text

_C_TYPES = {
    Sort.BOOL: "bool",
    Sort.INT: "int64_t",
    Sort.FLOAT: "double",
    Sort.SCALAR: "ow_scalar",
    Sort.DTYPE: "ow_dtype",
    Sort.FORMAT: "ow_memory_format",
    Sort.INTS: "ow_ints",
    Sort.FLOATS: "ow_floats",
    Sort.TENSORS: "ow_tensors",
}


class Binding(IntEnum):
    """How tightly an expression holds together."""

    CONDITIONAL = 0
    OR = 1
    AND = 2
    BINARY = 3
    UNARY = 4
    ATOM = 5


class Kind(IntEnum):
    """How a number, or each item of a list, stands for the points of a loop."""

    PLAIN = 0
    FORM = 1
    """See src/walk/form.h."""
    COLUMN = 2
    """See src/walk/batch.h."""

    @property
    def stem(self) -> str:
        """Of the names of its C types and functions."""
        return f"owi_{self.name.lower()}" if self else "owi"

    @property
    def constant(self) -> str:
        """The C function that makes one of an int."""
        return "owi_const" if self is Kind.FORM else "owi_uniform"


def c_type(type_: Type) -> str:
    """The type of an argument, or of any value that is plain and not stored."""
    if type_.is_tensor:
        return "const ow_tensor *"
    if type_.sort is Sort.STRING:
        return "const char *"
    return f"const {_C_TYPES[type_.sort]} *" if type_.optional else _C_TYPES[type_.sort]


def declaration(type_name: str, name: str) -> str:
    return f"{type_name}{name}" if type_name.endswith("*") else f"{type_name} {name}"


@dataclass(frozen=True)
class Value:
    code: str
    type: Type
    binding: Binding = Binding.ATOM
    kind: Kind = Kind.PLAIN
    stored: bool = False
    """It is a list or a tensor itself, and does not borrow or point to one."""
    local: bool = False
    """It borrows from something that does not outlive the block."""
    narrow: bool = False
    """Its C type is not `int64_t`, which matters to a variadic function."""
    shape_of: str | None = None
    """The tensor whose shape it is."""
    length: int | None = None

    @property
    def c_type(self) -> str:
        if self.type.sort is Sort.INTS and self.stored:
            return f"{self.kind.stem}_list"
        if self.type.sort is Sort.VALUE:
            return ("owi_number", "owi_value", "owi_batch_value")[self.kind]
        if self.kind:
            return self.kind.stem + "s" * (self.type.sort is Sort.INTS)
        return "ow_tensor" if self.stored else c_type(self.type)

    @property
    def is_simple(self) -> bool:
        """Whether writing it twice costs nothing."""
        return bool(re.fullmatch(r"-?[\w.]+(->\w+)*", self.shape_of or self.code))

    def operand(self, binding: Binding = Binding.UNARY) -> str:
        return self.code if self.binding >= binding else f"({self.code})"

    def called(self, name: str) -> Value:
        return replace(self, code=name, binding=Binding.ATOM, narrow=False, shape_of=None)

    def list_function(self, name: str) -> str:
        return f"{self.kind.stem}_{name}"

    def as_kind(self, kind: Kind) -> str:
        """For a number."""
        if self.kind is kind:
            return self.code
        return f"{kind.constant}{'_float' * (self.type.sort is Sort.FLOAT)}({self.code})"

    @property
    def as_form(self) -> str:
        return self.as_kind(Kind.FORM)

    # The rest are for a simple list.

    @property
    def count(self) -> Value:
        if self.length is not None:
            return int_value(str(self.length), narrow=True)
        if self.shape_of is not None:
            return int_value(f"{self.shape_of}->rank", narrow=True)
        return int_value(f"OWI_LEN({self.code})")

    def item(self, position: str) -> Value:
        items = f"{self.code}.at" if self.shape_of is None else f"{self.shape_of}->sizes"
        return Value(f"{items}[{position}]", self.type.item, kind=self.kind)


def int_value(code: str, *, narrow: bool = False, kind: Kind = Kind.PLAIN) -> Value:
    return Value(code, INT, narrow=narrow, kind=kind)


def bool_value(code: str, binding: Binding = Binding.ATOM) -> Value:
    return Value(code, BOOL, binding)


def tensor_name(type_: Type) -> str:
    """What messages call a tensor, as a C string."""
    return text.string(" or ".join(type_.roots))


def list_name(items: Node) -> str:
    """What messages call a list, as a C string."""
    if is_op(items, "shape") and items.args[0].type.roots:
        return text.string(f"{items.args[0].type.roots[0]}.shape")
    spelling = ast.unparse(items.written) if items.written else ""
    return text.string(spelling if 0 < len(spelling) <= 40 else "a list")


def dtype_mask(names: tuple[str, ...]) -> str:
    return " | ".join(f"OW_DTYPE_BIT(OW_{name.upper()})" for name in names) or "0"
