"""The named values and functions of `define` and `let`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..diagnostics import Diagnostics, Mistake
from ..model import Definition, Source
from .names import check_name
from .nodes import Pair, as_expression, quoted


@dataclass
class Definitions:
    sound: dict[str, Definition] = field(default_factory=dict)
    broken: set[str] = field(default_factory=set)
    """Names whose definitions have mistakes. Whatever uses one cannot be compiled."""


def read_definitions(pairs: list[Pair], diagnostics: Diagnostics) -> Definitions:
    definitions = Definitions()
    for pair in pairs:
        try:
            found = _unpacked(pair) if _is_unpacking(pair.key) else [_definition(pair)]
        except Mistake as mistake:
            diagnostics.mistakes.append(mistake)
            definitions.broken.update(map(str.strip, defined_name(pair.key).split(",")))
            continue
        for each in found:
            if (first := definitions.sound.setdefault(each.name, each)) is not each:
                place = first.body.where.seen_from(pair.where)
                diagnostics.report(pair.where, f"`{first.name}` is already defined {place}")
    return definitions


def drop_users_of_broken(definitions: Definitions) -> None:
    """Counts as broken whatever uses a broken definition, directly or not."""
    users: dict[str, list[str]] = {}
    for name, definition in definitions.sound.items():
        for word in words_in([definition.body]):
            users.setdefault(word, []).append(name)
    pending = list(definitions.broken)
    while pending:
        for name in users.pop(pending.pop(), []):
            definitions.sound.pop(name, None)
            definitions.broken.add(name)
            pending.append(name)


def defined_name(key: str) -> str:
    return key.partition("(")[0].strip()


def words_in(sources: Iterable[Source]) -> set[str]:
    return {word for source in sources for word in re.findall(r"\w+", source.text)}


def _is_unpacking(key: str) -> bool:
    return "," in key and "(" not in key


def _unpacked(pair: Pair) -> list[Definition]:
    words = pair.key.strip().removesuffix(",").split(",")
    names = tuple(check_name(word.strip(), "a value", pair.where) for word in words)
    body = as_expression(pair.value, quoted(pair.key))
    return [Definition(name, None, body, names) for name in names]


def _definition(pair: Pair) -> Definition:
    head = re.fullmatch(r"([^()]*)(?:\(([^()]*)\))?", pair.key.strip())
    if head is None:
        raise Mistake(pair.where, f"{quoted(pair.key)} must be a `name` or a `name(a, b)`")
    name = check_name(head[1].strip(), "a value or function", pair.where)
    parameters = None
    if head[2] is not None:
        words = head[2].split(",") if head[2].strip() else []
        parameters = tuple(check_name(word.strip(), "a parameter", pair.where) for word in words)
        if len(set(parameters)) < len(parameters):
            raise Mistake(pair.where, f"two parameters of `{name}` have the same name")
    return Definition(name, parameters, as_expression(pair.value, f"`{name}`"))
