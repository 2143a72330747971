"""Compiles generated C against the runtime that the package carries, and keeps the results."""

import functools
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from . import _native
from ._native import Error

PREFIX = Path(_native.__file__).parent
"""An install of opweave: it has the headers, the library and the CMake package."""

_RUNTIME = PREFIX / "lib" / "libopweave.a"

# As in cmake/add_ops.cmake.
_FLAGS = (
    *("-fPIC", "-fvisibility=hidden", "-ffunction-sections", "-fdata-sections"),
    *("-ffp-contract=off", "-fno-fast-math", "-fno-math-errno", "-fno-defer-pop"),
    *("-I.", "-Iinclude", f"-I{PREFIX / 'include'}", f"-I{PREFIX / 'src'}"),
)
_DROP_UNUSED = "-Wl,-dead_strip" if sys.platform == "darwin" else "-Wl,--gc-sections"


@dataclass(frozen=True)
class _Language:
    name: str
    standard: str
    variable: str
    compilers: tuple[str, str, str]
    """The system's, GCC's and Clang's."""


_C = _Language("C", "gnu11", "CC", ("cc", "gcc", "clang"))
_CXX = _Language("C++", "c++17", "CXX", ("c++", "g++", "clang++"))


@dataclass(frozen=True)
class Unit:
    """A C or C++ file among the generated ones, or an absolute path."""

    source: str
    flags: tuple[str, ...]


def compiled(
    files: dict[str, str], units: Sequence[Unit], shared: bool, libraries: Sequence[Path] = ()
) -> Path:
    """The cached program or shared library of `units`, which are compiled amid `files`."""
    compiler = _compiler(_CXX if any(unit.source.endswith(".cpp") for unit in units) else _C)
    link = [*["-shared"] * shared, *map(str, libraries)]
    recipe = (_runtime_digest(), compiler, _FLAGS, sorted(files.items()), units, link)
    name = hashlib.sha256(ascii(recipe).encode()).hexdigest()[:32] + (".so" if shared else "")
    target = _cache() / name
    try:
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            # It appears whole or not at all, so processes that race do no harm.
            with tempfile.TemporaryDirectory(prefix="building-", dir=target.parent) as folder:
                _make(compiler, Path(folder), files, units, link).replace(target)
    except OSError as error:
        raise Error(f"cannot build in {target.parent}, which OPWEAVE_CACHE sets: {error}") from None
    return target


def _make(
    compiler: list[str], folder: Path, files: dict[str, str], units: Sequence[Unit], link: list[str]
) -> Path:
    def run(*arguments: str) -> None:
        command = [*compiler, *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
        if done.returncode != 0:
            raise Error(f"the compiler failed: {shlex.join(command)}\n{done.stderr}".rstrip())

    def compile_unit(number: int, unit: Unit) -> str:
        run(*_FLAGS, *unit.flags, "-c", unit.source, "-o", f"{number}.o")
        return f"{number}.o"

    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compile_unit, range(len(units)), units))
    run(*objects, *link, str(_RUNTIME), "-lm", _DROP_UNUSED, "-o", "linked")
    return folder / "linked"


def _compiler(language: _Language) -> list[str]:
    chosen = shlex.split(os.environ.get(language.variable, ""))
    for program, *options in [chosen] if chosen else [[name] for name in language.compilers]:
        if path := shutil.which(program):
            return [str(Path(path).absolute()), *options, f"-std={language.standard}"]
    missing = "none is on the PATH"
    if chosen:
        missing = f"{language.variable} names {chosen[0]}, which was not found"
    gcc = language.compilers[1]
    raise Error(
        f"this needs a {language.name} compiler, but {missing}. Install GCC or Clang: "
        f"`apt install {gcc}`, `dnf install {gcc}`, or on macOS `xcode-select --install`"
    )


def _cache() -> Path:
    if folder := os.environ.get("OPWEAVE_CACHE"):
        return Path(folder).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "opweave"


@functools.cache
def _runtime_digest() -> str:
    digest = hashlib.sha256()
    for path in (_RUNTIME, *sorted([*PREFIX.rglob("*.[ch]"), *PREFIX.rglob("*.hpp")])):
        digest.update(path.read_bytes())
    return digest.hexdigest()
