"""The whole way from a schema file to the text of every generated file."""

import warnings
from pathlib import Path

from . import compiler, kernels, loader
from .diagnostics import Diagnostics
from .executorch_stubs import render_executorch
from .library import Library
from .loader.names import report_taken_symbols
from .op_tests import render_op_tests
from .python_stubs import render_python
from .render import Files


def compile_library(
    path: Path, name: str, *, strict: bool = True
) -> tuple[Library, list[compiler.Op]]:
    """Raises SchemaError with all of the file's mistakes, if it has any.

    Unless it is `strict`, it only warns of those that the first release let pass.
    """
    diagnostics = Diagnostics()
    library = Library(loader.load(path, diagnostics), name)
    report_taken_symbols(library, diagnostics)
    ops = compiler.compile_schema(library.schema, diagnostics)
    if strict or diagnostics.mistakes:
        diagnostics.mistakes += diagnostics.slips
    diagnostics.raise_if_any()
    for slip in diagnostics.slips:
        warnings.warn_explicit(slip.message, SyntaxWarning, slip.where.file, slip.where.line)
    return library, list(ops)


def generate(path: Path, name: str) -> Files:
    library, ops = compile_library(path, name, strict=False)
    files = compiler.render_ops(library, ops)
    files |= render_op_tests(library)
    files |= render_python(library)
    files |= render_executorch(library)
    if library.shipped:
        files |= kernels.render_kernels()
    return files
