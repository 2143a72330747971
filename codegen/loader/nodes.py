"""A YAML document as a tree that remembers its lines.

Every scalar stays text until its reader says what is due there, so `on`, `no` and `1e3` mean the
same as any other word where a name or a message is expected.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection
from dataclasses import dataclass

from ..diagnostics import Diagnostics, Location, Mistake, suggestion
from ..model import Source
from . import limits


@dataclass(frozen=True, slots=True)
class Scalar:
    where: Location
    text: str
    plain: bool
    """Neither quoted nor a block."""


@dataclass(frozen=True, slots=True)
class Sequence:
    where: Location
    items: list[Node]


@dataclass(frozen=True, slots=True)
class Pair:
    where: Location
    key: str
    value: Node


@dataclass(frozen=True, slots=True)
class Mapping:
    where: Location
    pairs: dict[str, Pair]


@dataclass(frozen=True, slots=True)
class Unreadable:
    """Stands for a value with a mistake. Reading it raises that mistake, and so adds no other."""

    where: Location
    message: str


Node = Scalar | Sequence | Mapping | Unreadable

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def quoted(text: str) -> str:
    """`text` as a message shows it: on one line, and short."""
    line = " ".join(text.split())
    return f"`{line}`" if len(line) <= 60 else f"`{line[:57]}...`"


def is_null(node: Node) -> bool:
    return isinstance(node, Scalar) and node.plain and node.text.lower() in ("", "~", "null")


def mismatch(node: Node, what: str, expected: str, hint: str = "") -> Mistake:
    """The mistake of finding `node` where `what` must be `expected`."""
    if isinstance(node, Unreadable):
        return Mistake(node.where, node.message)
    if isinstance(node, Scalar):
        found = quoted(node.text) if node.text.strip() else "empty"
    else:
        found = "a list" if isinstance(node, Sequence) else "a mapping"
    return Mistake(node.where, f"{what} must be {expected}, not {found}{hint}")


def as_text(node: Node, what: str, expected: str = "text") -> str:
    if not isinstance(node, Scalar):
        raise mismatch(node, what, expected, "; quote text that has `: ` or starts with a bracket")
    if not node.text.strip():
        raise mismatch(node, what, expected)
    return node.text.strip()


def as_source(node: Node, what: str, expected: str = "text") -> Source:
    return Source(as_text(node, what, expected), node.where)


def as_expression(node: Node, what: str) -> Source:
    """YAML takes `[f(a, b) for a in xs]` for a list and cuts it at the commas; this rejoins it."""
    if not isinstance(node, Sequence):
        text = as_text(node, what, "an expression")
        return Source(text.capitalize() if text in ("true", "false") else text, node.where)
    text = "[" + ", ".join(as_expression(item, what).text for item in node.items) + "]"
    check_length(text, node.where)
    return Source(text, node.where)


def as_bool(node: Node, what: str) -> bool:
    if isinstance(node, Scalar) and node.text.lower() in _BOOLEANS:
        return _BOOLEANS[node.text.lower()]
    raise mismatch(node, what, "true or false")


def as_list(node: Node, what: str, expected: str = "a list") -> list[Node]:
    if isinstance(node, Sequence):
        return node.items
    if is_null(node):
        return []
    hint = "; start each item with `- `" if isinstance(node, Mapping) else ""
    raise mismatch(node, what, expected, hint)


def as_words(node: Node, what: str) -> list[Source]:
    """A list of names, or one name."""
    items = node.items if isinstance(node, Sequence) else [node]
    return [as_source(item, what, "a name or a list of names") for item in items]


def as_pairs(node: Node, what: str, expected: str = "a mapping") -> list[Pair]:
    if isinstance(node, Mapping):
        return list(node.pairs.values())
    if is_null(node):
        return []
    unspaced = isinstance(node, Scalar) and re.match(r"[\w(), ]+:[^\s:]", node.text)
    raise mismatch(node, what, expected, "; put a space after the colon" if unspaced else "")


@dataclass(frozen=True)
class Fields:
    """The values of a mapping whose keys are fixed."""

    values: dict[str, Node]
    strays: list[Pair]
    """Unknown keys that are no mere slip. What seems to be missing may be among them."""


def as_fields(
    pairs: list[Pair], keys: Collection[str], owner: str, diagnostics: Diagnostics, note: str = ""
) -> Fields:
    """Reports unknown keys, and reads one that is only a slip as the key that was meant."""
    fields = Fields({pair.key: pair.value for pair in pairs if pair.key in keys}, [])
    for pair in pairs:
        if pair.key in keys:
            continue
        hint = suggestion(pair.key.lower(), keys)
        listing = f"; its keys are {', '.join(keys)}{note}"
        diagnostics.report(
            pair.where, f"unknown key {quoted(pair.key)} in {owner}{hint or listing}"
        )
        lacking = [key for key in keys if key not in fields.values]
        if meant := difflib.get_close_matches(pair.key.lower(), lacking, n=1, cutoff=0.75):
            fields.values[meant[0]] = pair.value
        else:
            fields.strays.append(pair)
    return fields


def check_length(text: str, where: Location) -> None:
    if len(text) > limits.TEXT_LENGTH:
        raise Mistake(where, f"this text is over the limit of {limits.TEXT_LENGTH:,} characters")
