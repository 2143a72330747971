"""Builds kernels as a shared library, and calls them on NumPy arrays as src/run/kernel.h says."""

import ctypes
import os
import platform
import re
import subprocess
from pathlib import Path

import numpy as np

from codegen.dtypes import DTYPES

ROOT = Path(__file__).resolve().parents[2]
NAMES = {dtype.number: name for name, dtype in DTYPES.items()}
PORTABLE, AVX2, NEON, AVX512 = range(4)
ON_X86 = platform.machine() == "x86_64"
EMULATED = ["-I", Path(__file__).parent / "emulation", "-DOWI_AVX512_TARGET=", "-w"]
EMULATED += ["-flax-vector-conversions", "-Wno-psabi"]

Routine = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)
Kernels = ctypes.c_void_p * 4


def build(folder, sources):
    """The library, and the instruction sets to try. AVX-512 is emulated where the CPU lacks it, or
    if OPWEAVE_EMULATE_AVX512 is set."""
    config = (ROOT / "cmake/config.h.in").read_text().replace("@OW_BUILT_DTYPES@", "0xFFFFFFFFULL")
    config = re.sub(r"#cmakedefine01 (\w+)", r"#define \1 1", re.sub(r"@\w+@", "1", config))
    (folder / "opweave").mkdir(exist_ok=True)
    (folder / "opweave/config.h").write_text(config)
    cc = [os.environ.get("CC", "cc"), "-O1", "-fPIC", "-ffp-contract=off", "-fno-math-errno"]
    cc += ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wundef", "-Werror"]
    cc += [f"-I{path}" for path in (folder, ROOT / "include", ROOT / "src", ROOT / "generated")]

    def link(name, *inputs):
        subprocess.run([*cc, "-shared", *inputs, "-lm", "-o", folder / name], check=True)
        return ctypes.CDLL(folder / name)

    (folder / "best.c").write_text(
        "#include <opweave/context.h>\nint best(void) { return ow_default_context().isa; }\n"
    )
    best = link("best.so", folder / "best.c", *ROOT.glob("src/*/cpu.c")).best()
    emulates = best != AVX512 or os.environ.get("OPWEAVE_EMULATE_AVX512")
    objects = [folder / f"{source.stem}.o" for source in sources]
    for source, target in zip(sources, objects, strict=True):
        flags = EMULATED if emulates and source.stem == "avx512" else []
        subprocess.run([*cc, *flags, "-c", source, "-o", target], check=True)
    isas = {PORTABLE, min(best, AVX2), AVX512} if ON_X86 and best else {PORTABLE, best}
    return link("kernels.so", *objects), sorted(isas)


def call(kernel, addresses, parameters):
    Routine(kernel)((ctypes.c_void_p * len(addresses))(*addresses), ctypes.byref(parameters))


def encode(values, name):
    """As a dtype's elements. NumPy has no bfloat16, so those are uint16."""
    with np.errstate(all="ignore"):
        if name != "bfloat16":
            return np.asarray(values).astype(name)
        single = np.asarray(values).astype(np.float32)
    bits = np.where(np.isnan(single), np.float32("nan"), single).view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)


def decode(elements, name):
    return (elements.astype(np.uint32) << 16).view(np.float32) if name == "bfloat16" else elements


def draw(random, shape, name, odd=0.2):
    """Elements of which the share `odd` are zeros, extremes, infinities and NaNs."""
    if name == "bool":
        return random.random(shape) < 0.5
    if "float" in name:
        usual = random.normal(0, 3, shape).round(random.integers(0, 8))
        rare = random.choice([0, -0.0, 1, -1, 0.5, 2.5, 1e30, np.inf, -np.inf, np.nan], shape)
        return encode(np.where(random.random(shape) < odd, rare, usual), name)
    limits = np.iinfo(name)
    rare = np.array([limits.min, limits.max, limits.max // 2 + 1, 0, 1, 31, 32, 63, 64], name)
    usual = random.integers(-9, 70, shape).astype(name)
    return np.where(random.random(shape) < odd, random.choice(rare, shape), usual)


class Padded:
    """A copy of a matrix, at an odd address, with bytes around each row that must not change."""

    def __init__(self, matrix):
        rows, length = matrix.shape[0], matrix[0].nbytes
        self.bytes = np.full((rows, length + 67), 0xA5, np.uint8)
        self.inside = self.bytes[:, 3 : 3 + length]
        self.inside[:] = np.ascontiguousarray(matrix).view(np.uint8)
        self.address, self.stride = self.inside.ctypes.data, self.bytes.strides[0]
        self.dtype = matrix.dtype

    def read(self):
        assert (self.bytes[:, :3] == 0xA5).all() and (self.bytes[:, -64:] == 0xA5).all()
        return self.inside.copy().view(self.dtype)
