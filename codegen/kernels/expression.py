"""Spells a term as C statements on the registers of src/simd."""

import math
from collections import Counter

from .terms import Apply, Input, Literal, Sort, Term, subterms
from .variants import ROUNDINGS, Variant

_OPERATORS = {"and": "&", "or": "|", "xor": "^"}
_LONGEST_NESTED = 40
_FLOAT32_OVERFLOW = 2.0**128 - 2.0**103
_FLOAT32_UNDERFLOW = 2.0**-150


def register(sort: Sort, variant: Variant) -> str:
    """The C type of a value."""
    return f"v{variant.computed}" if sort is Sort.NUMBER else f"vi{variant.computed[1:]}"


def _real(value: float, suffix: str) -> str:
    if math.isnan(value):
        return "NAN"
    if abs(value) >= (_FLOAT32_OVERFLOW if suffix else math.inf):
        return "INFINITY" if value > 0 else "-INFINITY"
    if suffix and abs(value) <= _FLOAT32_UNDERFLOW:
        value = math.copysign(0, value)
    return f"{value!r}{suffix}"


def _literal(value: float, computed: str) -> str:
    kind, bits = computed[0], int(computed[1:])
    if kind == "f":
        return _real(float(value), "F" if bits == 32 else "")
    if kind == "u":
        return f"{int(value) % 2**bits}U"
    lowest = -(2 ** (bits - 1))
    wrapped = (int(value) - lowest) % 2**bits + lowest
    return f"INT{bits}_MIN" if wrapped == lowest else str(wrapped)


def _applied(name: str, operands: list[str], computed: str) -> str:
    if name in _OPERATORS:
        return f"({operands[0]} {_OPERATORS[name]} {operands[1]})"
    if name == "not":
        return f"~{operands[0]}"
    if name in ROUNDINGS and computed[0] != "f":
        return operands[0]
    return f"{name}_{computed}({', '.join(operands)})"


def spell(term: Term, variant: Variant) -> tuple[list[str], str]:
    """Declarations, and then the expression of `term`. Its inputs are x0, x1 and so on."""
    parts = subterms(term)
    uses = Counter(each for part in parts if isinstance(part, Apply) for each in part.operands)
    declarations: list[str] = []
    spelled: dict[Term, str] = {}
    for part in parts:
        if isinstance(part, Input):
            text = f"x{part.position}"
        elif isinstance(part, Literal):
            text = f"all_{variant.computed}({_literal(part.value, variant.computed)})"
        else:
            text = _applied(part.name, [spelled[each] for each in part.operands], variant.computed)
            if uses[part] > 1 or len(text) > _LONGEST_NESTED:
                name = f"t{len(declarations)}"
                declarations.append(f"const {register(part.sort, variant)} {name} = {text};")
                text = name
        spelled[part] = text
    return declarations, spelled[term]
