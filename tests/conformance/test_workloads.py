"""Every call of a shipped op that the benchmark makes, those of real models among them."""

import opweave
import pytest
import torch

from bench.torch_peer import to_torch
from bench.workload import SETS, Operands, read_cases

from .compare import check
from .differences import refused
from .registry import OPS, call_by_position


@pytest.fixture
def two_threads():
    opweave.set_num_threads(2)
    yield
    opweave.set_num_threads(1)


@pytest.mark.parametrize(
    "workload", [name for name in SETS if name not in ("own_ops", "irregular")]
)
def test_workload(workload, two_threads):
    for case in read_cases(workload):
        operands = Operands(case)
        kwargs = {name: to_torch(value) for name, value in operands.kwargs.items()}
        out_dtype = case.out_dtype and getattr(torch, case.out_dtype)
        call = call_by_position(OPS[case.op], to_torch(operands.args), kwargs, out_dtype)
        assert not refused(check(call))
