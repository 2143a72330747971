"""Describes a library's ops and their examples to the test harness, as C data."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .compiler.emit import text
from .dtypes import Category
from .library import Library
from .model import DtypeSet, Entry, Example, Kind, Number, Parameter, TensorLiteral, Value
from .render import Files, render

_WIDTH = 95
"""The columns left for an example, which is indented and followed by a comma."""


def render_op_tests(library: Library) -> Files:
    entries = library.schema.entries
    files = {
        "tests/main.c": render("tests/main.c.j2"),
        "tests/suite.c": render("tests/suite.c.j2", library=library, entries=entries),
    }
    for entry in entries:
        traits = {
            "writes": entry.formula is not None,
            "computes": entry.compute is not None,
            "adds": entry.copy is not None and "+=" in entry.copy.text,
            "broadcasts": entry.broadcast,
        }
        files[f"tests/ops/{entry.c_name}.c"] = render(
            "tests/op.c.j2",
            entry=entry,
            reference=f"{library.function(entry)}_reference",
            dtypes=list(_dtype_lines(entry)),
            choices=[text.string(word) for words in entry.choices.values() for word in words],
            traits=[trait for trait, holds in traits.items() if holds],
            examples=[_example(entry, example).lay_out(_WIDTH) for example in entry.examples],
        )
    return files


def _dtype_lines(entry: Entry) -> Iterator[str]:
    signature = entry.signature
    results = dict(zip(signature.outputs, signature.result_names, strict=True))
    for position, parameter in enumerate(signature.parameters):
        if parameter in results and not signature.in_place:
            rules = [entry.dtypes.get(results[parameter]), entry.cast]
        else:
            rules = [entry.dtypes.get(parameter.name)]
        sets = [rule for rule in rules if isinstance(rule, DtypeSet)]
        if sets:
            bits = sum({1 << dtype.number for listed in sets for dtype in listed.dtypes})
            names = (listed.name or ", ".join(d.name for d in listed.dtypes) for listed in sets)
            yield f"[{position}] = {bits:#010x}, // {parameter.name}: {', '.join(names)}"


@dataclass(frozen=True)
class _Group:
    """Items between brackets, which take several lines if they do not fit on one."""

    opening: str
    items: Sequence[_Group | str]
    closing: str

    def __str__(self) -> str:
        return self.opening + ", ".join(map(str, self.items)) + self.closing

    def lay_out(self, width: int) -> str:
        if len(str(self)) <= width:
            return str(self)
        lines = [self.opening]
        shares_line = False
        for item in self.items:
            if isinstance(item, _Group):
                lines += f"{item.lay_out(width - 5)},".splitlines()
            elif shares_line and len(lines[-1]) + len(item) + 6 < width:
                lines[-1] += f" {item},"
            else:
                lines.append(f"{item},")
            shares_line = isinstance(item, str)
        return "\n    ".join(lines).removesuffix(",") + self.closing


def _macro(name: str, items: Iterable[_Group | str]) -> _Group:
    return _Group(f"OWT_{name}(", list(items), ")")


def _example(entry: Entry, example: Example) -> _Group:
    arguments = [
        _Group(
            "{", [f'"{parameter.name}"', _value(parameter, example.arguments[parameter.name])], "}"
        )
        for parameter in entry.signature.inputs
        if parameter.name in example.given or not parameter.has_default
    ]
    fields: list[_Group | str] = [_macro("ARGUMENTS", arguments)] if arguments else []
    if example.results:
        fields.append(_macro("RESULTS", map(_listed_tensor, example.results)))
    if example.result_dtype_given:
        fields.append(".typed = true")
    if example.refusal is not None:
        fields.append(f".refusal = {text.string(example.refusal)}")
    return _Group("{", fields or [".typed = false"], "}")


def _value(parameter: Parameter, value: Value) -> _Group | str:
    kind = parameter.kind
    if value is None:
        return "OWT_NONE"
    if isinstance(value, TensorLiteral):
        return _macro("TENSOR", [value.dtype.c_name, *_tensor_fields(value)])
    if isinstance(value, str):
        code = text.string(value) if kind is Kind.STRING else f"OW_{value.upper()}"
        return f"OWT_{kind.name}({code})"
    if isinstance(value, tuple):
        return _macro(kind.name, map(_item, value)) if value else f"OWT_EMPTY({kind.name})"
    if kind is Kind.SCALAR:
        return _macro("SCALAR", _scalar_fields(value))
    return f"OWT_{kind.name}({str(bool(value)).lower() if kind is Kind.BOOL else _item(value)})"


def _item(value: Value) -> _Group | str:
    if isinstance(value, int):
        return _integer(value)
    return _real(value) if isinstance(value, float) else _listed_tensor(value)


def _listed_tensor(value: Value) -> _Group | str:
    if not isinstance(value, TensorLiteral):
        return "{.none = true}"
    return _Group("{", [f".dtype = {value.dtype.c_name}", *_tensor_fields(value)], "}")


def _tensor_fields(tensor: TensorLiteral) -> Iterator[_Group]:
    if tensor.shape:
        yield _macro("SHAPE", map(_integer, tensor.shape))
    if _counts_up(tensor):
        return
    numbers = [complex(value) for value in tensor.values]
    if tensor.dtype.category is Category.COMPLEX:
        yield _macro("COMPLEXES", (_real(part) for z in numbers for part in (z.real, z.imag)))
    elif tensor.dtype.category is Category.FLOATING:
        yield _macro("REALS", (_real(z.real) for z in numbers))
    else:
        yield _macro("INTEGERS", (_integer(int(value.real)) for value in tensor.values))


def _counts_up(tensor: TensorLiteral) -> bool:
    """Whether the harness would give it the same values. Short lists are clearer written out."""
    values = tensor.values
    if 0 < len(values) <= 12:
        return False
    if tensor.dtype.category in (Category.SIGNED, Category.UNSIGNED):
        return all(
            (value.real - k) % 256**tensor.dtype.width == 0 for k, value in enumerate(values)
        )
    return all(value == k for k, value in enumerate(values))


def _scalar_fields(value: Number) -> list[str]:
    if isinstance(value, bool):
        return ["OW_BOOL", f".integer = {int(value)}"]
    if isinstance(value, int):
        return ["OW_INT64" if value < 2**63 else "OW_UINT64", f".integer = {_integer(value)}"]
    if isinstance(value, float):
        return ["OW_FLOAT64", f".real = {_real(value)}"]
    return ["OW_COMPLEX128", f".real = {_real(value.real)}", f".imaginary = {_real(value.imag)}"]


def _integer(value: int) -> str:
    if value >= 2**63:
        return f"(int64_t){value}U"
    return text.integer(value)


def _real(value: float) -> str:
    if math.isfinite(value):
        return "-0.0" if repr(value) == "-0.0" else repr(value).removesuffix(".0")
    return "NAN" if math.isnan(value) else f"{'-' if value < 0 else ''}INFINITY"
