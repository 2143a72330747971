"""From a loaded schema to C: parse (syntax), type (checker), classify, and emit."""

from .documents import explain
from .ops import Op, compile_schema
from .sources import render_ops

__all__ = ["Op", "compile_schema", "explain", "render_ops"]
