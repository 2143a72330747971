"""What each operation of a term means, in NumPy."""

import math

import numpy as np

from codegen.kernels.terms import Input, Literal


def _is_float(a):
    return a.dtype.kind == "f"


def _rounding(function):
    return lambda a: function(a) if _is_float(a) else a


def _trunc_div(a, b):
    return np.trunc(a / b) if _is_float(a) else np.floor_divide(a - np.fmod(a, b), b)


def _power(a, b):
    if _is_float(a):
        return np.power(a.astype(np.float64), b).astype(a.dtype)
    powers = np.power(a, np.where(b < 0, b & 1, b))
    return np.where((b < 0) & (np.abs(a) != 1), 0, powers).astype(a.dtype)


def _fma(a, b, c):
    exact = np.longdouble if _is_float(a) else a.dtype
    return (a.astype(exact) * b + c).astype(a.dtype)


def _in_float64(function):
    return lambda *xs: function(*(x.astype(np.float64) for x in xs)).astype(xs[0].dtype)


EXACT = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "min": np.minimum,
    "max": np.maximum,
    "neg": np.negative,
    "abs": np.abs,
    "sign": lambda a: (a > 0).astype(a.dtype) - (a < 0).astype(a.dtype),
    "floor": _rounding(np.floor),
    "ceil": _rounding(np.ceil),
    "trunc": _rounding(np.trunc),
    "round": _rounding(np.rint),
    "floor_div": np.floor_divide,
    "remainder": np.remainder,
    "trunc_div": _trunc_div,
    "fmod": np.fmod,
    "bit_and": np.bitwise_and,
    "bit_or": np.bitwise_or,
    "bit_xor": np.bitwise_xor,
    "bit_not": np.invert,
    "shift_left": np.left_shift,
    "shift_right": np.right_shift,
    "sqrt": np.sqrt,
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "and": np.logical_and,
    "or": np.logical_or,
    "xor": np.logical_xor,
    "not": np.logical_not,
    "select": np.where,
}
NEAR = {
    "fma": _fma,
    "pow": _power,
    "rsqrt": lambda a: 1 / np.sqrt(a),
    "erf": _in_float64(np.vectorize(math.erf)),
}


def evaluate(term, arguments, computed):
    if isinstance(term, Input):
        return arguments[term.position]
    if isinstance(term, Literal):
        return np.array([term.value]).astype(computed)
    operands = [evaluate(operand, arguments, computed) for operand in term.operands]
    if term.name == "number":
        return operands[0].astype(computed)
    known = EXACT.get(term.name) or NEAR.get(term.name)
    return (known or _in_float64(getattr(np, term.name.replace("a", "arc", term.name[0] == "a"))))(
        *operands
    )
