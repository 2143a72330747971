"""Tensor kernels for NumPy arrays and PyTorch tensors, with PyTorch's results."""

from . import ops
from ._build import build
from ._calls import bind, call
from ._graph import Graph
from ._library import load_library
from ._native import BoundCall, BoundGraph, Error, get_num_threads, list_ops, set_num_threads
from ._types import Step

__all__ = [
    "BoundCall",
    "BoundGraph",
    "Error",
    "Graph",
    "Step",
    "bind",
    "build",
    "call",
    "get_num_threads",
    "list_ops",
    "load_library",
    "ops",
    "set_num_threads",
]
