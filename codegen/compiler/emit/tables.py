"""Tables, which list a function that is not affine for each value of its key in a box."""

from dataclasses import replace

from .. import ir
from ..ir import Apply, Call, Node, Variable
from ..types import Sort
from . import conditionals, lists, reductions
from .emitter import Emitter
from .values import Kind, Value, int_value

# Operations that the runtime applies to a whole table, and which operand is the table's entry.
_BULK = {
    "//": ("owi_divide_table", 0),
    "%": ("owi_reduce_table", 0),
    "nth_true": ("owi_find_trues", 1),
}


def write_table(emitter: Emitter, node: ir.Table) -> Value:
    *keys, body = node.args
    forms = ", ".join(emitter.value(key).as_form for key in keys)
    match body:
        case Apply(op="//", args=(ir.Ref(variable=name), divisor)) if (name,) == node.names:
            if name not in divisor.variables:
                code = f"owi_form_fraction(call, {forms}, {emitter.value(divisor).code})"
                return emitter.named(int_value(code, kind=Kind.FORM), "quotient")
        case Apply(op="nth_true", args=(mask, ir.Ref())) if node.in_move and len(keys) == 1:
            if mask.variables.isdisjoint(node.names):
                code = f"owi_form_nth_true(call, {emitter.operand(mask).code}, {forms})"
                return emitter.named(int_value(code, kind=Kind.FORM), "position")
    code = f"owi_tabulate(call, {forms})"
    if len(keys) > 1:
        code = f"owi_tabulate_all(call, OWI_FORMS({forms}))"
    table = emitter.block.constant("owi_table", "table", code)
    _replace_entries(emitter, table, node.names, body)
    return emitter.named(int_value(f"owi_look_up(call, {table})", kind=Kind.FORM), "listed")


def _replace_entries(emitter: Emitter, table: str, keys: tuple[Variable, ...], body: Node) -> None:
    if isinstance(body, ir.Ref) and body.variable is keys[0]:
        return
    if isinstance(body, Apply) and body.op in _BULK:
        function, position = _BULK[body.op]
        entry, fixed = body.args[position], body.args[1 - position]
        if fixed.variables.isdisjoint(keys):
            _replace_entries(emitter, table, keys, entry)
            emitter.block.add(f"{function}(call, {table}, {emitter.operand(fixed).code});")
            return
    body = _hoisted(emitter, keys, body)
    loop = emitter.inner()
    k = loop.block.name("k")
    for place, key in enumerate(keys):
        start = {0: "", 1: f"{table}.count + "}.get(place, f"{place} * {table}.count + ")
        loop.bind(key, int_value(f"{table}.at[{start}{k}]"))
    loop.block.add(f"{table}.at[{k}] = {loop.value(body).code};")
    emitter.block.compound((f"for (size_t {k} = 0; {k} < {table}.count; ++{k})", loop.block))


def _hoisted(emitter: Emitter, keys: tuple[Variable, ...], node: Node) -> Node:
    """`node`, once the numbers that it always needs, and that are fixed, have been worked out."""
    if node.variables.isdisjoint(keys) and node.args and node.type.sort in (Sort.INT, Sort.FLOAT):
        fixed = Variable("fixed", node.type)
        emitter.bind(fixed, emitter.value(node))
        return ir.ref(fixed)
    is_lazy = isinstance(node, Apply) and any(
        node.op in module.WRITERS for module in (conditionals, lists, reductions)
    )
    if is_lazy or not isinstance(node, Apply | Call):
        return node
    return replace(node, args=tuple(_hoisted(emitter, keys, arg) for arg in node.args))
