"""Makes a typed expression fit where another type is wanted, or says why it does not."""

from collections.abc import Callable
from dataclasses import replace

from ..dtypes import REAL_DTYPES
from . import ir, types
from .ir import Const, Node, apply
from .syntax import quote
from .types import BOOL, ELEMENT, FLOAT, INT, INTS, SCALAR, Sort, Type

TRUE = Const(BOOL, (), True)
ZERO = Const(INT, (), 0)
_NUMBERS = (Sort.BOOL, Sort.INT, Sort.FLOAT, Sort.ELEMENT)


class Fault(Exception):
    """A mistake that does not know its line yet."""


def mismatch(node: Node, wanted: str) -> Fault:
    subject = "this" if node.written is None else quote(node.written)
    divides = wanted == "an int" and node.type.sort is Sort.FLOAT
    hint = "; divide with `//`, or use `int(...)`" if divides else ""
    if node.type.sort is Sort.VALUE and wanted in ("an int", "a bool", "a number"):
        hint = "; `int(...)` makes an int of it"
    elif node.type.is_tensor and wanted in ("an int", "a number"):
        hint = "; subscript it for an element"
    elif node.type.sort is Sort.SCALAR and wanted in ("an int", "a number"):
        hint = "; use `float(...)` or `int(...)`, or write the formula under `compute:`"
    return Fault(f"{subject} is {node.type}, but {wanted} is needed{hint}")


def _converted(op: str, type_: Type, node: Node) -> Node:
    return replace(apply(op, type_, node), written=node.written)


def given(node: Node) -> Node:
    """An optional value, where None fails the call."""
    return _converted("given", node.type.required, node) if node.type.optional else node


def expect(node: Node, sort: Sort) -> Node:
    if node.type.sort is not sort:
        raise mismatch(node, sort.value)
    return given(node)


def to_int(node: Node) -> Node:
    if node.type.sort is Sort.BOOL:
        return _converted("bool_to_int", INT, given(node))
    if node.type.sort is Sort.ELEMENT and ir.is_op(node, "if"):
        condition, *arms = node.args
        return replace(node, type=INT, args=(condition, *map(to_int, arms)))
    if node.type.sort is Sort.ELEMENT:
        return _converted("load", INT, node)
    return expect(node, Sort.INT)


def to_float(node: Node) -> Node:
    if node.type.sort is Sort.FLOAT:
        return given(node)
    if node.type.sort not in _NUMBERS:
        raise mismatch(node, "a number")
    return _converted("int_to_float", FLOAT, to_int(node))


def to_numbers(*nodes: Node) -> list[Node]:
    """All as ints, or all as floats if one is."""
    convert = to_float if any(node.type.sort is Sort.FLOAT for node in nodes) else to_int
    return [convert(node) for node in nodes]


def to_bool(node: Node) -> Node:
    if node.type.sort in (Sort.INT, Sort.ELEMENT):
        return replace(apply("!=", BOOL, to_int(node), ZERO), written=node.written)
    return expect(node, Sort.BOOL)


def negated(condition: Node) -> Node:
    return condition.args[0] if ir.is_op(condition, "not") else apply("not", BOOL, condition)


def to_scalar(node: Node) -> Node:
    if node.type.sort is Sort.SCALAR:
        return given(node)
    if node.type.sort not in _NUMBERS:
        raise mismatch(node, "a number or an element of a tensor")
    return _converted("to_scalar", SCALAR, given(node))


def to_stored(node: Node) -> Node:
    """What a store takes: an element, a Scalar, or a conditional of those."""
    if ir.is_op(node, "if"):
        condition, *arms = node.args
        return replace(node, type=ELEMENT, args=(condition, *map(to_stored, arms)))
    return node if node.type.sort is Sort.ELEMENT else to_scalar(node)


def to_dtype(node: Node) -> Node:
    """A tensor or a Scalar stands for its dtype."""
    if node.type.is_tensor:
        base = node.args[0] if ir.is_op(node, "reshape") else given(node)
        return apply("dtype", types.DTYPE, base)
    if node.type.sort is Sort.SCALAR:
        return apply("scalar_dtype", types.DTYPE, given(node))
    return expect(node, Sort.DTYPE)


def dtype_constant(name: str) -> Const:
    return Const(types.DTYPE, (), name)


def known_dtypes(node: Node) -> frozenset[str]:
    """What a dtype may be, or that of a tensor. Empty if nothing is known."""
    if isinstance(node, Const):
        return frozenset([str(node.value)])
    if ir.is_op(node, "dtype"):
        return known_dtypes(node.args[0])
    if ir.is_op(node, "if"):
        then, otherwise = map(known_dtypes, node.args[1:])
        return then | otherwise if then and otherwise else frozenset()
    return node.type.dtypes


def possible_dtypes(node: Node) -> frozenset[str]:
    """The same in `compute`, which has only real ones."""
    return known_dtypes(node) & REAL_DTYPES or REAL_DTYPES


def to_iterable(node: Node) -> Node:
    if not node.type.is_iterable:
        raise mismatch(node, "a list or a stream")
    return given(node)


def map_items(node: Node, convert: Callable[[Node], Node]) -> Node:
    """The list or stream `node`, with `convert` applied to each item."""
    node = to_iterable(node)
    if isinstance(node, ir.Generator):
        source, condition, body = node.args
        body = map_items(body, convert) if node.nested else convert(body)
        item = body.type.item if node.nested else body.type
        return replace(node, type=types.stream_of(item), args=(source, condition, body))
    variable = ir.Variable("item", node.type.item)
    try:
        body = convert(ir.ref(variable))
    except Fault as fault:
        subject = "this list" if node.written is None else quote(node.written)
        raise Fault(str(fault).replace("this", f"each item of {subject}", 1)) from None
    if isinstance(body, ir.Ref):
        return node
    return ir.Generator(types.stream_of(body.type), (node, TRUE, body), variable, nested=False)


def to_ints(node: Node) -> Node:
    if node.type.sort is Sort.STREAM:
        return replace(apply("list", INTS, map_items(node, to_int)), written=node.written)
    return expect(node, Sort.INTS)


def to_plain_tensor(node: Node) -> Node:
    if node.type.sort is Sort.RESHAPED:
        raise Fault("a reshaped tensor can only be subscripted or measured; reshape it last")
    if not node.type.is_tensor:
        raise mismatch(node, "a tensor")
    return given(node)


def unify(nodes: list[Node]) -> tuple[Type, list[Node]]:
    """One type for the arms of a conditional or the items of a list, and each converted to it."""
    sorts = {node.type.sort for node in nodes}
    if Sort.ELEMENT in sorts and sorts <= {*_NUMBERS, Sort.SCALAR}:
        return ELEMENT, nodes
    if all(node.type.is_tensor for node in nodes):
        roots = tuple(sorted({root for node in nodes for root in node.type.roots}))
        if sorts == {Sort.TENSOR}:
            return Type(Sort.TENSOR, any(node.type.optional for node in nodes), roots=roots), nodes
        return Type(Sort.VIEW, roots=roots), [to_plain_tensor(node) for node in nodes]
    if sorts == {Sort.BOOL}:
        nodes = [given(node) for node in nodes]
    elif sorts <= set(_NUMBERS):
        nodes = to_numbers(*nodes)
    elif sorts <= {*_NUMBERS, Sort.SCALAR}:
        nodes = [to_scalar(node) for node in nodes]
    elif sorts <= {Sort.INTS, Sort.STREAM}:
        nodes = [to_ints(node) for node in nodes]
    elif sorts == {Sort.STRING}:
        choices = tuple(dict.fromkeys(word for node in nodes for word in node.type.choices))
        return Type(Sort.STRING, choices=choices), [given(node) for node in nodes]
    elif sorts == {Sort.DTYPE}:
        return types.DTYPE, [given(node) for node in nodes]
    elif sorts in ({Sort.FORMAT}, {Sort.FLOATS}):
        nodes = [given(node) for node in nodes]
    else:
        found = " and ".join(dict.fromkeys(str(node.type) for node in nodes))
        raise Fault(f"{found} cannot be the two sides of an `if`, nor items of one list")
    return nodes[0].type, nodes
