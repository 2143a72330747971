"""Builds the delegate's backend for ExecuTorch's Python runtime, and registers it there."""

import ctypes
import functools
from pathlib import Path

from ._compiler import Unit, compiled
from ._native import Error, find_op

_SOURCE = """\
#include <opweave/executorch_backend.hpp>

extern "C" __attribute__((visibility("default"))) int
opweave_register(opweave::detail::OpFinder *finder) {
  static opweave::detail::Backend backend(finder);
  return static_cast<int>(backend.enrol());
}
"""
# As the wheel's own CMake targets have them.
_DEFINITIONS = ("C10_USING_CUSTOM_GENERATED_MACROS", "ET_EVENT_TRACER_ENABLED", "ET_USE_THREADPOOL")


def _find_op(name: bytes) -> int | None:
    """Among the ops that are loaded by then, users' own included."""
    try:
        return find_op(name.decode(errors="replace")).address
    except Error:
        return None


_FINDER = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)(_find_op)


@functools.cache
def register_backend() -> None:
    """Lets `executorch.runtime` load programs that have opweave's delegates.

    The first call on a machine compiles the backend, which needs a C++ compiler, and caches it.
    """
    try:
        from executorch import runtime, version
    except ImportError as error:
        raise Error(f"the backend needs ExecuTorch: `pip install executorch` ({error})") from None
    if "OpweaveBackend" in runtime.Runtime.get().backend_registry.registered_backend_names:
        return
    wheel = Path(version.__file__).parent
    include = wheel / "include"
    flags = (
        *("-O2", f"-I{include}", f"-I{include / 'executorch/runtime/core/portable_type/c10'}"),
        *(f"-D{name}" for name in _DEFINITIONS),
    )
    names = ("libexecutorch.*", "libexecutorch_threadpool.*")
    libraries = [path for name in names for path in (wheel / "lib").glob(name)]
    if len(libraries) < len(names):
        raise Error(f"the backend needs the libraries of ExecuTorch 1.5 or later, in {wheel}/lib")
    files = {"backend.cpp": f"// For ExecuTorch {version.__version__}.\n{_SOURCE}"}
    built = compiled(files, [Unit("backend.cpp", flags)], shared=True, libraries=libraries)
    if status := ctypes.CDLL(str(built)).opweave_register(_FINDER):
        raise Error(f"ExecuTorch refused to register the backend, with error {status:#x}")
