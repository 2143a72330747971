"""A schema file and those that it includes, which together are one schema."""

from dataclasses import dataclass
from pathlib import Path

from ..diagnostics import Diagnostics, Mistake
from ..model import Source
from . import limits, nodes
from .literals import as_number
from .nodes import Node, quoted
from .syntax import parse

VERSION = 1
FILE_KEYS = ("version", "include", "dtypes", "define", "patterns", "ops")
FREE_KEY_PREFIX = "x-"
"""Top-level keys that start so are not read: they are a place for anchors."""


@dataclass(frozen=True)
class File:
    path: Path
    sections: dict[str, Node]


def read_files(path: Path, diagnostics: Diagnostics) -> list[File]:
    """Each file once, before those that it includes. Raises a mistake that leaves one unread."""
    files: dict[Path, File] = {}
    size = 0

    def read(chain: list[Path]) -> None:
        nonlocal size
        file = File(chain[-1], _sections(chain[-1], diagnostics, needs_ops=len(chain) == 1))
        files[file.path.resolve()] = file
        size += file.path.stat().st_size
        include = file.sections.get("include")
        if include is None or nodes.is_null(include):
            return
        for name in nodes.as_words(include, "`include`"):
            included = _locate(name, chain)
            if included.resolve() in files:
                continue
            if len(files) == limits.FILES or size + included.stat().st_size > limits.FILE_BYTES:
                limit = f"{limits.FILES} files or {limits.FILE_BYTES >> 20} MiB"
                raise Mistake(name.where, f"with this, the schema is over the limit of {limit}")
            read([*chain, included])

    read([path])
    return list(files.values())


def _locate(name: Source, chain: list[Path]) -> Path:
    """`chain` leads from the first file to the one that has `name`."""
    path = chain[-1].parent / name.text
    try:
        if path.exists() and not path.is_file():
            raise Mistake(name.where, f"cannot include {quoted(name.text)}: it is not a file")
        path.open("rb").close()
    except OSError as error:
        cause = f"cannot include {quoted(name.text)}: {error.strerror} ({path})"
        raise Mistake(name.where, cause) from None
    for k, outer in enumerate(chain):
        if path.samefile(outer):
            cycle = " -> ".join(step.name for step in [*chain[k:], path])
            raise Mistake(name.where, f"{quoted(name.text)} includes itself: {cycle}")
    return path


def _sections(path: Path, diagnostics: Diagnostics, *, needs_ops: bool) -> dict[str, Node]:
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
    if needs_ops and not ({"ops", "include"} & fields.values.keys() or fields.strays):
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
