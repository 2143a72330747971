"""The `opweave` command: the generator's, and the parts that need compiled kernels."""

import argparse
import functools
from collections.abc import Sequence
from pathlib import Path

from ._compiler import PREFIX
from ._explain import describe_call, draw_call
from ._native import Error
from ._profile import profile
from ._reference import Reference
from ._testing import run_tests
from .codegen import cli


def main(argv: Sequence[str] | None = None) -> int:
    parser, commands = cli.make_parser()

    command = commands.choices["explain"]
    command.add_argument(
        "arguments",
        nargs="*",
        metavar="ARGUMENT",
        help="those of a call, to see its plan and speed: a Python expression or NAME=expression, "
        "in which `uint8[3, 64, 64]` is an array",
    )
    command.add_argument("--svg", type=Path, metavar="FILE", help="draw where the elements go")
    command.set_defaults(run=_explain)

    command = commands.add_parser("test", help="compile a schema file's ops and run their tests")
    command.add_argument("schema", type=Path, metavar="FILE", help="the schema file")
    command.add_argument("ops", nargs="*", metavar="OP", help="the ops to test (default: all)")
    command.add_argument(
        "--reference",
        metavar="SOURCE[:FUNCTION]",
        help="also compare values with a function in a Python file or module (default: the one "
        "that is named after each op)",
    )
    command.add_argument(
        "--torch", action="store_true", help="give the reference PyTorch tensors, not NumPy arrays"
    )
    count = functools.partial(_at_least, 1)
    command.add_argument("--calls", type=count, default=200, help="valid random calls of each op")
    seed = functools.partial(_at_least, 0)
    command.add_argument("--seed", type=seed, default=1, help="choose other random calls")
    command.set_defaults(run=_test)

    command = commands.add_parser("profile", help="show where an ExecuTorch program's time goes")
    command.add_argument("program", type=Path, metavar="FILE", help="the .pte file")
    command.add_argument("--method", default="forward", help="the one to run (default: forward)")
    command.add_argument("--runs", type=count, default=10, help="how often (default: 10)")
    command.set_defaults(run=lambda given: print(profile(given.program, given.method, given.runs)))

    command = commands.add_parser("where", help="print the prefix of the headers and CMake package")
    command.set_defaults(run=lambda _: print(PREFIX))

    # argparse would not go on with a list of positional arguments after an option.
    arguments, later = parser.parse_known_args(argv)
    listed = vars(arguments).get("arguments", vars(arguments).get("ops"))
    if listed is not None and not any(word.startswith("--") for word in later):
        listed += later
    elif later:
        parser.error(f"unrecognized arguments: {' '.join(later)}")
    return cli.run(arguments, Error)


def _at_least(least: int, text: str) -> int:
    if not text.isdecimal() or not least <= int(text) < 2**63:
        raise argparse.ArgumentTypeError(f"must be a whole number from {least}, not {text}")
    return int(text)


def _explain(arguments: argparse.Namespace) -> None:
    ops = cli.explain(arguments)
    if not arguments.arguments and not arguments.svg:
        return
    if len(ops) > 1:
        raise Error(f"name one of {', '.join(op.entry.name for op in ops)} for the call")
    if arguments.svg:
        picture = draw_call(arguments.schema, ops[0].entry, arguments.arguments)
        arguments.svg.write_text(picture, encoding="utf-8")
        print(f"\nWrote {arguments.svg}")
    if arguments.arguments:
        print(f"\n{describe_call(arguments.schema, ops[0].entry, arguments.arguments)}")


def _test(arguments: argparse.Namespace) -> None:
    ops = cli.compile_file(arguments.schema)
    if arguments.ops:
        ops = [op for name in arguments.ops for op in cli.find_ops(ops, name, arguments.schema)]
    entries = [op.entry for op in ops]
    reference = None
    if arguments.reference:
        reference = Reference(arguments.reference, entries, arguments.torch)
    run_tests(arguments.schema, entries, reference, arguments.seed, arguments.calls)
