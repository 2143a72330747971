import opweave
import pytest
import torch
from opweave.executorch import define_op
from torch.export import Dim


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
