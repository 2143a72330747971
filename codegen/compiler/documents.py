"""Describes ops to people: `explain`, and the op reference."""

import re
import textwrap
from collections.abc import Sequence
from pathlib import PurePath

from ..dtypes import DTYPES
from ..library import Library
from ..model import Definition, DtypeSet, Entry, Example, Source, TensorLiteral, Value
from ..pictures import render_pictures
from ..render import Files, render
from .api import Interface
from .emit import text
from .ops import Op
from .variation import FormulaClass

_INDEX = "reference.md"
_CLASSES = {
    FormulaClass.AFFINE: ("affine", "an offset and a stride for each axis, on the strided engine"),
    FormulaClass.SPLIT: ("affine once axes are split", "strided moves with more axes"),
    FormulaClass.PIECEWISE: ("piecewise affine", "boxes, each a strided move or a fill"),
    FormulaClass.INDEXED: ("indexed", "gather, scatter and select kernels; whole rows are copied"),
    FormulaClass.GENERAL: ("general", "batches of points, with vector arithmetic and a gather"),
}


def explain(op: Op) -> str:
    return render("docs/explain.txt.j2", **_facts(op))


def render_reference(library: Library, ops: Sequence[Op]) -> Files:
    """An index with the schema file's own ops, and a page for each file that it includes."""
    schema = library.schema
    pages: dict[str, list[dict[str, object]]] = {_INDEX: []}
    for op in sorted(ops, key=lambda op: op.entry.name):
        prototype = text.wrapped(Interface(library, op.entry).prototype() + ";")
        page = _page_of(op.entry, library)
        pages.setdefault(page, []).append(_facts(op) | {"prototype": prototype})
    own = pages.pop(_INDEX)
    families = {page: (PurePath(page).stem.capitalize(), pages[page]) for page in sorted(pages)}
    files = render_pictures(library)
    files[_INDEX] = render(
        "docs/reference.md.j2",
        ops=own,
        families=families,
        pictures=set(files),
        dtype_sets={name: _members(rule) for name, rule in schema.dtype_sets.items()},
        definitions=list(map(_definition, schema.definitions.values())),
    )
    for page, (title, members) in families.items():
        files[page] = render("docs/family.md.j2", title=title, ops=members, pictures=set(files))
    return files


def _page_of(entry: Entry, library: Library) -> str:
    if entry.where.file == library.schema.files[0]:
        return _INDEX
    return f"reference/{re.sub(r'[^a-z0-9]+', '-', PurePath(entry.where.file).stem.lower())}.md"


def _facts(op: Op) -> dict[str, object]:
    entry, classification = op.entry, op.classification
    name, runs_as = _CLASSES[classification.formula_class]
    is_general = classification.formula_class is FormulaClass.GENERAL
    if entry.compute:
        where = "batches of points" if is_general else "tiles of its boxes"
        runs_as = f"kernels that are made for its arithmetic, on {where}"
    if classification.has_batches and not is_general:
        runs_as += "; or batches of points, for a call that boxes do not suit"
    reasons = classification.reasons or ("every coordinate is a sum of multiples of the loop's",)
    return {
        "entry": entry,
        "doc": " ".join(entry.doc.split()),
        "dtypes": _dtypes(entry),
        "checks": [(_line(check.condition), _line(check.message)) for check in entry.checks],
        "formula": _formula(entry),
        "examples": [_example(entry, example) for example in entry.examples],
        "formula_class": name if op.copy else "none",
        "runs_as": runs_as if op.copy else "nothing: it only shapes its output",
        "reasons": reasons if op.copy else (),
        "reusable": sorted(op.reusable) if not entry.signature.in_place else [],
    }


def _line(source: Source) -> str:
    return " ".join(source.text.split())


def _members(rule: DtypeSet) -> str:
    return ", ".join(dtype.name for dtype in rule.dtypes)


def _dtype_set(rule: DtypeSet) -> str:
    return "any" if len(rule.dtypes) == len(DTYPES) else rule.name or _members(rule)


def _dtypes(entry: Entry) -> list[tuple[str, str]]:
    rows = []
    signature = entry.signature
    results = dict(zip(signature.outputs, signature.result_names, strict=True))
    for parameter in signature.parameters:
        if parameter.kind.value.startswith("Tensor"):
            is_result = parameter in results and not signature.in_place
            rule = entry.dtypes.get(results[parameter] if is_result else parameter.name)
            if isinstance(rule, Source):
                allowed = _line(rule) if rule.text in DTYPES else f"as {_line(rule)}"
            else:
                allowed = "any" if rule is None else _dtype_set(rule)
            if is_result and entry.cast:
                allowed += f", or cast to {_dtype_set(entry.cast)}"
            rows.append((parameter.name, allowed))
    return rows


def _definition(definition: Definition) -> str:
    parameters = "" if definition.parameters is None else f"({', '.join(definition.parameters)})"
    return _equation(", ".join(definition.names) or definition.name + parameters, definition.body)


def _equation(left: str, right: Source) -> str:
    return textwrap.fill(
        f"{left} = {_line(right)}", text.WIDTH, subsequent_indent="    ", break_on_hyphens=False
    )


def _formula(entry: Entry) -> list[str]:
    lines = list(dict.fromkeys(map(_definition, entry.lets.values())))
    lines += [f"{name} is one of {', '.join(words)}" for name, words in entry.choices.items()]
    result = []
    for each in entry.results:
        result.append(_equation(f"{each.name}.shape", each.shape))
        if each.dim_order:
            result.append(_equation(f"{each.name}.dim_order", each.dim_order))
    result += [f"{name} is read as {_line(dtype)}" for name, dtype in entry.promotions.items()]
    if entry.formula:
        result.append(textwrap.dedent(entry.formula.text).rstrip())
    if entry.for_each:
        lines.append(f"one out for each {_line(entry.for_each)}:")
        result = [textwrap.indent(part, "  ") for part in result]
    return "\n".join(lines + result).splitlines()


def _nested(values: Sequence[object], shape: tuple[int, ...]) -> str:
    if not shape:
        value = values[0]
        return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
    step = len(values) // shape[0]
    rows = (_nested(values[k * step : (k + 1) * step], shape[1:]) for k in range(shape[0]))
    return f"[{', '.join(rows)}]"


def _value(value: Value) -> str:
    if isinstance(value, TensorLiteral):
        if 0 < len(value.values) <= 64:
            return _nested(value.values, value.shape)
        return f"<shape {list(value.shape)}>"
    return f"[{', '.join(map(_value, value))}]" if isinstance(value, tuple) else str(value)


def _example(entry: Entry, example: Example) -> list[str]:
    given = ", ".join(f"{name}={_value(example.arguments[name])}" for name in example.given)
    if example.refusal is not None:
        outcome = f"is refused: {' '.join(example.refusal.split())}"
    else:
        outcome = f"gives {', '.join(map(_value, example.results)) or 'no tensors'}"
        if example.result_dtype_given:
            outcome += f" as {', '.join(result.dtype.name for result in example.results)}"
    return [f"{entry.name}({given})", f"  {outcome}"]
