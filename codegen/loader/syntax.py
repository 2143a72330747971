"""Parses a file's YAML, explains its syntax errors, and gets past them to report the rest."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from ..diagnostics import Diagnostics, Location, Mistake
from . import limits
from .composer import UNREADABLE_TAG, Composer
from .decoding import read_lines
from .nodes import Node

# libyaml is some ten times faster, and most builds of PyYAML have it.
PARSER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader

_TAB_IN_INDENT = re.compile(r"[ -]*\t")
# The part of a line before its value: the indentation, any dashes, and a key if there is one.
_LEAD = re.compile(r"""( *(?:- +)*)((?:[^\s"'\[{#].*?|"[^"]*"|'[^']*'):(?: +|$))?(?:&\w+ +)?""")


def parse(path: Path, diagnostics: Diagnostics) -> Node:
    """The file's document. Raises the mistake, if any, after which nothing more can be read."""
    file = str(path)
    lines = read_lines(path, diagnostics)
    unreadable: dict[int, Mistake] = {}
    while True:
        attempt = Diagnostics()
        try:
            document = Composer(_events(lines), file, unreadable, attempt).document()
        except yaml.MarkedYAMLError as error:
            line = min(_problem_line(error), len(lines) - 1)
            if _TAB_IN_INDENT.match(lines[line]):
                lines = _replace_tabs(lines, file, diagnostics)
                continue
            mistake = _cut_out_value(lines, error, file)
            if mistake.where.line in unreadable or len(unreadable) == limits.SYNTAX_ERRORS:
                raise mistake from None
            unreadable[mistake.where.line] = mistake
            diagnostics.mistakes.append(mistake)
        else:
            diagnostics.mistakes += attempt.mistakes
            return document


def _events(lines: list[str]) -> Iterator[yaml.Event]:
    events: Iterator[yaml.Event] = yaml.parse("\n".join(lines), Loader=PARSER)
    return events


def _problem_line(error: yaml.MarkedYAMLError) -> int:
    """Counted from 0, as are all lines here that are not in a Location."""
    return error.problem_mark.line if error.problem_mark else 0


def _first_error(lines: list[str]) -> yaml.MarkedYAMLError | None:
    try:
        Composer(_events(lines), "", {}, Diagnostics()).document()
    except yaml.MarkedYAMLError as error:
        return error
    except Mistake:
        pass  # Not one of syntax: parsing the whole file reports it.
    return None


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
        error = _first_error(spaced)
        if error is None or not {_problem_line(error), _problem_line(error) - 1} & tabbed:
            return spaced
    raise mistakes[0]


def _cut_out_value(lines: list[str], error: yaml.MarkedYAMLError, file: str) -> Mistake:
    """Explains `error`, and marks the value at fault as unreadable. Raises if none is at fault."""
    problem = min(_problem_line(error), len(lines) - 1)
    # An open bracket or quote, or a key without a colon, is noticed only on a later line.
    opened = error.context_mark and "block" not in (error.context or "")
    start = min(error.context_mark.line, problem) if error.context_mark and opened else problem

    lead = _LEAD.match(lines[start])
    assert lead is not None
    value = lines[start][lead.end() :]
    end = _end_of_value(lines, start, len(lead[1]) - (0 if lead[2] else 1))
    where = Location(file, start + 1)
    if value and (lead[2] or lead[1].strip()) and _first_error(lines[start:end]):
        if problem < end and _first_error([lines[start]]) is None:
            where = Location(file, problem + 1)
        else:
            lines[start:end] = [lead[0] + UNREADABLE_TAG] + [""] * (end - start - 1)
            return Mistake(where, f"invalid YAML: {error.problem}; {_advice(value)}")
    advice = "check the indentation, and that each key has a colon and a space after it"
    raise Mistake(where, f"invalid YAML: {error.problem}; {advice}")


def _end_of_value(lines: list[str], start: int, indent: int) -> int:
    """The first line after `start` that is indented by `indent` or less."""
    ends = (n for n in range(start + 1, len(lines)) if lines[n][: indent + 1].strip())
    return next(ends, len(lines))


def _advice(value: str) -> str:
    if any(value.count(left) != value.count(right) for left, right in ("[]", "{}")):
        return "check that its brackets are closed"
    if value[0] == '"' and "\\" in value:
        return "a backslash starts an escape in double quotes, so use single quotes"
    if value[0] in "\"'":
        return "quotes must enclose the whole text, and be closed"
    if value[0] in "[{":
        return "put quotes around text that starts with a bracket and has more brackets or text"
    if "\t" in value:
        return "replace the tab with spaces"
    return "put quotes around text that has `: ` in it or starts with punctuation"
