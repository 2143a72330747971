"""The examples in ops.yaml, which are all that an op outside PyTorch can be held to."""

import pytest
import torch

from .compare import ask_opweave, check
from .differences import refused
from .examples import example_call, examples, to_torch
from .oracle import has_oracle
from .registry import OPS


@pytest.mark.parametrize("op", OPS.values(), ids=repr)
def test_op_is_reached(op):
    if op.namespace == "aten":
        assert has_oracle(op), "PyTorch has no overload with these arguments"
    else:
        assert has_oracle(op) or any(
            example.results and not example.refusal for example in examples(op)
        ), "PyTorch does not have this op: give it a worked example, or a definition"


@pytest.mark.parametrize("op", [op for op in OPS.values() if examples(op)], ids=repr)
def test_examples(op):
    for example in examples(op):
        call = example_call(op, example)
        if has_oracle(op):
            check(call)
        elif example.refusal is None:
            outcome = ask_opweave(call)
            assert not refused(outcome), call
            for result, stated in zip(outcome, to_torch(example.results), strict=False):
                actual, stated = result.expand(stated.shape), stated.to(result.dtype)
                torch.testing.assert_close(actual, stated, rtol=0, atol=0, equal_nan=True)
