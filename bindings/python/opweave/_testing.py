"""`opweave test`: a schema's generated tests, and a comparison with Python functions."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ._arrays import numpy_dtype
from ._build import build, generate, library_units
from ._compiler import PREFIX, Unit, compiled
from ._native import Error
from ._reference import Arguments, Reference
from .codegen.model import Entry, TensorLiteral

_HARNESS = PREFIX / "tests" / "harness"

# Past this, a reference that rounds in another order would disagree without being wrong.
_LARGEST_FLOAT = 1e4


def run_tests(
    schema: Path, entries: Sequence[Entry], reference: Reference | None, seed: int, calls: int
) -> None:
    """Prints each op's outcome, and raises Error if any failed."""
    tester = _tester(schema)
    if reference is not None:
        build(schema)
    failed = []
    for entry in entries:
        options = [entry.signature.full_name, str(seed), str(calls)]
        passed = _run(tester, "test", *options, stdout=None).returncode == 0
        if passed and reference is not None:
            drawn = _run(tester, "draw", *options, stdout=subprocess.PIPE)
            random_calls = _random_calls(drawn.stdout.splitlines(), seed)
            passed = reference.compare(entry, _examples(entry), random_calls)
            passed &= drawn.returncode == 0
        if not passed:
            failed.append(entry)
    if failed:
        names = ", ".join(f"{entry.name} ({entry.where})" for entry in failed)
        raise Error(f"{len(failed)} of {len(entries)} failed: {names}")
    print(f"{schema}: {len(entries)} passed")


def _tester(schema: Path) -> Path:
    files = generate(schema)
    flags = ("-O1", "-DOW_REFERENCE", f"-I{_HARNESS / 'include'}")
    sources = [
        *(name for name in files if name.startswith(("ops/", "tests/")) and name.endswith(".c")),
        *map(str, [_HARNESS / "tester.c", *sorted(_HARNESS.glob("src/*.c"))]),
    ]
    # Those two are the program that runs the tests under CMocka.
    sources.remove("tests/main.c")
    sources.remove(str(_HARNESS / "src" / "main.c"))
    units = [*library_units(files), *(Unit(source, flags) for source in sources)]
    return compiled(files, units, shared=False)


def _run(tester: Path, *words: str, stdout: int | None) -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run([tester, *words], stdout=stdout)
    if done.returncode < 0:
        print(f"{words[1]}: FAILED, as its tests ended with signal {-done.returncode}", flush=True)
    return done


def _examples(entry: Entry) -> Iterator[Arguments]:
    def convert(value: object) -> object:
        if isinstance(value, TensorLiteral):
            return np.array(value.values).astype(numpy_dtype(value.dtype.name)).reshape(value.shape)
        return list(map(convert, value)) if isinstance(value, tuple) else value

    for example in entry.examples:
        if example.refusal is None:
            with suppress(ValueError):  # NumPy lacks a dtype.
                yield {name: convert(value) for name, value in example.arguments.items()}


def _random_calls(lines: Sequence[bytes], seed: int) -> Iterator[Arguments]:
    """The harness's floats have any bits, so ordinary ones take their place."""
    random = np.random.default_rng(seed)

    def convert(value: Any) -> Any:
        match value:
            case {"dtype": name, "shape": shape, "bytes": text}:
                dtype = numpy_dtype(name)
                if dtype.kind not in "biu":
                    parts = 2 * random.standard_normal((2, *shape))
                    return np.array(
                        parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0], dtype
                    )
                stored = np.frombuffer(bytes.fromhex(text), np.uint8 if name == "bool" else dtype)
                return stored.astype(dtype).reshape(shape)
            case {"real": real, "imaginary": imaginary}:
                return complex(convert(real), convert(imaginary))
            case {"float": text}:
                if not abs(number := float(text)) < _LARGEST_FLOAT:
                    raise ValueError
                return number
            case list():
                return list(map(convert, value))
        return value

    for line in lines:
        call = json.loads(line)
        with suppress(ValueError):  # A float is extreme, or NumPy lacks a dtype.
            yield {name: convert(value) for name, value in call.items()}
