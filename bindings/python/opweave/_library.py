"""The ops of a registry as Python functions."""

import ctypes
import functools
import importlib
import os
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ._native import Error, Op, add_library, built_in_ops


def _function(op: Op) -> Callable[..., Any]:
    function = op.function()
    function.__name__ = function.__qualname__ = op.short_name
    function.__doc__ = f"{op.doc}\n\n{op.schema}".lstrip()
    return function


def built_in_functions() -> dict[str, Callable[..., Any]]:
    """The functions of `opweave.ops`, with the signatures and docstrings of their stubs."""
    stubs = importlib.import_module("opweave._stubs")
    functions: dict[str, Callable[..., Any]] = {}
    for op in built_in_ops:
        stub = stubs.__dict__.get(op.short_name) or stubs.__dict__[f"{op.short_name}_"]
        function = functools.wraps(stub)(_function(op))
        function.__module__ = "opweave.ops"
        functions[stub.__name__] = function
    return functions


def load_library(path: str | os.PathLike[str], name: str | None = None) -> SimpleNamespace:
    """Adds the ops of a shared library that CMake's `opweave_add_ops` built.

    `call`, `bind` and `list_ops` then know them, and the result has each as a function.
    `name` is the library's name in CMake, and is needed only if the file is not called after it.
    """
    return load(Path(path), name, replace=False)


def load(path: Path, name: str | None, replace: bool) -> SimpleNamespace:
    file = path.absolute()
    try:
        library = ctypes.CDLL(str(file))
    except OSError as error:
        raise Error(f"cannot load a library of ops: {error}") from None

    stem = file.name.partition(".")[0]
    names = [stem.removeprefix("lib"), stem] if name is None else [name]
    symbols = [f"{name}_op_registry" for name in names]
    registry = next((library[symbol] for symbol in symbols if hasattr(library, symbol)), None)
    if registry is None:
        raise Error(f"{file} has no {symbols[0]}; pass the name that opweave_add_ops was given")
    registry.restype = ctypes.c_void_p
    ops = add_library(registry(), replace)
    return SimpleNamespace(**{op.short_name: _function(op) for op in ops})
