"""Models that are lowered to opweave's delegates, in ExecuTorch's Python runtime."""

import copy
import struct
from pathlib import Path

import numpy as np
import opweave
import opweave.executorch
import pytest
import torch
from conftest import Function
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import to_edge, to_edge_transform_and_lower
from executorch.runtime import Runtime
from opweave._command import main
from opweave.executorch import OpweavePartitioner
from torch.export import Dim
from torch.nn import functional
from torch.utils._pytree import tree_leaves

RELEASED = Path(__file__).with_name("version1.pte")


@pytest.fixture(scope="module", autouse=True)
def backend():
    opweave.executorch.register_backend()
    torch.manual_seed(0)


def exported(model, inputs, dynamic=None):
    if not isinstance(model, torch.nn.Module):
        model, dynamic = Function(model), dynamic and (dynamic,)
    return torch.export.export(model, inputs, dynamic_shapes=dynamic)


def lower(model, inputs, dynamic=None, **options):
    edge = to_edge(exported(model, inputs, dynamic))
    return edge.to_backend(OpweavePartitioner(**options)).to_executorch()


def left_over(program):
    """The ops on tensors that no delegate took, and the delegates' backends."""
    plan = program.executorch_program.execution_plan[0]
    names = {op.name for op in plan.operators if not op.name.startswith("executorch_prim")}
    return names - {"aten::sym_size"}, [delegate.id for delegate in plan.delegates]


def load(buffer):
    program = Runtime.get().load_program(bytes(buffer))
    method = program.load_method("forward")
    return lambda *inputs, _alive=program: method.execute(inputs)


def assert_agrees(program, model, *cases):
    run = load(program.buffer)
    for inputs in cases:
        torch.testing.assert_close(run(*inputs), tree_leaves(model(*inputs)))


def test_a_chain_is_one_delegate():
    weight, order = torch.randn(8), torch.tensor([2, 0, 1])

    def model(x, mask):
        y = functional.layer_norm(x, [8], weight).masked_fill(mask, -1e9).softmax(-1)
        first, second = y[:, order].to(torch.float64).split([3, 5], -1)
        return functional.gelu(first, approximate="tanh"), second.argmax(1), y, y

    inputs = (torch.randn(2, 3, 8), torch.rand(3, 8) < 0.3)
    program = lower(model, inputs)
    assert left_over(program) == (set(), ["OpweaveBackend"])
    assert_agrees(program, model, inputs, (inputs[0] * 2, ~inputs[1]))


def test_what_opweave_lacks_parts_the_delegates():
    def model(x):
        y = x.exp()
        return y.cumsum(0).sin() + y

    program = lower(model, (torch.randn(5),))
    assert left_over(program) == ({"aten::cumsum"}, ["OpweaveBackend"] * 2)
    assert_agrees(program, model, (torch.randn(5),))


def test_a_new_shape_is_prepared_again():
    def model(x):
        return (x.flip(0).reshape(x.shape[0] * 2, 3) + torch.arange(x.shape[0] * 2)[:, None]).relu()

    program = lower(model, (torch.randn(4, 6),), ({0: Dim("rows", max=3000)},))
    assert left_over(program)[0] == set()
    assert_agrees(program, model, *((torch.randn(n, 6),) for n in (4, 3000, 2, 2, 7)))


def test_dim_orders_are_kept():
    def model(x):
        return (x * 2).contiguous(), functional.avg_pool2d(x + 1, 2)

    inputs = (torch.randn(2, 3, 4, 6).contiguous(memory_format=torch.channels_last),)
    assert_agrees(lower(model, inputs), model, inputs)


def test_a_quantised_chain():
    ops = torch.ops.quantized_decomposed

    def model(x):
        real = ops.dequantize_per_tensor(x, 0.5, 3, -128, 127, torch.int8)
        return ops.quantize_per_tensor(real.relu() * 3, 0.25, -9, -128, 127, torch.int8)

    inputs = (torch.randint(-128, 128, (4, 33), dtype=torch.int8),)
    program = lower(model, inputs)
    assert left_over(program) == (set(), ["OpweaveBackend"])
    assert_agrees(program, model, inputs)


def test_own_ops_are_delegated():
    def model(x):
        return torch.ops.test.reverse(x + 1) * 2

    program = lower(model, (torch.randn(3, 4),))
    assert left_over(program) == (set(), ["OpweaveBackend"])
    assert_agrees(program, model, (torch.randn(3, 4),))


def test_a_program_that_links_the_backend_runs_delegates(export):
    def model(x):
        return torch.ops.test.reverse(x + 1) * 2

    program = export(model, (torch.randn(3, 4),), partitioner=[OpweavePartitioner()])
    assert program.operators == set()
    assert program.run(stock_kernels=False) == (["same"], [])


class Cache(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("rows", torch.zeros(5, 3))
        self.register_buffer("total", torch.ones(3))

    def forward(self, position, row):
        self.rows.index_copy_(0, position, row)
        before = self.total * 2
        self.total.add_(row[0])
        return self.rows.sum(0) + before


def test_a_delegate_keeps_mutable_buffers():
    cases = [(torch.tensor([k]), torch.randn(1, 3)) for k in (0, 3, 0)]
    program = lower(Cache(), cases[0])
    assert left_over(program) == (set(), ["OpweaveBackend"])
    assert_agrees(program, Cache(), *cases)
    assert "aten::copy_" in left_over(lower(Cache(), cases[0], own_buffers=False))[0]


def test_a_bad_index_fails_the_run_and_names_the_cause(capfd):
    run = load(lower(Cache(), (torch.tensor([0]), torch.ones(1, 3))).buffer)
    with pytest.raises(RuntimeError):
        run(torch.tensor([5]), torch.ones(1, 3))
    assert "index 5 is out of range" in capfd.readouterr().err


@pytest.fixture
def perceptron():
    layers = torch.nn.Linear(8, 8), torch.nn.LayerNorm(8), torch.nn.Linear(8, 2)
    return torch.nn.Sequential(*layers).requires_grad_(False), (torch.randn(2, 3, 8),)


def test_a_list_of_partitioners_leaves_xnnpack_its_linears(perceptron):
    def lowered(*partitioners):
        program = exported(copy.deepcopy(perceptron[0]), perceptron[1])
        return to_edge_transform_and_lower(program, partitioner=list(partitioners))

    apart = lowered(XnnpackPartitioner()).to_backend(OpweavePartitioner()).to_executorch()
    listed = lowered(XnnpackPartitioner(), OpweavePartitioner()).to_executorch()
    backends = ["XnnpackBackend", "OpweaveBackend", "XnnpackBackend"]
    assert left_over(listed) == left_over(apart) == (set(), backends)
    assert_agrees(listed, *perceptron)
    assert_agrees(lowered(OpweavePartitioner()).to_executorch(), *perceptron)
    with pytest.raises(opweave.Error, match="must be the last"):
        lowered(OpweavePartitioner(), XnnpackPartitioner())


def test_xnnpack_can_leave_its_moves_to_opweave():
    def model(x):
        return torch.cat([x.t(), x[:2]])

    def backends(xnnpack):
        program = exported(model, (torch.randn(4, 4),))
        edge = to_edge_transform_and_lower(program, partitioner=[xnnpack, OpweavePartitioner()])
        assert_agrees(lowered := edge.to_executorch(), model, (torch.randn(4, 4),))
        return left_over(lowered)[1]

    assert "XnnpackBackend" in backends(XnnpackPartitioner())
    assert backends(opweave.executorch.xnnpack_without_moves()) == ["OpweaveBackend"]


def released_model(x, index):
    """That of version1.pte, which was exported with a dynamic number of rows."""
    y = torch.cat([x, x.flip(1) * 0.5], 1).index_select(1, index) + torch.tensor([1.0, 2.0])
    return functional.gelu(y, approximate="tanh").sum(1, dtype=torch.float64).repeat(x.shape[0])


def test_a_file_of_version_1_runs():
    for rows in (2, 3):
        inputs = torch.randn(rows, 3), torch.tensor([5, 0])
        torch.testing.assert_close(load(RELEASED.read_bytes())(*inputs), [released_model(*inputs)])


def resealed(data, old, new):
    """The program, with a change in its blob that the checksum does not give away."""
    data = bytearray(data.replace(old, new))
    start = data.index(b"opweave\n")
    (count,) = struct.unpack_from("<q", data, start + 24)
    words = np.frombuffer(data, "<u8", count, start + 32)
    struct.pack_into("<Q", data, start + 16, (words * np.arange(1, 2 * count, 2, "u8")).sum())
    return data


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data.replace(b"opweave\n\1", b"opweave\n\2"), "needs a newer opweave"),
        (lambda data: data.replace(b"tanh", b"none"), "blob is damaged"),
        (lambda data: resealed(data, b"flip.out", b"flop.out"), "lacks: aten::flop.out"),
        (lambda data: resealed(data, b"tanh", b"tang"), "gelu"),
    ],
)
def test_a_bad_blob_fails_the_load(change, cause, capfd):
    with pytest.raises(RuntimeError):
        load(change(RELEASED.read_bytes()))
    assert cause in capfd.readouterr().err


def test_profile_sorts_the_time_by_kind(tmp_path, capsys):
    path = tmp_path / "model.pte"
    program = exported(lambda x: x.sigmoid().cumsum(0).flip(0), (torch.ones(4, 4),))
    edge = to_edge_transform_and_lower(program, partitioner=[XnnpackPartitioner()])
    path.write_bytes(edge.to_executorch().buffer)
    assert main(["profile", str(path)]) == main(["profile", str(RELEASED)]) == 0
    first_words = [line.split()[0] for line in capsys.readouterr().out.splitlines() if line]
    kinds = ["Delegates", "XnnpackBackend", "Ops", "aten::flip.out", "Other", "aten::cumsum.out"]
    assert first_words[1:7] == kinds
    assert "OpweaveBackend" in first_words

    assert main(["profile", __file__]) == 1
    assert "not an ExecuTorch program" in capsys.readouterr().err
