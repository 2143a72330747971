"""Builds, copies and unpacks lists."""

from .. import ir
from ..ir import Apply, Call, Node
from ..types import INTS, Sort
from .emitter import Emitter, Item
from .loops import array, iterate
from .values import Kind, Value, list_name


def assign(emitter: Emitter, target: Value, value: Value) -> None:
    if not target.stored or value.stored:
        emitter.block.add(f"{target.code} = {value.code};")
    elif target.type.is_tensor:
        emitter.block.add(f"{target.code} = *{value.operand()};")
    else:
        emitter.block.add(f"{target.code}.count = 0;")
        emitter.block.add(f"{target.list_function('extend')}(call, &{target.code}, {value.code});")


def outliving(emitter: Emitter, value: Value, hint: str) -> Value:
    """`value`, as a list of its own if what it borrows would end with the block."""
    if not value.local or value.stored:
        return value
    if value.type.is_tensor:
        return Value(f"*{value.operand()}", value.type, stored=True)
    copy = Value(emitter.block.name(hint), INTS, kind=value.kind, stored=True)
    emitter.block.add(f"OWI_EMPTY({copy.c_type}, {copy.code});")
    emitter.block.add(f"{copy.list_function('extend')}(call, &{copy.code}, {value.code});")
    return copy


def array_item(emitter: Emitter, node: Apply) -> Value:
    """A subscript of a literal whose items are not ints."""
    items, count = array(emitter, node.args[0])
    name = list_name(node.args[0])
    code = f"{items}[owi_position(call, {name}, {count}, {emitter.value(node.args[1]).code})]"
    return Value(code, node.type, local=node.type.sort in (Sort.INTS, Sort.VIEW))


def is_built(node: Node) -> bool:
    """Whether it is a list that is made item by item, and so can be made where it is wanted."""
    return (
        is_built(node.function.body) if isinstance(node, Call) else ir.is_op(node, "list", "join")
    )


def fill(emitter: Emitter, address: str, node: Node) -> Kind:
    """Appends the items of `node` to the list at `address`. Returns their kind."""
    if isinstance(node, Call):
        call = emitter.call(node, address)
        emitter.block.add(f"{call.code};")
        return call.kind

    kinds = [Kind.PLAIN]

    def push(inner: Emitter, item: Item) -> None:
        assert isinstance(item, Value)
        kinds.append(item.kind)
        inner.block.add(f"{item.list_function('push')}(call, {address}, {item.code});")

    if ir.is_op(node, "list"):
        iterate(emitter, node.args[0], push)
        return max(kinds)

    parts: list[Value] = []
    for part in node.args if ir.is_op(node, "join") else (node,):
        parts += (
            map(emitter.value, part.args)
            if ir.is_op(part, "items")
            else [emitter.value(part, "part")]
        )
    kind = max((part.kind for part in parts), default=Kind.PLAIN)
    for value in parts:
        added = emitter.borrowed(emitter.as_kind(value, kind), "part")
        function = added.list_function("push" if added.type.sort is Sort.INT else "extend")
        emitter.block.add(f"{function}(call, {address}, {added.code});")
    return kind


def built(emitter: Emitter, node: Node, hint: str) -> Value:
    name, start = emitter.block.name(hint), len(emitter.block)
    result = Value(name, INTS, kind=fill(emitter, f"&{name}", node), stored=True)
    emitter.block.add(f"OWI_EMPTY({result.c_type}, {name});", at=start)
    return result


def _literal(emitter: Emitter, node: Apply, hint: str) -> Value:
    items = [emitter.value(item) for item in node.args]
    if not items:
        return Value("OWI_NO_INTS", INTS, length=0)
    kind = max(item.kind for item in items)
    listed = ", ".join(item.as_kind(kind) for item in items)
    code = f"OWI_{kind.name}S({listed})" if kind else f"OW_INTS({listed})"
    return Value(code, INTS, kind=kind, local=True, length=len(items))


WRITERS = {"items": _literal, "join": built, "list": built}
