import os
import subprocess
import sys
from pathlib import Path

import pytest
from opweave._compiler import PREFIX


@pytest.fixture(scope="session", autouse=True)
def build_cache(tmp_path_factory):
    """The tests' own, so that they compile, and leave the user's alone."""
    os.environ["OPWEAVE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def own_ops_build(tmp_path_factory):
    """A folder with the libraries of own_ops/CMakeLists.txt."""
    build = tmp_path_factory.mktemp("own_ops")
    options = ["-DCMAKE_BUILD_TYPE=Debug", f"-DOPWEAVE_PYTHON={sys.executable}"]
    options.append(f"-DCMAKE_PREFIX_PATH={PREFIX}")
    subprocess.check_call(["cmake", Path(__file__).parent / "own_ops", "-B", build, *options])
    subprocess.check_call(["cmake", "--build", build, "--parallel", "2"])
    return build
