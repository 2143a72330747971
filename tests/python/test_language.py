"""The ops of tests/language/ops.yaml, against NumPy."""

import numpy as np
import opweave
import pytest
import torch
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal


@pytest.fixture(scope="module")
def ops(own_ops_build):
    return opweave.load_library(next(own_ops_build.glob("liblanguage.*")))


@pytest.fixture(params=["uint8", "float32", "transposed"])
def array(request):
    random = np.random.default_rng(1)

    def make(*shape):
        if request.param == "transposed":
            return random.integers(1, 30000, shape[::-1], np.int16).T
        return random.integers(1, 256, shape).astype(request.param)

    return make


@pytest.mark.parametrize("block", [1, 2, 3])
def test_depth_to_space(ops, array, block):
    x = array(2, 5 * block * block, 7, 19)
    blocks = x.reshape(2, block, block, 5, 7, 19).transpose(0, 3, 4, 1, 5, 2)
    assert_array_equal(ops.depth_to_space(x, block), blocks.reshape(2, 5, 7 * block, 19 * block))


@pytest.mark.parametrize(
    ("rows", "columns", "nr", "kr"), [(37, 50, 8, 4), (16, 8, 8, 4), (3, 5, 4, 7)]
)
def test_pack_weights(ops, array, rows, columns, nr, kr):
    x = array(rows, columns)
    padded = np.pad(x, [(0, -rows % nr), (0, -columns % kr)])
    blocks = padded.reshape(-1, nr, padded.shape[1] // kr, kr).transpose(0, 2, 1, 3)
    assert_array_equal(ops.pack_weights(x, nr, kr), blocks)


@pytest.mark.parametrize(("size", "stride", "pad"), [(3, 1, 1), (5, 2, 2), (2, 3, 0)])
def test_im2col(ops, array, size, stride, pad):
    x = array(17, 23)
    windows = sliding_window_view(np.pad(x, pad), (size, size))[::stride, ::stride]
    assert_array_equal(ops.im2col(x, size, stride, pad), windows.reshape(-1, size * size).T)


def test_swizzle(ops, array):
    x = array(19, 32)
    y, column = np.indices(x.shape)
    assert_array_equal(ops.swizzle(x), x[y, y ^ column])


def test_regroup(ops, array):
    x = array(35, 66)
    assert_array_equal(ops.regroup(x, 21), x.reshape(-1, 21).T)


def test_skew(ops, array):
    x = array(20, 33)
    rolled = np.stack([np.roll(row, y) for y, row in enumerate(x)])
    assert_array_equal(ops.skew(x), np.triu(rolled))


def test_bit_reverse(ops, array):
    x = array(3, 1024)
    order = [int(f"{k:010b}"[::-1], 2) for k in range(1024)]
    assert_array_equal(ops.bit_reverse(x, 10), x[:, order])


def test_palette(ops, array):
    x = array(40, 3)
    codes = np.random.default_rng(2).integers(-20, 70, (30, 30), np.int8)
    assert_array_equal(ops.palette(x, codes), x[codes.clip(0, 39)])


def test_paged_rows(ops, array):
    x = array(9, 16)
    pages, slots = np.arange(9)[::-1], np.random.default_rng(3).integers(-2, 9, 300)
    assert_array_equal(ops.paged_rows(x, pages, slots), x[pages[slots]] * (slots >= 0)[:, None])


def kernels_of(name, *arguments):
    return [step.kernel for step in opweave.bind(f"language::{name}.out", *arguments).trace()]


def runs_in_batches(name, *arguments):
    return "batches" in kernels_of(name, *arguments)


@pytest.mark.parametrize("offset", [-1, 0, 57, 128])
def test_mark_line(ops, array, offset):
    x = array(40, 90)
    assert_array_equal(ops.mark_line(x, offset, 0), x * (np.indices(x.shape).sum(0) != offset))


def test_an_equality_is_a_fill_and_single_elements(ops, array):
    x, classes = array(5, 100), np.arange(60).reshape(3, 20) * 7 % 103 - 2
    assert_array_equal(ops.diag_embed(x), x[:, None] * np.eye(100, dtype=x.dtype))
    assert_array_equal(ops.one_hot(classes, 100), classes[..., None] == np.arange(100))
    assert kernels_of("diag_embed", x)[1:] == kernels_of("one_hot", classes, 100)[2:] == ["place"]


@pytest.mark.parametrize("margin", [0, 500])
def test_a_clamp_needs_batches_only_if_it_changes_indices(ops, array, margin):
    x = array(30, 30).copy()
    index = np.random.default_rng(8).integers(1 - margin, x.size - 1 + margin, (70, 300))
    assert_array_equal(ops.take_clamped(x, index), x.take(index, mode="clip"))
    assert runs_in_batches("take_clamped", x, index) == (margin > 0)


@pytest.mark.parametrize("size", [50, 333, 700, 1500])
def test_a_table_of_columns_with_a_stride(ops, size):
    x = np.random.default_rng(9).integers(0, 256, (40, 1000, 3), np.uint8)
    assert_array_equal(ops.resize_columns(x[..., 1], size), x[:, np.arange(size) * 1000 // size, 1])


def test_a_slanted_edge_takes_a_few_boxes_for_each_row(ops):
    assert len(kernels_of("skew", np.ones((100, 100), np.float32))) <= 2 * 100


@pytest.mark.parametrize("dtype", ["int64", "int8"])
def test_warp(ops, array, dtype):
    x = array(90, 700)
    flow = np.random.default_rng(4).integers(-9, 10, (2, *x.shape), dtype)
    assert_array_equal(ops.warp(x, flow), np.pad(x, 9)[tuple(np.indices(x.shape) + flow + 9)])
    assert runs_in_batches("warp", x, flow)


@pytest.mark.parametrize("columns", [1, 7, 60])
def test_bin_sums(ops, array, columns):
    x = array(3000, columns)
    index = np.random.default_rng(5).integers(-5, 55, len(x))
    sums = np.zeros((60, columns), x.dtype)
    np.add.at(sums, index, x)
    assert_array_equal(ops.bin_sums(x, index, 50), sums[:50])
    assert runs_in_batches("bin_sums", x, index, 50)


def test_a_guard_that_always_holds_needs_no_batches(ops, array):
    assert not runs_in_batches("bin_sums", array(3000, 7), np.arange(3000) % 50, 50)


def test_scramble(ops):
    def mix(a, rounds):
        return mix((a * 5 + 1 ^ a >> 2) % 1009, rounds - 1) if rounds else a

    x = np.random.default_rng(6).integers(-99, 99, (50, 600))
    y, column = np.indices(x.shape)
    assert_array_equal(ops.scramble(x, 3), mix(column + 3, 16) + mix(y, 4) * (x & 7))


def test_a_fault_in_the_last_batch_leaves_the_output_alone(ops):
    flow, out = np.random.default_rng(7).integers(-9, 10, (2, 90, 700)), np.full((90, 700), 5)
    flow[:, -1, -1] = 2**63 - 1
    with pytest.raises(opweave.Error, match="overflows 64 bits"):
        ops.warp(np.ones_like(out), flow, out=out)
    assert (out == 5).all()


def test_strings_and_dtypes(ops):
    x = np.array([1.5, 2.5])
    assert ops.ordered(x).tolist() == [1.5, 2.5]
    assert ops.ordered(x, "down", None).tolist() == [2.5, 1.5]
    for dtype in ("int8", np.int8, np.dtype("int8"), torch.int8):
        assert_array_equal(ops.ordered(x, dtype=dtype), np.int8([1, 2]), strict=True)


def test_a_bound_call_keeps_its_string(ops):
    bound = opweave.bind("language::ordered.out", np.arange(2), "".join(["do", "wn"]))
    assert bound().tolist() == [1, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"order": "sideways"}, "order must be one of up, down"),
        ({"order": "up\0"}, "order has a NUL"),
        ({"order": "\ud800"}, "lone surrogate"),
        ({"order": b"up"}, "order must be a str, not bytes"),
        ({"dtype": 6}, "dtype must be a dtype or the name of one"),
    ],
)
def test_a_bad_string_or_dtype_is_named(ops, arguments, message):
    with pytest.raises(opweave.Error, match=message):
        ops.ordered(np.arange(2), **arguments)


def test_several_outputs_are_a_list(ops):
    x, expected = np.arange(3), [0, [1, 2], [1, 1]]
    results = ops.ends(x)
    assert isinstance(results, list)
    assert [result.tolist() for result in results] == expected

    for as_keywords in (
        lambda o: {"out": o},
        lambda o: {"head": o[0], "rest": o[1], "marks": o[2]},
    ):
        outs = [np.full_like(result, 9) for result in results]
        returned = ops.ends(x, **as_keywords(outs))
        assert all(a is b for a, b in zip(returned, outs, strict=True))
        assert [out.tolist() for out in outs] == expected

    with pytest.raises(opweave.Error, match="out must list 3 arrays, not 2"):
        ops.ends(x, out=results[:2])
    with pytest.raises(opweave.Error, match="give all of its 3 outputs, or none"):
        ops.ends(x, head=results[0])
