"""Each operation's kernels, for every dtype and instruction set, against NumPy."""

import ctypes
import math
from types import SimpleNamespace

import numpy as np
import pytest
from meanings import EXACT, evaluate
from native import NAMES, PORTABLE, Kernels, Padded, build, call, decode, draw, encode

from codegen.dtypes import DTYPES
from codegen.kernels.maps import Maps
from codegen.kernels.terms import OPERATIONS, Apply, Input, Literal, Sort, domain, inputs, subterms
from codegen.kernels.variants import choose_variants, wide_variant
from codegen.writer import apply_changes, find_changes

X, Y, SCALAR = Input(0), Input(1), Input(1, uniform=True)


def of(name, *operands):
    return Apply(name, tuple(Literal.of(x) if isinstance(x, int | float) else x for x in operands))


TERMS = {
    name: Apply(name, tuple(Input(k, sort) for k, sort in enumerate(operation.operands)))
    for name, operation in OPERATIONS.items()
} | {
    "same": X,
    "uniform": of("max", X, SCALAR),
    "uniform_half": of("mul", of("sub", X, Input(2)), SCALAR),
    "uniform_condition": of("select", Input(1, Sort.CONDITION, True), X, 7),
    "only_uniform": of("neg", Input(0, uniform=True)),
    "shared": of("select", of("lt", of("add", X, Y), 100), of("add", X, Y), of("sub", X, 300)),
    "beyond_a_byte": of("lt", X, 200),
    "extremes": of("select", of("gt", X, 1e300), -math.inf, of("max", of("mul", X, 1e-60), -0.5)),
    "lowest": of("bit_xor", X, -(2**63)),
}


class Variant(ctypes.Structure):
    _fields_ = (
        ("computes", ctypes.c_uint64),
        ("dtypes", ctypes.POINTER(ctypes.c_uint8)),
        ("kernels", Kernels),
    )


class Map(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("input_count", ctypes.c_uint8),
        ("variant_count", ctypes.c_uint8),
        ("variants", ctypes.POINTER(Variant)),
    )


class Matrix(ctypes.Structure):
    _fields_ = (
        ("rows", ctypes.c_ssize_t),
        ("columns", ctypes.c_ssize_t),
        ("constant", ctypes.c_uint32),
        ("row_strides", ctypes.c_ssize_t * 4),
    )


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")
    maps = Maps(SimpleNamespace(shipped=False, name="test"))
    for name, term in TERMS.items():
        maps.add(term, DTYPES.values(), name)
    apply_changes(folder, find_changes(folder, maps.render()))
    return build(folder, sorted(folder.glob("kernels/map/*.c")))


CACHED = 1 << 31


def run(kernel, result, arguments, columns, in_place):
    operands = [Padded(argument) for argument in arguments]
    out = operands[0] if in_place else Padded(np.zeros((3, columns), result))
    constant = sum(1 << k for k, argument in enumerate(arguments) if argument.shape[1] == 1)
    constant |= CACHED * (columns % 3 != 0)
    strides = [each.stride * (len(each.bytes) > 1) for each in (out, *operands)]
    matrix = Matrix(3, columns, constant, tuple(strides))
    call(kernel, [each.address for each in (out, *operands)], matrix)
    return out.read()


def check(term, variant, dtype, kernel, random):
    result, *names = (NAMES[variant.dtypes[k]] for k in range(len(inputs(term)) + 1))
    computed = wide_variant(dtype).dtype.name
    is_exact = all(part.name in EXACT for part in subterms(term) if isinstance(part, Apply))
    for columns in (1, 2, 3, 7, 8, 15, 16, 17, 31, 33, 64, 133, 300, 301):
        shapes = [(3, columns)] * 3 + [(3, 1), (1, columns)]
        arguments = [
            draw(random, (1, 1) if each.uniform else shapes[random.integers(5)], name)
            for each, name in zip(inputs(term), names, strict=True)
        ]
        in_place = names[0] == result and arguments[0].shape == (3, columns) and columns % 2
        found = run(kernel, encode(0, result).dtype, arguments, columns, in_place)
        values = [
            decode(argument, name).astype(computed if each.sort is Sort.NUMBER else bool)
            for each, argument, name in zip(inputs(term), arguments, names, strict=True)
        ]
        with np.errstate(all="ignore"):
            expected = np.broadcast_to(evaluate(term, values, computed), (3, columns))
        found, expected = decode(found, result), decode(encode(expected, result), result)
        if is_exact or "float" not in result:
            np.testing.assert_array_equal(found, expected, f"{names} {arguments}")
        else:
            ulps = 4 * np.finfo(found.dtype).eps
            np.testing.assert_allclose(found, expected, ulps, 1e-15, err_msg=f"{arguments}")


@pytest.mark.parametrize("name", TERMS)
def test_kernels_compute_their_term(built, name):
    library, isas = built
    term, found = TERMS[name], Map.in_dll(library, f"owi_test_map_{name}")
    assert found.input_count == len(inputs(term))
    random = np.random.default_rng(0)
    unserved = set(filter(domain(term).holds, DTYPES.values()))
    for variant in found.variants[: found.variant_count]:
        served = [dtype for dtype in DTYPES.values() if variant.computes >> dtype.number & 1]
        unserved -= set(served)
        assert variant.kernels[PORTABLE]
        for kernel in {variant.kernels[isa] for isa in isas} - {None}:
            check(term, variant, served[0], kernel, random)
    assert not unserved


@pytest.mark.parametrize("name", ["exp", "expm1", "log", "log1p", "tanh", "erf", "sin", "cos"])
def test_our_float64_functions_are_within_2_ulp(built, name):
    library, isas = built
    found = Map.in_dll(library, f"owi_test_map_{name}")
    variant = next(each for each in found.variants[:2] if NAMES[each.dtypes[0]] == "float64")
    random, shape = np.random.default_rng(0), (3, 20_000)
    spans = [random.uniform(-limit, limit, shape) for limit in (1, 7, 750, 2e5)]
    x = np.hstack([*spans, random.integers(0, 2**64, shape, np.uint64).view(np.float64)])
    with np.errstate(all="ignore"):
        is_erf = name == "erf"
        truth = np.vectorize(math.erf)(x) if is_erf else getattr(np, name)(x.astype(np.longdouble))
        rounded = truth.astype(np.float64)
        for isa in isas[1:]:
            results = run(variant.kernels[isa], np.float64, [x], x.shape[1], in_place=False)
            finite = np.isfinite(rounded)
            np.testing.assert_array_equal(results[~finite], rounded[~finite])
            errors = np.abs((results - truth) / np.spacing(rounded))[finite]
            assert errors.max() <= 2


@pytest.mark.parametrize(
    ("term", "dtype", "expected"),
    [
        (of("min", of("max", X, SCALAR), 60), "int8", ["i8", "i32"]),
        (of("lt", of("add", X, Y), 5), "int8", ["i32"]),
        (of("lt", X, 200), "int8", ["i32"]),
        (of("lt", X, 200), "uint8", ["u8", "i32"]),
        (of("add", X, Y), "bool", ["i32"]),
        (of("mul", X, Y), "bfloat16", ["bf16", "f32"]),
        (of("exp", X), "float16", ["f32"]),
    ],
)
def test_narrow_variants_come_first_and_only_where_they_pay(term, dtype, expected):
    assert [each.stored for each in choose_variants(term, [DTYPES[dtype]])] == expected
