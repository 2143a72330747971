"""ExecuTorch's backend, and a way to make ops known to PyTorch, for a model to be exported."""

import re
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

import torch
from torch._subclasses.fake_tensor import unset_fake_temporarily
from torch.autograd import forward_ad
from torch.fx.experimental.symbolic_shapes import has_free_unbacked_symbols
from torch.utils._pytree import tree_leaves, tree_map

from ._backend import register_backend
from ._native import Error, Op, call, find_op, result_layouts

if TYPE_CHECKING:
    from ._partitioner import OpweavePartitioner, xnnpack_without_moves

__all__ = ["OpweavePartitioner", "define_op", "register_backend", "xnnpack_without_moves"]

_Shape = Callable[..., Sequence[Any]]

_OUTPUT = re.compile(r"Tensor\(\w+!\)(\[\]|)\s+(\w+)")
_OUT_VARIANT = re.compile(
    r"(?P<namespace>\w+)::(?P<base>\w+)\.(?:(?P<overload>\w+)_)?out\s*\((?P<inputs>[^!]*?)"
    rf"(?P<outputs>(?:[\s,*]*{_OUTPUT.pattern})+)\s*\)\s*->.*",
    re.DOTALL,
)
_SYMBOLS = (torch.SymInt, torch.SymFloat, torch.SymBool)

# PyTorch forgets an op when its Library is collected.
_libraries: list[torch.library.Library] = []


def __getattr__(name: str) -> Any:
    """The rest of this module needs no ExecuTorch."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import _partitioner

    return getattr(_partitioner, name)


def define_op(name: str, shape: _Shape | None = None) -> None:
    """Defines `torch.ops.ns.op` and its out variant, given a `name` such as "ns::op.out".

    Dynamic shapes need `shape`: a function of the op's arguments that gives the result's sizes,
    or a list of those for several results. It is checked on the example's sizes.
    """
    op = find_op(name)
    parts = _OUT_VARIANT.fullmatch(op.schema)
    if parts is None:
        raise Error(
            f"{name} cannot be exported: ExecuTorch needs an overload whose name ends in `out`, "
            "with the outputs as its last arguments"
        )
    outputs = _OUTPUT.findall(parts["outputs"])
    kernels = _Kernels(op, shape, [name for _, name in outputs], listed=bool(outputs[0][0]))
    returns = ", ".join(f"Tensor{brackets}" for brackets, _ in outputs)
    functional = parts["base"] + (f".{parts['overload']}" if parts["overload"] else "")
    out_variant = name.partition("::")[2]

    library = torch.library.Library(parts["namespace"], "FRAGMENT")
    try:
        library.define(f"{functional}({parts['inputs']}) -> ({returns})")
        library.define(op.schema.partition("::")[2])
    except RuntimeError as error:
        raise Error(f"PyTorch cannot define {name}, or has it already: {error}") from None
    packet = getattr(getattr(torch.ops, parts["namespace"]), parts["base"])
    for variant, real, fake in (
        (functional, kernels.run, kernels.fake),
        (out_variant, kernels.run_out, kernels.fake_out),
    ):
        overload = getattr(packet, variant.partition(".")[2] or "default")
        library.impl(variant, real, "CompositeExplicitAutograd")
        library.impl(variant, _autograd_kernel(overload, variant == out_variant), "Autograd")
        torch.library.register_fake(overload, fake, lib=library)
    _libraries.append(library)


class _Kernels:
    """What PyTorch's dispatcher calls, for an op whose output parameters are `outputs`."""

    def __init__(self, op: Op, shape: _Shape | None, outputs: list[str], listed: bool) -> None:
        self._op, self._shape, self._outputs, self._listed = op, shape, outputs, listed
        self._many = listed or len(outputs) > 1

    def run(self, /, *args: Any, **kwargs: Any) -> Any:
        results = tree_leaves(call(self._op, *args, **kwargs))
        # Row-major, as the traced results are.
        return self._returned([torch.as_tensor(result).contiguous() for result in results])

    def fake(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._returned(_fake_results(self._op, self._shape, self._many, args, kwargs))

    def run_out(self, /, *args: Any, **kwargs: Any) -> Any:
        outs = self._take_outputs(kwargs)
        shapes = [sizes for _, sizes, _ in result_layouts(self._op, *args, **kwargs)]
        if len(outs) != len(shapes) or [out.shape for out in outs] == shapes:
            targets = [out.detach() for out in outs]
            call(self._op, *args, out=targets if self._many else targets[0], **kwargs)
        else:  # Nothing is resized until the call has succeeded.
            results = call(self._op, *args, out_dtype=[out.dtype for out in outs], **kwargs)
            for out, result in zip(outs, tree_leaves(results), strict=True):
                _resize(out, result.shape).copy_(torch.as_tensor(result))
        return None if self._listed else self._returned(outs)

    def fake_out(self, /, *args: Any, **kwargs: Any) -> Any:
        outs = self._take_outputs(kwargs)
        for out, result in zip(outs, tree_leaves(self.fake(*args, **kwargs)), strict=True):
            _resize(out, result.shape)
        return None if self._listed else self._returned(outs)

    def _take_outputs(self, kwargs: dict[str, Any]) -> list[torch.Tensor]:
        return list(tree_leaves([kwargs.pop(name) for name in self._outputs]))

    def _returned(self, results: list[torch.Tensor]) -> Any:
        if self._listed:
            return results
        return tuple(results) if self._many else results[0]


def _resize(out: torch.Tensor, shape: Sequence[int]) -> torch.Tensor:
    if out.shape == shape:
        return out
    if out.numel() != 0:
        message = f"An output with elements was resized from {list(out.shape)} to {list(shape)}"
        warnings.warn(message, stacklevel=2)
    return out.resize_(shape)


class _NoDerivative(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """Without it, autograd would take an op's gradient for zero."""

    @staticmethod
    def forward(context: Any, name: str, results: list[torch.Tensor], *_: torch.Tensor) -> Any:
        context.op_name = name
        return tuple(results)

    @staticmethod
    def backward(context: Any, *_: Any) -> NoReturn:
        raise Error(f"{context.op_name} has no derivative")


def _autograd_kernel(overload: Any, writes: bool) -> Callable[..., Any]:
    def kernel(*args: Any, **kwargs: Any) -> Any:
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        recorded = torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors)
        if any(forward_ad.unpack_dual(tensor).tangent is not None for tensor in tensors):
            raise Error(f"{overload.name()} has no derivative")
        if recorded and writes:
            raise Error(f"{overload.name()} has outputs as arguments, so none may require grad")
        with torch._C._AutoDispatchBelowAutograd():
            returned = overload(*args, **kwargs)
        if not recorded:
            return returned
        results = _NoDerivative.apply(overload.name(), tree_leaves(returned), *tensors)
        return results[0] if isinstance(returned, torch.Tensor) else type(returned)(results)

    return kernel


def _example(value: Any) -> Any:
    """`value` with the example's numbers for its symbols, and zeros for its data."""
    if isinstance(value, torch.Tensor):
        return torch.zeros((), dtype=value.dtype).expand([_example(size) for size in value.shape])
    if isinstance(value, _SYMBOLS):
        if value.node.hint is None:
            raise Error(f"{value} depends on data, so the op's result cannot be worked out")
        return value.node.hint
    return value


def _is_symbolic(value: Any) -> bool:
    numbers = value.shape if isinstance(value, torch.Tensor) else [value]
    return any(isinstance(number, _SYMBOLS) for number in numbers)


def _fake_results(
    op: Op,
    shape: _Shape | None,
    many: bool,
    args: Sequence[Any],
    kwargs: dict[str, Any],
) -> list[torch.Tensor]:
    with unset_fake_temporarily():
        example_args, example_kwargs = tree_map(_example, (args, kwargs))
        layouts = result_layouts(op, *example_args, **example_kwargs)
    shapes: Sequence[Any] = [sizes for _, sizes, _ in layouts]

    if shape is not None:
        stated = shape(*args, **kwargs) if many else [shape(*args, **kwargs)]
        stated = [tuple(sizes) for sizes in stated]
        if not has_free_unbacked_symbols(stated) and tree_map(_example, stated) != shapes:
            raise Error(f"`shape` gives {tree_map(_example, stated)}, but {op.name} gives {shapes}")
        shapes = stated
    elif any(map(_is_symbolic, tree_leaves((args, kwargs)))):
        raise Error(f"to export {op.name} with dynamic shapes, give define_op a `shape` function")
    return [
        torch.empty(sizes, dtype=getattr(torch, dtype))
        for sizes, (dtype, _, _) in zip(shapes, layouts, strict=True)
    ]
