"""Graphs that are built from calls, without PyTorch."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import opweave
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from opweave import Error, Graph, ops

MEAN = np.float32([0.4, 0.5, 0.6]).reshape(3, 1, 1)
IMAGE = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)


def normalise(image):
    planes = ops.permute_copy(ops.flip(image, [1]), [2, 0, 1])
    return ops.sub(ops.div(planes, 255), MEAN)


def test_gives_the_bits_of_its_calls_for_any_layout():
    graph = Graph(normalise, IMAGE)
    for image in (IMAGE, IMAGE[3:, ::-2], IMAGE.astype(np.float64), IMAGE[:0], IMAGE):
        assert_array_equal(graph(image), normalise(image), strict=True)


def test_traces_once_for_each_layout_and_number():
    traced = []

    def scale(x, factor):
        traced.append((x.shape, x.dtype, factor))
        return ops.mul(x, factor)

    graph = Graph(scale)
    for size, factor in [(3, 2), (4, 2), (3, 2), (3, 2.0), (4, 2)]:
        x = np.arange(size, dtype=np.int32)
        assert_array_equal(graph(x, factor), ops.mul(x, factor), strict=True)
    assert repr(traced) == repr([((3,), "int32", 2), ((4,), "int32", 2), ((3,), "int32", 2.0)])


def test_any_value_can_be_an_output():
    def function(x):
        left, right = ops.split_copy(x, 2)
        return x, right, right, MEAN, ops.max_dim(left, 0)[1]

    x = np.float32([1, 5, 3, 4])
    results = Graph(function)(x)
    assert isinstance(results, tuple)
    for result, expected in zip(results, function(x), strict=True):
        assert_array_equal(result, expected, strict=True)
        assert not np.shares_memory(result, x)


def test_writes_a_given_output_of_any_strides():
    graph = Graph(normalise)
    for out in (np.zeros((3, 20, 30), np.float32), np.zeros((30, 40, 3), np.float32).T[:, ::-2]):
        assert graph(IMAGE, out=out) is out
        assert_array_equal(out, normalise(IMAGE))


def test_a_bound_graph_follows_its_arrays():
    image = IMAGE.copy()
    bound = Graph(normalise).bind(image)
    out = bound()
    image //= 2
    assert bound() is out
    assert_array_equal(out, normalise(image))
    assert "div" in [step.kernel for step in bound.trace()]
    image.dtype = np.int8
    with pytest.raises(Error, match=r"input 0 has been given other memory.*bind it again"):
        bound()


def test_an_op_in_place_changes_an_input():
    graph = Graph(lambda cache, at, row: ops.neg(ops.index_put_(cache, [at], ops.exp(row))))
    cache = np.zeros((3, 2), np.float32)
    result = graph(cache, np.int64([1]), np.zeros(2, np.float32))
    assert_array_equal(cache, [[0, 0], [1, 1], [0, 0]])
    assert_array_equal(result, -cache)


def test_a_run_checks_what_depends_on_contents():
    graph = Graph(lambda x, y: ops.index_select(x, 0, ops.floor_divide(x, y)))
    x = np.int64([0, 2, 4])
    assert_array_equal(graph(x, np.int64([2])), x)
    with pytest.raises(Error, match=r"^floor_divide: .*zero.*\(node 0\)"):
        graph(x, np.int64([0]))
    with pytest.raises(Error, match=r"^index_select: .*at index\[2\] \(node 1\)"):
        graph(x, np.int64([1]))


def test_threads_change_no_bit():
    x = np.random.default_rng(0).standard_normal((700, 900), np.float32)
    graph = Graph(lambda x: ops.softmax(ops.mul(ops.t_copy(x), 0.5), -1, False))
    bound, expected = graph.bind(x), graph(x)
    opweave.set_num_threads(3)
    try:
        assert max(step.parts for step in bound.trace()) == 3
        assert_array_equal(bound(), expected)
    finally:
        opweave.set_num_threads(1)
    with ThreadPoolExecutor(3) as pool:
        for result in pool.map(graph, [x] * 6):
            assert_array_equal(result, expected)


def test_a_users_op_fuses_with_the_rest(own_ops_build):
    own = opweave.load_library(own_ops_build / "libmy_ops.so")

    def function(x):
        return ops.neg(own.swap_halves(ops.abs(x)))

    x = np.arange(-4, 4, dtype=np.float32)
    graph = Graph(function, x)
    assert_array_equal(graph(x), function(x))
    assert graph.explain().startswith("3 ops in 1 pass\n")


@pytest.fixture(scope="module")
def irregular():
    return opweave.build(Path(__file__).parents[2] / "bench/workloads/irregular.yaml")


@pytest.mark.parametrize("shape", [(1, 1), (5, 3), (40, 700), (900, 300)])
def test_a_users_slanted_edge_and_batches_run_in_a_graph(irregular, shape):
    def function(x):
        shares = irregular.causal_softmax(ops.mul(ops.t_copy(x), 0.5))
        return ops.neg(irregular.box_blur(ops.flip(shares, [0])))

    x = np.random.default_rng(0).standard_normal(shape[::-1], np.float32)
    shares = np.tril(np.exp(x.T * 0.5))
    padded = np.pad((shares / shares.sum(1, keepdims=True))[::-1], 1)
    expected = -np.lib.stride_tricks.sliding_window_view(padded, (3, 3)).mean((2, 3))
    opweave.set_num_threads(3)
    try:
        assert_allclose(function(x), expected, rtol=1e-5)
        assert_allclose(Graph(function)(x), expected, rtol=1e-5)
    finally:
        opweave.set_num_threads(1)
    steps = opweave.bind("mine::causal_softmax.out", x).trace()
    assert "batches" not in {step.kernel for step in steps}


def chain_with_a_cut(table, index):
    rows = ops.embedding(ops.exp(table), index)
    return ops.add(ops.relu(rows), ops.sin(ops.arange(4.0)))


def test_explain_tells_the_passes_and_why():
    graph = Graph(chain_with_a_cut, np.zeros((10, 4), np.float32), np.int64([1, 2]))
    head, *passes = graph.explain().split("\n\n")
    assert head.startswith(
        "4 ops in 3 passes\nmoves 608 bytes, against 672 bytes op by op\nscratch"
    )
    assert [text.splitlines()[0] for text in passes] == [
        "pass 1: exp",
        "pass 2: embedding (a call of its own)",
        "pass 3: relu, add",
    ]
    assert passes[0].endswith(": an op that runs alone reads it")
    assert passes[1].endswith(": it looks its elements up by an index")
    assert "writes 32 bytes: output 0 float32[2, 4]" in passes[2]
    assert Graph(normalise, IMAGE, fuse=False).explain().startswith("4 ops in 4 passes")


def test_explain_gives_graphviz_a_cluster_for_each_pass():
    graph = Graph(chain_with_a_cut, np.zeros((10, 4), np.float32), np.int64([1, 2]))
    dot = graph.explain(format="dot")
    assert dot.startswith("digraph opweave {\n")
    assert dot.count("subgraph cluster_") == 3
    assert "p3n2 -> p3n3;\n" in dot
    assert '[label="relu"]' in dot
    assert "it looks its elements up" in dot


def escaped_value():
    kept = []
    graph = Graph(lambda x: kept.append(x) or x, IMAGE)
    return graph, kept[0]


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: Graph(lambda x: ops.flip(x, [3]), IMAGE), "flip: .*3"),
        (lambda: Graph(lambda x: 3, IMAGE), "output 0 must be an array, not int"),
        (lambda: Graph(normalise)([1]), "input 0 must be a NumPy array"),
        (lambda: Graph(lambda x: x if x else ops.neg(x), IMAGE), "has no elements yet"),
        (lambda: Graph(lambda x: ops.neg(x, out=IMAGE), IMAGE), "takes no out"),
        (lambda: Graph(lambda x: ops.copy_(IMAGE, x), IMAGE), "only the graph's own"),
        (lambda: Graph(lambda x: opweave.bind("aten::neg.out", x), IMAGE), "has no elements"),
        (lambda: Graph(lambda x: ops.masked_select(x, ops.gt(x, 1)), IMAGE), "contents"),
        (lambda: Graph(normalise)(IMAGE, out=MEAN), r"output 0 is float32 of shape \(3, 1, 1\)"),
        (lambda: Graph(normalise)(IMAGE, out=[MEAN, MEAN]), "out must list 1 arrays, not 2"),
        (lambda: Graph(ops.neg)(MEAN, out=MEAN), "overlap in memory"),
        (lambda: Graph(ops.neg, MEAN).explain(format="svg"), "'text' or 'dot'"),
        (lambda: ops.neg(escaped_value()[1]), "a graph that is gone"),
        (lambda: (lambda graph, x: ops.neg(x))(*escaped_value()), "one that is finished"),
        (lambda: (lambda graph, x: graph(x))(*escaped_value()), "a value of another graph"),
    ],
)
def test_refusals_name_their_cause(action, cause):
    with pytest.raises(Error, match=cause):
        action()


def test_needs_no_pytorch():
    program = (
        "import sys, numpy, opweave; graph = opweave.Graph(opweave.ops.neg); "
        "graph(numpy.ones(3)); graph.explain(); sys.exit('torch' in sys.modules)"
    )
    subprocess.check_call([sys.executable, "-c", program])
