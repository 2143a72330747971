"""The types of operators, subscripts and attributes."""

import ast
import re
from collections.abc import Sequence

from ..diagnostics import suggestion
from . import ir, types
from .conversions import (
    TRUE,
    ZERO,
    Fault,
    expect,
    given,
    map_items,
    mismatch,
    negated,
    to_float,
    to_int,
    to_ints,
    to_iterable,
    to_numbers,
    to_plain_tensor,
    unify,
)
from .ir import Clause, Const, Node, apply
from .syntax import quote
from .types import BOOL, ELEMENT, FLOAT, INT, INTS, Sort, Type

_ARITHMETIC: dict[type[ast.operator], str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}
_INTEGER_ONLY: dict[type[ast.operator], str] = {
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
}
_ORDERINGS: dict[type[ast.cmpop], str] = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_LISTS = (Sort.INTS, Sort.STREAM)
ATTRIBUTES = {"shape": INTS, "rank": INT, "numel": INT, "dtype": types.DTYPE, "dim_order": INTS}


def binary(operator: ast.operator, left: Node, right: Node) -> Node:
    if isinstance(operator, ast.Add) and left.type.sort in _LISTS:
        parts = (to_ints(left), to_ints(right))
        flat = (
            item for part in parts for item in (part.args if ir.is_op(part, "join") else [part])
        )
        return apply("join", INTS, *flat)
    if isinstance(operator, ast.Mult) and left.type.sort in _LISTS:
        return _repeated(to_ints(left), to_int(right))
    if isinstance(operator, ast.Div):
        return apply("/", FLOAT, to_float(left), to_float(right))
    if op := _ARITHMETIC.get(type(operator)):
        left, right = to_numbers(left, right)
        return apply(op, left.type, left, right)
    if op := _INTEGER_ONLY.get(type(operator)):
        return apply(op, INT, to_int(left), to_int(right))
    raise Fault("ints and floats have no `**` or `@`; write `x * x`, `1 << n` or `pow(x, y)`")


def _repeated(items: Node, times: Node) -> Node:
    if not ir.is_op(items, "items") or len(items.args) != 1:
        raise Fault("only a list of one item can be repeated, as in `[0] * n`")
    source = apply("range", types.stream_of(INT), times)
    arguments = (source, TRUE, items.args[0])
    return to_ints(ir.Generator(source.type, arguments, ir.Variable("k", INT), nested=False))


def minus(operand: Node) -> Node:
    [operand] = to_numbers(operand)
    if isinstance(operand, Const) and isinstance(operand.value, int | float):
        return Const(operand.type, (), -operand.value)
    return apply("neg", operand.type, operand)


def _compared(node: Node) -> Node:
    return apply("scalar_to_float", FLOAT, given(node)) if node.type.sort is Sort.SCALAR else node


def compare(operator: ast.cmpop, left: Node, right: Node) -> Node:
    if op := _ORDERINGS.get(type(operator)):
        return apply(op, BOOL, *to_numbers(_compared(left), _compared(right)))
    if isinstance(operator, ast.Eq | ast.NotEq):
        return _equal(left, right, "==" if isinstance(operator, ast.Eq) else "!=")
    if isinstance(operator, ast.In | ast.NotIn):
        holds = _contains(right, left)
    elif right.type.sort is Sort.NONE:
        holds = _is_none(left)
    else:
        raise Fault("`is` compares with None only; write `==`")
    return negated(holds) if isinstance(operator, ast.NotIn | ast.IsNot) else holds


def _is_none(node: Node) -> Node:
    if node.type.optional:
        return apply("is_none", BOOL, node)
    return Const(BOOL, (), node.type.sort is Sort.NONE)


def _equal(left: Node, right: Node, op: str) -> Node:
    if Sort.NONE in (left.type.sort, right.type.sort):
        same = _is_none(right if left.type.sort is Sort.NONE else left)
    elif left.type.optional and right.type.optional:
        both = apply("and", BOOL, _is_none(left), _is_none(right))
        some = apply("and", BOOL, negated(_is_none(right)), _equal(left, given(right), "=="))
        same = apply("or", BOOL, both, some)
    elif left.type.optional or right.type.optional:
        present = negated(_is_none(left if left.type.optional else right))
        same = apply("and", BOOL, present, _equal(given(left), given(right), "=="))
    elif left.type.sort in _LISTS:
        same = apply("same_list", BOOL, to_ints(left), to_ints(right))
    elif Sort.STRING in (left.type.sort, right.type.sort):
        same = _same_string(expect(left, Sort.STRING), expect(right, Sort.STRING))
    elif left.type.sort in (Sort.DTYPE, Sort.FORMAT):
        return apply(op, BOOL, left, expect(right, left.type.sort))
    else:
        return apply(op, BOOL, *to_numbers(_compared(left), _compared(right)))
    return same if op == "==" else negated(same)


def _same_string(left: Node, right: Node) -> Node:
    for word, other in ((right, left), (left, right)):
        choices = other.type.choices
        if isinstance(word, Const) and choices and word.value not in choices:
            raise Fault(f"{word.value!r} is not among the choices, {', '.join(choices)}")
    return apply("same_string", BOOL, left, right)


def _contains(container: Node, item: Node) -> Node:
    if container.type.sort is Sort.DTYPE_SET:
        return apply("in_set", BOOL, expect(item, Sort.DTYPE), container)
    container = to_iterable(container)
    if ir.is_op(container, "items") and container.args:
        tests = [_equal(given(item), candidate, "==") for candidate in container.args]
        found = tests[0] if len(tests) == 1 else apply("or", BOOL, *tests)
        return apply("and", BOOL, negated(_is_none(item)), found) if item.type.optional else found
    if container.type.sort is Sort.INTS and not item.type.optional:
        return apply("contains", BOOL, container, to_int(item))
    return apply("any", BOOL, map_items(container, lambda each: _equal(item, each, "==")))


def literal(items: list[Node]) -> Node:
    if all(item.type.sort in (Sort.INT, Sort.BOOL, Sort.ELEMENT) for item in items):
        return apply("items", INTS, *map(to_int, items))
    type_, items = unify(items)
    if not type_.is_storable:
        raise Fault("the elements of a tensor can only stand in a list as ints")
    return apply("items", types.stream_of(type_), *items)


def comprehension(tree: ast.ListComp | ast.GeneratorExp, clauses: list[Clause], node: Node) -> Node:
    """`node` for each item that the `clauses` give."""
    item = node.type
    if not item.is_storable and item.sort is not Sort.ELEMENT:
        raise Fault(f"{quote(tree.elt)} is {item}, which cannot be an item")
    if item.sort is Sort.ELEMENT:
        [node] = to_numbers(node)
        item = node.type
    for clause in reversed(clauses):
        arguments = (clause.source, clause.condition, node)
        nested = clause is not clauses[-1]
        node = ir.Generator(types.stream_of(item), arguments, clause.pattern, nested)
    is_list = isinstance(tree, ast.ListComp) and item.sort in (Sort.INT, Sort.BOOL)
    return to_ints(node) if is_list else node


def table(items: list[ast.expr]) -> Node | None:
    """A long list of plain ints is constant data, and so has no limit of rank."""
    texts = [ast.unparse(item) for item in items] if len(items) > 8 else []
    if not texts or not all(re.fullmatch(r"-?\d{1,18}", text) for text in texts):
        return None
    return Const(INTS, (), tuple(map(int, texts)))


def conditional(condition: Node, then: Node, otherwise: Node) -> Node:
    type_, arms = unify([then, otherwise])
    return apply("if", type_, condition, *arms)


def element(tensor: Node, indices: list[Node]) -> Node:
    """`t[a, b]`, or `t[coordinate]`."""
    if len(indices) == 1 and indices[0].type.sort in _LISTS:
        coordinate = to_ints(indices[0])
    else:
        coordinate = apply("items", INTS, *map(to_int, indices))
    return apply("element", ELEMENT, given(tensor), coordinate)


def item(container: Node, position: Node) -> Node:
    if not container.type.is_iterable:
        raise mismatch(container, "a list or a tensor")
    if container.type.sort is Sort.STREAM and not ir.is_op(container, "items"):
        container = to_ints(container)
    return apply("at", container.type.item, given(container), to_int(position))


def unpacked(items: Node, names: Sequence[str]) -> list[Node]:
    """The items of a list that must have one for each of `names`."""
    items = to_ints(items)
    if ir.is_op(items, "items"):
        if len(items.args) != len(names):
            raise Fault(f"{len(items.args)} items cannot be unpacked into {len(names)} names")
        return list(items.args)
    if ir.is_op(items, "shape"):
        wanted = f"{' or '.join(items.args[0].type.roots)} must have {len(names)} dimensions"
    else:
        subject = ast.unparse(items.written) if items.written else "a list"
        wanted = f"{subject} must have {len(names)} items"
    message = Const(Type(Sort.STRING), (), f"{wanted} ({', '.join(names)})")
    count = Const(INT, (), len(names))
    return [
        apply("unpack", INT, items, Const(INT, (), k), count, message) for k in range(len(names))
    ]


def part(container: Node, start: Node | None, stop: Node | None) -> Node:
    """`xs[start:stop]`."""
    bounds = [ZERO if start is None else to_int(start), *([] if stop is None else [to_int(stop)])]
    return apply("slice", INTS, to_ints(container), *bounds)


def attribute(tensor: Node, name: str) -> Node:
    if not tensor.type.is_tensor:
        raise mismatch(tensor, f"for `.{name}` a tensor")
    if name not in ATTRIBUTES:
        hint = suggestion(name, ATTRIBUTES) or f"; it has {', '.join(ATTRIBUTES)}"
        raise Fault(f"a tensor has no `{name}`{hint}")
    if ir.is_op(tensor, "reshape") and name != "dim_order":
        base, shape = tensor.args
        if name in ("shape", "rank"):
            return shape if name == "shape" else apply("len", INT, shape)
        tensor = base
    return apply(name, ATTRIBUTES[name], to_plain_tensor(tensor))
