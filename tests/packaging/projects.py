"""Copies, configures and builds projects as a user would."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CONSUMER = Path(__file__).with_name("consumer")

CXX_OF = {"gcc": "g++", "clang": "clang++"}
WITH_PYTHON = f"-DOPWEAVE_PYTHON={sys.executable}"
WITHOUT_PYTHON = "-DOPWEAVE_PYTHON=/no/python"  # Configuring fails if it looks for one.
SMALL = ["-DOPWEAVE_OPS=flip;tile_crop", "-DOPWEAVE_SIMD=OFF"]

NEW_OP = """
  - schema: "mine::every_other.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {out: self}
    checks:
      - self.rank == 1: self must be a vector
    shape: "[ceil_div(self.shape[0], 2)]"
    copy: out[i] = self[2 * i[0]]
    examples:
      - {self: [1, 2, 3], out: [1, 3]}
"""


def run(*command, fails=False, **options):
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert (done.returncode != 0) == fails, done.stdout
    return done.stdout


def copy_checkout(to):
    """Copies the files that a clone would have."""
    for name in run("git", "ls-files", "-z", cwd=ROOT).split("\0")[:-1]:
        (to / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, to / name)
    return to


def configure(source, folder, *options, compiler="gcc", generator="Ninja", fails=False):
    compilers = [f"-DCMAKE_C_COMPILER={compiler}", f"-DCMAKE_CXX_COMPILER={CXX_OF[compiler]}"]
    command = ["cmake", "-S", source, "-B", folder, "-G", generator, "--no-warn-unused-cli"]
    return run(*command, *compilers, *options, fails=fails)


def build(folder, *targets, fails=False):
    return run("cmake", "--build", folder, "-j2", "--target", *targets or ["all"], fails=fails)


def ctest(folder, *options, fails=False):
    command = ["ctest", "--test-dir", folder, "--output-on-failure", "--no-tests=error"]
    return run(*command, *options, fails=fails)


def symbols(binary, *options):
    listing = run("nm", "--defined-only", "--format=just-symbols", *options, binary)
    return set(listing.split())
