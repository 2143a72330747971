"""Patterns: partial entries that ops, and other patterns, are `like`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..diagnostics import Diagnostics, Location, Mistake, suggestion
from ..model import DtypeSet
from . import limits
from .names import check_name
from .nodes import Pair, as_fields, as_pairs, as_words, quoted
from .parts import PART_KEYS, Part, read_part

PATTERN_KEYS = ("needs", *PART_KEYS)


@dataclass(eq=False)
class Pattern:
    name: str
    part: Part
    needs: list[str] = field(default_factory=list)
    bases: list[Pattern] = field(default_factory=list)
    """What its `like` names, in the file that declares it."""


def read_patterns(
    pairs: list[Pair],
    inherited: Mapping[str, Pattern],
    sets: Mapping[str, DtypeSet],
    diagnostics: Diagnostics,
) -> dict[str, Pattern]:
    """The patterns that a file sees: its own, in any order, which hide the `inherited` ones."""
    own = {pair.key: _pattern(pair, sets, diagnostics) for pair in pairs}
    visible = {**inherited, **own}
    for pattern in own.values():
        pattern.bases = find_bases(pattern.part, visible, diagnostics)
    for pair in pairs:
        pattern = own[pair.key]
        try:
            in_order([pattern], pair.where)
        except Mistake as mistake:
            diagnostics.mistakes.append(mistake)
            pattern.bases = []
            pattern.part.unread.update(PART_KEYS)
    return visible


def find_bases(
    part: Part, patterns: Mapping[str, Pattern], diagnostics: Diagnostics
) -> list[Pattern]:
    bases = []
    for name in part.like:
        with part.reading(diagnostics, "like"):
            if name.text not in patterns:
                hint = suggestion(name.text, patterns)
                raise Mistake(name.where, f"unknown pattern {quoted(name.text)}{hint}")
            bases.append(patterns[name.text])
    return bases


def in_order(bases: list[Pattern], where: Location) -> list[Pattern]:
    """Every pattern that `bases` reach, once, and after those that it is like."""
    done: list[Pattern] = []

    def visit(pattern: Pattern, path: list[Pattern]) -> None:
        if pattern in done:
            return
        if pattern in path:
            # Left to the cycle's own first member to report, if this pattern only leads to it.
            if pattern is path[0]:
                cycle = " -> ".join(step.name for step in [*path, pattern])
                raise Mistake(where, f"the pattern `{pattern.name}` is like itself: {cycle}")
            return
        if len(done) + len(path) == limits.PATTERNS_PER_OP:
            raise Mistake(where, f"`like` is over the limit of {limits.PATTERNS_PER_OP} patterns")
        for base in pattern.bases:
            visit(base, [*path, pattern])
        done.append(pattern)

    for base in bases:
        visit(base, [])
    return done


def _pattern(pair: Pair, sets: Mapping[str, DtypeSet], diagnostics: Diagnostics) -> Pattern:
    try:
        pairs = as_pairs(pair.value, "a pattern")
    except Mistake as mistake:
        diagnostics.mistakes.append(mistake)
        return Pattern(pair.key, Part(unread=set(PART_KEYS)))
    fields = as_fields(pairs, PATTERN_KEYS, "a pattern", diagnostics)
    pattern = Pattern(pair.key, read_part(fields, sets, diagnostics))
    with diagnostics.recovering():
        check_name(pair.key, "a pattern", pair.where)
        words = as_words(fields.values["needs"], "`needs`") if "needs" in fields.values else []
        pattern.needs = [check_name(word.text, "an argument", word.where) for word in words]
    return pattern
