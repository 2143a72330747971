"""The types of the built-in functions and methods. Their Python signatures give their arity."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from . import arithmetic, ir
from .conversions import (
    TRUE,
    Fault,
    expect,
    given,
    known_dtypes,
    map_items,
    mismatch,
    to_bool,
    to_dtype,
    to_float,
    to_int,
    to_ints,
    to_iterable,
    to_numbers,
    to_plain_tensor,
    to_scalar,
    unify,
)
from .ir import Node, apply
from .types import BOOL, DTYPE, FLOAT, INT, INTS, SCALAR, Sort, Type, stream_of, tuple_of

Builtin = Callable[..., Node]


def call_builtin(name: str, builtin: Builtin, args: list[Node]) -> Node:
    try:
        inspect.signature(builtin).bind(*args)
    except TypeError:
        parameters = ", ".join(inspect.signature(builtin).parameters)
        raise Fault(f"wrong number of arguments for `{name}`, which takes {parameters}") from None
    return builtin(*args)


def is_countable(stream: Node) -> bool:
    """Whether its length is known in advance, so that it can be stepped through beside another."""
    if isinstance(stream, ir.Generator):
        source, condition, _ = stream.args
        return not stream.nested and condition == TRUE and is_countable(source)
    return not ir.is_op(stream, "enumerate", "offsets") or is_countable(stream.args[0])


def _abs(x: Node) -> Node:
    [x] = to_numbers(x)
    return apply("math.abs" if x.type.sort is Sort.FLOAT else "abs", x.type, x)


def _float(x: Node) -> Node:
    if isinstance(x, ir.Const) and x.value in ("inf", "-inf", "nan"):
        raise Fault(f"write `{x.value}`, without `float` and the quotes")
    return apply("scalar_to_float", FLOAT, given(x)) if x.type.sort is Sort.SCALAR else to_float(x)


def _int(x: Node) -> Node:
    if x.type.sort is Sort.SCALAR:
        return apply("scalar_to_int", INT, given(x))
    return apply("truncate", INT, given(x)) if x.type.sort is Sort.FLOAT else to_int(x)


def _extreme(op: str, first: Node, *others: Node) -> Node:
    if not others:
        return apply(f"{op}_of", INT, map_items(first, to_int))
    return reduce(lambda a, b: apply(op, a.type, a, b), to_numbers(first, *others))


def _reduction(op: str, type_: Type, convert: Callable[[Node], Node], items: Node) -> Node:
    return apply(op, type_, map_items(items, convert))


def _len(items: Node) -> Node:
    return apply("len", INT, to_iterable(items))


def _list(items: Node) -> Node:
    return to_ints(items)


def _distinct(items: Node) -> Node:
    return apply("distinct", BOOL, to_ints(items))


def _range(start: Node, stop: Node | None = None, step: Node | None = None) -> Node:
    bounds = [to_int(bound) for bound in (start, stop, step) if bound is not None]
    return apply("range", stream_of(INT), *bounds)


def _enumerate(items: Node) -> Node:
    items = to_iterable(items)
    return apply("enumerate", stream_of(tuple_of(INT, items.type.item)), items)


def _zip(first: Node, *others: Node) -> Node:
    streams = [to_iterable(stream) for stream in (first, *others)]
    if not all(map(is_countable, streams)):
        raise Fault("`zip` cannot take a stream with an `if` or a second `for`; make it a list")
    return apply("zip", stream_of(tuple_of(*(stream.type.item for stream in streams))), *streams)


def _reversed(items: Node) -> Node:
    return apply("reversed", stream_of(INT), to_ints(items))


def _offsets(items: Node) -> Node:
    return apply("offsets", stream_of(INT), map_items(items, to_int))


def _coords(shape: Node) -> Node:
    return apply("coords", stream_of(INTS), to_ints(shape))


def _first(items: Node, default: Node) -> Node:
    items = map_items(items, lambda item: unify([item, default])[1][0])
    type_, (_, default) = unify([ir.ref(ir.Variable("item", items.type.item)), default])
    if type_.sort not in (Sort.BOOL, Sort.INT, Sort.FLOAT, Sort.DTYPE, Sort.TENSOR):
        raise Fault(f"`first` gives a number, a dtype or a tensor, not {type_}")
    return apply("first", type_, items, default)


def _round_float32(x: Node) -> Node:
    return apply("round_float32", FLOAT, to_float(x))


def _wrap_dim(dim: Node, rank: Node) -> Node:
    return apply("wrap_dim", INT, to_int(dim), to_int(rank))


def _wrap_index(index: Node, size: Node) -> Node:
    if ir.is_op(index, "element"):
        return apply("load_wrapped", INT, index, to_int(size))
    return apply("wrap_index", INT, to_int(index), to_int(size))


def _count_true(mask: Node) -> Node:
    return apply("count_true", INT, to_plain_tensor(mask))


def _nth_true(mask: Node, n: Node) -> Node:
    if mask.type.sort is Sort.VIEW:  # The cursor that serves it needs a mask that stays put.
        raise Fault("`nth_true` takes an argument or a `let`; give this view a name")
    return apply("nth_true", INT, to_plain_tensor(mask), to_int(n))


def _operands(*operands: Node) -> list[Node]:
    """Tensors and Scalars, which may be None."""
    for node in operands:
        if node.type.is_tensor:
            to_plain_tensor(node)
    return [n if n.type.is_tensor or n.type.sort is Sort.SCALAR else to_scalar(n) for n in operands]


def _tensors(*operands: Node) -> list[Node]:
    return [node for node in _operands(*operands) if node.type.is_tensor]


def _broadcast_shapes(first: Node, *others: Node) -> Node:
    if first.type.is_iterable and not others:
        return _reduction("broadcast_shapes", INTS, to_ints, first)
    return apply("common_shape", INTS, *_tensors(first, *others))


def _broadcast_order(first: Node, *others: Node) -> Node:
    return apply("common_order", INTS, *_tensors(first, *others))


def _result_type(first: Node, *others: Node) -> Node:
    if first.type.is_iterable and not others:
        return _reduction("result_type", DTYPE, to_plain_tensor, first)
    if first.type == SCALAR and not others:
        return to_dtype(first)
    return apply("common_dtype", DTYPE, *_operands(first, *others))


def _any_zero(operand: Node, dtype: Node) -> Node:
    op = "is_zero" if operand.type.sort is Sort.SCALAR else "any_zero"
    return apply(op, BOOL, *map(given, _operands(operand)), to_dtype(dtype))


def _fits(number: Node, dtype: Node) -> Node:
    return apply("scalar_fits", BOOL, to_scalar(number), to_dtype(dtype))


FUNCTIONS: dict[str, Builtin] = {
    **{name: partial(arithmetic.maths, name) for name in arithmetic.MATHS},
    "abs": _abs,
    "all": partial(_reduction, "all", BOOL, to_bool),
    "any": partial(_reduction, "any", BOOL, to_bool),
    "any_zero": _any_zero,
    "broadcast_order": _broadcast_order,
    "broadcast_shapes": _broadcast_shapes,
    "coords": _coords,
    "count_true": _count_true,
    "distinct": _distinct,
    "enumerate": _enumerate,
    "first": _first,
    "fits": _fits,
    "float": _float,
    "int": _int,
    "len": _len,
    "list": _list,
    "max": partial(_extreme, "max"),
    "min": partial(_extreme, "min"),
    "nth_true": _nth_true,
    "offsets": _offsets,
    "prod": partial(_reduction, "prod", INT, to_int),
    "range": _range,
    "result_type": _result_type,
    "reversed": _reversed,
    "round_float32": _round_float32,
    "sum": partial(_reduction, "sum", INT, to_int),
    "wrap_dim": _wrap_dim,
    "wrap_index": _wrap_index,
    "zip": _zip,
}


def view(op: str, tensor: Node, *args: Node) -> Node:
    dtypes = known_dtypes(args[0]) if op == "bitcast" else tensor.type.dtypes
    type_ = Type(Sort.VIEW, roots=tensor.type.roots, dtypes=dtypes)
    return apply(op, type_, to_plain_tensor(tensor), *args)


def _expand(tensor: Node, shape: Node) -> Node:
    return view("expand", tensor, to_ints(shape))


def _bitcast(tensor: Node, dtype: Node) -> Node:
    return view("bitcast", tensor, expect(dtype, Sort.DTYPE))


def _memory(tensor: Node) -> Node:
    return view("memory", tensor)


def _reshape(tensor: Node, shape: Node) -> Node:
    base = tensor.args[0] if ir.is_op(tensor, "reshape") else to_plain_tensor(tensor)
    return apply("reshape", replace(base.type, sort=Sort.RESHAPED), base, to_ints(shape))


def _index(items: Node, item: Node) -> Node:
    if not items.type.is_iterable:
        raise mismatch(items, "for `.index` a list")
    return apply("index_of", INT, to_ints(items), to_int(item))


METHODS: dict[str, Builtin] = {
    "bitcast": _bitcast,
    "expand": _expand,
    "index": _index,
    "memory": _memory,
    "reshape": _reshape,
}
