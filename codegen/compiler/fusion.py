"""Splits arithmetic at its subscripts: into the terms of map kernels, and what they are given.

A term is computed in one working dtype. What cannot share that becomes a map of its own: a bit
operation among floats, and a comparison of other tensors than those around it.
"""

import struct
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace

from ..dtypes import DTYPES, REAL_DTYPES, WORKING_DTYPES, working_dtype
from ..kernels import terms
from ..kernels.terms import OPERATIONS, Domain
from . import ir, types
from .arithmetic import MATHS, is_condition, operation
from .conversions import ZERO, Fault, dtype_constant, given, possible_dtypes, to_scalar
from .ir import Apply, Const, Node, Operation, apply
from .syntax import quote
from .types import VALUE, Sort

MOST_VARIANTS = 4
"""Of a term, one for each way through the conditionals in it."""

MOST_INPUTS = 24

ACCUMULATING = ("sum", "mean", "prod")

_NUMBER, _CONDITION = terms.Sort.NUMBER, terms.Sort.CONDITION
_BOOL = dtype_constant("bool")
_FLOAT64 = dtype_constant("float64")
_FLOATS = {"float32", "float64"}
_FLOAT_OPERATIONS = {"+": "add", "-": "sub", "*": "mul", "/": "div"}
_FLOAT_OPERATIONS |= {name: name for name in ("neg", "min", "max")}
_FLOAT_OPERATIONS |= {f"math.{name}": name for name in (*MATHS, "abs")}


def value_type(dtypes: frozenset[str]) -> types.Type:
    return replace(VALUE, dtypes=dtypes)


@dataclass(frozen=True)
class Fuser:
    promotions: Mapping[str, Node]
    """The dtype that an argument is cast to when it is read."""

    def fuse(
        self,
        node: Node,
        dtype: Node | None = None,
        *,
        stored: bool = False,
        room: int = MOST_VARIANTS,
    ) -> Node:
        """`node` as a value without operations, cast to `dtype` if there is one.

        What is `stored` is computed in no less than that dtype.
        """
        node = _lifted(node)
        if ir.is_op(node, "if") and not _is_uniform(node):
            arms = [self.fuse(arm, dtype, stored=stored, room=room) for arm in node.args[1:]]
            return _either(node.args[0], *arms)
        if not isinstance(node, Operation):
            return self._leaf(node, dtype)
        if room > 1 and (branch := next(self._branches(node), None)):
            sides = (_substituted(node, branch, arm) for arm in branch.args[1:])
            arms = [self.fuse(side, dtype, stored=stored, room=room // 2) for side in sides]
            return _either(branch.args[0], *arms)
        return _map(self._explicit(node, OPERATIONS[node.name].result), dtype, stored=stored)

    def _branches(self, node: Node) -> Iterator[Node]:
        """The conditionals that are more than a choice between inputs."""
        if isinstance(node, Operation):
            for arg in node.args:
                yield from self._branches(arg)
        elif ir.is_op(node, "if") and not _is_uniform(node) and not self._is_input(node):
            yield node

    def _is_input(self, node: Node) -> bool:
        if ir.is_op(node, "if"):
            return all(map(self._is_input, node.args[1:]))
        if isinstance(node, Const):
            return _own_dtype(node) != _FLOAT64
        is_value = node.type.sort in (Sort.ELEMENT, Sort.VALUE) and not isinstance(node, Operation)
        return is_value or self._promotion(node) is not None

    def _promotion(self, node: Node) -> Node | None:
        if ir.is_op(node, "element"):
            roots = node.args[0].type.roots
            return self.promotions.get(roots[0]) if len(roots) == 1 else None
        node = node.args[0] if ir.is_op(node, "given") else node
        if isinstance(node, ir.Ref) and node.variable.in_scope:
            return self.promotions.get(node.variable.name)
        return None

    def _leaf(self, node: Node, dtype: Node | None) -> Node:
        promotion = self._promotion(node)
        if ir.is_op(node, "element"):
            node = apply("value_at", value_type(possible_dtypes(node.args[0])), node)
        elif isinstance(node, ir.Reduce) and node.name in ACCUMULATING and dtype == _FLOAT64:
            node = replace(node, type=value_type(frozenset({"float64"})), wide=True)
        elif node.type.sort is Sort.INT and ir.varies(node):
            node = apply("value_of_index", value_type(frozenset({"int64"})), node)
        elif node.type.sort is not Sort.VALUE:
            first = promotion or dtype or _own_dtype(node)
            node = apply("value_of", value_type(possible_dtypes(first)), to_scalar(node), first)
        return cast(cast(node, promotion), dtype)

    def _explicit(self, node: Node, sort: terms.Sort) -> Node:
        """With conversions between conditions and numbers, and with inputs at its leaves."""
        if not isinstance(node, Operation):
            if sort is _CONDITION:
                return _as_condition(self.fuse(node, _BOOL))
            if _is_literal(node):
                return node
            is_plain = _is_uniform(node) or node.type.sort is Sort.BOOL
            return to_scalar(node) if is_plain and not self._promotion(node) else self.fuse(node)
        if (
            node.name == "not"
            and isinstance(inner := node.args[0], Operation)
            and inner.name == "not"
        ):
            kept = self._explicit(inner.args[0], _CONDITION)
        else:
            sorts = OPERATIONS[node.name].operands
            kept = replace(node, args=tuple(map(self._explicit, node.args, sorts)))
        if is_condition(kept) == (sort is _CONDITION):
            return kept
        return operation("ne", kept, ZERO) if sort is _CONDITION else operation("number", kept)


def cast(value: Node, dtype: Node | None) -> Node:
    if dtype is None or dtype_of(value) == dtype:
        return value
    return apply("cast", value_type(possible_dtypes(dtype)), value, dtype)


def dtype_of(value: Node) -> Hashable:
    """The same for two values that always have one dtype."""
    if len(value.type.dtypes) == 1:
        return dtype_constant(*value.type.dtypes)
    if ir.is_op(value, "cast", "value_of"):
        return value.args[1]
    if isinstance(value, ir.Map) and value.dtype is not None:
        return value.dtype
    if ir.is_op(value, "value_at"):
        tensor = value.args[0].args[0]
        while ir.is_op(tensor, "expand", "broadcast", "reshape"):
            tensor = tensor.args[0]
        return apply("dtype", types.DTYPE, tensor)
    return value


def _either(condition: Node, then: Node, otherwise: Node) -> Node:
    return apply(
        "if", value_type(then.type.dtypes | otherwise.type.dtypes), condition, then, otherwise
    )


def _is_uniform(node: Node) -> bool:
    """Whether it is one number for the whole call."""
    return node.type.sort not in (Sort.ELEMENT, Sort.VALUE) and not ir.varies(node)


def _is_literal(node: Node) -> bool:
    return isinstance(node, Const) and _own_dtype(node) != dtype_constant("int64")


def _own_dtype(number: Node) -> Node:
    """The lowest dtype that is sure to hold it."""
    value = number.value if isinstance(number, Const) else None
    match number.type.sort:
        case Sort.BOOL:
            return _BOOL
        case Sort.INT:
            return dtype_constant(
                "int32" if isinstance(value, int) and abs(value) < 2**31 else "int64"
            )
        case Sort.FLOAT:
            is_short = isinstance(value, float) and _fits_float32(value)
            return dtype_constant("float32" if is_short else "float64")
    return apply("own_dtype", types.DTYPE, given(number))


def _fits_float32(value: float) -> bool:
    try:
        return value != value or struct.unpack("f", struct.pack("f", value)) == (value,)
    except OverflowError:
        return False


def _lifted(node: Node) -> Node:
    """With operations in place of the arithmetic on floats that varies with the coordinate."""
    if isinstance(node, Operation):
        return replace(node, args=tuple(map(_lifted, node.args)))
    if node.type.sort is Sort.VALUE and not ir.is_op(node, "if"):
        return node
    if ir.is_op(node, "to_scalar", "int_to_float") and ir.varies(node):
        return _lifted(node.args[0])
    if ir.is_op(node, "if") and not _is_uniform(node):
        arms = (arm.args[0] if ir.is_op(arm, "to_scalar") else arm for arm in node.args[1:])
        return apply("if", VALUE, node.args[0], *map(_lifted, arms))
    if node.type.sort is not Sort.FLOAT or not ir.varies(node):
        return _folded(node)
    if isinstance(node, ir.Call):
        body = node.function.body
        for parameter, arg in zip(node.function.parameters, node.args, strict=True):
            body = _substituted(body, ir.ref(parameter), arg)
        return _lifted(body)
    if ir.is_op(node, "round_float32"):
        return _lifted(node.args[0])
    if isinstance(node, Apply) and node.op in _FLOAT_OPERATIONS:
        return operation(_FLOAT_OPERATIONS[node.op], *map(_lifted, node.args))
    return node


def _folded(node: Node) -> Node:
    if ir.is_op(node, "int_to_float") and isinstance(whole := node.args[0], Const):
        assert isinstance(whole.value, int)
        return Const(node.type, (), float(whole.value))
    return node


def _substituted(node: Node, old: Node, new: Node) -> Node:
    if node == old:
        return new
    return replace(node, args=tuple(_substituted(arg, old, new) for arg in node.args))


# ---- Terms


def _as_condition(value: Node) -> Node:
    return operation("ne", value, ZERO)


def _is_bool_input(node: Node) -> bool:
    """Whether `_as_condition` made it."""
    return (
        isinstance(node, Operation)
        and node.name == "ne"
        and node.args[0].type.dtypes == {"bool"}
        and node.args[1] == ZERO
    )


def _is_comparison(node: Node) -> bool:
    return (
        isinstance(node, Operation)
        and is_condition(node)
        and _NUMBER in OPERATIONS[node.name].operands
        and not _is_bool_input(node)
    )


def _parts(tree: Node, *, compared: bool = True) -> Iterator[Node]:
    """Its operations and the numbers that they are given, with or without those of comparisons."""
    if not _is_bool_input(tree) and (compared or not _is_comparison(tree)):
        yield tree
        for arg in tree.args if isinstance(tree, Operation) else ():
            yield from _parts(arg, compared=compared)


def _working_dtypes(part: Node) -> set[str]:
    """Those that a part of a term may call for."""
    if isinstance(part, Operation):
        return {"float32" if OPERATIONS[part.name].domain is Domain.FLOATING else "int32"}
    if part.type.sort is Sort.VALUE:
        return {working_dtype(name) for name in part.type.dtypes}
    number = part.args[0] if ir.is_op(part, "to_scalar") else part
    if number.type.sort is Sort.FLOAT:
        return {"float32"}
    if isinstance(number, Const) or number.type.sort is Sort.BOOL:
        return {"int32" if _is_literal(number) or number.type.sort is Sort.BOOL else "int64"}
    return {"int32", "int64", *(["float32"] if number.type.sort is Sort.SCALAR else [])}


def _highest(choices: list[set[str]]) -> set[str]:
    """What the highest may be, of one working dtype from each of `choices`."""
    floor = max((min(map(WORKING_DTYPES.index, each)) for each in choices if each), default=0)
    return {WORKING_DTYPES[floor]}.union(*choices) & set(WORKING_DTYPES[floor:])


def _is_bitwise(node: Node) -> bool:
    return isinstance(node, Operation) and not OPERATIONS[node.name].domain & Domain.FLOATING


def _may_share(comparison: Node, others: list[Node], is_floating: bool) -> bool:
    """Whether it needs no higher dtype than the `others` do, and compares no other tensors."""
    dtypes = {dtype_of(part) for part in others if part.type.sort is Sort.VALUE}
    for part in _parts(comparison):
        if part.type.sort is Sort.VALUE and not isinstance(part, Operation):
            if dtype_of(part) not in dtypes:
                return False
        elif _working_dtypes(part) & _FLOATS and not is_floating and part not in others:
            return False
    return True


def _separated(tree: Node, least: list[set[str]]) -> Node:
    """`tree`, with maps of their own for the parts that cannot share its working dtype."""
    own = list(_parts(tree, compared=False))
    if not any(part.type.sort is Sort.VALUE and not isinstance(part, Operation) for part in own):
        first = next(filter(_is_comparison, _parts(tree)), None) if is_condition(tree) else None
        own += [part for arg in first.args for part in _parts(arg, compared=False)] if first else []
    working = _highest([*map(_working_dtypes, own), *least])
    has_floats = bool(working & _FLOATS) and not _is_bitwise(tree)

    def visit(node: Node) -> Node:
        if not isinstance(node, Operation) or _is_bool_input(node):
            return node
        if node is not tree and _is_bitwise(node) and has_floats:
            return _map(node, None)
        if (
            node is not tree
            and _is_comparison(node)
            and not _may_share(node, own, working <= _FLOATS)
        ):
            return _as_condition(_map(node, None))
        return replace(node, args=tuple(map(visit, node.args)))

    return visit(tree)


def _map(tree: Node, dtype: Node | None, *, stored: bool = False) -> Node:
    if _is_bool_input(tree):
        return cast(tree.args[0], dtype)
    widens = stored and dtype is not None and not is_condition(tree) and not _is_bitwise(tree)
    least = [{working_dtype(name) for name in possible_dtypes(dtype)}] if widens and dtype else []
    tree = _separated(tree, least)
    if all(isinstance(part, Operation | Const) for part in ir.descendants(tree)):
        literal = next(part for part in ir.descendants(tree) if isinstance(part, Const))
        tree = _substituted(tree, literal, to_scalar(literal))  # A kernel needs an input.
    term, values, scalars = _term(tree)
    if len(values) + len(scalars) > MOST_INPUTS:
        raise Fault(f"this has more than {MOST_INPUTS} operands; give a part of it a name")

    domain = terms.domain(term)
    working = _highest([*map(_working_dtypes, _parts(tree)), *least])
    working = {name for name in working if domain.holds(DTYPES[name])}
    if not working:
        culprit = next(filter(_is_bitwise, _parts(tree)))
        subject = quote(culprit.written) if culprit.written else "this"
        raise Fault(f"{subject} takes integers, but is given floats; cast them with `.to(int32)`")

    dtypes = set(working)
    if values and (dtype is not None or is_condition(tree)):
        dtypes |= {name for name in values[0].type.dtypes if working_dtype(name) in working}
    dtype = dtype or (_BOOL if is_condition(tree) else None)
    return ir.Map(
        value_type(frozenset(working) if dtype is None else possible_dtypes(dtype)),
        (*values, *scalars, *([dtype] if dtype else [])),
        term,
        frozenset(dtypes & REAL_DTYPES - {"uint16", "uint32", "uint64"}),
        widens,
    )


def _term(tree: Node) -> tuple[terms.Term, list[Node], list[Node]]:
    """With the values that are its first inputs, and the Scalars that are the rest."""
    found: dict[tuple[Node, terms.Sort], None] = {}

    def collect(node: Node) -> None:
        if _is_bool_input(node):
            found[node.args[0], _CONDITION] = None
        elif isinstance(node, Operation):
            for arg in node.args:
                collect(arg)
        elif not isinstance(node, Const):
            found[node, _NUMBER] = None

    collect(tree)
    inputs = sorted(
        found, key=lambda each: (each[0].type.sort is Sort.SCALAR, each[1] is _CONDITION)
    )

    def build(node: Node) -> terms.Term:
        if _is_bool_input(node):
            return terms.Input(inputs.index((node.args[0], _CONDITION)), _CONDITION)
        if isinstance(node, Operation):
            return terms.Apply(node.name, tuple(map(build, node.args)))
        if isinstance(node, Const):
            assert isinstance(node.value, int | float)
            return terms.Literal.of(node.value)
        return terms.Input(inputs.index((node, _NUMBER)), uniform=node.type.sort is Sort.SCALAR)

    values = [node for node, _ in inputs if node.type.sort is Sort.VALUE]
    return build(tree), values, [node for node, _ in inputs[len(values) :]]
