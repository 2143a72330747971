"""The package as pip installs it from an sdist, a wheel and a git URL, away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
FLIP = "import numpy, opweave; print(opweave.ops.flip(numpy.arange(3), [0]))"
# At the same place in each copy of the source, so that ccache compiles it only once.
BUILD_DIR = "--config-settings=build-dir=build-ci/package/cmake"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("install")


@pytest.fixture(scope="module")
def run(folder):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"TMPDIR": str(folder), "CCACHE_BASEDIR": str(folder)}
    if shutil.which("ccache"):
        environment |= {
            f"CMAKE_{language}_COMPILER_LAUNCHER": "ccache" for language in ("C", "CXX")
        }

    def run(*command, status=0, **variables):
        done = subprocess.run(
            command, cwd=folder, env=environment | variables, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture(scope="module")
def sdist(folder, run):
    run(sys.executable, "-m", "build", "--sdist", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("opweave-*.tar.gz"))


@pytest.fixture(scope="module")
def programs(folder, run, sdist):
    """Those of a new environment, with a wheel that was built from the sdist in isolation."""
    run(*PIP, "wheel", "--no-deps", "--no-cache-dir", BUILD_DIR, sdist)
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    programs = folder / "venv" / "bin"
    wheel = next(folder.glob("opweave-*.whl"))
    run(*PIP, "--python", programs / "python", "install", "--no-compile", wheel)
    return programs


def test_the_kernels_run(run, programs):
    assert run(programs / "python", "-c", FLIP) == "[2 1 0]\n"


def test_bfloat16_in_numpy_asks_for_ml_dtypes(run, programs):
    code = "import opweave; opweave.ops.zeros([1], out_dtype='bfloat16')"
    assert "ml_dtypes" in run(programs / "python", "-c", code, status=1).splitlines()[-1]


def test_both_commands_run(run, programs, folder):
    explanation = run(programs / "opweave", "explain", "flip")
    assert "affine" in explanation
    assert run(programs / "python", "-m", "opweave", "explain", "flip") == explanation
    assert "missing.yaml" in run(
        programs / "python", "-m", "opweave", "check", "missing.yaml", status=1
    )


def test_the_installed_generator_writes_what_the_checkouts_does(run, programs, folder):
    (schema,) = folder.glob("venv/lib/*/site-packages/opweave/ops.yaml")
    run(programs / "opweave", "generate", schema, "--out", ROOT / "generated", "--check")
    run(
        programs / "opweave", "generate", ROOT / "tests/python/own_ops/my_ops.yaml", "--out", "mine"
    )
    assert (folder / "mine" / "include" / "my_ops.h").exists()


def test_ops_are_built_and_called(run, programs):
    schema = ROOT / "tests/python/own_ops/my_ops.yaml"
    code = f"import numpy, opweave; print(opweave.build('{schema}').swap_halves(numpy.arange(2)))"
    assert run(programs / "python", "-c", code) == "[1 0]\n"


def test_a_cmake_project_finds_the_package_and_its_python(run, programs, folder):
    prefix = run(programs / "opweave", "where").strip()
    run("cmake", "-S", ROOT / "examples/custom_ops", "-B", "own", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert f"OPWEAVE_PYTHON:STRING={programs}" in (folder / "own/CMakeCache.txt").read_text()
    run("cmake", "--build", "own", "--target", "upscale")
    run(folder / "own" / "upscale")


def test_a_git_url_installs_even_without_openmp(run, sdist, folder):
    shutil.unpack_archive(sdist, folder)
    repository = folder / sdist.name.removesuffix(".tar.gz")
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=Import"]):
        run(*git, *command)
    no_openmp = "--config-settings=cmake.define.CMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON"
    options = ["--no-deps", "--no-build-isolation", "--no-cache-dir", BUILD_DIR, no_openmp]
    run(*PIP, "install", *options, "--target", "site", f"git+{repository.as_uri()}")

    assert run(sys.executable, "-c", FLIP, PYTHONPATH="site") == "[2 1 0]\n"
    threads = "import opweave; opweave.set_num_threads(1); opweave.set_num_threads(2)"
    assert "without OpenMP" in run(sys.executable, "-c", threads, status=1, PYTHONPATH="site")
