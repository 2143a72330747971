import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import opweave
import opweave.executorch
import pytest
import torch
from executorch.exir import EdgeCompileConfig, ExecutorchBackendConfig, to_edge_transform_and_lower
from executorch.exir.passes.init_mutable_pass import InitializedMutableBufferPass
from torch.utils._pytree import tree_leaves

BUILD = Path(os.environ["OPWEAVE_EXECUTORCH_BUILD"])


@pytest.fixture(scope="session", autouse=True)
def custom_ops():
    opweave.load_library(BUILD / "libtest_ops.so")
    opweave.executorch.define_op("test::reverse.out")
    opweave.executorch.define_op("test::every_kind.out")
    opweave.executorch.define_op(
        "test::halves.rows_out",
        shape=lambda x: [((x.shape[0] + 1 - parity) // 2, x.shape[1]) for parity in (0, 1)],
    )
    opweave.executorch.define_op("test::ends.out", shape=lambda x, *_: [(), (x.shape[0] - 1,)])

    def tiles(image, side):
        channels, height, width = image.shape
        return (height // side) * (width // side), channels, side, side

    opweave.executorch.define_op("preprocess::tile_crop.out", shape=tiles)


@dataclass
class Program:
    path: Path
    operators: set[str]

    def run(self, stock_kernels=True):
        """What run_model says of each case, and the log."""
        runner = "run_model" if stock_kernels else "run_model_without_stock_kernels"
        done = subprocess.run([BUILD / runner, self.path], capture_output=True, text=True)
        log = [line for line in done.stderr.splitlines() if not line.startswith("I ")]
        assert done.returncode == 0, log
        return done.stdout.splitlines(), log


class Function(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *inputs):
        return self.function(*inputs)


def as_stored(tensor):
    """Constants are saved row-major, but a method takes an input's bytes in its own dim order."""
    return tensor.as_strided([tensor.numel()], [1]).view(tensor.shape)


@pytest.fixture
def export(tmp_path):
    """Exports a model on its first case. The program holds all cases, and PyTorch's results."""

    def export(
        model,
        *cases,
        dynamic=None,
        oracle=None,
        keep=(),
        in_place=False,
        partitioner=None,
        tolerance=0.0,
    ):
        if not isinstance(model, torch.nn.Module):
            model, dynamic = Function(model), dynamic and (dynamic,)
        program = torch.export.export(model, cases[0], dynamic_shapes=dynamic)
        methods = {"tolerance": tolerance}
        for number, inputs in enumerate(cases):
            methods[f"inputs_{number}"] = [as_stored(tensor) for tensor in inputs]
            results = tree_leaves((oracle or model)(*inputs))
            methods[f"expected_{number}"] = [result.detach().clone() for result in results]
        edge = to_edge_transform_and_lower(
            program,
            partitioner=partitioner,
            constant_methods=methods,
            compile_config=EdgeCompileConfig(preserve_ops=list(keep)),
        )
        lowered = edge.to_executorch(
            ExecutorchBackendConfig(
                passes=[InitializedMutableBufferPass(["cache"])], run_reinplace_pass=in_place
            )
        )
        path = tmp_path / "model.pte"
        path.write_bytes(lowered.buffer)
        operators = lowered.executorch_program.execution_plan[0].operators
        return Program(path, {f"{op.name}.{op.overload}".rstrip(".") for op in operators})

    return export
