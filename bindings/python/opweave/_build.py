"""From a schema file to loaded ops."""

import os
from pathlib import Path
from types import SimpleNamespace

from ._compiler import Unit, compiled
from ._library import load
from ._native import Error

LIBRARY_NAME = "library"
"""Nothing links with what is built here, so its C names need not differ from another's."""


def build(schema: str | os.PathLike[str]) -> SimpleNamespace:
    """Generates, compiles and loads the ops of a schema file, and returns each as a function.

    What is compiled is cached by its content. Build again after an edit: the new ops then take
    their names over in `call` and `bind`. Raises `Error` for mistakes, each with its FILE:LINE.
    """
    files = generate(Path(schema))
    return load(compiled(files, library_units(files), shared=True), LIBRARY_NAME, replace=True)


def generate(schema: Path) -> dict[str, str]:
    """The C files alone."""
    # Loading the generator would double the time that `import opweave` takes.
    from .codegen.diagnostics import SchemaError
    from .codegen.generate import generate

    try:
        files = generate(schema, LIBRARY_NAME)
    except SchemaError as error:
        raise Error(str(error)) from None
    except OSError as error:
        raise Error(f"{error.filename or schema}: {error.strerror}") from None
    return {name: text for name, text in files.items() if name.endswith((".c", ".h"))}


def library_units(files: dict[str, str]) -> list[Unit]:
    sources = (name for name in files if name.endswith(".c") and not name.startswith("tests/"))
    return [Unit(name, ("-O3",)) for name in sources]
