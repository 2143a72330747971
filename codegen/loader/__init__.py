"""Loads a schema file into the model.

decoding -> syntax and composer -> nodes -> files -> dtype sets, definitions and patterns -> entries
"""

from pathlib import Path

from ..diagnostics import Diagnostics, Mistake
from ..model import Entry, Schema
from . import nodes
from .definitions import drop_users_of_broken, read_definitions
from .dtype_sets import read_dtype_sets
from .entries import EntryReader
from .files import File, read_files
from .names import report_collisions
from .nodes import Node, Pair
from .patterns import read_patterns
from .scope import Scope

SHIPPED_SCHEMA = Path(__file__).resolve().parents[2] / "ops.yaml"


def is_shipped(path: Path) -> bool:
    return path.resolve() == SHIPPED_SCHEMA.resolve()


def load(path: Path, diagnostics: Diagnostics) -> Schema:
    """Reports the file's mistakes, and leaves out the entries that they keep from being compiled.

    Raises OSError if the file cannot be read.
    """
    prelude, inherited = None, Scope()
    try:
        if not is_shipped(path):
            shipped = read_files(SHIPPED_SCHEMA, diagnostics)
            for file in shipped:
                file.sections.pop("ops", None)
            prelude, inherited = _schema(shipped, None, inherited, diagnostics)
        return _schema(read_files(path, diagnostics), prelude, inherited, diagnostics)[0]
    except Mistake as mistake:
        diagnostics.mistakes.append(mistake)
        return Schema((str(path),), {}, {}, (), None)


def _schema(
    files: list[File], prelude: Schema | None, inherited: Scope, diagnostics: Diagnostics
) -> tuple[Schema, Scope]:
    def sections(key: str) -> list[Node]:
        return [file.sections[key] for file in files if key in file.sections]

    def pairs(key: str) -> list[Pair]:
        found: dict[str, Pair] = {}
        for pair in (p for section in sections(key) for p in nodes.as_pairs(section, f"`{key}`")):
            if (first := found.setdefault(pair.key, pair)) is not pair:
                message = f"{nodes.quoted(pair.key)} is already defined at {first.where}"
                diagnostics.report(pair.where, message)
        return list(found.values())

    own_sets = read_dtype_sets(pairs("dtypes"), inherited.sets, diagnostics)
    sets = {**inherited.sets, **own_sets}
    definitions = read_definitions(pairs("define"), diagnostics)
    drop_users_of_broken(definitions)
    scope = Scope(
        sets=sets,
        definitions={**inherited.definitions, **definitions.sound},
        broken_definitions=frozenset(definitions.broken),
        patterns=read_patterns(pairs("patterns"), inherited.patterns, sets, diagnostics),
    )
    items = [item for section in sections("ops") for item in nodes.as_list(section, "`ops`")]
    names = tuple(str(file.path) for file in files)
    entries = _entries(items, scope, diagnostics)
    return Schema(names, own_sets, definitions.sound, entries, prelude), scope


def _entries(items: list[Node], scope: Scope, diagnostics: Diagnostics) -> tuple[Entry, ...]:
    reader = EntryReader(scope, diagnostics)
    entries: list[tuple[Entry, bool]] = []
    for item in items:
        with diagnostics.recovering():
            if read := reader.read(item):
                entries.append(read)
    report_collisions((entry for entry, _ in entries), diagnostics)
    return tuple(entry for entry, compilable in entries if compilable)
