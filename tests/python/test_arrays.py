"""Which arrays are taken, and how results are allocated."""

import ml_dtypes  # noqa: F401  (it teaches NumPy the names of more dtypes)
import numpy as np
import opweave
import pytest
from numpy.testing import assert_array_equal
from opweave import ops
from opweave.codegen.dtypes import DTYPES

X = np.arange(24, dtype=np.int32).reshape(2, 3, 4)


def read_only(array):
    view = array.view()
    view.flags.writeable = False
    return view


class Exporter:
    """An array of another library."""

    def __init__(self, array, device=1):
        self.array, self.device = array, device

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.device, 0


class OldExporter(Exporter):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


class Copier(Exporter):
    """Has no memory to share, and says so as DLPack asks."""

    def __dlpack__(self, *, max_version=None, copy=None):
        if copy is False:
            raise BufferError("only copies")
        return self.array.__dlpack__(max_version=max_version, copy=True)


class FlaggedCopier(Exporter):
    def __dlpack__(self, *, max_version=None, copy=None):
        return self.array.__dlpack__(max_version=max_version, copy=True)


class OldCopier(Exporter):
    def __dlpack__(self, stream=None):
        return self.array.copy().__dlpack__()


@pytest.mark.parametrize("name", DTYPES)
def test_every_dtype_moves(name):
    dtype = np.dtype(name)
    x = np.arange(12 * dtype.itemsize, dtype=np.uint8).view(dtype).reshape(3, 4)[::-1, ::2]
    result = ops.t_copy(x)
    assert result.dtype == dtype
    assert result.tobytes() == x.T.tobytes()


def test_bfloat16_is_not_taken_for_its_stand_in():
    assert ops.to_copy(np.array([1.5], "bfloat16"), out_dtype=float).tolist() == [1.5]


@pytest.mark.parametrize(
    "x",
    [
        X[::-1, :, ::-2],
        X.transpose(2, 0, 1),
        np.broadcast_to(X[0, 0], (5, 4)),
        read_only(X),
        X[:, :0],
        X[1, 1, 1, ...],
        X[1, 1, 1],
        np.frombuffer(bytes(range(17)), np.int32, offset=1),
        np.array([(1, 2), (3, 4)], "i4,i4")["f1"],
        X.view(np.recarray),
        np.ma.array(X),
    ],
)
def test_any_layout_is_read(x):
    result = ops.alias_copy(x)
    assert type(result) is np.ndarray
    assert result.flags.c_contiguous and result.flags.writeable and result.flags.owndata
    assert_array_equal(result, x, strict=True)


@pytest.mark.parametrize("exporter", [Exporter, OldExporter])
def test_any_dlpack_exporter_is_taken(exporter):
    out = np.zeros_like(X)
    ops.flip(exporter(X), [0], out=exporter(out))
    assert_array_equal(out, X[::-1])


@pytest.mark.parametrize("copier", [Copier, FlaggedCopier, OldCopier])
def test_a_copy_is_read_but_neither_written_nor_bound(copier):
    assert_array_equal(ops.flip(copier(X), [0]), X[::-1])
    with pytest.raises(opweave.Error, match=r"flip: out .*cop"):
        ops.flip(X, [0], out=copier(np.zeros_like(X)))
    with pytest.raises(opweave.Error, match="flip: self exports a copy"):
        opweave.bind("aten::flip.out", copier(X), [0])


@pytest.mark.parametrize(
    "attempt",
    [
        lambda masked: ops.flip(masked, [0]),
        lambda masked: ops.cat([np.ones(1), masked]),
        lambda masked: ops.fill_scalar(np.ones(2), 3, out=masked),
        lambda masked: ops.full([1], masked[0]),
    ],
)
def test_a_mask_is_never_lost(attempt):
    with pytest.raises(opweave.Error, match="has masked elements"):
        attempt(np.ma.array([1.0, 2.0], mask=[True, False]))


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (X.astype(X.dtype.newbyteorder()), "byte order"),
        (np.zeros(3, "u1,f4")["f1"], "not whole float32 elements"),
        (np.zeros(3, object), "self has the dtype object"),
        (np.zeros(3, "datetime64[s]"), "self has the dtype datetime64"),
        (np.zeros(3, "float8_e4m3fnuz"), "self has the dtype float8_e4m3fnuz"),
        (np.zeros([1] * 17), "self has 17 dimensions, but the most is 16"),
        (Exporter(X, device=2), "self is on DLPack device 2, not on the CPU"),
    ],
)
def test_an_unsuitable_array_is_refused(x, message):
    with pytest.raises(opweave.Error, match=message):
        ops.flip(x, [0])


def test_an_output_is_written_where_it_lies_and_returned():
    whole = np.zeros((2, 3, 8), np.int32)
    out = whole[::-1, :, ::2]
    assert ops.alias_copy(X, out=out) is out
    assert_array_equal(out, X)
    assert not whole[..., 1::2].any()


@pytest.mark.parametrize(
    ("out", "message"),
    [
        (read_only(np.ones_like(X)), "flip: out is read-only"),
        (Exporter(read_only(np.ones_like(X))), "flip: out is read-only"),
        (np.ones(24, np.int32), "shape"),
        (np.ones(X.shape, np.int64), "int64"),
        ([np.ones_like(X)], "out must be a NumPy array"),
    ],
)
def test_an_unsuitable_output_is_refused_and_unchanged(out, message):
    with pytest.raises(opweave.Error, match=message):
        ops.flip(X, [0], out=out)
    assert np.all(np.asarray(getattr(out, "array", out)) == 1)


def test_an_output_may_not_overlap_an_input():
    x = X.copy()
    with pytest.raises(opweave.Error, match="overlap"):
        ops.flip(x, [0], out=x)
    assert_array_equal(x, X)


def test_an_output_may_lie_between_an_inputs_elements():
    t = np.arange(12).reshape(2, 6)
    ops.copy_(t[:, :3], t[:, 3:])
    assert t.tolist() == [[3, 4, 5] * 2, [9, 10, 11] * 2]


def test_a_result_is_allocated_in_the_order_that_is_asked():
    image = X.reshape(1, 2, 3, 4)
    channels_last = ops.clone(image, memory_format="channels_last")
    assert_array_equal(channels_last, image)
    assert channels_last.transpose(0, 2, 3, 1).flags.c_contiguous
    assert ops.clone(X.T).flags.f_contiguous
    assert ops.clone_dim_order(X, dim_order=[1, 2, 0]).transpose(1, 2, 0).flags.c_contiguous


@pytest.mark.parametrize("out_dtype", ["float64", np.float64, np.dtype("f8"), float])
def test_out_dtype_has_several_spellings(out_dtype):
    assert_array_equal(ops.to_copy(X, out_dtype=out_dtype), X.astype(float), strict=True)


def test_each_output_of_a_list_has_its_own_dtype():
    pieces = ops.split_with_sizes_copy(X, [1, 3], 2, out_dtype=["uint8", np.float16])
    assert_array_equal(pieces[0], X[..., :1].astype(np.uint8), strict=True)
    assert_array_equal(pieces[1], X[..., 1:].astype(np.float16), strict=True)


def test_a_given_list_of_outputs_is_returned():
    out = (np.empty((3, 4), np.int32), np.empty((3, 4), np.int32))
    assert ops.unbind_copy(X, out=out) is out
    assert_array_equal(out, X)


@pytest.mark.parametrize("count", [0, 1, 16, 17, 1000])
def test_a_list_of_results_has_any_length(count):
    assert [piece.item() for piece in ops.unbind_copy(np.arange(count))] == list(range(count))


def test_an_in_place_op_updates_and_returns_self():
    cache = np.zeros((3, 2))
    assert ops.index_put_(cache, [np.array([1])], np.array([5.0, 6.0])) is cache
    assert cache.tolist() == [[0, 0], [5, 6], [0, 0]]
    assert ops.copy_(cache, cache) is cache


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: ops.to_copy(X, out_dtype="float"), "out_dtype has the dtype float, which is none"),
        (lambda: ops.to_copy(X, out_dtype=4), "out_dtype must be a dtype or the name of one"),
        (lambda: ops.to_copy(X, out=np.empty(X.shape), out_dtype=int), "but out is float64"),
        (lambda: ops.flip(X, [0], out_dtype="int8"), "^flip: .*int8"),
        (lambda: ops.unbind_copy(X, out_dtype=["int32"]), "each of the 2 results, not 1"),
        (lambda: ops.unbind_copy(X, out=np.empty_like(X)), "out must be a list of arrays"),
        (lambda: ops.unbind_copy(X, out=[np.empty_like(X[0])]), "^unbind_copy: "),
        (lambda: ops.unbind_copy(np.empty((2**40, 0))), "^unbind_copy: "),
        (lambda: ops.copy_(X.copy(), X, out=X.copy()), "there is no argument out"),
        (lambda: ops.copy_(read_only(X), X), "self is read-only"),
        (lambda: ops.copy_(np.float32(0), np.float32(1)), "self is read-only"),
        (lambda: ops.zeros([2**29, 2**29]), "cannot be allocated"),
        (lambda: ops.unsqueeze_copy(np.zeros([1] * 16), 0), "^unsqueeze_copy: "),
    ],
)
def test_an_impossible_output_is_refused(attempt, message):
    with pytest.raises(opweave.Error, match=message):
        attempt()
