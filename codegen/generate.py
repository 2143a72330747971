"""The whole way from a schema file to the text of every generated file."""

from pathlib import Path

from . import compiler, kernels, loader
from .cmake_lists import render_cmake
from .diagnostics import Diagnostics
from .executorch_stubs import render_executorch
from .library import Library
from .loader.names import report_taken_symbols
from .op_tests import render_op_tests
from .python_stubs import render_python
from .render import Files


def compile_library(path: Path, name: str) -> tuple[Library, list[compiler.Op]]:
    """Raises SchemaError with all of the file's mistakes, if it has any."""
    diagnostics = Diagnostics()
    library = Library(loader.load(path, diagnostics), name)
    report_taken_symbols(library, diagnostics)
    ops = compiler.compile_schema(library.schema, diagnostics)
    diagnostics.raise_if_any()
    return library, list(ops)


def generate(path: Path, name: str) -> Files:
    library, ops = compile_library(path, name)
    files = compiler.render_ops(library, ops)
    files |= render_cmake(library)
    files |= render_op_tests(library)
    files |= render_python(library)
    files |= render_executorch(library)
    if library.shipped:
        files |= kernels.render_kernels()
    return files
