"""Each thread has its own buffer wherever there are threads, whatever the compiler claims."""

import subprocess
from pathlib import Path

import pytest

INCLUDE = Path(__file__).resolve().parents[2] / "bindings/executorch/include"
SOURCE = """
#include <opweave/executorch/room.hpp>
int *room(std::size_t count) { return opweave::detail::Room<int>(count).data(); }
"""


def uses_thread_local_storage(*compiler):
    command = [*compiler, "-std=c++17", "-w", f"-I{INCLUDE}", "-xc++", "-S", "-o-", "-"]
    return ".tbss" in subprocess.check_output(command, input=SOURCE, text=True)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_hosted_build_has_a_buffer_for_each_thread(compiler):
    assert uses_thread_local_storage(compiler, "-U__STDCPP_THREADS__")  # As in GCC 10.


def test_a_bare_metal_build_needs_no_thread_local_storage():
    (headers,) = Path("/usr/include/newlib/c++").iterdir()
    folders = (headers, headers / "arm-none-eabi", "/usr/include/newlib")
    includes = [f"-isystem{folder}" for folder in folders]
    assert not uses_thread_local_storage("clang++", "--target=arm-none-eabi", *includes)
