"""Bound calls, and threads."""

import gc
import multiprocessing
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import opweave
import pytest
from numpy.testing import assert_array_equal

FLIP = "aten::flip.out"


@pytest.fixture(autouse=True)
def back_to_one_thread():
    yield
    opweave.set_num_threads(1)


def test_a_bound_call_runs_on_what_the_arrays_then_hold():
    x, out, dims = np.arange(3), np.zeros(3, int), [0]
    bound = opweave.bind(FLIP, x, dims, out=out)
    assert not out.any()
    x[0] = 7
    dims.clear()
    assert bound() is out
    assert out.tolist() == [2, 1, 7]


def test_a_bound_call_allocates_once():
    bound = opweave.bind(FLIP, np.arange(3), [0])
    assert bound() is bound()


def test_a_long_plan_is_run():
    parts = [np.zeros(k % 7, np.int16 if k % 2 else np.int8) for k in range(3000)]
    bound = opweave.bind("aten::cat.out", parts)
    for k, part in enumerate(parts):
        part.fill(k % 100)
    assert_array_equal(bound(), np.concatenate(parts))


def test_a_shape_that_depends_on_data_is_checked_each_time():
    mask = np.array([True, False, True])
    bound = opweave.bind("aten::masked_select.out", np.arange(3), mask)
    mask[:2] = False, True
    assert bound().tolist() == [1, 2]
    mask[0] = True
    with pytest.raises(opweave.Error, match="shape"):
        bound()


def test_a_wrong_call_is_refused_when_it_is_run():
    bound = opweave.bind(FLIP, np.arange(3), [1], out=np.arange(3))
    with pytest.raises(opweave.Error, match="dimension 1 is out of range"):
        bound()


def test_a_bound_call_validates_every_time():
    index = np.array([1])
    bound = opweave.bind("aten::index_select.out", np.arange(3), 0, index)
    out = bound()
    index[0] = 3
    with pytest.raises(opweave.Error, match="3"):
        bound()
    assert out.tolist() == [1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x, out: out.setflags(write=False), "out is read-only"),
        (lambda x, out: setattr(x, "shape", (4, 1)), "self has been given"),
        (lambda x, out: setattr(out, "dtype", np.int64), "out has been given"),
        (lambda x, out: x.resize((100, 100), refcheck=False), "bind it again"),
        (lambda x, out: x.__setitem__(0, np.ma.masked), "self has masked elements"),
    ],
)
def test_a_bound_call_notices_a_changed_array(change, message):
    x, out = np.ones((2, 2)), np.zeros((2, 2))
    x = np.ma.array(x) if "masked" in message else x
    bound = opweave.bind(FLIP, x, [0], out=out)
    change(x, out)
    with pytest.raises(opweave.Error, match=message):
        bound()
    assert not out.any()


def test_a_bound_call_keeps_its_arrays_alive_and_no_longer():
    parts = [np.arange(2), np.arange(3)]
    watched = weakref.ref(parts[0])
    bound = opweave.bind("aten::cat.out", parts)
    parts.clear()
    gc.collect()
    assert bound().tolist() == [0, 1, 0, 1, 2]
    del bound
    assert watched() is None


def test_calls_leak_no_references():
    x, out = np.arange(3), np.zeros(3, int)
    before = sys.getrefcount(x), sys.getrefcount(out)
    opweave.call(FLIP, x, [0], out=out)
    for dims in ([5], ["a"]):
        with pytest.raises(opweave.Error):
            opweave.call(FLIP, x, dims, out=out)
    gc.collect()
    assert (sys.getrefcount(x), sys.getrefcount(out)) == before


def test_the_trace_describes_the_whole_call():
    x = np.ones((40, 50), np.float32)
    (step,) = opweave.bind("aten::t_copy.out", x).trace()
    assert "transpose" in step.kernel
    assert step.element_bytes * np.prod(step.extents) == x.nbytes
    assert len(step.to_strides) == len(step.from_strides) == len(step.extents)


def test_a_large_call_releases_the_gil():
    bound = opweave.bind(FLIP, np.ones(2**20), [0])
    started, other_ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: started.wait() and other_ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # The other thread now runs only if this one lets it.
    try:
        other.start()
        started.set()
        assert any(bound() is not None and other_ran.is_set() for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_python_threads_get_their_own_results_and_errors():
    def work(k):
        x = np.arange(50_000) + k
        with pytest.raises(opweave.Error, match=f"{100 + k}"):
            opweave.call(FLIP, x, [100 + k])
        return np.array_equal(opweave.call(FLIP, x, [0]), x[::-1])

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(200)))


def test_one_thread_unless_asked():
    x = np.arange(2**22, dtype=np.int32)
    bound = opweave.bind(FLIP, x, [0])
    assert opweave.get_num_threads() == 1
    assert {step.parts for step in bound.trace()} == {1}

    bound().fill(0)
    opweave.set_num_threads(np.int64(3))
    assert opweave.get_num_threads() == 3
    assert {step.parts for step in bound.trace()} == {3}
    assert_array_equal(bound(), x[::-1])


def flip_many():
    assert opweave.ops.flip(np.arange(2**22), [0])[-1] == 0


def test_a_forked_child_can_use_threads():
    opweave.set_num_threads(2)
    flip_many()
    child = multiprocessing.get_context("fork").Process(target=flip_many, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize("count", [0, -1, 10**6, 2**70, 1.5, "2", None])
def test_a_bad_thread_count_is_refused(count):
    with pytest.raises(opweave.Error, match="number of threads"):
        opweave.set_num_threads(count)
    assert opweave.get_num_threads() == 1
