"""Writes the expressions of a batch, whose numbers are columns. See src/walk/batch.h."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from ...kernels.columns import ON_FLOATS, ON_INTS
from .. import ir
from ..conversions import TRUE, ZERO, negated
from ..ir import Apply, Call, Const, Node, Variable, present_if
from ..types import BOOL, INT, Sort
from . import expressions, statements
from .emitter import Emitter, Item, NeedsPoints
from .loops import iterate
from .primitives import primitive
from .values import Kind, Value, tensor_name

Body = Callable[[Emitter], None]

_Result = TypeVar("_Result")
_NUMBERS = (Sort.BOOL, Sort.INT, Sort.FLOAT)
_FALSE = Const(BOOL, (), False)
_MIRRORED = {">": "<", ">=": "<="}
# These only arrange columns, as they do forms.
_ARRANGING = ("items", "join", "list", "len", "if")


def has_columns(emitter: Emitter, node: Node) -> bool:
    if isinstance(node, ir.Ref):
        value = emitter.variables.get(node.variable)
        if value is None:  # A loop along a row has yet to work it out again.
            return emitter.in_batch and node.variable.definition is not None
        return value.kind is Kind.COLUMN
    if ir.is_op(node, "pin", "value_to_int"):
        return emitter.in_batch and ir.is_op(node, "value_to_int")
    return any(has_columns(emitter, arg) for arg in node.args)


def reads_values(node: Node) -> bool:
    return any(ir.is_op(part, "value_to_int") for part in ir.descendants(node))


def _column_variables(emitter: Emitter, node: Node) -> dict[Variable, Value]:
    """Of numbers and lists."""
    refs = (part for part in ir.descendants(node) if isinstance(part, ir.Ref))
    values = {
        ref.variable: emitter.value(ref)
        for ref in refs
        if ref.type.sort is not Sort.VALUE and has_columns(emitter, ref)
    }
    return {variable: value for variable, value in values.items() if value.kind}


def attempt(
    emitter: Emitter, write: Callable[[], _Result], fall_back: Callable[[], _Result]
) -> _Result:
    """What `write` gives; or if that needs points, leaves no trace of it and falls back."""
    length, known, variables = len(emitter.block), set(emitter.known), set(emitter.variables)
    try:
        return write()
    except NeedsPoints:
        emitter.block.drop_from(length)
        for node in emitter.known.keys() - known:
            del emitter.known[node]
        for variable in emitter.variables.keys() - variables:
            del emitter.variables[variable]
        return fall_back()


def write(emitter: Emitter, node: Node, hint: str) -> Value:
    """A column is worked out once, for its block and those within it."""
    if node.type.sort not in _NUMBERS:
        return _on_columns(emitter, node, hint)
    if node in emitter.known:
        return emitter.known[node]
    value = attempt(
        emitter, lambda: _on_columns(emitter, node, hint), lambda: _on_points(emitter, node)
    )
    if value.kind is Kind.COLUMN and not ir.is_op(node, "at", "unpack"):
        value = emitter.known[node] = emitter.named(value, _name(node))
    return value


def _name(node: Node) -> str:
    if isinstance(node, Call):
        return f"{node.function.name}_of"
    return "index" if ir.is_op(node, "load") else "test" if node.type == BOOL else "term"


def _column(code: str, node: Node) -> Value:
    return Value(code, node.type, kind=Kind.COLUMN)


def code_of(emitter: Emitter, node: Node) -> str:
    return emitter.value(node).as_kind(Kind.COLUMN)


def _on_columns(emitter: Emitter, node: Node, hint: str) -> Value:
    if not isinstance(node, Apply):
        return expressions.write(emitter, node, hint)
    args = node.args
    match node.op:
        case "if" if node.type.sort in _NUMBERS and has_columns(emitter, args[0]):
            return _choice(emitter, node, *args)
        case "and" | "or":
            return _choice(emitter, node, node, TRUE, _FALSE)
        case "not":
            return emitter.value(ir.apply("^", BOOL, args[0], Const(INT, (), 1)))
        case "neg" if node.type == INT:
            return emitter.value(ir.apply("-", INT, ZERO, *args))
        case "bool_to_int" if (test := emitter.value(args[0])).kind:
            return replace(test, type=INT)
        case "load_wrapped":
            return emitter.value(
                ir.apply("wrap_index", INT, ir.apply("load", INT, args[0]), args[1])
            )
        case "load":
            cells, _ = emitter.element(args[0], Kind.COLUMN)
            name = tensor_name(args[0].args[0].type)
            return _column(f"owi_cell_values(call, {name}, {cells})", node)
        case "value_to_int":
            return _column(f"owi_column_of_value(call, {emitter.value(args[0]).code})", node)
        case "sum":
            return _sum(emitter, node)
        case "at" | "unpack" | "slice" if args[0].type.sort is Sort.INTS:
            return primitive(node, [emitter.operand(args[0]), *map(emitter.plain, args[1:])])
        case op if op in _ARRANGING and node.type.sort in (*_NUMBERS, Sort.INTS):
            return expressions.write(emitter, node, hint)
    return _arithmetic(emitter, node)


def _arithmetic(emitter: Emitter, node: Apply) -> Value:
    kernels = ON_FLOATS if node.args[0].type.sort is Sort.FLOAT else ON_INTS
    operation = kernels.get(_MIRRORED.get(node.op, node.op))
    if operation is None or any(arg.type.sort not in _NUMBERS for arg in node.args):
        raise NeedsPoints
    operands = [emitter.value(arg) for arg in node.args]
    if not any(operand.kind for operand in operands):
        return primitive(node, operands)
    codes = [operand.as_kind(Kind.COLUMN) for operand in operands]
    listed = ", ".join(codes[::-1] if node.op in _MIRRORED else codes)
    return _column(
        f"owi_on_column{'s' * (len(codes) > 1)}(call, {operation.c_name}, {listed})", node
    )


def _sum(emitter: Emitter, node: Apply) -> Value:
    total = emitter.block.name("sum")
    emitter.block.add(f"owi_column {total} = owi_uniform(0);")

    def add(loop: Emitter, item: Item) -> None:
        assert isinstance(item, Value)
        slots = loop.block.name("slots")
        loop.block.add(f"const owi_slots {slots} = owi_free_slots(call);", at=0)
        loop.block.add(f"owi_add_to_sum(call, {slots}, &{total}, {item.as_kind(Kind.COLUMN)});")

    iterate(emitter, node.args[0], add)
    return _column(total, node)


# ---- Conditions


def _choice(emitter: Emitter, node: Node, condition: Node, *arms: Node) -> Value:
    outcome = emitter.block.name("outcome")
    emitter.block.add(f"owi_column {outcome} = OWI_UNSET;")

    def assign(arm: Node) -> Body:
        return lambda side: side.block.add(f"owi_assign(call, &{outcome}, {code_of(side, arm)});")

    branch(emitter, condition, *map(assign, arms))
    return _column(outcome, node)


def branch(
    emitter: Emitter, condition: Node, then: Body | None, otherwise: Body | None = None
) -> None:
    """The parts of an `and` nest, so that the block within sees all that they have worked out."""
    if then is not None and not has_columns(emitter, condition):
        statements.branch(emitter, condition, then, otherwise)
    elif ir.is_op(condition, "not"):
        branch(emitter, condition.args[0], otherwise, then)
    elif ir.is_op(condition, "or"):
        branch(emitter, ir.apply("and", BOOL, *map(negated, condition.args)), otherwise, then)
    elif not ir.is_op(condition, "and"):
        _sides(emitter, condition, emitter.value(condition), then, otherwise)
    elif otherwise is None:
        first, *rest = condition.args
        others = replace(condition, args=tuple(rest)) if len(rest) > 1 else rest[0]
        branch(emitter, first, lambda inner: branch(inner, others, then))
    else:
        holds = emitter.block.name("holds")
        emitter.block.add(f"owi_column {holds} = owi_uniform(false);")

        def marked(inner: Emitter) -> None:
            inner.block.add(f"owi_assign(call, &{holds}, owi_uniform(true));")
            if then is not None:
                then(inner)

        branch(emitter, condition, marked)
        _sides(emitter, condition, _column(holds, condition), None, otherwise)


def _sides(emitter: Emitter, condition: Node, test: Value, *bodies: Body | None) -> None:
    if all(bodies):
        test = emitter.named(test, "test")
    for outcome, body in zip((True, False), bodies, strict=True):
        if body is not None:
            side = emitter.inner(present_if(condition, outcome))
            head = f"if ({test.code if outcome else '!' + test.operand()})"
            if test.kind:
                word = "OWI_WHERE" if outcome else "OWI_UNLESS"
                head = f"OWI_BRANCH(call, {side.block.name('side')}, {word}, {test.code})"
            body(side)
            emitter.block.compound((head, side.block))


# ---- What only one number can stand for


def pinned(emitter: Emitter, node: Node) -> Node:
    """`node` without columns: the points that differ from the first in them are put off."""
    if not has_columns(emitter, node):
        return node
    if node.type.sort in (*_NUMBERS, Sort.INTS):
        return ir.apply("pin", node.type, node)
    return _with_operands_pinned(emitter, node)


def _with_operands_pinned(emitter: Emitter, node: Node) -> Node:
    return replace(node, args=tuple(pinned(emitter, arg) for arg in node.args))


def write_pin(emitter: Emitter, node: Node) -> Value:
    [operand] = node.args
    value = list_of(emitter, operand) if node.type.sort is Sort.INTS else emitter.value(operand)
    if not value.kind:
        return value
    function = {Sort.INTS: "columns", Sort.FLOAT: "floats"}.get(node.type.sort, "column")
    code = f"owi_pin_{function}(call, {emitter.borrowed(value).code})"
    stored = node.type.sort is Sort.INTS
    return emitter.named(Value(code, node.type, stored=stored, length=value.length), "pinned")


def list_of(emitter: Emitter, node: Node) -> Value:
    """Of columns; or of plain ints, if the points may differ in its length."""
    return attempt(
        emitter,
        lambda: emitter.value(node),
        lambda: emitter.value(_with_operands_pinned(emitter, node)),
    )


def with_variables_pinned(emitter: Emitter, node: Node) -> Emitter:
    alike = replace(emitter, variables=dict(emitter.variables))
    for variable in _column_variables(alike, node):
        alike.define(variable, pinned(alike, ir.ref(variable)))
    return alike


# ---- What has no kernel


def fill(emitter: Emitter, start: str, node: Node, entry: Callable[[Emitter], str]) -> str:
    """Names a column, and sets its active entries one by one, to what `entry` makes of `node`."""
    variables = _column_variables(emitter, node)
    column = emitter.block.constant("owi_column", "entries", start)
    point = replace(emitter.inner(), known={})
    k = point.block.name("k")
    for variable, value in variables.items():
        given, sort = emitter.borrowed(value), variable.type.sort
        reader = {Sort.INTS: "list_entry", Sort.FLOAT: "float_entry"}.get(sort, "entry")
        point.bind(
            variable,
            Value(f"owi_{reader}({given.code}, {k})", variable.type, stored=sort is Sort.INTS),
        )
    point.block.add(f"{column}.at[{k}] = {entry(point)};")
    emitter.block.compound((f"OWI_FOR_EACH_ACTIVE(call, {k})", point.block))
    return emitter.block.constant("owi_column", "filled", f"owi_filled(call, {column})")


def _on_points(emitter: Emitter, node: Node) -> Value:
    """The numbers that it always needs are still columns."""
    emitter = replace(emitter, variables=dict(emitter.variables))

    def as_operand(arg: Node) -> Node:
        if (
            arg.type.sort not in _NUMBERS
            or isinstance(arg, ir.Ref)
            or not has_columns(emitter, arg)
        ):
            return arg
        emitter.define(operand := Variable("operand", arg.type), arg)
        return ir.ref(operand)

    def entry(point: Emitter) -> str:
        code = point.value(node).code
        return f"(int64_t)owi_float64_bits({code})" if node.type.sort is Sort.FLOAT else code

    if not ir.is_op(node, "if", "and", "or"):
        node = replace(node, args=tuple(map(as_operand, node.args)))
    if reads_values(node):
        return emitter.value(_with_operands_pinned(emitter, node))
    return _column(fill(emitter, "owi_zeros(call)", node, entry), node)
