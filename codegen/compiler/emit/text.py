"""C's spelling: names, literals, comments and line breaks."""

import re
import textwrap
from collections.abc import Container, Iterator
from typing import NamedTuple

WIDTH = 100

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl concept
    const const_cast consteval constexpr constinit continue co_await co_return co_yield decltype
    default delete do double dynamic_cast else enum explicit export extern false float for friend
    goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq
    private protected public register reinterpret_cast requires restrict return short signed sizeof
    static static_assert static_cast struct switch template this thread_local throw true try typedef
    typeid typename typeof typeof_unqual union unsigned using virtual void volatile while xor xor_eq
"""
_LIBRARY_NAMES = """
    I abs assert ceil complex cos errno exp floor fmod i386 imaginary isfinite isinf isnan linux log
    main memcmp memcpy memmove memset noreturn offsetof pow round signbit sin sqrt stderr stdin
    stdout trunc unix
"""
_TEMPLATE_NAMES = """
    boxed_call boxed_shape call check_arguments context copy_elements definition infer_shapes
    lookups op parameters plan_moves validate
"""
_TAKEN = frozenset((_KEYWORDS + _LIBRARY_NAMES + _TEMPLATE_NAMES).split())

# The runtime's names, macros, types, and the names of a function's variants.
_TAKEN_KIND = re.compile(r"(?i:owi?_.*)|[A-Z][A-Z\d_]+|.*_(t|forms|columns|own|v\d+)")

# Those that <string.h> declares, and those that GCC knows without a header.
_C_FUNCTION = re.compile(
    r"""(str|stp|(raw)?mem)[a-z]\w* | r?index | b(cmp|copy|zero) | explicit_bzero | ffsl* | basename
    | (a?(sin|cos|tan)h? | atan2 | cbrt | c(abs|arg|imag|real|onj|proj) | copysign | drem | erfc?
      | exp(2|10|m1)? | fabs | fdim | finite | fma | fmax | fmin | frexp | [lt]?gamma | hypot
      | [jy][01n] | ldexp | i?logb | log(2|10|1p)? | l{0,2}(abs|rint|round) | modf | nan
      | nextafter | pow(10)? | remainder | remquo | scalb[ln]* | significand
      | ceil | floor | sqrt | trunc)[fl]?
    | isw?(alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit)
    | tow?(ascii|lower|upper) | (m|c|re)alloc | alloca | free | abort | exit | fork | exec[lv][ep]?
    | v?(f|s|sn)?(printf|scanf) | f?put(c|s|char) | fwrite""",
    re.VERBOSE,
)

_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_JOINT_TOKENS = re.compile(rf"{_STRING.pattern}|[()\[\]{{}}]|, | (?:&&|\|\||\||=) | (?=[?:] )")
_JOINT_COSTS = {" = ": 6, " | ": 3, " ": 1}


def identifier(name: str, taken: Container[str] = ()) -> str:
    """A C name like `name` that is neither `taken` nor means anything else in C or C++."""
    name = re.sub(r"\W", "x", name, flags=re.ASCII).lstrip("_") or "unused"
    if name[0].isdigit():
        name = f"v{name}"
    if name in _TAKEN or _TAKEN_KIND.fullmatch(name):
        name += "_"
    numbered, number = name, 1
    while numbered in taken:
        number += 1
        numbered = f"{name}{number}"
    return numbered


def function_identifier(name: str, prefix: str) -> str:
    """Unlike a variable, a function cannot hide one of C's own or of the library `prefix`."""
    name = identifier(name)
    clashes = _C_FUNCTION.fullmatch(name) or name.startswith(f"{prefix}_")
    return f"{name}_" if clashes else name


def names_in(code: str) -> set[str]:
    """The identifiers in `code`, apart from members of structs."""
    return set(re.findall(r"(?<![\w.])(?<!->)[A-Za-z_]\w*", _STRING.sub("", code)))


def string(text: str) -> str:
    def escaped(character: str) -> str:
        if character in '"\\':
            return f"\\{character}"
        if character.isprintable():
            return character
        return "".join(f"\\{byte:03o}" for byte in character.encode(errors="replace"))

    # `??` could start a trigraph.
    return '"' + re.sub(r"(?<=\?)\?", r"\\?", "".join(map(escaped, text))) + '"'


def integer(value: int) -> str:
    return "INT64_MIN" if value == -(2**63) else str(value)


def real(value: float) -> str:
    return repr(value).replace("inf", "__builtin_inf()").replace("nan", '__builtin_nan("")')


def comment(text: str) -> str:
    """`text` as `//` lines, none of which can run on into the next."""
    printable = "".join(c if c.isprintable() else " " for c in text)
    lines = textwrap.wrap(re.sub(r"(?<=\?)\?", " ?", printable), WIDTH - 3, break_on_hyphens=False)
    return "\n".join(f"// {line}." if line.endswith("\\") else f"// {line}" for line in lines)


class _Joint(NamedTuple):
    """A place where a line may end."""

    position: int
    depth: int
    """Of brackets."""
    cost: int
    in_string: bool = False


def _joints(code: str) -> Iterator[_Joint]:
    depth = 0
    for token in _JOINT_TOKENS.finditer(code):
        mark = token.group()
        if mark in ("(", "[", "{"):
            depth += 1
            yield _Joint(token.end(), depth, 3)
        elif mark in (")", "]", "}"):
            depth -= 1
        elif mark.startswith('"'):
            spaces = (token.start() + k + 1 for k, c in enumerate(mark[:-2]) if c == " ")
            yield from (_Joint(position, depth, 9, in_string=True) for position in spaces)
        else:
            yield _Joint(token.end(), depth, _JOINT_COSTS.get(mark, 0))


def wrapped(code: str, indent: int = 0) -> str:
    """One statement or declaration, broken at its loosest joints to fit the width."""
    lines = []
    start, margin = 0, " " * indent
    joints = list(_joints(code)) if indent + len(code) > WIDTH else []
    depths: list[int] = []  # Each depth at which the statement is broken indents it once more.
    while len(margin) + len(code) - start > WIDTH:
        room = WIDTH - len(margin) - 1
        # A joint early in the line is worth a little less than one that fills it.
        fitting = [
            (4 * joint.depth + joint.cost - 6 * (joint.position - start) / room, joint)
            for joint in joints
            if start < joint.position <= start + room
        ]
        if not fitting:
            break
        joint = min(fitting)[1]
        quote = '"' if joint.in_string else ""
        lines.append((margin + code[start : joint.position] + quote).rstrip())
        depths = [*(depth for depth in depths if depth < joint.depth), joint.depth]
        start, margin = joint.position, " " * (indent + 4 * min(len(depths), 4)) + quote
    return "\n".join([*lines, margin + code[start:]])
