"""Each built-in op as a function: `opweave.ops.flip(x, [0])`."""

from ._library import built_in_functions as _built_in_functions

_functions = _built_in_functions()
globals().update(_functions)
__all__ = sorted(_functions)
