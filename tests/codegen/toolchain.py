"""Generates a library into a folder, and has the C and C++ compilers check it."""

import os
import re
import subprocess

from schema_text import ROOT, write

from codegen.generate import generate
from codegen.writer import apply_changes, find_changes

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wundef", "-Werror"]


def generate_into(folder, text, name="my"):
    return write_files(folder, generate(write(folder, text), name))


def write_files(folder, files):
    """Also writes a config.h, with every option on."""
    apply_changes(folder / "out", find_changes(folder / "out", files))
    config = (ROOT / "cmake/config.h.in").read_text().replace("@OPWEAVE_MAX_RANK@", "16")
    config = re.sub(r"#cmakedefine01 (\w+)", r"#define \1 1", re.sub(r"@\w+@", "1U", config))
    (folder / "opweave").mkdir(exist_ok=True)
    write(folder, config, "opweave/config.h")
    return files


def check_c(folder, sources, *flags):
    _check(os.environ.get("CC", "cc"), folder, sources, ["-std=gnu11", "-trigraphs", *flags])


def check_cpp(folder, sources):
    _check(os.environ.get("CXX", "c++"), folder, sources, ["-std=c++20", "-x", "c++"])


def check_ops(folder, *flags):
    """Both builds of every op."""
    sources = sorted(folder.glob("out/ops/*.c"))
    check_c(folder, sources, *flags)
    check_c(folder, sources, "-DOW_REFERENCE", *flags)


def _check(compiler, folder, sources, flags):
    assert sources
    own = ["include", "src", "generated", "generated/include", "tests/harness/include"]
    includes = [folder, folder / "out/include", *(ROOT / path for path in own)]
    command = [compiler, "-fsyntax-only", *WARNINGS, *flags, *(f"-I{path}" for path in includes)]
    result = subprocess.run([*command, *sources], capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stderr[:6000]
