"""Parses the language's text with Python's parser. Nothing is ever run as Python."""

import ast
import keyword
import re
import textwrap
import warnings

from ..diagnostics import Location, Mistake
from ..model import Source

MOST_CHARACTERS = 4000
"""In one expression or formula."""

MOST_DEPTH = 100
"""Of an expression, with the names that it uses written out."""

MOST_MESSAGE_CHARACTERS = 1000
"""C compilers need not take a string of over 4095 bytes."""

_TABLE = re.compile(r"\s*\[[-\d,\s]*\]\s*")

_KEYWORDS = ("and", "elif", "else", "for", "if", "in", "is", "not", "or")
_FREE_KEYWORDS = [word for word in keyword.kwlist if word.islower() and word not in _KEYWORDS]
_FREE_KEYWORD = re.compile(rf"\b({'|'.join(_FREE_KEYWORDS)})\b")
_DISGUISE = "\N{LATIN LETTER ALVEOLAR CLICK}"
"""A letter to Python, and in no name of a schema."""

# Doubled braces, and braces that open with anything but an expression, are just text.
_QUOTED_EXPRESSION = re.compile(r"(?<!\{)\{([\w(\[-][^{}]*)\}")


def locate(source: Source, node: ast.AST) -> Location:
    return _line(source, getattr(node, "lineno", 1))


def _line(source: Source, line: int) -> Location:
    last = source.text.rstrip().count("\n")
    return Location(source.where.file, source.where.line + min(max(line - 1, 0), last))


def _parse(source: Source, code: str) -> list[ast.stmt]:
    if len(source.text) > MOST_CHARACTERS and not _TABLE.fullmatch(source.text):
        raise Mistake(source.where, f"this is over the limit of {MOST_CHARACTERS} characters")
    try:
        module = _python_tree(code)
    except SyntaxError as error:
        lines = source.text.strip().splitlines() or [""]
        line = min(max(error.lineno or 1, 1), len(lines))
        cause = f"cannot read `{lines[line - 1].strip()}`: {error.msg}"
        raise Mistake(_line(source, line), cause + _syntax_hint(lines[line - 1])) from None
    except ValueError as error:
        raise Mistake(source.where, f"cannot read this: {error}") from None
    except (RecursionError, MemoryError):
        raise too_deep(source.where) from None
    level: list[ast.AST] = [module]
    for _ in range(MOST_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise too_deep(source.where)
    return module.body


def _python_tree(code: str) -> ast.Module:
    """Those of Python's keywords that the language has no use for are names like any other."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(code)
        except SyntaxError as error:
            try:
                module = ast.parse(_FREE_KEYWORD.sub(rf"\g<0>{_DISGUISE}", code))
            except SyntaxError:
                raise error from None
    for node in ast.walk(module):
        if isinstance(node, ast.Name):
            node.id = node.id.removesuffix(_DISGUISE)
        elif isinstance(node, ast.Attribute):
            node.attr = node.attr.removesuffix(_DISGUISE)
    return module


def _syntax_hint(line: str) -> str:
    if name := re.search(rf"\b({'|'.join(_KEYWORDS)})\s*(?:[<>=*/%,)\]]|\.\D)", line):
        return f"; an argument called `{name[1]}` is written `{name[1]}_`"
    if re.search(r"&&|\|\||!(?!=)|\?", line):
        return "; the language has Python's `and`, `or`, `not` and `a if c else b`"
    if len(re.findall(r"\bout\[[^=]*\] *\+?=(?!=)", line)) > 1:
        return "; for several statements, write `copy: |` and one on each line"
    return ""


def too_deep(where: Location) -> Mistake:
    return Mistake(where, f"this is nested more than {MOST_DEPTH} levels deep")


def _parse_enclosed(source: Source, opening: str, closing: str) -> ast.expr:
    if not source.text.strip():
        raise Mistake(source.where, "an expression is missing")
    match _parse(source, f"{opening}{source.text}\n{closing}"):
        case [ast.Expr(value=expression)]:
            return expression
    raise Mistake(source.where, "this must be one expression")


def parse_expression(source: Source) -> ast.expr:
    return _parse_enclosed(source, "(", ")")


def parse_loop_head(source: Source) -> list[ast.comprehension]:
    """Parses `names in stream`."""
    match _parse_enclosed(source, "[0 for ", "]"):
        case ast.ListComp(generators=clauses):
            return clauses
    raise Mistake(source.where, "this must have the form `names in stream`")


def parse_statements(source: Source) -> list[ast.stmt]:
    return _parse(source, textwrap.dedent(source.text))


def parse_message(source: Source) -> list[str | Source]:
    """Splits a check's message into text and the expressions that it quotes."""
    if len(source.text) > MOST_MESSAGE_CHARACTERS:
        limit = f"the limit of {MOST_MESSAGE_CHARACTERS} characters"
        raise Mistake(source.where, f"this message is over {limit}")
    parts = _QUOTED_EXPRESSION.split(source.text.strip())
    return [Source(part, source.where) if k % 2 else part for k, part in enumerate(parts) if part]


def free_names(tree: ast.AST) -> list[ast.Name]:
    """The names that `tree` uses, but for those that any loop in it binds."""
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return [name for name in names if name.id not in bound]


def quote(node: ast.AST) -> str:
    return f"`{textwrap.shorten(ast.unparse(node), 80, placeholder=' ...')}`"
