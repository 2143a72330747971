"""The kernels that do a formula's index arithmetic on columns of int64 or float64."""

from dataclasses import dataclass

from ..render import Files, render
from .variants import render_vector_sources


@dataclass(frozen=True)
class Operation:
    """Its inputs are `a` to `d`, and as floats `x` and `y`. `active` has all bits set, or none."""

    name: str
    result: str
    doubt: str = ""
    """Is not zero where `result` may be wrong, or the operation fails."""

    @property
    def c_name(self) -> str:
        return f"OWI_{self.name.upper()}"


_INEXACT_DIVISION = "beyond(a, 51) | beyond(b, 51) | is_true(b, ==, 0)"

# By the language's name for each.
ON_INTS = {
    "+": Operation("int_add", "a + b", "((a ^ result) & (b ^ result)) >> 63"),
    "-": Operation("int_sub", "a - b", "((a ^ b) & (a ^ result)) >> 63"),
    "*": Operation("int_mul", "a * b", "beyond(a, 31) | beyond(b, 31)"),
    "//": Operation("int_div", "quotient(a, b)", _INEXACT_DIVISION),
    "%": Operation("int_mod", "a - quotient(a, b) * b", _INEXACT_DIVISION),
    "<<": Operation("int_shift_left", "a << (b & 31)", "beyond(a, 31) | b >> 5"),
    ">>": Operation("int_shift_right", "(vi64)a >> (vi64)(b & 63)", "b >> 6"),
    "&": Operation("int_and", "a & b"),
    "|": Operation("int_or", "a | b"),
    "^": Operation("int_xor", "a ^ b"),
    "abs": Operation("int_abs", "greater_i64((vi64)a, (vi64)-a)", "result >> 63"),
    "min": Operation("int_min", "lesser_i64((vi64)a, (vi64)b)"),
    "max": Operation("int_max", "greater_i64((vi64)a, (vi64)b)"),
    "<": Operation("int_less", "is_true((vi64)a, <, (vi64)b)"),
    "<=": Operation("int_at_most", "is_true((vi64)a, <=, (vi64)b)"),
    "==": Operation("int_equal", "is_true(a, ==, b)"),
    "!=": Operation("int_unequal", "is_true(a, !=, b)"),
    "wrap_index": Operation(
        "int_wrap_index", "a + (b & -(a >> 63))", "is_true(result, >=, b) | b >> 63"
    ),
    "int_to_float": Operation("int_to_float", "to_float(a)", "beyond(a, 51)"),
}
ON_FLOATS = {
    "+": Operation("float_add", "x + y"),
    "-": Operation("float_sub", "x - y"),
    "*": Operation("float_mul", "x * y"),
    "/": Operation("float_div", "x / y", "is_true(y, ==, 0.0)"),
    "min": Operation("float_min", "lesser_f64(y, x)"),
    "max": Operation("float_max", "greater_f64(y, x)"),
    "<": Operation("float_less", "is_true(x, <, y)"),
    "<=": Operation("float_at_most", "is_true(x, <=, y)"),
    "math.floor": Operation("float_floor", "round_down(x)"),
    "math.round": Operation("float_round", "round_to_even(x)"),
    "truncate": Operation("float_to_int", "to_int(x)", "is_true(magnitude(x), <, 0x1p51) ^ 1"),
}
_OF_THE_RUNTIME = (
    Operation("where", "a & active", "2 - a"),
    Operation("unless", "(a ^ 1) & active", "1 + a"),
    Operation("choose", "b ^ ((a ^ b) & active)"),
    Operation("displace", "a + (b & active) * d", "is_true(b, >=, c)"),
)


def render_columns() -> Files:
    """Renders `kernels/batch/`."""
    operations = (*ON_INTS.values(), *ON_FLOATS.values(), *_OF_THE_RUNTIME)
    files = {
        f"kernels/batch/{name}": render(f"kernels/batch/{name}.j2", operations=operations)
        for name in ("columns.h", "kernels.h", "portable.c")
    }
    return files | render_vector_sources("kernels/batch")
