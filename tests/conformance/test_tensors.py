"""What the binding does with PyTorch's tensors, dtypes and memory formats."""

import numpy as np
import opweave
import pytest
import torch
from opweave import ops

from .tensors import DTYPES, bits


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype_is_shared_and_allocated(dtype):
    x = (torch.arange(6 * dtype.itemsize) % 2).to(torch.uint8).view(dtype).reshape(2, 3)
    result = ops.t_copy(x)
    assert result.dtype == dtype
    assert torch.equal(bits(result), bits(x.T))


def test_results_are_of_the_first_arrays_kind():
    x, index = torch.arange(4.0), np.array([3, 0])
    assert isinstance(ops.index_select(x, 0, index), torch.Tensor)
    assert isinstance(ops.index_select(x.numpy(), 0, torch.from_numpy(index)), np.ndarray)
    assert isinstance(ops.zeros([2], out_dtype=torch.int8), np.ndarray)
    assert [type(piece) for piece in ops.split_copy(x, 2)] == [torch.Tensor] * 2


def test_results_are_on_the_cpu_whatever_the_default_device():
    x = torch.arange(3)
    with torch.device("meta"):
        assert ops.flip(x, [0]).tolist() == [2, 1, 0]


def test_an_output_is_written_in_place():
    whole = torch.zeros(2, 3, dtype=torch.bfloat16)
    column = whole[:, 1]
    assert ops.flip(torch.tensor([1, 2], dtype=torch.bfloat16), [0], out=column) is column
    assert whole.tolist() == [[0, 2, 0], [0, 1, 0]]


def test_sizes_and_0d_tensors_are_arguments():
    assert ops.full(torch.Size([2]), torch.tensor(3)).tolist() == [3, 3]
    assert ops.select_copy(torch.arange(3), 0, torch.tensor(2)).item() == 2


def test_an_input_may_require_grad():
    weight = torch.nn.Parameter(torch.eye(2))
    result = ops.embedding(weight, torch.tensor([1]))
    assert result.tolist() == [[0, 1]]
    assert not result.requires_grad


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: torch.empty(2, device="meta"), "self is on device meta, not on the CPU"),
        (lambda: torch.eye(2).to_sparse(), "to_dense"),
        (lambda: torch.tensor([1j, 2j]).conj(), "resolve_conj"),
        (lambda: torch.tensor([1j, 2j]).conj().imag, "resolve_neg"),
        (lambda: torch.empty(2, dtype=torch.float8_e4m3fnuz), "float8_e4m3fnuz"),
        (lambda: torch.nested.nested_tensor([torch.ones(2)]), "no memory to share"),
    ],
)
def test_unsuitable_tensors_are_refused(make, message):
    with pytest.raises(opweave.Error, match=message):
        ops.flip(make(), [0])


def test_an_output_that_requires_grad_is_refused():
    out = torch.zeros(2, requires_grad=True)
    with pytest.raises(opweave.Error, match="flip: out requires grad"):
        ops.flip(torch.ones(2), [0], out=out)
    assert out.tolist() == [0, 0]


@pytest.mark.parametrize("move", [lambda x: x.resize_(1000), lambda x: x.set_(torch.ones(4))])
def test_a_bound_call_notices_that_memory_has_moved(move):
    x = torch.arange(4.0)
    bound = opweave.bind("aten::flip.out", x, [0])
    assert bound().tolist() == [3, 2, 1, 0]
    move(x)
    with pytest.raises(opweave.Error, match="bind it again"):
        bound()
