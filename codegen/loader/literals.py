"""Numbers and other argument values, as signatures' defaults and examples write them."""

import re

from ..diagnostics import Mistake, suggestion
from ..dtypes import Dtype, find_dtype
from ..model import MEMORY_FORMATS, Kind, Number, Parameter, Value
from .dtype_sets import dtype_suggestion
from .nodes import Node, Scalar, Sequence, as_bool, as_text, is_null, mismatch, quoted

INT64 = range(-(2**63), 2**63)
_INT64_OR_UINT64 = range(-(2**63), 2**64)


def is_none(node: Node) -> bool:
    return is_null(node) or (isinstance(node, Scalar) and node.text == "None")


def as_number(node: Node, what: str, expected: str = "a number") -> Number:
    """Takes Python's spellings and YAML's, but not `010`, on which versions of YAML disagree."""
    text = node.text.lower() if isinstance(node, Scalar) and node.text.isascii() else ""
    if text in ("true", "false"):
        return text == "true"
    if re.fullmatch(r"[-+]?0+[1-9][\d_]*", text):
        raise mismatch(node, what, expected, "; a leading zero could mean octal, so remove it")
    if re.fullmatch(r"[-+]?(\d[\d_]*|0[xob]\w+)", text):
        try:
            if (integer := int(text, 0)) in _INT64_OR_UINT64:
                return integer
        except ValueError:
            raise mismatch(node, what, expected) from None
        raise mismatch(node, what, f"{expected} that fits in 64 bits")
    try:
        if "j" in text:
            return complex(text.replace(" ", ""))
        return float(re.sub(r"\.(?=inf|nan)", "", text))
    except ValueError:
        raise mismatch(node, what, expected) from None


def as_int(node: Node, what: str) -> int:
    number = as_number(node, what, "an integer")
    if type(number) is not int:
        raise mismatch(node, what, "an integer")
    if number not in INT64:
        raise mismatch(node, what, "an integer that fits in int64")
    return number


def as_float(node: Node, what: str) -> float:
    number = as_number(node, what)
    if isinstance(number, bool | complex):
        raise mismatch(node, what, "a real number")
    return float(number)


def as_value(node: Node, parameter: Parameter, what: str) -> Value:
    """The value of an argument. Of a tensor, this reads only None."""
    if is_none(node) and parameter.optional and parameter.kind is not Kind.TENSORS:
        return None
    match parameter.kind:
        case Kind.BOOL:
            return as_bool(node, what)
        case Kind.INT:
            return as_int(node, what)
        case Kind.FLOAT:
            return as_float(node, what)
        case Kind.SCALAR:
            return as_number(node, what)
        case Kind.MEMORY_FORMAT:
            return _as_memory_format(node, what)
        case Kind.DTYPE:
            return as_dtype(node, what).name
        case Kind.STRING:
            return as_text(node, what)
        case Kind.INTS | Kind.FLOATS:
            return _as_numbers(node, parameter, what)
    raise Mistake(node.where, f"{what} is not allowed: only a `Tensor?` has one, which is None")


def as_dtype(node: Node, what: str) -> Dtype:
    name = as_text(node, what, "a dtype")
    if dtype := find_dtype(name):
        return dtype
    raise Mistake(node.where, f"unknown dtype {quoted(name)}{dtype_suggestion(name)}")


def _as_memory_format(node: Node, what: str) -> str:
    name = as_text(node, what).removeprefix("torch.")
    if name not in MEMORY_FORMATS:
        hint = suggestion(name, MEMORY_FORMATS) or f"; they are {', '.join(MEMORY_FORMATS)}"
        raise mismatch(node, what, "a memory format", hint)
    return name


def _as_numbers(node: Node, parameter: Parameter, what: str) -> Value:
    read = as_int if parameter.kind is Kind.INTS else as_float
    if isinstance(node, Sequence):
        return tuple(read(item, f"an item of {what}") for item in node.items)
    if parameter.length:  # As in ATen, one number stands for each item of an `int[2]`.
        return (read(node, what),) * parameter.length
    raise mismatch(node, what, "a list of numbers")
