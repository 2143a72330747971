"""Writes the statements of a validator, a shape function, a plan or a reference loop."""

from collections.abc import Callable
from dataclasses import replace

from .. import ir
from ..ir import Computation, Node, Statement, StoreLoop, present_if
from ..types import Sort
from . import lists, text
from .emitter import Emitter, Item
from .loops import iterate
from .values import Value

LoopWriter = Callable[[Emitter, StoreLoop | Computation], None]

_FORMAT_LETTERS = {
    Sort.BOOL: "b",
    Sort.INT: "d",
    Sort.FLOAT: "f",
    Sort.SCALAR: "n",
    Sort.DTYPE: "t",
    Sort.FORMAT: "m",
    Sort.STRING: "s",
    Sort.INTS: "D",
    Sort.FLOATS: "F",
}


def write(
    emitter: Emitter, statements: tuple[Statement, ...], nest: LoopWriter | None = None
) -> None:
    for statement in statements:
        match statement:
            case ir.Assign():
                _assign(emitter, statement)
            case ir.Evaluate(check):
                emitter.block.add(f"{emitter.value(check).code};")
            case ir.Refuse(message):
                _refuse(emitter, message)
            case ir.Yield(dtype, shape, dim_order, name):
                parts = ((dtype, "dtype"), (shape, "shape"), (dim_order, "order"))
                listed = ", ".join(emitter.operand(*part).code for part in parts)
                named = f"_named(call, {text.string(name)}, op->owi_targets" if name else "(call"
                emitter.block.add(f"owi_yield{named}, {listed});")
            case ir.When():
                _when(emitter, statement, nest)
            case ir.For():
                _for(emitter, statement, nest)
            case StoreLoop() | Computation():
                assert nest is not None
                nest(emitter, statement)


def branch(
    emitter: Emitter,
    condition: Node,
    then: Callable[[Emitter], None],
    otherwise: Callable[[Emitter], None] | None = None,
) -> None:
    parts = []
    head = f"if ({emitter.value(condition).code})"
    for outcome, body in ((True, then), (False, otherwise)):
        if body is not None:
            inner = emitter.inner(present_if(condition, outcome))
            body(inner)
            parts.append((head if outcome else "else", inner.block))
    emitter.block.compound(*parts)


def _when(emitter: Emitter, statement: ir.When, nest: LoopWriter | None) -> None:
    branch(
        emitter,
        statement.condition,
        lambda inner: write(inner, statement.then, nest),
        (lambda inner: write(inner, statement.otherwise, nest)) if statement.otherwise else None,
    )


def _for(emitter: Emitter, statement: ir.For, nest: LoopWriter | None) -> None:
    def body(loop: Emitter, item: Item) -> None:
        loop.bind(statement.pattern, item)
        write(loop, statement.body, nest)

    iterate(emitter, statement.source, body, statement.pattern)


def member(emitter: Emitter, variable: ir.Variable, *, stored: bool = False) -> Value:
    """Gives `variable` its place in the op's scope."""
    members = emitter.functions.members
    taken = {value.code.removeprefix("op->") for value in members.values()}
    name = text.identifier(variable.name, taken)
    members[variable] = Value(f"op->{name}", variable.type, stored=stored)
    return members[variable]


def _assign(emitter: Emitter, statement: ir.Assign) -> None:
    variable, node = statement.variable, statement.value
    if lists.is_built(node) or (node.type.sort is Sort.INTS and ir.is_op(node, "items")):
        name = member(emitter, variable, stored=True).code
        emitter.block.add(f"{name}.count = 0;")
        lists.fill(emitter, f"&{name}", node)
        return
    value = emitter.value(node, variable.name)
    target = member(emitter, variable, stored=value.stored or value.local)
    lists.assign(emitter, target, replace(value, type=variable.type))


def _refuse(emitter: Emitter, message: tuple[str | Node, ...]) -> None:
    wording, arguments = "", []
    for part in message:
        if isinstance(part, str):
            wording += part.replace("%", "%%")
            continue
        value = emitter.operand(part)
        wording += f"%{'?' if part.type.optional else ''}{_FORMAT_LETTERS[part.type.sort]}"
        arguments.append(f"(int64_t){value.operand()}" if value.narrow else value.code)
    emitter.block.add(f"return OWI_REFUSE(call, {', '.join([text.string(wording), *arguments])});")
