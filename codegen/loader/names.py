"""Which names can be used, and which would collide in C."""

import re
from collections.abc import Iterable

from ..diagnostics import Diagnostics, Location, Mistake
from ..library import Library
from ..model import Entry
from . import limits
from .nodes import quoted


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SYMBOL_SUFFIXES = ("", "_shape", "_entry", "_reference", "_stub")
"""Each op has a C or C++ symbol for each."""

LIBRARY_SYMBOLS = ("op_registry", "executorch_ops")
"""What a library has besides, after its prefix."""

RUNTIME_NAMES = _words(
    """
    bool_scalar boxed_call boxed_prepare boxed_shape complex_scalar context coordinate_to_index
    default_context delinearize dense_tensor dtype dtype_name dtype_set dtype_size fate find_op
    find_op_in float_scalar floats graph graph_memory graph_size index_to_coordinate int_scalar
    ints isa isa_name kind leading_dims linearize_broadcast memory_format node node_shapes
    number_tensor numel op op_registry outputs parallel_for parameter plan plan_size preparation
    prepare prepare_graph registry resizable_tensor run scalar shapes status step task tensor
    tensors trace trailing_dims use_openmp value value_report
    """
)
"""What follows `ow_` in the hand-written public headers."""

# A library's header would hide these from everything that is compiled against it.
_SYSTEM_HEADERS = _words(
    """
    alloca assert cmocka complex cpuid ctype endian errno features fenv float immintrin inttypes
    limits locale malloc math memory pthread python sched setjmp signal stdalign stdarg stdatomic
    stdbool stddef stdint stdio stdlib string strings threads time uchar unistd wchar wctype
    """
)

# Names of C and C++ that a library's prefix and an op's name could spell between them.
_LANGUAGE_NAME = re.compile(
    r"(u?int\w*|size|ssize|ptrdiff|wchar|char\d+|max_align|nullptr|time|clock|off|div)_t"
    r"|(static|const|dynamic|reinterpret)_cast|static_assert|thread_local|co_(await|return|yield)"
    r"|(and|or|xor|not)_eq|aligned_alloc|quick_exit|va_(list|start|arg|copy|end)"
    r"|(U?INT\w*|SIZE|PTRDIFF)_(MIN|MAX|C)"
)


def check_name(name: str, what: str, where: Location) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise Mistake(
            where,
            f"{quoted(name)} cannot name {what}; "
            "use ASCII letters, digits and underscores, and no digit first",
        )
    if len(name) > limits.NAME_LENGTH:
        raise Mistake(where, f"{quoted(name)} is over the limit of {limits.NAME_LENGTH} characters")
    return name


def library_name_fault(name: str) -> str | None:
    """Why `name` cannot be the prefix of a library's symbols and the name of its header."""
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        return "use ASCII letters, digits and underscores, with a letter first"
    if len(name) > limits.NAME_LENGTH:
        return f"it is over the limit of {limits.NAME_LENGTH} characters"
    if name != "opweave" and re.fullmatch(r"opweave|ow[it]?(_.*)?", name.lower()):
        return "that prefix is opweave's own"
    if name.lower() in _SYSTEM_HEADERS:
        return f"its header would hide the system's {name}.h"
    return None


def report_collisions(entries: Iterable[Entry], diagnostics: Diagnostics) -> None:
    """Case does not tell ops apart, as it is lost in macros and on some file systems."""
    overloads: dict[str, Entry] = {}
    symbols: dict[str, Entry] = {}
    for entry in entries:
        full_name = entry.signature.full_name
        if (first := overloads.setdefault(full_name, entry)) is not entry:
            message = f"`{full_name}` is already defined {first.where.seen_from(entry.where)}"
            diagnostics.report(entry.where, message)
            continue
        for symbol in (entry.c_name + suffix for suffix in SYMBOL_SUFFIXES):
            if (first := symbols.setdefault(symbol.lower(), entry)) is not entry:
                exact = symbol in (first.c_name + suffix for suffix in SYMBOL_SUFFIXES)
                diagnostics.report(
                    entry.where,
                    f"`{full_name}` and `{first.signature.full_name}` "
                    f"{first.where.seen_from(entry.where)} "
                    f"both need the C name `{symbol}`{'' if exact else ', case aside'}; "
                    "give one of them another `name`",
                )
                break


def report_taken_symbols(library: Library, diagnostics: Diagnostics) -> None:
    """Reports ops whose symbols, with this library's prefix, already mean something else."""
    taken = {f"ow_{name}" for name in RUNTIME_NAMES} | {
        f"{library.prefix}_{name}" for name in LIBRARY_SYMBOLS
    }
    for entry in library.schema.entries:
        for symbol in (library.function(entry) + suffix for suffix in SYMBOL_SUFFIXES):
            if symbol in taken or _LANGUAGE_NAME.fullmatch(symbol):
                owner = "opweave" if symbol in taken else "C or C++"
                diagnostics.report(
                    entry.where,
                    f"the C name `{symbol}` is taken by {owner}; give the op another `name`",
                )
