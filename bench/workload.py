"""The calls in workloads/, and their operands in memory."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (it teaches NumPy the name bfloat16)
import numpy as np
import opweave
from numpy.typing import NDArray
from opweave.codegen import diagnostics, loader

Array = NDArray[Any]

FOLDER = Path(__file__).parent / "workloads"
SETS = (
    *("core", "family", "cliffs", "images", "models"),
    *("pointwise", "reductions", "own_ops", "irregular"),
)

_ALIGNMENT = 64
_POOL_SIZE = 65521  # A prime, so that its repeats line up with no shape.
_FILLS = {"full", "full_like", "fill", "zeros", "ones", "scalar_tensor"}


@cache
def _computing_ops() -> set[str]:
    files = [FOLDER.parent.parent / "ops.yaml", *FOLDER.glob("*.yaml")]
    entries = (e for file in files for e in loader.load(file, diagnostics.Diagnostics()).entries)
    return {entry.signature.full_name for entry in entries if entry.copy is None}


@dataclass(frozen=True)
class Case:
    """One line of a workload file."""

    workload: str
    name: str
    op: str
    args: list[Any]
    kwargs: dict[str, Any]
    out_dtype: str | None = None

    @property
    def base_name(self) -> str:
        """The `flip` of `aten::flip.out`."""
        return self.op.partition("::")[2].partition(".")[0]

    @property
    def computes(self) -> bool:
        """Whether the op does more than move data."""
        return self.op in _computing_ops()

    def describe(self) -> str:
        """The call in few words: `flip(float32[3,8], [1])`."""
        values = [*self.args, *self.kwargs.values()]
        cast = f" to {self.out_dtype}" if self.out_dtype else ""
        return f"{self.base_name}({', '.join(map(_describe, values))}){cast}"


def _describe(value: Any) -> str:
    if isinstance(value, dict):
        return str(value.get("torch") or value["dtype"] + _describe(value["shape"]))
    if not isinstance(value, list):
        return str(value)
    items = list(map(_describe, value))
    if len(items) > 1 and isinstance(value[0], dict) and len(set(items)) == 1:
        return f"{len(items)} x {items[0]}"
    return f"[{','.join(items)}]"


def read_cases(workload: str) -> list[Case]:
    """The cases of a file in `FOLDER`, by its stem, or of any file of that format.

    A schema file of the same stem is built, for the cases to call its ops.
    """
    shipped = FOLDER / f"{workload}.jsonl"
    path = shipped if shipped.exists() else Path(workload)
    if path.with_suffix(".yaml").exists():
        opweave.build(path.with_suffix(".yaml"))
    lines = path.read_text(encoding="utf-8").splitlines()
    return [Case(path.stem, **json.loads(line)) for line in lines if line.strip()]


def aligned_array(shape: tuple[int, ...] | list[int], dtype: Any) -> Array:
    """Uninitialised, and starting on a cache line as PyTorch's and ExecuTorch's tensors do."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return np.ndarray(shape, dtype, memory, start)


@cache
def _pool(dtype: str, computes: bool) -> Array:
    """Normal floats to compute on, and otherwise values that every cast takes."""
    random = np.random.default_rng(0)
    if computes and "float" in dtype:
        return random.normal(size=_POOL_SIZE).astype(dtype)
    values = random.uniform(0, 100, _POOL_SIZE)
    return values > 50 if dtype == "bool" else values.astype(dtype)


def _operand(value: Any, computes: bool, random: np.random.Generator) -> Any:
    if isinstance(value, list):
        return [_operand(item, computes, random) for item in value]
    if not isinstance(value, dict):
        return value
    if "torch" in value:
        return value["torch"]
    array = aligned_array(value["shape"], value["dtype"])
    if "true" in value:
        array[...] = False
        array[tuple(slice(*bounds) for bounds in value["true"])] = True
        return array
    if "high" in value:
        draw = random.uniform if "float" in value["dtype"] else random.integers
        array[...] = draw(value.get("low", 0), value["high"], array.shape)
        return array
    pool = np.roll(_pool(value["dtype"], computes), random.integers(_POOL_SIZE))
    flat = array.reshape(-1)
    whole, rest = divmod(flat.size, _POOL_SIZE)
    flat[: flat.size - rest].reshape(whole, _POOL_SIZE)[...] = pool
    flat[flat.size - rest :] = pool[:rest]
    return array


def _tensors(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _tensors(item)
    elif isinstance(value, dict) and "shape" in value:
        yield value


class Operands:
    """A case's arguments as NumPy arrays, and outputs for them. All contenders share both.

    A memory format is its name, such as "channels_last".
    """

    def __init__(self, case: Case) -> None:
        random = np.random.default_rng(0)
        self.case = case
        self.args: list[Any] = _operand(case.args, case.computes, random)
        self.kwargs = {
            name: _operand(value, case.computes, random) for name, value in case.kwargs.items()
        }

        model = opweave.call(case.op, *self.args, out_dtype=case.out_dtype, **self.kwargs)
        self.many = isinstance(model, list)
        """Whether the op has a list of outputs, or several."""
        self.outputs = [_aligned_like(array) for array in (model if self.many else [model])]

    @property
    def out(self) -> Any:
        return self.outputs if self.many else self.outputs[0]

    @property
    def output_bytes(self) -> int:
        return sum(array.nbytes for array in self.outputs)

    @property
    def traffic(self) -> int:
        """Half of the bytes read and written.

        An op that computes reads its inputs. One that moves reads an element of data for each one
        written; its indices and masks are not counted, which can only understate its speed.
        """
        if self.case.computes:
            arrays = [x for x in (*self.args, *self.kwargs.values()) if isinstance(x, np.ndarray)]
            return (sum(array.nbytes for array in arrays) + self.output_bytes) // 2
        data = [
            tensor for tensor in _tensors(self.case.args) if tensor.keys() == {"shape", "dtype"}
        ]
        widths = [np.dtype(tensor["dtype"]).itemsize for tensor in data]
        width = 0 if self.case.base_name in _FILLS else max(widths, default=0)
        return (width * sum(array.size for array in self.outputs) + self.output_bytes) // 2


def _aligned_like(array: Array) -> Array:
    order = np.argsort([-stride for stride in array.strides], kind="stable")
    dense = aligned_array([array.shape[d] for d in order], array.dtype)
    return dense.transpose(np.argsort(order))
