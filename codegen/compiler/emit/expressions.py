"""Writes an expression of any kind.

The same code serves checks, reference loops and plans: a result is a form if an operand is one.
What has columns in it goes to columns.py first.
"""

from dataclasses import replace

from .. import ir
from ..ir import Apply, Call, Const, Node
from ..types import INT, Sort
from . import conditionals, lists, reductions, tables, text
from .emitter import Emitter
from .primitives import primitive
from .values import Binding, Kind, Value, bool_value, dtype_mask, int_value, tensor_name


def write(emitter: Emitter, node: Node, hint: str) -> Value:
    match node:
        case Const(value=tuple(items)) if node.type.sort is Sort.INTS:
            name = emitter.block.name("table")
            listed = ", ".join(map(str, items))
            emitter.block.declare(name, f"static const int64_t {name}[] = {{{listed}}};")
            return Value(f"((ow_ints){{{name}, {len(items)}}})", node.type, length=len(items))
        case Const():
            return _constant(node)
        case ir.Ref(variable=variable):
            return emitter.variables.get(variable) or emitter.functions.members[variable]
        case Call():
            return lists.built(emitter, node, hint) if lists.is_built(node) else emitter.call(node)
        case ir.Table():
            return tables.write_table(emitter, node)
    assert isinstance(node, Apply)
    return _apply(emitter, node, hint)


def _apply(emitter: Emitter, node: Apply, hint: str) -> Value:
    if (
        writer := conditionals.WRITERS.get(node.op)
        or lists.WRITERS.get(node.op)
        or reductions.WRITERS.get(node.op)
    ):
        return writer(emitter, node, hint)
    if node.op in ("load", "load_wrapped"):
        return _load(emitter, node)
    if node.op == "at" and node.args[0].type.sort is Sort.STREAM:
        return lists.array_item(emitter, node)
    if node.op == "given" and node.args[0] in emitter.present:
        pointer = emitter.operand(node.args[0])
        if node.type.is_tensor or node.type.sort is Sort.STRING:
            return replace(pointer, type=node.type)
        return Value(f"*{pointer.operand()}", node.type, Binding.UNARY)
    if node.op in ("common_shape", "common_order"):
        listed = ", ".join(emitter.operand(arg).code for arg in node.args)
        tensors = f"OWI_TENSORS({listed})" if listed else "(ow_tensors){NULL, 0}"
        code = f"owi_{node.op}({'call, ' * (node.op == 'common_shape')}{tensors})"
        return Value(code, node.type, stored=True)
    return primitive(node, [emitter.operand(arg) for arg in node.args])


def _load(emitter: Emitter, node: Apply) -> Value:
    element, kind = emitter.element(node.args[0])
    size = [emitter.value(arg).code for arg in node.args[1:]]
    if kind:
        # There is one place at a time, so each is used up in a statement of its own.
        code = f"owi_{node.op}(call, {', '.join([element, *size])})"
        return emitter.named(Value(code, INT, kind=Kind.FORM), "index")
    code = f"owi_cell_value(call, {tensor_name(node.args[0].args[0].type)}, {element})"
    return int_value(f"owi_wrap_index(call, {code}, {size[0]})" if size else code)


def _constant(node: Const) -> Value:
    value = node.value
    if isinstance(value, bool):
        return bool_value(str(value).lower())
    if isinstance(value, tuple):
        return Value(dtype_mask(tuple(map(str, value))), node.type, Binding.BINARY)
    if isinstance(value, str):
        is_text = node.type.sort is Sort.STRING
        return Value(text.string(value) if is_text else f"OW_{value.upper()}", node.type)
    assert value is not None
    binding = Binding.UNARY if repr(value).startswith("-") else Binding.ATOM
    code = text.real(value) if isinstance(value, float) else repr(value)
    return Value(code, node.type, binding, narrow=isinstance(value, int))
