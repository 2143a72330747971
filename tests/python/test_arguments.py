"""How Python's values become an op's arguments."""

import numpy as np
import opweave
import pytest
from numpy.testing import assert_array_equal
from opweave import ops

X = np.arange(12, dtype=np.float32).reshape(3, 4)


def test_arguments_go_by_position_or_name_and_have_defaults():
    name = "aten::diagonal_copy.out"
    assert_array_equal(opweave.call(name, X), X.diagonal())
    assert_array_equal(opweave.call(name, X, 1), X.diagonal(1))
    assert_array_equal(opweave.call(name, dim2=0, self=X, offset=1, dim1=1), X.diagonal(1, 1, 0))


def test_none_is_an_optional_argument_or_index():
    assert_array_equal(ops.slice_copy(X, 1, None, 2, out=None, out_dtype=None), X[:, :2])
    assert_array_equal(ops.index(X, (None, np.array([2, 0]))), X[:, [2, 0]])


@pytest.mark.parametrize("dims", [[1], (1,), range(1, 2), np.array([1]), [np.int8(1)], [True]])
def test_lists_of_ints(dims):
    assert_array_equal(ops.flip(X, dims), X[:, ::-1])


def test_one_number_stands_for_a_list_of_fixed_length():
    assert_array_equal(ops.reflection_pad1d(X, 2), np.pad(X, [(0, 0), (2, 2)], "reflect"))


def test_lists_of_floats_take_any_real_number():
    image = X.reshape(1, 1, 3, 4)
    assert ops.upsample_nearest2d(image, None, [2, np.float32(1.5)]).shape == (1, 1, 6, 6)


def test_an_index_object_is_an_int():
    class Two:
        def __index__(self):
            return 2

    assert_array_equal(ops.select_copy(X, np.array(0), Two()), X[2])


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (True, np.bool_),
        (np.True_, np.bool_),
        (2**53 + 1, np.int64),
        (np.int16(-3), np.int64),
        (0.5, np.float32),
        (np.float16(0.5), np.float32),
        (np.array(0.5), np.float32),
        (1 + 2j, np.complex64),
        (np.complex64(1j), np.complex64),
    ],
)
def test_a_scalar_keeps_its_type(value, dtype):
    result = ops.full([], value)
    assert result.dtype == dtype
    assert result.item() == value


@pytest.mark.parametrize(
    ("other", "dtype"),
    [(7, np.int8), (True, np.int8), (0.5, np.float32), (np.float64(0.5), np.float64)],
)
def test_a_number_stands_for_a_tensor_and_promotes_as_in_pytorch(other, dtype):
    bound = opweave.bind("aten::where.self_out", np.array([True, False]), np.int8([1, 2]), other)
    assert_array_equal(bound(), np.array([1, other], dtype), strict=True)


@pytest.mark.parametrize("value", [2**64 - 1, np.uint64(2**63)])
def test_a_scalar_may_be_any_uint64(value):
    assert ops.full([], value, out_dtype="uint64").item() == value


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: opweave.call("aten::flop.out", X), "did you mean 'aten::flip.out'"),
        (lambda: opweave.call("flip", X), "did you mean 'aten::flip.out'"),
        (lambda: opweave.call("aten::flip.out\0", X, [0]), "there is no op"),
        (lambda: opweave.bind(7), "name must be a str, not int"),
        (lambda: ops.flip(X), "flip: the argument dims is missing"),
        (lambda: ops.flip(X, [0], X), "too many positional arguments"),
        (lambda: ops.flip(X, [0], dims=[0]), "dims is given twice"),
        (lambda: ops.flip(X, axis=0), "there is no argument axis"),
        (lambda: ops.flip(X, 0), "dims must be a list of numbers, not int"),
        (lambda: ops.flip(X, "0"), "dims must be a list of numbers, not str"),
        (lambda: ops.flip(X, None), "dims must be a list of numbers, not None"),
        (lambda: ops.flip(X, [0, 1.0]), r"dims\[1\] must be an int, not float"),
        (lambda: ops.flip(X, [2**63]), r"dims\[0\] does not fit in int64"),
        (lambda: ops.flip(X, [0, 0]), "^flip: .*twice"),
        (lambda: ops.flip([1, 2], [0]), "self must be a NumPy array or a PyTorch tensor, not list"),
        (lambda: ops.flip(None, [0]), "self must be a NumPy array or a PyTorch tensor, not None"),
        (lambda: ops.flip(7, [0]), "self must be a NumPy array or a PyTorch tensor, not int"),
        (lambda: ops.copy_(7, X), "self must be a NumPy array or a PyTorch tensor, not int"),
        (lambda: ops.cat(X), "tensors must be a list of arrays"),
        (lambda: ops.cat([X, None]), r"tensors\[1\] must be a NumPy array"),
        (lambda: ops.full([1], "1"), "fill_value must be a number, not str"),
        (lambda: ops.full([1], 2**64), "fits neither in int64 nor in uint64"),
        (lambda: ops.full([1], X), "fill_value must be a number"),
        (lambda: ops.to_copy(X, non_blocking="no"), "non_blocking must be a bool, not str"),
        (lambda: ops.clone(X, memory_format="C"), "memory_format must be contiguous_format, "),
        (lambda: ops.upsample_nearest2d(X, None, [1j, 1]), "must be a float, not complex"),
        (lambda: ops.upsample_nearest2d(X, None, [10**400, 1]), "does not fit in float64"),
    ],
)
def test_a_bad_argument_is_named(attempt, message):
    with pytest.raises(opweave.Error, match=message):
        attempt()
