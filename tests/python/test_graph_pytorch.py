"""Graphs from `torch.export`, and the backend of `torch.compile`."""

import pytest
import torch
import torch.ao.quantization.fx._decomposed  # Registers the quantised ops.
import torch.nn.functional as F
from opweave import Error, Graph
from torch.testing import assert_close
from torch.utils._pytree import tree_leaves

from bench.workloads.pipelines import GROUPS, PIPELINES


def export(function, *inputs, **options):
    module = type("Chain", (torch.nn.Module,), {"forward": lambda _, *x: function(*x)})()
    return torch.export.export(module, inputs, **options)


def normal(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


def assert_same(actual, expected):
    assert_close(actual, expected, rtol=0, atol=0, check_stride=True)


@pytest.mark.parametrize("name", PIPELINES)
def test_each_pipeline_is_a_pass_for_each_output(name):
    function, make_inputs = PIPELINES[name]
    inputs = make_inputs()
    program = export(function, *inputs)
    graph = Graph.from_exported(program)
    results = graph(*inputs)
    assert_close(results, function(*inputs), check_stride=True)
    assert graph.explain().count("\npass ") == len(tree_leaves(results))
    if GROUPS[name] != "reduction":
        assert_same(results, Graph.from_exported(program, fuse=False)(*inputs))


def test_an_op_may_have_its_own_out_dtype():
    def function(x):
        ops = torch.ops.quantized_decomposed
        return ops.dequantize_per_tensor(x, 0.5, 3, -128, 127, torch.int8).relu()

    x = torch.arange(-9, 9, dtype=torch.int8)
    assert_same(Graph.from_exported(export(function, x))(x), function(x))


def test_a_fused_sum_keeps_its_bound():
    x = normal(3, 200_000) + 100

    def function(x):
        centred = x - x.mean(-1, keepdim=True)
        return (x * 3).sum(-1), (centred * centred).mean(-1)

    fused = Graph.from_exported(export(function, x))(x)
    for ours, theirs, true in zip(fused, function(x), function(x.double()), strict=True):
        half_an_ulp = true.abs().max() * 2**-24
        assert (ours - true).abs().max() <= max(2 * (theirs - true).abs().max(), half_an_ulp)


def test_decomposes_what_it_lacks():
    def function(x):
        x = F.softplus(F.pad(x, (1, 2), "reflect")[:, [2, 1, 0]].flatten(1))
        return {"both": (F.normalize(x).sum(), torch.zeros_like(x).sub(x).T), "count": 3}

    x = normal(2, 3, 5)
    assert_close(Graph.from_exported(export(function, x))(x), function(x), check_stride=True)


def test_weights_are_constants_and_arrays_may_be_numpys():
    module = torch.nn.Sequential(torch.nn.BatchNorm2d(3), torch.nn.ReLU(), torch.nn.LayerNorm(5))
    x = normal(2, 3, 4, 5)
    module(x)
    graph = Graph.from_exported(torch.export.export(module.eval(), (x,)))
    assert_close(torch.from_numpy(graph(x.numpy())), module(x))


def test_a_dynamic_size_is_traced_anew_and_a_static_one_is_held():
    def function(x):
        return x.reshape(x.shape[0] * 2, -1).flip(0) + torch.arange(x.shape[0] * 2)[:, None]

    rows = torch.export.Dim("rows", max=50)
    graph = Graph.from_exported(export(function, normal(4, 6), dynamic_shapes=(({0: rows},),)))
    assert_same(graph(normal(7, 6)), function(normal(7, 6)))
    for wrong in (normal(7, 8), normal(51, 6), normal(7, 6).double()):
        with pytest.raises(Error, match=r"input 0 is .* but was exported as float32 of shape"):
            graph(wrong)


def test_a_program_may_change_its_input():
    x = torch.ones(3)
    result = Graph.from_exported(export(lambda x: x.mul_(2) + 1, x.clone()))(x)
    assert (x.tolist(), result.tolist()) == ([2, 2, 2], [3, 3, 3])


def test_names_every_op_that_it_lacks():
    program = export(lambda x: F.linear(x, x).cumsum(0).relu(), normal(3, 3))
    with pytest.raises(Error, match=r"lacks aten.cumsum.default, aten.mm.default \(from .*linear"):
        Graph.from_exported(program)


@pytest.fixture
def graphs(monkeypatch):
    """The explanations of the graphs that run."""
    torch._dynamo.reset()
    seen = []
    run = Graph.__call__

    def watched(graph, *inputs):
        result = run(graph, *inputs)
        seen.append(graph.explain())
        return result

    monkeypatch.setattr(Graph, "__call__", watched)
    return seen


def test_compile_fuses_around_what_it_leaves(graphs):
    def function(x, weight):
        hidden = (F.silu(x.t() * 2) + 1) @ weight
        return (hidden.flip(0) - 1).softmax(-1).view(-1), x[1:]

    x, weight = normal(4, 6), normal(4, 5)
    results = torch.compile(function, backend="opweave")(x, weight)
    assert_close(results, function(x, weight), check_stride=True)
    assert results[1].data_ptr() == x[1:].data_ptr()
    assert [text.splitlines()[4] for text in graphs] == [
        "pass 1: t_copy, mul, silu, add",
        "pass 1: flip, sub, softmax",
    ]


def test_compile_follows_new_shapes_and_changes_in_place(graphs):
    def function(x, total):
        total += x.reshape(x.shape[0] * 2, -1).sum()
        return torch.cat([x, -x]) / x.shape[0]

    compiled = torch.compile(function, backend="opweave")
    for rows in (3, 5, 8):
        x, totals = normal(rows, 4), (torch.ones(()), torch.ones(()))
        graphs.clear()
        assert_close(compiled(x, totals[0]), function(x, totals[1]))
        assert_close(*totals)
        assert graphs


def test_compile_leaves_gradients_and_other_dtypes_to_pytorch(graphs):
    compiled = torch.compile(lambda x: (x * x + 1).exp().sum(), backend="opweave")
    x = normal(5).requires_grad_()
    compiled(x).backward()
    assert_close(x.grad, 2 * x * (x * x + 1).exp())
    assert not graphs
    with torch.no_grad():
        compiled(x)
    assert len(graphs) == 1
    z = torch.complex(normal(5), normal(5))
    assert_close(compiled(z), (z * z + 1).exp().sum())
