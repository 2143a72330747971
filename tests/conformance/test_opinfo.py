"""PyTorch's own samples and error inputs, caught on their way through its dispatcher."""

import contextlib
import re

import opweave
import pytest
import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._python_dispatch import TorchDispatchMode

from .arithmetic import computes
from .compare import check
from .differences import refused
from .oracle import TORCH_ERRORS
from .registry import OPS, call_by_position, typed_names

_REACHED_THROUGH = {
    "_to": ["to", "half", "long"],
    "_adaptive_avg_pool": ["nn.functional.adaptive_avg_pool2d"],
    "_log_softmax": ["log_softmax"],
    "_softmax": ["softmax"],
    "max_pool2d_with_indices": ["nn.functional.max_pool2d"],
    "native_group_norm": ["nn.functional.group_norm"],
    "upsample_bilinear": ["nn.functional.interpolate.bilinear", "nn.functional.upsample_bilinear"],
    "copy": ["nn.functional.pad.circular"],
    "index": ["__getitem__"],
    "reflection_pad": ["nn.functional.pad.reflect"],
    "replication_pad": ["nn.functional.pad.replicate", "nn.functional.pad.replicate_negative"],
    "upsample_nearest": ["nn.functional.interpolate.nearest", "nn.functional.upsample_nearest"],
}
"""By family, the OpInfos that are not named after the op that they call."""
_NAMESAKES = ["nn.functional.unfold"]


def _family(name):
    """The same for an op, its view and its in-place form."""
    return "index_copy" if name == "index_copy" else name.rstrip("_").removesuffix("_copy")


def _infos(family):
    others = _REACHED_THROUGH.get(re.sub(r"\dd$", "", family), [])
    return [
        info
        for info in op_db
        if info.full_name in others
        or (
            _family(info.name.removeprefix("nn.functional.")) == family
            and info.name not in _NAMESAKES
        )
    ]


class Comparing(TorchDispatchMode):
    """Compares each call of a family's ops that passes, those within composite ops included."""

    def __init__(self, family):
        super().__init__()
        self.family = family
        self.ops = [op for op in OPS.values() if op.functional and _family(op.base_name) == family]
        self.outcomes = []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        schema = function._schema
        if _family(schema.name.partition("::")[2]) == self.family:
            for op in self.ops:
                if typed_names(schema) == typed_names(op.schema):
                    self._compare(op, function, args, kwargs)
        with self:
            result = function.decompose(*args, **kwargs)
        return function(*args, **kwargs) if result is NotImplemented else result

    def _compare(self, op, function, args, kwargs):
        names = [parameter.name for parameter in op.inputs]
        given = {name: value for name, value in kwargs.items() if name in names}
        call = call_by_position(op, args, given, None if "dtype" in names else kwargs.get("dtype"))
        if any(not t.is_cpu or t.layout != torch.strided for t in call.tensors):
            return
        try:
            call = call.map_tensors(lambda tensor: tensor.resolve_conj().resolve_neg())
            self.outcomes.append(check(call))
        except TORCH_ERRORS as error:
            # It would pass for the error that an error input is meant to raise.
            raise AssertionError(f"cannot compare {call}") from error
        if "out" in kwargs and not op.in_place:
            _assert_bad_output_is_refused(function, call, kwargs["out"])


def _assert_bad_output_is_refused(function, call, out):
    try:
        function(**call.arguments, out=out)
    except TORCH_ERRORS:
        if all(tensor.dtype == out.dtype for tensor in call.tensors[:1]):
            with pytest.raises(opweave.Error):
                opweave.call(call.op.name, **call.arguments, out=out)


def _samples(info, most):
    """With `most` at most for each dtype, evenly spread."""
    for dtype in sorted(info.supported_dtypes("cpu"), key=str):
        source = info.reference_inputs if dtype == torch.float32 else info.sample_inputs
        samples = list(source("cpu", dtype))
        yield from samples[:: 1 + len(samples) // most]
    if info.error_inputs_func:
        yield from (error.sample_input for error in info.error_inputs("cpu"))


_FAMILIES = sorted({_family(op.base_name) for op in OPS.values() if op.functional})


@pytest.mark.parametrize("family", list(filter(_infos, _FAMILIES)))
def test_samples_and_error_inputs(family, record_property):
    torch.manual_seed(0)
    comparing = Comparing(family)
    # Only without autograd do composite ops reach a dispatch mode whole.
    with torch.inference_mode():
        for info in _infos(family):
            for sample in list(_samples(info, 60 if computes(comparing.ops[0]) else 10**6)):
                with comparing, contextlib.suppress(*TORCH_ERRORS):
                    info.op(sample.input, *sample.args, **sample.kwargs)
    record_property("compared", len(comparing.outcomes))
    record_property("refused", sum(map(refused, comparing.outcomes)))
    assert not all(map(refused, comparing.outcomes)), "no sample reached the op"
