"""The generator's part of the `opweave` command. The Python package adds to it."""

import argparse
import io
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import compiler
from .diagnostics import SchemaError, suggestion
from .generate import compile_library, generate
from .loader import SHIPPED_SCHEMA, is_shipped
from .loader.names import library_name_fault
from .model import Entry
from .writer import WriteError, apply_changes, find_changes


class CommandError(Exception):
    """The command cannot do what was asked."""


def main(argv: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0, or 1 after a message. Bad usage exits with 2."""
    return run(make_parser()[0].parse_args(argv))


def run(arguments: argparse.Namespace, other_failure: type[Exception] = CommandError) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Docs may have accents that the terminal lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments.run(arguments)
    except KeyboardInterrupt:
        message = "opweave: interrupted"
    except SchemaError as error:
        message = str(error)
    except (CommandError, WriteError, other_failure) as error:
        message = f"opweave: {error}"
    except OSError as error:
        subject = f"{error.filename}: " if error.filename else ""
        message = f"opweave: {subject}{error.strerror or error}"
    else:
        return 0
    print(message, file=sys.stderr)
    return 1


def make_parser() -> tuple[argparse.ArgumentParser, "argparse._SubParsersAction[Any]"]:
    """The parser, and its commands."""
    parser = argparse.ArgumentParser(
        prog="opweave", description="Generate tensor kernels from a schema file."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("generate", help="write a schema's C, tests, stubs and reference")
    command.add_argument("schema", type=Path, metavar="SCHEMA", help="the schema file")
    command.add_argument("--out", type=Path, required=True, metavar="DIR", help="the output folder")
    command.add_argument("--name", help="the library's C prefix (default: the file's stem)")
    command.add_argument(
        "--check", action="store_true", help="write nothing, and fail if the folder is stale"
    )
    command.set_defaults(run=_generate)

    command = commands.add_parser("check", help="report every mistake in a schema file")
    command.add_argument("schema", type=Path, metavar="FILE", help="the schema file")
    command.set_defaults(run=_check)

    command = commands.add_parser("explain", help="show an op's checks and its class of formula")
    command.add_argument(
        "op", metavar="OP", help="its short name, or its full one: `namespace::name.overload`"
    )
    command.add_argument(
        "--schema",
        type=Path,
        default=SHIPPED_SCHEMA,
        metavar="FILE",
        help="the schema file (default: the shipped ops)",
    )
    command.set_defaults(run=explain)
    return parser, commands


def _generate(arguments: argparse.Namespace) -> None:
    name = _default_name(arguments.schema) if arguments.name is None else arguments.name
    if fault := library_name_fault(name):
        raise CommandError(f"`{name}` cannot name a library: {fault}; choose another with --name")
    changes = find_changes(arguments.out, generate(arguments.schema, name))
    if not arguments.check:
        apply_changes(arguments.out, changes)
        print(f"{arguments.out}: {len(changes.written)} written, {len(changes.removed)} removed")
    elif changes.paths:
        stale = "".join(f"\n  {arguments.out / path}" for path in changes.paths)
        raise CommandError(f"these files are stale; generate them again:{stale}")


def _check(arguments: argparse.Namespace) -> None:
    count = len(compile_file(arguments.schema))
    print(f"{arguments.schema}: {count} op{'' if count == 1 else 's'}, no mistakes")


def explain(arguments: argparse.Namespace) -> list[compiler.Op]:
    """Returns the ops that it has explained."""
    found = find_ops(compile_file(arguments.schema), arguments.op, arguments.schema)
    print("\n\n".join(compiler.explain(op).rstrip("\n") for op in found))
    return found


def find_ops(ops: Sequence[compiler.Op], wanted: str, schema: Path) -> list[compiler.Op]:
    found = [op for op in ops if wanted in _exact_names(op.entry)] or [
        op for op in ops if wanted in _family_names(op.entry)
    ]
    if not found:
        known = (name for op in ops for name in _exact_names(op.entry))
        raise CommandError(f"{schema} has no op `{wanted}`{suggestion(wanted, known)}")
    return found


def compile_file(path: Path) -> list[compiler.Op]:
    """For commands that are told no library name, so that the file's stem need not make one."""
    return compile_library(path, "opweave" if is_shipped(path) else "library")[1]


def _default_name(path: Path) -> str:
    if is_shipped(path):
        return "opweave"
    if path.stem == "opweave":
        raise CommandError("`opweave` names the shipped library; choose another with --name")
    return re.sub(r"[-. ]", "_", path.stem)


def _exact_names(entry: Entry) -> tuple[str, ...]:
    full_name = entry.signature.full_name
    return entry.name, full_name, full_name.partition("::")[2]


def _family_names(entry: Entry) -> tuple[str, ...]:
    """The names that an op shares with its other overloads."""
    signature = entry.signature
    return signature.base_name, f"{signature.namespace}::{signature.base_name}"
