import opweave
import pytest
import torch
from opweave.executorch import define_op
from torch.export import Dim
from torch.fx.experimental.proxy_tensor import make_fx


class Calls(torch.nn.Module):
    def __init__(self, op, *arguments):
        super().__init__()
        self.op, self.arguments = op, arguments

    def forward(self, x):
        return self.op(x, *self.arguments)


def test_both_variants_run_eagerly():
    x = torch.arange(6.0, requires_grad=True).reshape(3, 2)
    assert torch.equal(torch.ops.test.reverse(x), x.flip(0))
    result = torch.zeros(3, 2)
    assert torch.ops.test.reverse.out(x.detach(), result=result) is result
    assert torch.equal(result, x.flip(0))


@pytest.mark.filterwarnings("error")
def test_an_empty_output_is_resized():
    x, result, halves = (
        torch.arange(6).reshape(3, 2),
        torch.empty(0, dtype=int),
        [torch.empty(0, dtype=int), torch.empty(0, dtype=int)],
    )
    assert torch.ops.test.reverse.out(x, result=result) is result
    assert torch.equal(result, x.flip(0))
    torch.ops.test.halves.rows_out(x, out=halves)
    assert [half.tolist() for half in halves] == [x[0::2].tolist(), x[1::2].tolist()]


def test_an_output_with_elements_is_resized_with_a_warning():
    result = torch.zeros(9)
    with pytest.warns(UserWarning, match="resized"):
        torch.ops.test.reverse.out(torch.eye(2), result=result)
    assert result.tolist() == [[0, 1], [1, 0]]


def test_a_refused_call_resizes_nothing():
    result = torch.empty(0, dtype=torch.int8)
    with pytest.raises(opweave.Error, match="int8"):
        torch.ops.test.reverse.out(torch.eye(2), result=result)
    assert result.shape == (0,)


def test_the_out_variant_works_on_meta_tensors():
    result = torch.empty(0, device="meta")
    torch.ops.test.reverse.out(torch.empty(3, 2, device="meta"), result=result)
    assert result.shape == (3, 2)


def test_the_out_variant_follows_autograds_rules():
    w, x = torch.ones(2, 2, requires_grad=True), torch.ones(2, 2)
    for source, result in ((w, x), (x, w)):
        with pytest.raises(opweave.Error, match="require grad"):
            torch.ops.test.reverse.out(source, result=result)
    loss = (w * x).sum()
    with torch.no_grad():
        torch.ops.test.reverse.out(w, result=x)
        torch.ops.test.reverse.out(x, result=w)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_differentiation_is_refused():
    w = torch.ones(2, 2, requires_grad=True)
    for result in (torch.ops.test.reverse(w), torch.ops.test.halves.rows(w)[0]):
        with pytest.raises(opweave.Error, match="has no derivative"):
            (result + w).sum().backward()
    with pytest.raises(opweave.Error, match="has no derivative"):
        torch.func.jvp(torch.ops.test.reverse, (torch.eye(2),), (torch.eye(2),))


@pytest.mark.parametrize(
    "trace",
    [
        torch.jit.trace,
        lambda function, x: make_fx(function)(x),
        lambda function, x: torch.compile(function, backend="aot_eager", fullgraph=True),
    ],
)
def test_a_trace_has_the_op(trace):
    traced = trace(lambda x: torch.ops.test.reverse(x) + 1, torch.zeros(2, 2))
    assert traced(torch.eye(2)).tolist() == [[1, 2], [2, 1]]


def test_a_bad_call_is_refused_while_exporting():
    with pytest.raises(opweave.Error, match="height 30 is not a multiple of tile_size 8"):
        torch.export.export(Calls(torch.ops.preprocess.tile_crop, 8), (torch.zeros(3, 30, 32),))


def test_dynamic_shapes_need_a_shape_function():
    with pytest.raises(opweave.Error, match="give define_op a `shape` function"):
        torch.export.export(
            Calls(torch.ops.test.reverse), (torch.zeros(3, 2),), dynamic_shapes=({0: Dim("n")},)
        )


def test_a_wrong_shape_function_is_caught():
    define_op("test::mirror.out", shape=lambda x: x.shape[::-1])
    with pytest.raises(opweave.Error, match=r"gives \[\(2, 3\)\], but .* gives \[\(3, 2\)\]"):
        torch.export.export(Calls(torch.ops.test.mirror), (torch.zeros(3, 2),))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("aten::copy_", "overload whose name ends in `out`"),
        ("test::reverse.out", "has it already"),
        ("test::revers.out", "test::revers.out"),
    ],
)
def test_what_cannot_be_defined(name, message):
    with pytest.raises(opweave.Error, match=message):
        define_op(name)
