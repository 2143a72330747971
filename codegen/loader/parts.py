"""The keys that ops and patterns have in common, and how an op's patterns add up."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..diagnostics import Diagnostics, Mistake
from ..dtypes import find_dtype
from ..model import Check, Definition, DtypeSet, Source
from . import nodes
from .definitions import defined_name, read_definitions
from .dtype_sets import as_dtype_set
from .nodes import Fields, Node, Pair

PART_KEYS = (
    "doc",
    "like",
    "dtypes",
    "cast",
    "promote",
    "choices",
    "let",
    "checks",
    "for_each",
    "shape",
    "broadcast",
    "dim_order",
    "wide_sums",
    "copy",
    "compute",
)

FORMULA_KEYS = {"copy", "compute"}

ANY_RESULT = ""
"""Stands for a result's name where a `shape` or `dim_order` is that of them all."""


@dataclass
class Part:
    """What one op or pattern says itself, or the sum of several."""

    doc: str = ""
    like: list[Source] = field(default_factory=list)
    dtypes: dict[str, tuple[Pair, DtypeSet | Source]] = field(default_factory=dict)
    cast: DtypeSet | None = None
    promotions: dict[str, Source] = field(default_factory=dict)
    choices: dict[str, list[Source]] = field(default_factory=dict)
    lets: dict[str, Definition] = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    formulas: dict[str, Source] = field(default_factory=dict)
    """Those of `for_each`, `copy` and `compute` that it has."""
    layouts: dict[str, dict[str, Source]] = field(default_factory=dict)
    """Those of `shape` and `dim_order` that it has, by the name of the result."""
    flags: dict[str, bool] = field(default_factory=dict)
    """Those of `broadcast` and `wide_sums` that it has."""

    unread: set[str] = field(default_factory=set)
    """Keys that a mistake may have kept from being read. Their lack is no further mistake."""
    lost_names: set[str] = field(default_factory=set)
    """Names that it may have meant to define, but for a mistake."""

    def add(self, later: Part) -> None:
        self.dtypes |= later.dtypes
        self.cast = later.cast or self.cast
        self.choices |= later.choices
        self.layouts |= later.layouts
        self.lets |= later.lets
        self.checks += later.checks
        self.promotions |= later.promotions
        if later.formulas.keys() & FORMULA_KEYS:
            self.formulas = {k: v for k, v in self.formulas.items() if k not in FORMULA_KEYS}
        self.formulas |= later.formulas
        self.flags |= later.flags
        self.unread |= later.unread
        self.lost_names |= later.lost_names

    def sources(self) -> Iterator[Source]:
        yield from (rule for _, rule in self.dtypes.values() if isinstance(rule, Source))
        yield from (definition.body for definition in self.lets.values())
        yield from (text for check in self.checks for text in (check.condition, check.message))
        yield from (*self.formulas.values(), *self.promotions.values())
        yield from (text for layout in self.layouts.values() for text in layout.values())

    @contextmanager
    def reading(self, diagnostics: Diagnostics, *keys: str) -> Iterator[None]:
        """Records a mistake in the block, which reads what may supply `keys`, and carries on."""
        try:
            yield
        except Mistake as mistake:
            diagnostics.mistakes.append(mistake)
            self.unread.update(PART_KEYS if "like" in keys else keys)


def read_part(fields: Fields, sets: Mapping[str, DtypeSet], diagnostics: Diagnostics) -> Part:
    part = Part()
    for stray in fields.strays:
        part.unread.update(key for key in PART_KEYS if key != "let")
        if isinstance(stray.value, nodes.Mapping):
            part.lost_names.update(map(defined_name, stray.value.pairs))
    for key, node in fields.values.items():
        with part.reading(diagnostics, key):
            _read_key(part, key, node, sets, diagnostics)
    return part


def _read_key(
    part: Part, key: str, node: Node, sets: Mapping[str, DtypeSet], diagnostics: Diagnostics
) -> None:
    what = f"`{key}`"
    match key:
        case "doc" if not nodes.is_null(node):
            part.doc = nodes.as_text(node, what)
        case "like":
            part.like = nodes.as_words(node, what)
        case "dtypes":
            for pair in nodes.as_pairs(node, what, "a mapping such as `{self: all, out: self}`"):
                with part.reading(diagnostics, key):
                    part.dtypes[pair.key] = pair, _dtype_rule(pair, sets, diagnostics)
        case "cast":
            part.cast = as_dtype_set(node, what, sets, diagnostics)
        case "choices":
            for pair in nodes.as_pairs(node, what, "a mapping such as `{mode: [floor, trunc]}`"):
                part.choices[pair.key] = _choices(pair)
        case "let":
            pairs = nodes.as_pairs(node, what, "a mapping of `name: expression`")
            lets = read_definitions(pairs, diagnostics)
            part.lets = lets.sound
            part.lost_names |= lets.broken
        case "checks":
            for item in nodes.as_list(node, what, "a list of `condition: message`"):
                with diagnostics.recovering():
                    part.checks.append(_check(item))
        case "broadcast" | "wide_sums":
            part.flags[key] = nodes.as_bool(node, what)
        case "shape" | "dim_order":
            each = node.pairs if isinstance(node, nodes.Mapping) else {}
            part.layouts[key] = {
                name: nodes.as_expression(pair.value, what) for name, pair in each.items()
            } or {ANY_RESULT: nodes.as_expression(node, what)}
        case "promote":
            for pair in nodes.as_pairs(node, what, "a mapping such as `{self: dtype}`"):
                part.promotions[pair.key] = nodes.as_source(pair.value, what)
        case "for_each" | "copy" | "compute":
            if key in FORMULA_KEYS and part.formulas.keys() & FORMULA_KEYS:
                raise Mistake(node.where, "a formula stands under `copy` or `compute`, not both")
            part.formulas[key] = nodes.as_source(node, what)


def _choices(pair: Pair) -> list[Source]:
    what = f"the choices of {nodes.quoted(pair.key)}"
    words = nodes.as_words(pair.value, what)
    if not words:
        raise Mistake(pair.where, f"{what} are empty; list at least one")
    for word in words:
        if not re.fullmatch(r"[\w.+-]{1,100}", word.text, re.ASCII):
            raise Mistake(
                word.where,
                f"{nodes.quoted(word.text)} cannot be a choice; "
                "use up to 100 ASCII letters, digits and `_.+-`",
            )
    return words


def _dtype_rule(
    pair: Pair, sets: Mapping[str, DtypeSet], diagnostics: Diagnostics
) -> DtypeSet | Source:
    what = f"the dtype of {nodes.quoted(pair.key)}"
    if not isinstance(pair.value, nodes.Sequence):
        source = nodes.as_source(pair.value, what, "a set, a list, a dtype or an expression")
        if source.text not in sets:
            dtype = find_dtype(source.text)
            return Source(dtype.name, source.where) if dtype else source
    return as_dtype_set(pair.value, what, sets, diagnostics)


def _check(node: Node) -> Check:
    if not isinstance(node, nodes.Mapping) or not node.pairs:
        raise nodes.mismatch(node, "a check", "`condition: message`")
    pair, *others = node.pairs.values()
    if others:
        raise Mistake(
            others[0].where,
            "a check is one `- condition: message`, such as `- step > 0: step must be positive`",
        )
    condition = nodes.as_expression(nodes.Scalar(pair.where, pair.key, True), "a condition")
    return Check(condition, nodes.as_source(pair.value, "the message of a check"))
