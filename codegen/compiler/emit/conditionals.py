"""Expressions that evaluate only some of their operands."""

from dataclasses import replace

from .. import ir
from ..ir import Apply, present_if
from ..types import Sort
from . import lists
from .emitter import Emitter
from .primitives import OPPOSITES
from .values import Binding, Value, bool_value, declaration


def _not(emitter: Emitter, node: Apply, hint: str) -> Value:
    [operand] = node.args
    if (
        isinstance(operand, Apply)
        and operand.op in OPPOSITES
        and operand.args[0].type.sort is not Sort.FLOAT
    ):
        return emitter.value(replace(operand, op=OPPOSITES[operand.op]))
    if ir.is_op(operand, "is_none"):
        return bool_value(f"{emitter.operand(operand.args[0]).operand()} != NULL", Binding.BINARY)
    return bool_value(f"!{emitter.value(operand, hint).operand()}", Binding.UNARY)


def _logic(emitter: Emitter, node: Apply, hint: str) -> Value:
    is_and = node.op == "and"
    symbol, binding = ("&&", Binding.AND) if is_and else ("||", Binding.OR)

    def operand(value: Value) -> str:
        return value.code if value.binding is binding else value.operand(Binding.BINARY)

    result = emitter.value(node.args[0])
    present = present_if(node.args[0], is_and)
    variable = None
    for arg in node.args[1:]:
        rest = emitter.inner(present)
        value = rest.value(arg)
        present |= present_if(arg, is_and)
        if len(rest.block) == 0:
            result = bool_value(f"{operand(result)} {symbol} {operand(value)}", binding)
            continue
        if variable is None:
            variable = emitter.block.name("holds", ahead=True)
            emitter.block.add(f"bool {variable} = {result.code};")
        elif result.code != variable:
            emitter.block.add(f"{variable} = {result.code};")
        rest.block.add(f"{variable} = {value.code};")
        emitter.block.compound((f"if ({'' if is_and else '!'}{variable})", rest.block))
        result = bool_value(variable)
    return result


def _conditional(emitter: Emitter, node: Apply, hint: str) -> Value:
    condition = emitter.plain(node.args[0])
    sides = [emitter.inner(present_if(node.args[0], outcome)) for outcome in (True, False)]
    arms = [side.value(arm, hint) for side, arm in zip(sides, node.args[1:], strict=True)]
    kind = max(arm.kind for arm in arms)
    arms = [side.as_kind(arm, kind) for side, arm in zip(sides, arms, strict=True)]
    arms = [
        side.borrowed(arm) if arm.is_simple else arm for side, arm in zip(sides, arms, strict=True)
    ]
    result = Value(
        "",
        node.type,
        kind=kind,
        local=any(arm.local for arm in arms),
        narrow=all(arm.narrow for arm in arms),
    )
    if not any(len(side.block) for side in sides) and arms[0].stored == arms[1].stored:
        test, then = condition.operand(Binding.OR), arms[0].operand(Binding.OR)
        code = f"{test} ? {then} : {arms[1].code}"
        return replace(result, code=code, binding=Binding.CONDITIONAL, stored=arms[0].stored)

    name = emitter.block.name("outcome" if hint == "list" else hint, ahead=True)
    stored = result.local or any(arm.stored for arm in arms)
    result = replace(result.called(name), stored=stored, local=False)
    emitter.block.add(f"{declaration(result.c_type, name)};")
    for side, arm in zip(sides, arms, strict=True):
        lists.assign(side, result, arm)
    emitter.block.compound((f"if ({condition.code})", sides[0].block), ("else", sides[1].block))
    return result


WRITERS = {"not": _not, "and": _logic, "or": _logic, "if": _conditional}
