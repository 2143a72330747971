"""Parses a file's YAML, explains its syntax errors, and gets past them to report the rest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from ..diagnostics import Diagnostics, Location, Mistake
from . import limits
from .composer import TOO_DEEP, UNREADABLE_TAG, Composer
from .decoding import read_lines
from .nodes import Node

# libyaml is some ten times faster, and most builds of PyYAML have it.
PARSER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader

_STRUCTURE_ADVICE = "check the indentation, and that each key has a colon and a space after it"

_TAB_IN_INDENT = re.compile(r"[ -]*\t")
_LINE = re.compile(
    r"""(?P<indent>\ *) (?P<dash>-(?:\ +|$))?
        (?P<key>(?:[^\s"'\[{#].*? | "[^"]*" | '[^']*') :(?:\ +|$))?
        (?:&\S+\ *)? (?P<value>[^#].*)?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class _SyntaxFault:
    """Its lines count from 0, as do all lines here that are not in a Location."""

    problem: str
    line: int
    """Where the fault most likely lies."""
    noticed: int


@dataclass(frozen=True)
class _Block:
    """Lines that hold one value, which follows `lead` on the first of them."""

    start: int
    end: int
    lead: str
    advice: str


def parse(path: Path, diagnostics: Diagnostics) -> Node:
    """The file's document. Raises the mistake, if any, after which nothing more can be read."""
    file = str(path)
    lines = read_lines(path, diagnostics)
    unreadable: dict[int, Mistake] = {}
    errors = 0
    while isinstance(result := _compose(lines, file, unreadable, diagnostics), _SyntaxFault):
        if _TAB_IN_INDENT.match(lines[result.noticed]):
            lines = _replace_tabs(lines, file, diagnostics)
            continue
        block = next(
            (b for b in _blocks(lines, result.line) if _fault(lines[b.start : b.end])), None
        )
        advice = block.advice if block else _STRUCTURE_ADVICE
        if re.match(r" *- +schema:", lines[result.line]) and advice == _STRUCTURE_ADVICE:
            advice = "an op belongs in the list under `ops:`, indented like the others"
        mistake = Mistake(
            Location(file, result.line + 1), f"invalid YAML: {result.problem}; {advice}"
        )
        errors += 1
        if block is None or errors == limits.SYNTAX_ERRORS:
            raise mistake
        diagnostics.mistakes.append(mistake)
        unreadable[block.start + 1] = mistake
        blank = [""] * (block.end - block.start - 1)
        lines[block.start : block.end] = [f"{block.lead} {UNREADABLE_TAG}", *blank]
    return result


def _compose(
    lines: list[str], file: str, unreadable: dict[int, Mistake], diagnostics: Diagnostics
) -> Node | _SyntaxFault:
    """Reports nothing if there is a fault, as the lines are then parsed again."""
    attempt = Diagnostics()
    composer = Composer(yaml.parse("\n".join(lines), Loader=PARSER), file, unreadable, attempt)
    try:
        document = composer.document()
    except yaml.MarkedYAMLError as error:
        noticed = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
        if "nesting depth" in (error.problem or ""):  # libyaml reads ahead, to a limit of its own.
            raise Mistake(Location(file, noticed + 1), TOO_DEEP) from None
        line = noticed
        # An open bracket or quote, or a key without a colon, is noticed only on a later line.
        if error.context_mark and "block" not in (error.context or ""):
            line = min(error.context_mark.line, noticed)
        return _SyntaxFault(error.problem or "", line, noticed)
    except (ValueError, OverflowError):  # PyYAML lets these out for a code that is no character.
        line = composer.line - 1
        return _SyntaxFault("found an invalid escape", line, line)
    diagnostics.mistakes += attempt.mistakes
    return document


def _fault(lines: list[str]) -> _SyntaxFault | None:
    try:
        result = _compose(lines, "", {}, Diagnostics())
    except Mistake:  # Not one of syntax: parsing the whole file reports it.
        return None
    return result if isinstance(result, _SyntaxFault) else None


def _replace_tabs(lines: list[str], file: str, diagnostics: Diagnostics) -> list[str]:
    """Reports each run of lines that are indented with tabs, and finds how wide a tab was meant."""
    tabbed = {number for number, line in enumerate(lines) if _TAB_IN_INDENT.match(line)}
    mistakes = [
        Mistake(Location(file, number + 1), "a tab in the indentation; YAML takes only spaces")
        for number in sorted(tabbed)
        if number - 1 not in tabbed
    ]
    diagnostics.mistakes += mistakes
    for width in (2, 4, 8):
        spaced = [line.expandtabs(width) for line in lines]
        fault = _fault(spaced)
        if fault is None or not {fault.noticed, fault.noticed - 1} & tabbed:
            return spaced
    raise mistakes[0]


def _blocks(lines: list[str], faulty: int) -> Iterator[_Block]:
    """The value on the line `faulty`, then the items and mappings around it, from the inside."""
    outer_than = None
    for start in range(faulty, -1, -1):
        line = _LINE.match(lines[start])
        assert line is not None
        indent, dash, key = (line[part] or "" for part in ("indent", "dash", "key"))
        value = line["value"] or ""
        if not (dash or key or value) or (outer_than is not None and len(indent) >= outer_than):
            continue
        outer_than = len(indent)
        advice = _value_advice(value) if value and start == faulty else _STRUCTURE_ADVICE
        if key and (start == faulty or not value):
            end = _end_of_block(lines, start, len(indent + dash))
            yield _Block(start, end, indent + dash + key, advice)
        if dash:
            end = _end_of_block(lines, start, len(indent))
            yield _Block(start, end, indent + dash, _STRUCTURE_ADVICE if key else advice)


def _end_of_block(lines: list[str], start: int, indent: int) -> int:
    """The first line after `start`, comments aside, that is indented by `indent` or less."""
    later = range(start + 1, len(lines))
    return next((n for n in later if lines[n][: indent + 1].lstrip()[:1] not in "#"), len(lines))


def _value_advice(value: str) -> str:
    if value[0] == '"' and "\\" in value:
        return "a backslash starts an escape in double quotes, so use single quotes"
    if value[0] in "\"'":
        return "quotes must enclose the whole text, and be closed"
    if value[0] in "[{":
        if any(value.count(left) > value.count(right) for left, right in ("[]", "{}")):
            return "check that its brackets are closed, and quote text that has brackets"
        return "nested brackets, and text after a bracket, need quotes around the whole expression"
    if "\t" in value:
        return "replace the tab with spaces"
    return "put quotes around text that has `: ` in it or starts with punctuation"
