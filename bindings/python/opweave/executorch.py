"""Makes ops known to PyTorch, so that a model that calls them can be exported to ExecuTorch."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._subclasses.fake_tensor import unset_fake_temporarily
from torch.fx.experimental.symbolic_shapes import has_free_unbacked_symbols
from torch.utils._pytree import tree_leaves, tree_map

from ._native import Error, call, result_layouts, schema

__all__ = ["define_op"]

_OUT_VARIANT = re.compile(
    r"(?P<namespace>\w+)::(?P<base>\w+)\.(?:(?P<overload>\w+)_)?out\s*\((?P<inputs>.*?)[\s,*]*"
    r"Tensor\(\w+!\)(?P<list>\[\]|)\s+(?P<out>\w+)\s*\)\s*->.*",
    re.DOTALL,
)
_SYMBOLS = (torch.SymInt, torch.SymFloat, torch.SymBool)

# PyTorch forgets an op when its Library is collected.
_libraries: list[torch.library.Library] = []


def define_op(name: str, shape: Callable[..., Sequence[Any]] | None = None) -> None:
    """Defines `torch.ops.ns.op` and its out variant, given a `name` such as "ns::op.out".

    Dynamic shapes need `shape`: a function of the op's arguments that gives the result's sizes,
    or a list of those for a list of results. It is checked on the example's sizes.
    """
    signature = schema(name)
    parts = _OUT_VARIANT.fullmatch(signature)
    if parts is None:
        raise Error(
            f"{name} cannot be exported: ExecuTorch needs an overload whose name ends in `out`, "
            "with the output as its last argument"
        )
    namespace, out, listed = parts["namespace"], parts["out"], bool(parts["list"])
    functional = parts["base"] + (f".{parts['overload']}" if parts["overload"] else "")

    def run(*args: Any, **kwargs: Any) -> Any:
        args, kwargs = tree_map(_detached, (args, kwargs))
        outputs = kwargs.pop(out, None)
        return call(name, *args, out=outputs, **kwargs)

    def run_functional(*args: Any, **kwargs: Any) -> Any:
        return tree_map(_contiguous, run(*args, **kwargs))

    def run_out(*args: Any, **kwargs: Any) -> Any:
        run(*args, **kwargs)
        return None if listed else kwargs[out]

    def trace(*args: Any, **kwargs: Any) -> Any:
        results = _fake_results(name, shape, listed, args, kwargs)
        return results if listed else results[0]

    library = torch.library.Library(namespace, "FRAGMENT")
    try:
        library.define(f"{functional}({parts['inputs']}) -> Tensor{parts['list']}")
        library.define(signature.partition("::")[2])
    except RuntimeError as error:
        raise Error(f"PyTorch cannot define {name}, or has it already: {error}") from None
    library.impl(functional, run_functional, "CompositeExplicitAutograd")
    library.impl(name.partition("::")[2], run_out, "CompositeExplicitAutograd")
    torch.library.register_fake(f"{namespace}::{functional}", trace, lib=library)
    _libraries.append(library)


def _detached(value: Any) -> Any:
    return value.detach() if isinstance(value, torch.Tensor) else value


def _contiguous(result: Any) -> Any:
    """As the traced results are."""
    return torch.as_tensor(result).contiguous()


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
    name: str,
    shape: Callable[..., Sequence[Any]] | None,
    listed: bool,
    args: Sequence[Any],
    kwargs: dict[str, Any],
) -> list[torch.Tensor]:
    with unset_fake_temporarily():
        example_args, example_kwargs = tree_map(_example, (args, kwargs))
        layouts = result_layouts(name, *example_args, **example_kwargs)
    shapes: Sequence[Any] = [sizes for _, sizes, _ in layouts]

    if shape is not None:
        stated = shape(*args, **kwargs) if listed else [shape(*args, **kwargs)]
        stated = [tuple(sizes) for sizes in stated]
        if not has_free_unbacked_symbols(stated) and tree_map(_example, stated) != shapes:
            raise Error(f"`shape` gives {tree_map(_example, stated)}, but {name} gives {shapes}")
        shapes = stated
    elif any(map(_is_symbolic, tree_leaves((args, kwargs)))):
        raise Error(f"to export {name} with dynamic shapes, give define_op a `shape` function")
    return [
        torch.empty(sizes, dtype=getattr(torch, dtype))
        for sizes, (dtype, _, _) in zip(shapes, layouts, strict=True)
    ]
