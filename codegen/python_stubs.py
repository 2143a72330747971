"""The type stubs and docstrings of `opweave.ops`."""

import keyword
import textwrap
from dataclasses import dataclass

from .library import Library
from .model import Entry, Kind, Parameter, Signature, Value
from .render import Files, render

_TYPES = {
    Kind.BOOL: "bool",
    Kind.INT: "SupportsIndex",
    Kind.FLOAT: "float",
    Kind.SCALAR: "Scalar",
    Kind.MEMORY_FORMAT: "MemoryFormat",
    Kind.STRING: "str",
    Kind.DTYPE: "Dtype",
    Kind.INTS: "Ints",
    Kind.FLOATS: "Sequence[float]",
    Kind.TENSOR: "{array}",
    Kind.TENSORS: "Sequence[{array}]",
    Kind.OUTPUT: "{array}",
    Kind.OUTPUTS: "Sequence[{array}]",
}
_ITEM_KINDS = {Kind.INTS: Kind.INT, Kind.FLOATS: Kind.FLOAT}
_DOC_WIDTH = 92


@dataclass(frozen=True)
class _Stub:
    name: str
    parameters: list[str]
    result: str
    doc: str


def render_python(library: Library) -> Files:
    """Other libraries are loaded at run time, where a type checker cannot follow."""
    if not library.shipped:
        return {}
    stubs = [_stub(entry) for entry in sorted(library.schema.entries, key=lambda entry: entry.name)]
    return {"python/ops.pyi": render("python/ops.pyi.j2", stubs=stubs)}


def _stub(entry: Entry) -> _Stub:
    signature = entry.signature
    arrays = [p for p in signature.inputs if "{array}" in _TYPES[p.kind]]
    model = arrays[0] if arrays and not arrays[0].optional else None
    result = "Kind" if model else "Any"
    if signature.has_many_results:
        result = f"list[{result}]"
    return _Stub(_identifier(entry.name), _parameters(signature, model), result, _docstring(entry))


def _parameters(signature: Signature, model: Parameter | None) -> list[str]:
    """`model` is the one whose kind of array the results have."""

    operands = sum(p.kind in (Kind.TENSOR, Kind.OUTPUT) for p in signature.inputs)

    def declare(parameter: Parameter) -> str:
        array = "Kind" if parameter is model else "Array"
        takes_numbers = operands > 1 and parameter.kind is Kind.TENSOR
        annotation = _annotation(parameter, f"{array} | complex" if takes_numbers else array)
        default = f" = {_literal(parameter.default)}" if parameter.has_default else ""
        return f"{_identifier(parameter.name)}: {annotation}{default}"

    declared = [declare(p) for p in signature.inputs if not p.keyword_only]
    named = [declare(p) for p in signature.inputs if p.keyword_only]
    if not signature.in_place:
        many = signature.has_many_results
        outputs = {
            "out": "Sequence[Array]" if many else "Array",
            "out_dtype": "Dtype | Sequence[Dtype]" if many else "Dtype",
        }
        taken = {parameter.name for parameter in signature.inputs}
        named += [f"{name}: {t} | None = None" for name, t in outputs.items() if name not in taken]
    return [*declared, "*", *named] if named else declared


def _annotation(parameter: Parameter, array: str) -> str:
    if parameter.kind is Kind.TENSORS and parameter.optional:
        return f"Sequence[{array} | None]"
    annotation = _TYPES[parameter.kind].format(array=array)
    if parameter.length and parameter.kind in _ITEM_KINDS:
        annotation += f" | {_TYPES[_ITEM_KINDS[parameter.kind]]}"
    return f"{annotation} | None" if parameter.optional else annotation


def _literal(value: Value) -> str:
    text = repr(value).replace("'", '"')
    is_finite = isinstance(value, str) or not ("inf" in text or "nan" in text)
    return text if is_finite else "..."


def _identifier(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def _docstring(entry: Entry) -> str:
    paragraphs = (text for text in (entry.doc, entry.signature.text) if text)
    wrapped = "\n\n".join(textwrap.fill(text, _DOC_WIDTH) for text in paragraphs)
    escaped = wrapped.replace("\\", "\\\\").replace('"', '\\"')
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in escaped)
