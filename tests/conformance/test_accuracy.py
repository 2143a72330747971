"""Sums, means, variances and norms are no further from the float64 result than twice PyTorch is."""

import opweave
import pytest
import torch

aten = torch.ops.aten

# The op, what PyTorch calls it, and its arguments for a tensor and the dimension to reduce.
OPS = {
    "sum.IntList_out": (aten.sum, lambda x, dim: (x, [dim])),
    "mean.out": (aten.mean, lambda x, dim: (x, [dim])),
    "var.correction_out": (aten.var, lambda x, dim: (x, [dim])),
    "_softmax.out": (aten._softmax, lambda x, dim: (x, dim, False)),
    "_log_softmax.out": (aten._log_softmax, lambda x, dim: (x, dim, False)),
    "native_layer_norm.out": (
        aten.native_layer_norm,
        lambda x, dim: (x.movedim(dim, -1), [x.shape[dim]], None, None, 1e-5),
    ),
    "native_group_norm.out": (
        aten.native_group_norm,
        lambda x, dim: (
            x.movedim(dim, -1).contiguous()[None],
            None,
            None,
            1,
            x.shape[1 - dim],
            x.shape[dim],
            x.shape[1 - dim],
            1e-5,
        ),
    ),
}
INPUTS = {
    "long": (300_000, 8, 0.5, torch.float32),
    "short": (77, 500, 0, torch.float32),
    "offset": (5000, 32, 10_000, torch.float32),
    "float16": (5000, 32, 5, torch.float16),
    "bfloat16": (5000, 32, 5, torch.bfloat16),
}


def results(outcome):
    return list(outcome) if isinstance(outcome, list | tuple) else [outcome]


def call(name, x, dim):
    return results(opweave.call(f"aten::{name}", *OPS[name][1](x, dim)))


@pytest.mark.parametrize("dim", [0, 1])
@pytest.mark.parametrize("kind", INPUTS)
@pytest.mark.parametrize("name", OPS)
def test_error_is_within_twice_pytorchs(name, kind, dim):
    torch.manual_seed(0)
    length, rows, offset, dtype = INPUTS[kind]
    x = (torch.randn([length, rows] if dim == 0 else [rows, length]) + offset).to(dtype)
    function, arguments = OPS[name]
    exact, theirs = (results(function(*arguments(t, dim))) for t in (x.double(), x))
    for our, their, truth in zip(call(name, x, dim), theirs, exact, strict=True):
        assert (our - truth).abs().max() <= 2 * (their - truth).abs().max()


@pytest.mark.parametrize("dim", [0, 1])
@pytest.mark.parametrize("name", OPS)
def test_threads_change_no_bit(name, dim):
    torch.manual_seed(0)
    x = torch.randn(700, 900)
    alone = call(name, x, dim)
    opweave.set_num_threads(3)
    try:
        torch.testing.assert_close(call(name, x, dim), alone, rtol=0, atol=0)
    finally:
        opweave.set_num_threads(1)


@pytest.mark.parametrize("value", [0.1, 1000.3, 1e18])
def test_a_flat_row_has_no_variance(value):
    x = torch.full((2, 1001), value)
    assert call("var.correction_out", x, 1)[0].tolist() == [0, 0]
    assert not call("native_layer_norm.out", x, 1)[0].any()


def test_a_float16_variance_does_not_overflow_early():
    x = torch.tensor([[-200.0, 200.0] * 50], dtype=torch.float16)
    assert call("var.correction_out", x, 1)[0].item() == x.double().var().half().item()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize(("size", "count", "columns"), [(3, 2000, 20), (9000, 50_000, 2)])
def test_scatter_add_rounds_once(dtype, size, count, columns):
    torch.manual_seed(0)
    start, terms = torch.rand(size, columns).to(dtype), torch.rand(count, columns).to(dtype)
    index = torch.randint(size, (count, columns))
    actual = opweave.call("aten::scatter_add.out", start, 0, index, terms)
    assert torch.equal(actual, start.scatter_add(0, index, terms))
