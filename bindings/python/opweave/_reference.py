"""Compares ops with Python functions, as a formula cannot be its own oracle."""

import copy
import importlib
import runpy
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import is_torch, numpy_dtype
from ._calls import call
from ._native import Error
from .codegen.model import Entry, Kind

Arguments = dict[str, Any]
"""Each of an op's inputs, by name."""

_TOLERANCES = {"float32": 1e-4, "complex64": 1e-4, "float64": 1e-7, "complex128": 1e-7}
_NARROW_TOLERANCE = 3e-2


class Reference:
    """The functions in "FILE.py" or "MODULE" that are named after `entries`, or "...:FUNCTION"."""

    def __init__(self, text: str, entries: Sequence[Entry], takes_torch: bool) -> None:
        source, _, name = text.rpartition(":") if ":" in text else (text, "", "")
        if name and len(entries) != 1:
            raise Error(f"say which op {name} is the reference of, after the schema file")
        names = _load(source)
        wanted = {entry.name: name or entry.name for entry in entries}
        self._functions = {op: names[name] for op, name in wanted.items() if name in names}
        if not self._functions:
            raise Error(f"{source} has no function called {' or '.join(wanted.values())}")
        self._torch = _import("torch") if takes_torch else None

    def compare(
        self, entry: Entry, examples: Iterable[Arguments], random_calls: Iterable[Arguments]
    ) -> bool:
        """Prints the outcome. The function may refuse a random call, but not an example."""
        function = self._functions.get(entry.name)
        if function is None:
            print(f"{entry.name}: has no reference to compare with", flush=True)
            return True
        agreed, refusals = 0, []
        for calls, may_refuse in ((examples, False), (random_calls, True)):
            for arguments in calls:
                try:
                    ours = call(entry.signature.full_name, **copy.deepcopy(arguments))
                except Error:  # Its checks read floats, which have been replaced.
                    continue
                try:
                    theirs = self._call(function, entry, arguments)
                except Exception as error:
                    refusals.append(f"the reference raised {error!r}{_show(arguments)}")
                    if not may_refuse:
                        return _fail(entry, refusals[-1])
                    continue
                many = entry.signature.has_many_results
                if difference := _difference(ours if many else [ours], theirs, entry):
                    return _fail(entry, difference + _show(arguments))
                agreed += 1
        if agreed == 0:
            return _fail(entry, refusals[0] if refusals else "no call could be compared")
        print(f"{entry.name}: agrees with the reference on {agreed} calls", flush=True)
        if refusals:
            print(
                f"  On {len(refusals)} more {refusals[0].splitlines()[0]}, or the like", flush=True
            )
        return True

    def _call(
        self, function: Callable[..., Any], entry: Entry, arguments: Arguments
    ) -> list[NDArray[Any]]:
        inputs = entry.signature.inputs
        values = {p: self._convert(p.kind, copy.deepcopy(arguments[p.name])) for p in inputs}
        args = [value for p, value in values.items() if not p.keyword_only]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            results = function(*args, **{p.name: v for p, v in values.items() if p.keyword_only})
        if results is None and entry.signature.in_place:
            results = args[0]
        return list(map(_as_numpy, results if entry.signature.has_many_results else [results]))

    def _convert(self, kind: Kind, value: Any) -> Any:
        if isinstance(value, list):
            return [self._convert(kind, item) for item in value]
        if self._torch is None:
            return numpy_dtype(value) if kind is Kind.DTYPE and value else value
        if isinstance(value, np.ndarray):
            tensor = self._torch.empty(value.shape, dtype=getattr(self._torch, value.dtype.name))
            return call("aten::copy_", tensor, value)
        named = kind in (Kind.DTYPE, Kind.MEMORY_FORMAT) and value
        return getattr(self._torch, value) if named else value


def _load(source: str) -> dict[str, Any]:
    """As Python would run it: a file can import its neighbours, and a module be in this folder."""
    is_file = source.endswith(".py")
    sys.path.insert(0, str(Path(source).absolute().parent if is_file else Path.cwd()))
    if not is_file:
        return dict(vars(_import(source)))
    try:
        return runpy.run_path(source)
    except Exception as error:
        raise Error(f"cannot load {source}: {type(error).__name__}: {error}") from None


def _import(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except Exception as error:
        raise Error(f"cannot import {module}: {type(error).__name__}: {error}") from None


def _as_numpy(value: Any) -> NDArray[Any]:
    if not is_torch(value):
        return np.asarray(value)
    array = np.empty(value.shape, numpy_dtype(str(value.dtype).removeprefix("torch.")))
    call("aten::copy_", array, value.resolve_conj().resolve_neg())
    return array


def _difference(ours: list[NDArray[Any]], theirs: list[NDArray[Any]], entry: Entry) -> str | None:
    if len(ours) != len(theirs):
        return f"there are {len(ours)} results, but the reference gives {len(theirs)}"
    for number, (actual, expected) in enumerate(zip(ours, theirs, strict=True)):
        result = f"result {number}" if entry.signature.has_many_results else "the result"
        if actual.shape != expected.shape:
            return f"{result} has shape {actual.shape}, but the reference's has {expected.shape}"
        if expected.dtype.kind in "OSU":
            return f"the reference gives {expected!r}, which is not an array of numbers"
        if (wrong := np.argwhere(~_agree(actual, expected))).shape[0]:
            at = tuple(wrong[0].tolist())
            return (
                f"{result} has {actual[at]} at {list(at)}, but the reference's has {expected[at]}"
            )
    return None


def _agree(actual: NDArray[Any], expected: NDArray[Any]) -> Any:
    """The reference's dtype may be wider, as NumPy's promotion often makes it."""
    with np.errstate(all="ignore"):
        if actual.dtype.kind in "biu":
            wraps = actual.dtype.kind != "b" and expected.dtype.kind in "iu"
            return actual == (expected.astype(actual.dtype) if wraps else expected)
        floats = [array.dtype.name for array in (actual, expected) if array.dtype.kind not in "biu"]
        tolerance = max(_TOLERANCES.get(name, _NARROW_TOLERANCE) for name in floats)
        rounded = expected if expected.dtype.kind == "c" else expected.astype(actual.dtype)
        a, b = (array.astype(np.complex128) for array in (actual, rounded))
        return np.isclose(a, b, tolerance, tolerance, equal_nan=True)


def _show(arguments: Arguments) -> str:
    return "".join(f"\n  {name} = {value!r}" for name, value in arguments.items())


def _fail(entry: Entry, report: str) -> bool:
    print(f"{entry.name}: FAILED: {report}", flush=True)
    return False
