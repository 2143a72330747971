"""Loads a schema file into the model.

decoding -> syntax and composer -> nodes -> dtype sets, definitions and patterns -> entries
"""

from pathlib import Path

from ..diagnostics import Diagnostics, Location, Mistake
from ..model import Entry, Schema
from . import nodes
from .definitions import drop_users_of_broken, read_definitions
from .dtype_sets import read_dtype_sets
from .entries import EntryReader
from .literals import as_number
from .names import report_collisions
from .nodes import Node, Pair
from .patterns import read_patterns
from .scope import Scope
from .syntax import parse

VERSION = 1
FILE_KEYS = ("version", "dtypes", "define", "patterns", "ops")
FREE_KEY_PREFIX = "x-"
"""Top-level keys that start so are not read: they are a place for anchors."""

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
            shipped = _sections(SHIPPED_SCHEMA, diagnostics)
            shipped.pop("ops", None)
            prelude, inherited = _schema(SHIPPED_SCHEMA, shipped, None, inherited, diagnostics)
        return _schema(path, _sections(path, diagnostics), prelude, inherited, diagnostics)[0]
    except Mistake as mistake:
        diagnostics.mistakes.append(mistake)
        return Schema(str(path), {}, {}, (), None)


def _sections(path: Path, diagnostics: Diagnostics) -> dict[str, Node]:
    document = parse(path, diagnostics)
    pairs = nodes.as_pairs(document, "the file", "a mapping with the keys `version` and `ops`")
    pairs = [pair for pair in pairs if not pair.key.startswith(FREE_KEY_PREFIX)]
    note = f", and a key for anchors starts with `{FREE_KEY_PREFIX}`"
    fields = nodes.as_fields(pairs, FILE_KEYS, "the file", diagnostics, note)
    if "version" in fields.values:
        with diagnostics.recovering():
            _check_version(fields.values["version"])
    else:
        diagnostics.report(document.where, f"the file needs `version: {VERSION}`")
    if "ops" not in fields.values and not fields.strays:
        diagnostics.report(document.where, "the file needs `ops`, the list of its ops")
    return fields.values


def _check_version(node: Node) -> None:
    version = as_number(node, "`version`", str(VERSION))
    if isinstance(version, int | float) and version > VERSION:
        raise Mistake(
            node.where,
            f"version {version} is newer than this opweave, which reads version {VERSION}; "
            "upgrade opweave",
        )
    if version != VERSION or isinstance(version, bool):
        raise nodes.mismatch(node, "`version`", str(VERSION))


def _schema(
    path: Path,
    sections: dict[str, Node],
    prelude: Schema | None,
    inherited: Scope,
    diagnostics: Diagnostics,
) -> tuple[Schema, Scope]:
    nothing = nodes.Scalar(Location(str(path), 1), "", plain=True)

    def pairs(key: str) -> list[Pair]:
        return nodes.as_pairs(sections.get(key, nothing), f"`{key}`")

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
    entries = _entries(nodes.as_list(sections.get("ops", nothing), "`ops`"), scope, diagnostics)
    return Schema(str(path), own_sets, definitions.sound, entries, prelude), scope


def _entries(items: list[Node], scope: Scope, diagnostics: Diagnostics) -> tuple[Entry, ...]:
    reader = EntryReader(scope, diagnostics)
    entries: list[tuple[Entry, bool]] = []
    for item in items:
        with diagnostics.recovering():
            if read := reader.read(item):
                entries.append(read)
    report_collisions((entry for entry, _ in entries), diagnostics)
    return tuple(entry for entry, compilable in entries if compilable)
