"""Calls amid PyTorch's autograd, tracers and transforms: each is right, or is refused."""

import opweave
import pytest
import torch
from opweave import ops
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils.flop_counter import FlopCounterMode

X = torch.arange(4.0).reshape(2, 2)


def flip(x):
    return ops.flip(x, [0])


class Flip(torch.nn.Module):
    def forward(self, x):
        return flip(x)


@pytest.mark.parametrize(
    "write",
    [
        lambda x: ops.copy_(x, X),
        lambda x: ops.copy_(x[0], X[0].numpy()),
        lambda x: ops.flip(X, [0], out=x),
        lambda x: ops.unbind_copy(X, out=[torch.empty(2), x[1]]),
        lambda x: opweave.bind("aten::flip.out", X, [0], out=x)(),
    ],
)
def test_autograd_learns_of_a_write(write):
    w, x = torch.ones(2, 2, requires_grad=True), torch.ones(2, 2)
    loss = (w * x).sum()
    write(x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_read_and_a_refused_write_leave_the_version_alone():
    x = torch.ones(2, 2)
    flip(x)
    with pytest.raises(opweave.Error):
        ops.flip(X, [5], out=x)
    assert x._version == 0


def test_inference_tensors_are_written():
    with torch.inference_mode():
        assert torch.equal(ops.copy_(torch.empty(2, 2), X), X)


def with_tangent(function):
    with forward_ad.dual_level():
        return function(forward_ad.make_dual(X.clone(), X))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: torch.jit.trace(flip, X), "being traced"),
        (lambda: torch.jit.trace(lambda x: ops.copy_(x, X), X.clone()), "being traced"),
        (lambda: make_fx(flip)(X), "being traced"),
        (lambda: make_fx(flip, pre_dispatch=True)(X), "being traced"),
        (lambda: make_fx(flip, tracing_mode="fake")(X), "FakeTensor"),
        (lambda: torch.export.export(Flip(), (X,)), "FakeTensor"),
        (lambda: torch.fx.symbolic_trace(flip), "not Proxy"),
        (lambda: torch.vmap(flip)(X), "torch.func"),
        (lambda: torch.func.grad(lambda x: flip(x).sum())(X), "torch.func"),
        (lambda: torch.func.jvp(flip, (X,), (X,)), "torch.func"),
        (lambda: torch.func.functionalize(flip)(X[1:]), "torch.func"),
        (lambda: with_tangent(flip), "tangent"),
        (lambda: with_tangent(lambda x: ops.copy_(x, X)), "tangent"),
        (lambda: flip(torch.masked.masked_tensor(X, X > 0)), "MaskedTensor"),
    ],
)
def test_what_pytorch_would_miss_is_refused(attempt, message):
    with pytest.raises(opweave.Error, match=message):
        attempt()


def test_a_bound_call_is_refused_in_a_trace():
    bound = opweave.bind("aten::flip.out", X, [0])
    with pytest.raises(opweave.Error, match="being traced"):
        torch.jit.trace(lambda x: x + bound(), X)


def test_torch_compile_runs_a_call_between_its_graphs():
    compiled = torch.compile(lambda x: flip(x + 1) * 2, backend="eager")
    for x in (X, -X):
        assert torch.equal(compiled(x), (x + 1).flip(0) * 2)


@pytest.mark.parametrize(
    "mode",
    [lambda: torch.device("meta"), lambda: FlopCounterMode(display=False), forward_ad.dual_level],
)
def test_modes_that_record_nothing_are_no_obstacle(mode):
    with mode():
        result = flip(X)
    assert torch.equal(result, X.flip(0))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x, out: x.t_(), "self has been given"),
        (lambda x, out: x.unsqueeze_(0), "self has been given"),
        (lambda x, out: x.resize_(1, 2), "self has been given"),
        (lambda x, out: out.set_(torch.zeros(2, 2)), "out has been given"),
        (lambda x, out: setattr(x, "data", x.view(torch.int32)), "self has been given"),
        (lambda x, out: setattr(x, "data", x._neg_view()), "negated lazily"),
        (lambda x, out: out.requires_grad_(), "out requires grad"),
    ],
)
def test_a_bound_call_notices_a_changed_tensor(change, message):
    x, out = X.clone(), torch.zeros(2, 2)
    bound = opweave.bind("aten::flip.out", x, [0], out=out)
    change(x, out)
    with pytest.raises(opweave.Error, match=message):
        bound()
    assert not out.any()


def test_a_result_ignores_the_default_dtype():
    torch.set_default_dtype(torch.float64)
    try:
        assert flip(X).dtype == ops.clone(X[0, 0]).dtype == X.dtype
    finally:
        torch.set_default_dtype(torch.float32)


def test_a_result_owns_its_memory():
    assert flip(X).resize_(100)[:4].tolist() == [2, 3, 0, 1]
