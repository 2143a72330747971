"""ONNX Runtime, on reductions and on images: a graph of one op, with bound tensors."""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import onnxruntime
from onnx import NodeProto, helper, numpy_helper
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel

from .peer import Idiom
from .views import nearest_places, permutation_of
from .workload import Array, Operands, aligned_array

NAME = "ONNX Runtime"
VERSION = str(onnxruntime.__version__)

_OPSET, _IR_VERSION = 21, 10
_REDUCTIONS = {"sum": "ReduceSum", "mean": "ReduceMean", "amax": "ReduceMax", "any": "ReduceMax"}

_PAD_MODES = {
    "constant_pad_nd": "constant",
    "reflection_pad2d": "reflect",
    "replication_pad2d": "edge",
}

_options = onnxruntime.SessionOptions()
_options.log_severity_level = 3
_options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Others take turns.


def set_threads(count: int) -> None:
    _options.intra_op_num_threads = count


class _Graph:
    """Its input is `x`. Other tensors are constants, as a model's weights are."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[Any] = []
        self._names = (f"v{number}" for number in itertools.count())

    def several(self, op: str, count: int, *inputs: Any, **attributes: Any) -> list[str]:
        outputs = list(itertools.islice(self._names, count))
        named = [self._name(value) for value in inputs]
        self.nodes.append(helper.make_node(op, named, outputs, **attributes))
        return outputs

    def one(self, op: str, *inputs: Any, **attributes: Any) -> str:
        return self.several(op, 1, *inputs, **attributes)[0]

    def _name(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        self.constants.append(numpy_helper.from_array(np.asarray(value), next(self._names)))
        return str(self.constants[-1].name)


def _outputs(graph: _Graph, op: str, args: list[Any]) -> list[str]:
    """The names of the call's leading results, or none if it has no translation."""
    one, x = graph.one, args[0]
    match op, args[1:]:
        case _, [dims, *keep] if op in _REDUCTIONS:
            return [one(_REDUCTIONS[op], "x", np.ravel(dims), keepdims=any(keep))]
        case "argmax", [dim]:
            return [one("ArgMax", "x", axis=dim, keepdims=0)]
        case "max", [dim]:
            return [*_outputs(graph, "amax", args), *_outputs(graph, "argmax", args)]
        case "var", [dims]:
            centred = one("Sub", "x", one("ReduceMean", "x", dims))
            count = np.prod([x.shape[dim] for dim in dims])
            squares = one("ReduceSumSquare", centred, dims, keepdims=0)
            return [one("Div", squares, x.dtype.type(count - 1))]
        case "_softmax" | "_log_softmax", [dim, False]:
            return [one("Softmax" if op == "_softmax" else "LogSoftmax", "x", axis=dim)]
        case "native_layer_norm", [shape, weight, bias, eps]:
            norm = partial(graph.several, "LayerNormalization", 3, axis=-len(shape), epsilon=eps)
            return norm("x", weight, bias)
        case "native_group_norm", [weight, bias, _, _, _, groups, eps]:
            return [one("GroupNormalization", "x", weight, bias, num_groups=groups, epsilon=eps)]
        case "max_pool2d_with_indices", [window, strides, pads]:
            # Its indices count through the whole tensor, so they are computed but not compared.
            pool = partial(graph.several, "MaxPool", 2, kernel_shape=window, strides=strides)
            return pool("x", pads=pads * 2)
        case "avg_pool2d", [window, strides]:
            return [one("AveragePool", "x", kernel_shape=window, strides=strides)]
        case "upsample_bilinear2d" | "_upsample_bilinear2d_aa", [[*size], False, *_]:
            resize = partial(one, "Resize", "x", "", "", [*x.shape[:2], *size], mode="linear")
            return [resize(antialias=op.endswith("_aa"), exclude_outside=op.endswith("_aa"))]
    return []


def _resizes_alike(old: int, new: int) -> bool:
    places = np.floor(np.arange(new, dtype=np.float32) / np.float32(new / old))
    return np.array_equal(places, nearest_places(old, new))


def _moved(graph: _Graph, operands: Operands) -> list[str]:
    """The same for an op that moves data."""
    one, op, (x, *args) = graph.one, operands.case.base_name, operands.args
    if order := permutation_of(operands):
        return [one("Transpose", "x", perm=order)]
    match op, args:
        case "flip", [dims]:
            last, before_first = [-1] * len(dims), [-1 - x.shape[dim] for dim in dims]
            return [one("Slice", "x", last, before_first, dims, last)]
        case _, [amounts, *value] if op in _PAD_MODES:
            dims = [-1 - k for k in range(len(amounts) // 2)]
            pads, fill = amounts[::2] + amounts[1::2], x.dtype.type(*value)
            return [one("Pad", "x", pads, fill, dims, mode=_PAD_MODES[op])]
        case "pixel_shuffle", [factor]:
            return [one("DepthToSpace", "x", blocksize=factor, mode="CRD")]
        case "upsample_nearest2d", _:
            if not all(map(_resizes_alike, x.shape, operands.out.shape)):
                return []
            floored = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
            return [one("Resize", "x", "", "", operands.out.shape, **floored)]
    return []


def _described(name: str, array: Array) -> Any:
    return helper.make_tensor_value_info(
        name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape
    )


def idioms(operands: Operands) -> Iterator[Idiom]:
    graph, case = _Graph(), operands.case
    if not case.op.startswith("aten::"):
        return
    names = (
        _outputs(graph, case.base_name, operands.args) if case.computes else _moved(graph, operands)
    )
    if not names or case.kwargs or operands.args[0].dtype.name == "bfloat16":
        return  # It has no bfloat16 kernels for CPUs.
    x = operands.args[0]
    results = [aligned_array(out.shape, out.dtype) for out in operands.outputs[: len(names)]]
    outputs = list(map(_described, names, results))
    proto = helper.make_graph(graph.nodes, case.op, [_described("x", x)], outputs, graph.constants)
    model = helper.make_model(
        proto, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION
    )
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), _options)
    except NoKernel:
        return
    binding = session.io_binding()
    binding.bind_input("x", "cpu", 0, x.dtype, x.shape, x.ctypes.data)
    for name, result in zip(names, results, strict=True):
        binding.bind_output(name, "cpu", 0, result.dtype, result.shape, result.ctypes.data)
    compared = 1 if case.base_name == "max_pool2d_with_indices" else len(results)
    yield Idiom("bound", partial(session.run_with_iobinding, binding), lambda _: results[:compared])
