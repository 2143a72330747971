"""Each reducer's kernels, for every variant and instruction set, against NumPy."""

import ctypes
import math

import numpy as np
import pytest
from native import NAMES, ROOT, Kernels, Padded, build, call, draw

FOLDS = {"sum": np.sum, "product": np.prod, "max": np.max, "min": np.min}
FOLDS |= {"any": np.any, "all": np.all, "argmax": np.max, "argmin": np.min}
LENGTHS = (1, 2, 3, 7, 8, 9, 17, 33, 64, 131, 2500)


class Variant(ctypes.Structure):
    _fields_ = (
        ("computes", ctypes.c_uint64),
        ("element", ctypes.c_uint8),
        ("accumulator", ctypes.c_uint8),
        ("identity", ctypes.c_void_p),
        ("along", Kernels),
        ("across", Kernels),
    )


class Reducer(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("locates", ctypes.c_bool),
        ("variant_count", ctypes.c_uint8),
        ("variants", ctypes.POINTER(Variant)),
    )


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    sources = sorted(ROOT.glob("generated/kernels/reduce/*.c"))
    return build(tmp_path_factory.mktemp("reducers"), sources)


def kernels(built, name):
    library, isas = built
    reducer = Reducer.in_dll(library, f"owi_reducer_{name}")
    assert reducer.locates == name.startswith("arg")
    for variant in reducer.variants[: reducer.variant_count]:
        for axis, table in enumerate((variant.across, variant.along)):
            yield from ((variant, axis, kernel) for kernel in {table[isa] for isa in isas})


def reduce(variant, axis, kernel, matrix):
    """In two calls, the later elements first. Positions step by 1 down and by 10,000 across."""
    dtype, count = np.dtype(NAMES[variant.accumulator]), matrix.shape[1 - axis]
    identity = np.frombuffer(ctypes.string_at(variant.identity, dtype.itemsize), dtype)
    totals = Padded(np.tile(identity, (1, count)))
    positions = Padded(np.full((1, count), np.iinfo(np.int64).max))
    steps, middle = (1, 10_000), matrix.shape[axis] // 2
    for start, half in zip((middle, 0), np.split(matrix, [middle], axis)[::-1], strict=True):
        if half.size:
            rows = Padded(half)
            parameters = (ctypes.c_int64 * 6)(*half.shape, rows.stride, -5, *steps)
            origin = 5 + start * steps[axis]
            call(kernel, [totals.address, rows.address, positions.address, origin], parameters)
    others = np.arange(count) * steps[1 - axis]
    return totals.read()[0], (positions.read()[0] - others) / steps[axis]


@pytest.mark.parametrize("name", FOLDS)
def test_kernels_fold_their_rows(built, name):
    random = np.random.default_rng(0)
    for variant, axis, kernel in kernels(built, name):
        element, total = NAMES[variant.element], NAMES[variant.accumulator]
        for length in LENGTHS:
            reduced = min(length, 33) if name == "product" else length
            shape = (reduced, random.choice(LENGTHS[:-1]))
            matrix = draw(random, shape, element, odd=1 / reduced)
            if element == "bool":
                matrix = (random.random(shape) < 1 / reduced) != (name in ("all", "min"))
            elif name == "sum" and "float" in element:
                matrix[np.abs(matrix) == matrix.dtype.type(1e30)] = 1
            matrix[:, 0] = matrix[0, 0]  # Ties, at times of NaN or of the identity.
            matrix = matrix.T if axis else matrix
            totals, positions = reduce(variant, axis, kernel, matrix)
            with np.errstate(all="ignore"):
                expected = FOLDS[name](matrix.astype(total), axis)
            if name in ("sum", "product") and total == "float64":
                np.testing.assert_allclose(totals, expected, 1e-12, 1e-11 * (name == "sum"))
            else:
                np.testing.assert_array_equal(totals, expected)
            if name.startswith("arg"):
                np.testing.assert_array_equal(positions, getattr(np, name)(matrix, axis))


def test_a_long_float32_sum_is_as_good_as_float32_can_hold(built):
    column = np.random.default_rng(0).normal(1000, 1, (300_000, 1)).astype(np.float32)
    exact = math.fsum(column[:, 0].tolist())
    for variant, axis, kernel in kernels(built, "sum"):
        if NAMES[variant.element] == "float32":
            totals, _ = reduce(variant, axis, kernel, column.T if axis else column)
            assert totals[0] == pytest.approx(exact, rel=1e-12)
