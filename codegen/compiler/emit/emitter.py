"""Where expressions are written: a block, and the values that its names have."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Protocol

from .. import ir
from ..ir import Call, Node, Variable
from ..types import Sort
from . import text
from .block import Block
from .values import Binding, Kind, Value, tensor_name

Item = Value | tuple["Item", ...]

_LOCATORS = {
    Kind.PLAIN: ("owi_cell_at", "owi_reshaped_cell_at"),
    Kind.FORM: ("owi_locate", "owi_locate_reshaped"),
    Kind.COLUMN: ("owi_cells_at", "owi_reshaped_cells_at"),
}


class NeedsPoints(Exception):
    """A column stands where only a plain value can, so something has to go point by point."""


class Surroundings(Protocol):
    """What the code of one op can refer to, and how its expressions are written."""

    members: dict[Variable, Value]

    def call(self, function: ir.Function, args: list[Value], *into: str) -> Value: ...

    def write(self, emitter: Emitter, node: Node, hint: str) -> Value: ...


@dataclass(frozen=True)
class Emitter:
    block: Block
    functions: Surroundings
    variables: dict[Variable, Value] = field(default_factory=dict)
    present: frozenset[Node] = frozenset()
    """The optional values that cannot be None here."""
    write_value: Callable[[Emitter, Node, str], Value] | None = None
    """How the values of a computation are written, inside its loop."""
    known: dict[Node, Value] = field(default_factory=dict)
    """Those that have been, and the columns of a batch."""
    windows: dict[Node, tuple[str, str]] = field(default_factory=dict)
    """The axes that a plan's reductions have run along, and their coordinate."""
    decided: frozenset[tuple[Node, bool]] = frozenset()
    """The conditions on arguments that choices of values around here have tested, and how."""
    in_batch: bool = False
    """It writes a batch of a computation, whose values differ from point to point."""

    def inner(self, present: frozenset[Node] = frozenset()) -> Emitter:
        """For a block within this one, which the caller is to add."""
        return replace(
            self,
            block=Block(self.block),
            variables=dict(self.variables),
            present=self.present | present,
            known=dict(self.known),
            windows=dict(self.windows),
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

    def as_kind(self, value: Value, kind: Kind) -> Value:
        if value.kind is kind:
            return value
        if value.type.sort is not Sort.INTS:
            return Value(value.as_kind(kind), value.type, kind=kind)
        code = f"{kind.constant}s(call, {self.borrowed(value).code})"
        return Value(code, value.type, kind=kind, stored=True)

    def bind(self, pattern: ir.Pattern, item: Item) -> None:
        if isinstance(pattern, Variable):
            assert isinstance(item, Value)
            if item.kind is Kind.COLUMN and pattern in self.variables:  # A stream is used twice.
                self.known.clear()
            self.variables[pattern] = self.named(item, pattern.name)
            return
        if not pattern:
            return
        if isinstance(item, Value):
            item = self._unpacked(item, pattern)
        for part, member in zip(pattern, item, strict=True):
            self.bind(part, member)

    def define(self, variable: Variable, node: Node) -> None:
        self.bind(variable, self.value(node, variable.name))

    def _unpacked(self, items: Value, pattern: tuple[ir.Pattern, ...]) -> tuple[Value, ...]:
        items, count = self.named(items, "point"), len(pattern)
        if items.length == count:
            return tuple(items.item(str(k)) for k in range(count))
        span = self.borrowed(items)
        listed = text.string(", ".join(variable.name for variable in ir.pattern_variables(pattern)))
        self.block.add(f"owi_unpacks(call, {listed}, {span.code}.count, {count});")
        reader = f"{span.list_function('at')}(call, {listed}, {span.code}"
        return tuple(replace(span.item("0"), code=f"{reader}, {k})") for k in range(count))

    # ---- Expressions

    def operand(self, node: Node, hint: str = "list") -> Value:
        return self.borrowed(self.value(node, hint), hint)

    def value(self, node: Node, hint: str = "list") -> Value:
        """`hint` names the variable that holds it, if it needs one."""
        if isinstance(node, ir.Ref) and (definition := node.variable.definition) is not None:
            # A loop along a row works out again what varies along it.
            if node.variable not in self.variables:
                self.define(node.variable, definition)
            return self.variables[node.variable]
        if node.type.sort is Sort.VALUE:
            assert self.write_value is not None
            return self.write_value(self, node, hint)
        return self.functions.write(self, node, hint)

    def plain(self, node: Node, hint: str = "list") -> Value:
        """For what decides how long a loop or a list is."""
        value = self.value(node, hint)
        if value.kind is Kind.COLUMN:
            raise NeedsPoints
        return value

    def call(self, node: Call, *into: str) -> Value:
        """A function that builds a list appends it to the one whose address is `into`."""
        pairs = zip(node.args, node.function.parameters, strict=True)
        args = [self.operand(arg, parameter.name) for arg, parameter in pairs]
        return self.functions.call(node.function, args, *into)

    def element(self, node: Node, least: Kind = Kind.PLAIN) -> tuple[str, Kind]:
        """The cell, the place or the cells of an element, and which of those it is."""
        tensor, coordinate_node = node.args
        view = tensor.args if ir.is_op(tensor, "reshape") else (tensor,)
        arguments = [self.borrowed(self.plain(part, "shape"), "shape").code for part in view]
        coordinate = self.value(coordinate_node, "at")
        kind = max(least, coordinate.kind)
        coordinate = self.borrowed(self.as_kind(coordinate, kind), "at")
        plain, reshaped = _LOCATORS[kind]
        listed = ", ".join([tensor_name(tensor.type), *arguments, coordinate.code])
        return f"{reshaped if len(view) > 1 else plain}(call, {listed})", kind
