"""Writes expressions into a block.

The same code serves checks, reference loops and plans: a result is a form if an operand is one.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from .. import ir
from ..ir import Apply, Call, Const, Node, Variable
from ..types import INT, Sort
from . import conditionals, lists, reductions, tables, text
from .block import Block
from .primitives import primitive
from .values import Binding, Value, bool_value, dtype_mask, int_value, tensor_name

if TYPE_CHECKING:
    from .functions import Functions

Item = Value | tuple["Item", ...]


@dataclass(frozen=True)
class Emitter:
    block: Block
    functions: Functions
    variables: dict[Variable, Value] = field(default_factory=dict)
    present: frozenset[Node] = frozenset()
    """The optional values that cannot be None here."""

    def inner(self, present: frozenset[Node] = frozenset()) -> Emitter:
        """For a block within this one, which the caller is to add."""
        return Emitter(
            Block(self.block), self.functions, dict(self.variables), self.present | present
        )

    # ---- Ways to hold a value

    def named(self, value: Value, hint: str) -> Value:
        if value.is_simple:
            return value
        return value.called(self.block.constant(value.c_type, hint, value.code))

    def borrowed(self, value: Value, hint: str = "list") -> Value:
        """A list as a span, and a tensor as a pointer."""
        if not value.stored:
            return value
        value = self.named(value, hint if value.type.sort is Sort.INTS else "view")
        local = not value.code.startswith("op->")
        if value.type.is_tensor:
            return Value(f"&{value.code}", value.type, Binding.UNARY, local=local)
        code = f"{value.list_function('items')}(&{value.code})"
        return replace(value, code=code, stored=False, local=local)

    def as_forms(self, value: Value) -> Value:
        if value.form:
            return value
        if value.type.sort is Sort.INT:
            return int_value(value.as_form, form=True)
        code = f"owi_consts(call, {self.borrowed(value).code})"
        return Value(code, value.type, form=True, stored=True)

    def bind(self, pattern: ir.Pattern, item: Item) -> None:
        if isinstance(pattern, Variable):
            assert isinstance(item, Value)
            self.variables[pattern] = self.named(item, pattern.name)
            return
        if isinstance(item, Value):
            item = lists.unpacked(self, item, len(pattern))
        for part, member in zip(pattern, item, strict=True):
            self.bind(part, member)

    # ---- Expressions

    def operand(self, node: Node, hint: str = "list") -> Value:
        return self.borrowed(self.value(node, hint), hint)

    def value(self, node: Node, hint: str = "list") -> Value:
        """`hint` names the variable that holds it, if it needs one."""
        match node:
            case Const():
                return _constant(node)
            case ir.Ref(variable=variable):
                return self.variables.get(variable) or self.functions.members[variable]
            case Call():
                return lists.built(self, node, hint) if lists.is_built(node) else self.call(node)
            case ir.Table():
                return tables.write_table(self, node)
        assert isinstance(node, Apply)
        return self._apply(node, hint)

    def call(self, node: Call, *into: str) -> Value:
        """A function that builds a list appends it to the one whose address is `into`."""
        pairs = zip(node.args, node.function.parameters, strict=True)
        args = [self.operand(arg, parameter.name) for arg, parameter in pairs]
        return self.functions.call(node.function, args, *into)

    def _apply(self, node: Apply, hint: str) -> Value:
        if (
            write := conditionals.WRITERS.get(node.op)
            or lists.WRITERS.get(node.op)
            or reductions.WRITERS.get(node.op)
        ):
            return write(self, node, hint)
        if node.op in ("load", "load_wrapped"):
            return self._load(node)
        if node.op == "at" and node.args[0].type.sort is Sort.STREAM:
            return lists.array_item(self, node)
        if node.op == "given" and node.args[0] in self.present:
            pointer = self.operand(node.args[0])
            if node.type.is_tensor or node.type.sort is Sort.STRING:
                return replace(pointer, type=node.type)
            return Value(f"*{pointer.operand()}", node.type, Binding.UNARY)
        return primitive(node, [self.operand(arg) for arg in node.args])

    # ---- Elements

    def element(self, node: Node, *, as_place: bool = False) -> tuple[str, bool]:
        """The cell of an element; or its place, and True, if it varies or a place is asked for."""
        tensor, coordinate_node = node.args
        view = tensor.args if ir.is_op(tensor, "reshape") else (tensor,)
        arguments = [self.operand(part, "shape").code for part in view]
        coordinate = self.value(coordinate_node, "at")
        as_place = as_place or coordinate.form
        coordinate = self.borrowed(self.as_forms(coordinate) if as_place else coordinate, "at")
        plain, reshaped = (
            ("owi_locate", "owi_locate_reshaped")
            if as_place
            else ("owi_cell_at", "owi_reshaped_cell_at")
        )
        listed = ", ".join([tensor_name(tensor.type), *arguments, coordinate.code])
        return f"{reshaped if len(view) > 1 else plain}(call, {listed})", as_place

    def _load(self, node: Apply) -> Value:
        element, varies = self.element(node.args[0])
        size = [self.value(arg).code for arg in node.args[1:]]
        if varies:
            # There is one place at a time, so each is used up in a statement of its own.
            code = f"owi_{node.op}(call, {', '.join([element, *size])})"
            return self.named(Value(code, INT, form=True), "index")
        code = f"owi_cell_value(call, {tensor_name(node.args[0].args[0].type)}, {element})"
        return int_value(f"owi_wrap_index(call, {code}, {size[0]})" if size else code)


def _constant(node: Const) -> Value:
    value = node.value
    if isinstance(value, bool):
        return bool_value(str(value).lower())
    if isinstance(value, tuple):
        return Value(dtype_mask(value), node.type, Binding.BINARY)
    if isinstance(value, str):
        is_text = node.type.sort is Sort.STRING
        return Value(text.string(value) if is_text else f"OW_{value.upper()}", node.type)
    assert value is not None
    binding = Binding.UNARY if repr(value).startswith("-") else Binding.ATOM
    return Value(repr(value), node.type, binding, narrow=isinstance(value, int))
