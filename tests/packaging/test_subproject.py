"""As a part of another project, opweave adds a library and nothing else."""

import json
import shlex

import pytest
from projects import (
    CONSUMER,
    ROOT,
    SMALL,
    WITH_PYTHON,
    WITHOUT_PYTHON,
    build,
    configure,
    copy_checkout,
    ctest,
    run,
    symbols,
)

COMPUTING_OP = """version: 1
ops:
  - schema: "mine::successor.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    like: activation
    compute: out[i] = self[i] + 1
"""


def flags_for(folder, file):
    commands = json.loads((folder / "compile_commands.json").read_text())
    command = next(entry["command"] for entry in commands if entry["file"].endswith(file))
    return {word for word in shlex.split(command) if word.startswith("-")} - {"-o", "-c"}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = copy_checkout(tmp_path_factory.mktemp("repository"))
    run("git", "init", "--initial-branch=main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test", "commit", "-m", "all", cwd=folder)
    return folder


def test_fetch_content_needs_no_python_and_adds_no_tests(repository, tmp_path):
    route = ["-DROUTE=FetchContent", f"-DOPWEAVE_URL={repository.as_uri()}"]
    options = ["-DBUILD_SHARED_LIBS=ON", "-DCMAKE_BUILD_TYPE=Debug", WITHOUT_PYTHON]
    configure(CONSUMER, tmp_path, *route, *options, *SMALL)
    build(tmp_path)
    assert "0 tests failed out of 3" in ctest(tmp_path)
    assert list(tmp_path.rglob("libopweave.so"))


def test_add_subdirectory_serves_own_ops(tmp_path):
    options = [f"-DOPWEAVE_CHECKOUT={ROOT}", "-DOWN_OPS=ON", "-DCMAKE_BUILD_TYPE=Debug"]
    configure(CONSUMER, tmp_path, *options, WITH_PYTHON, *SMALL, compiler="clang")
    build(tmp_path)
    assert "0 tests failed out of 5" in ctest(tmp_path)

    run("cmake", "--install", tmp_path, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def test_own_ops_may_compute_where_no_shipped_one_does(tmp_path):
    (tmp_path / "mine.yaml").write_text(COMPUTING_OP)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(mine C)\nenable_testing()\n"
        f'add_subdirectory("{ROOT}" opweave)\nopweave_add_ops(mine SCHEMA mine.yaml TESTS)\n'
    )
    # Optimised, so that nothing before the runtime needs libm, and the linker would drop it.
    configure(tmp_path, tmp_path / "build", "-DCMAKE_C_FLAGS=-O1", WITH_PYTHON, *SMALL)
    build(tmp_path / "build")
    assert "0 tests failed out of 1" in ctest(tmp_path / "build")


def test_kernels_are_optimised_and_no_flag_leaks(tmp_path):
    configure(CONSUMER, tmp_path, f"-DOPWEAVE_CHECKOUT={ROOT}", WITHOUT_PYTHON)
    assert "-O3" in flags_for(tmp_path, "ops/flip.c")
    headers = (ROOT / "include", ROOT / "generated/include", tmp_path / "opweave/include")
    for file in ("consumer/app.c", "consumer/app.cpp"):
        assert flags_for(tmp_path, file) == {f"-I{folder}" for folder in headers}


@pytest.mark.parametrize(("compiler", "flag"), [("gcc", "-Ofast"), ("clang", "-ffast-math")])
def test_a_parents_fast_math_changes_no_result(compiler, flag, tmp_path):
    options = [f"-DOPWEAVE_CHECKOUT={ROOT}", "-DOWN_OPS=ON", f"-DCMAKE_C_FLAGS=-O1 {flag} -Werror"]
    few = ["-DOPWEAVE_OPS=copy_", "-DOPWEAVE_DTYPES=float32;bool", "-DOPWEAVE_SIMD=OFF"]
    configure(CONSUMER, tmp_path, *options, *few, WITH_PYTHON, compiler=compiler)
    build(tmp_path, "fast_math", "right")
    ctest(tmp_path, "-R", "fast_math")
    assert {"-fno-fast-math", "-ffp-contract=off"} <= flags_for(tmp_path, "ops/rotate.c")
    assert "set_fast_math" not in symbols(tmp_path / "libright.so")
