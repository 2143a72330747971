"""The built-ins that boil a list or a stream down to one value."""

from collections.abc import Callable

from .. import ir
from ..ir import Apply, Node
from ..types import Sort
from .emitter import Emitter, Item
from .loops import iterate
from .values import Kind, Value, bool_value, c_type, declaration, int_value


def _fold(
    emitter: Emitter, items: Node, step: Callable[[Value], str], *, only_while: str = ""
) -> None:
    """Writes the statement that `step` gives, for each item."""

    def body(loop: Emitter, item: Item) -> None:
        assert isinstance(item, Value)
        loop.block.add(step(loop.borrowed(item)))

    if ir.is_op(items, "items") and items.type.sort is Sort.STREAM and not only_while:
        for item in items.args:
            body(emitter, emitter.value(item))
    else:
        iterate(emitter, items, body, only_while=only_while)


def _declare(emitter: Emitter, type_name: str, hint: str, initial: str) -> str:
    name = emitter.block.name(hint)
    emitter.block.add(f"{declaration(type_name, name)} = {initial};")
    return name


def _all_or_any(emitter: Emitter, node: Apply, hint: str) -> Value:
    is_all = node.op == "all"
    name = _declare(emitter, "bool", node.op, str(is_all).lower())
    _fold(
        emitter,
        node.args[0],
        lambda item: f"{name} = {item.code};",
        only_while=name if is_all else f"!{name}",
    )
    return bool_value(name)


def _sum(emitter: Emitter, node: Apply, hint: str) -> Value:
    name, start = emitter.block.name("sum"), len(emitter.block)
    kinds = [Kind.PLAIN]

    def step(item: Value) -> str:
        kinds.append(item.kind)
        return f"{name} = {item.list_function('add')}(call, {name}, {item.code});"

    _fold(emitter, node.args[0], step)
    total = int_value(name, kind=max(kinds))
    emitter.block.add(f"{total.c_type} {name} = {int_value('0').as_kind(total.kind)};", at=start)
    return total


def _product(emitter: Emitter, node: Apply, hint: str) -> Value:
    name = _declare(emitter, "int64_t", "product", "1")
    _fold(emitter, node.args[0], lambda item: f"{name} = owi_mul(call, {name}, {item.code});")
    return int_value(name)


def _extreme(emitter: Emitter, node: Apply, hint: str) -> Value:
    function, noun, initial = (
        ("min", "least", "INT64_MAX") if node.op == "min_of" else ("max", "greatest", "INT64_MIN")
    )
    name = _declare(emitter, "int64_t", noun, initial)
    seen = _declare(emitter, "bool", "seen", "false")

    def body(loop: Emitter, item: Item) -> None:
        assert isinstance(item, Value)
        loop.block.add(f"{name} = owi_{function}({name}, {item.code});")
        loop.block.add(f"{seen} = true;")

    iterate(emitter, node.args[0], body)
    emitter.block.add(f"owi_require_items(call, {seen});")
    return int_value(name)


def _len(emitter: Emitter, node: Apply, hint: str) -> Value:
    if node.args[0].type.sort is not Sort.STREAM:
        return emitter.named(emitter.value(node.args[0]), "list").count
    name = _declare(emitter, "int64_t", "length", "0")
    iterate(emitter, node.args[0], lambda loop, _: loop.block.add(f"++{name};"))
    return int_value(name)


def _first(emitter: Emitter, node: Apply, hint: str) -> Value:
    name = _declare(emitter, c_type(node.type), "first", emitter.operand(node.args[1]).code)
    found = _declare(emitter, "bool", "found", "false")

    def body(loop: Emitter, item: Item) -> None:
        assert isinstance(item, Value)
        loop.block.add(f"{name} = {loop.borrowed(item).code};")
        loop.block.add(f"{found} = true;")

    iterate(emitter, node.args[0], body, only_while=f"!{found}")
    return Value(name, node.type)


def _broadcast_shapes(emitter: Emitter, node: Apply, hint: str) -> Value:
    name = emitter.block.name(hint)
    emitter.block.add(f"OWI_EMPTY(owi_list, {name});")
    _fold(emitter, node.args[0], lambda shape: f"owi_broadcast_with(call, &{name}, {shape.code});")
    return Value(name, node.type, stored=True)


def _result_type(emitter: Emitter, node: Apply, hint: str) -> Value:
    name = _declare(emitter, "owi_promotion", "promotion", "{0}")
    _fold(emitter, node.args[0], lambda tensor: f"owi_promote(call, &{name}, {tensor.code});")
    return Value(f"owi_promoted(call, &{name})", node.type)


def _common_dtype(emitter: Emitter, node: Apply, hint: str) -> Value:
    name = _declare(emitter, "owi_promotion", "promotion", "{0}")
    for arg in node.args:
        operand = emitter.named(emitter.operand(arg), "operand")
        is_scalar = arg.type.sort is Sort.SCALAR
        pointer = f"&{operand.code}" if is_scalar and not arg.type.optional else operand.code
        emitter.block.add(f"owi_promote{'_scalar' * is_scalar}(call, &{name}, {pointer});")
    return Value(f"owi_promoted(call, &{name})", node.type)


WRITERS = {
    "all": _all_or_any,
    "any": _all_or_any,
    "broadcast_shapes": _broadcast_shapes,
    "common_dtype": _common_dtype,
    "first": _first,
    "len": _len,
    "max_of": _extreme,
    "min_of": _extreme,
    "prod": _product,
    "result_type": _result_type,
    "sum": _sum,
}
