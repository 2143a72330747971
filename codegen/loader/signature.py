"""Parses an ATen signature: `namespace::name.overload(Type name=default, *, ...) -> returns`."""

import keyword
import re
from dataclasses import replace

from ..diagnostics import Mistake, suggestion
from ..model import Kind, Parameter, Signature, Source
from . import limits
from .literals import as_value
from .names import check_name
from .nodes import Node, Scalar, Sequence, quoted

_KINDS = {
    "Tensor": Kind.TENSOR,
    "Tensor[]": Kind.TENSORS,
    "Tensor(a!)": Kind.OUTPUT,
    "Tensor(a!)[]": Kind.OUTPUTS,
    "int": Kind.INT,
    "int[]": Kind.INTS,
    "SymInt": Kind.INT,
    "SymInt[]": Kind.INTS,
    "float": Kind.FLOAT,
    "float[]": Kind.FLOATS,
    "bool": Kind.BOOL,
    "Scalar": Kind.SCALAR,
    "MemoryFormat": Kind.MEMORY_FORMAT,
    "ScalarType": Kind.DTYPE,
    "str": Kind.STRING,
}
_OUTPUT_KINDS = (Kind.OUTPUT, Kind.OUTPUTS)
_MAX_LIST_LENGTH = 255  # ow_parameter holds it in a byte.

_TOKEN = re.compile(r"""::|->|"[^"]*"|'[^']*'|[-+]?(?:\d|\.\d)(?:[eE][-+]|[\w.])*|-?\w+|\S""")
_EXAMPLE = "my::op.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"


def parse_signature(source: Source) -> Signature:
    return _Parser(source).signature()


def _in_python(parameter: Parameter) -> str:
    return f"{parameter.name}_" if keyword.iskeyword(parameter.name) else parameter.name


class _Parser:
    def __init__(self, source: Source) -> None:
        self._text = " ".join(source.text.split())
        self._where = source.where
        self._tokens: list[str] = _TOKEN.findall(self._text)
        self._position = 0

    def signature(self) -> Signature:
        namespace = self._name("a namespace")
        if not self._accept("::"):
            raise self._mistake(f"the op's name needs a namespace, as in `{_EXAMPLE}`")
        base_name = self._name("an op")
        overload = self._name("an overload") if self._accept(".") else ""
        parameters = self._parameters()
        self._expect("->", "`->` and the return type")
        signature = Signature(self._text, namespace, base_name, overload, parameters)
        self._check_output(signature)
        self._returns()
        return signature

    def _parameters(self) -> tuple[Parameter, ...]:
        self._expect("(")
        parameters: list[Parameter] = []
        keyword_only = False
        while not self._accept(")"):
            if parameters or keyword_only:
                self._expect(",", "`,` or `)`")
            if not keyword_only and self._accept("*"):
                keyword_only = True
                continue
            parameter = self._parameter(keyword_only)
            self._check_place(parameter, parameters)
            parameters.append(parameter)
        return tuple(parameters)

    def _parameter(self, keyword_only: bool) -> Parameter:
        kind, optional, length = self._type()
        parameter = Parameter(self._name("an argument"), kind, optional, keyword_only, length)
        if not self._accept("="):
            return parameter
        default = as_value(self._literal(), parameter, f"the default of `{parameter.name}`")
        return replace(parameter, has_default=True, default=default)

    def _type(self) -> tuple[Kind, bool, int]:
        """The kind, whether it is optional, and the length of a list."""
        start = self._position
        if not self._peek().isidentifier():
            raise self._unexpected("a type")
        name = self._take() + self._annotation()
        optional = self._accept("?")
        length = 0
        valid = True
        if self._accept("["):
            length = self._length()
            # In a list of tensors the items may be None; any other list may be None as a whole.
            optional_items, optional_list = optional, self._accept("?")
            valid = not (optional_list or length) if "Tensor" in name else not optional_items
            optional = optional_items or optional_list
            name += "[]"
        kind = _KINDS.get(name)
        if kind is None or not valid or (optional and kind in _OUTPUT_KINDS):
            written = "".join(self._tokens[start : self._position])
            hint = suggestion(name, _KINDS) if kind is None else ""
            raise self._mistake(
                f"the type {quoted(written)} is not supported"
                + (hint or f"; the types are {', '.join(_KINDS)}")
            )
        return kind, optional, length

    def _annotation(self) -> str:
        """`(a!)` for any way to say that a tensor is written to."""
        if self._accept("!"):
            return "(a!)"
        if not self._accept("("):
            return ""
        alias = self._name("an alias set")
        if not self._accept("!"):
            raise self._mistake(
                f"`({alias})` declares a view, but ops copy: "
                f"write `Tensor` for an input and `Tensor({alias}!)` for the output"
            )
        self._expect(")")
        return "(a!)"

    def _length(self) -> int:
        if self._accept("]"):
            return 0
        if not re.fullmatch(r"[1-9][0-9]{0,2}", self._peek()) or (
            int(self._peek()) > _MAX_LIST_LENGTH
        ):
            raise self._unexpected(f"`]` or a length from 1 to {_MAX_LIST_LENGTH}")
        length = int(self._take())
        self._expect("]")
        return length

    def _literal(self) -> Node:
        if not self._accept("["):
            return self._word()
        items: list[Node] = []
        while not self._accept("]"):
            if items:
                self._expect(",", "`,` or `]`")
            items.append(self._word())
        return Sequence(self._where, items)

    def _word(self) -> Scalar:
        if self._peek() in ("", ",", ")", "[", "]"):
            raise self._unexpected("a default value")
        word = self._take()
        return Scalar(self._where, word[1:-1] if word[0] in "\"'" else word, plain=False)

    def _returns(self) -> None:
        bracketed = self._accept("(")
        more = not (bracketed and self._peek() == ")")
        while more:
            kind, _, _ = self._type()
            if self._peek().isidentifier():
                self._name("a result")
            if kind not in _OUTPUT_KINDS:
                raise self._mistake("an op returns its outputs, `Tensor(a!)`, or nothing, `()`")
            more = bracketed and self._accept(",")
        if bracketed:
            self._expect(")")
        if self._peek():
            raise self._unexpected("the end")

    def _check_place(self, parameter: Parameter, earlier: list[Parameter]) -> None:
        if len(earlier) == limits.ARGUMENTS:
            raise self._mistake(f"the op is over the limit of {limits.ARGUMENTS} arguments")
        if (name := _in_python(parameter)) in map(_in_python, earlier):
            raise self._mistake(f"two arguments are called `{name}`")
        if parameter.name == "out" and parameter.kind not in _OUTPUT_KINDS:
            raise self._mistake("`out` names the output, so its type must be `Tensor(a!)`")
        required = not (parameter.has_default or parameter.keyword_only)
        if required and earlier and earlier[-1].has_default:
            raise self._mistake(
                f"`{parameter.name}` follows an argument with a default; "
                "give it one too, or put `*` before it"
            )

    def _check_output(self, signature: Signature) -> None:
        outputs = signature.outputs
        if not outputs:
            raise self._mistake(f"the op has no output; give its out variant, as in `{_EXAMPLE}`")
        if len(outputs) > 1 and any(output.kind is Kind.OUTPUTS for output in outputs):
            raise self._mistake("a list of outputs, `Tensor(a!)[]`, must be the op's only output")
        if signature.in_place and signature.has_many_results:
            raise self._mistake("an in-place op updates one tensor, not a list or several")
        if signature.in_place and signature.output.name == "out":
            raise self._mistake("`out` names an in-place op's result; call its argument `self`")

    def _peek(self) -> str:
        return self._tokens[self._position] if self._position < len(self._tokens) else ""

    def _take(self) -> str:
        self._position += 1
        return self._tokens[self._position - 1]

    def _accept(self, token: str) -> bool:
        return self._peek() == token and bool(self._take())

    def _expect(self, token: str, expected: str = "") -> None:
        if not self._accept(token):
            raise self._unexpected(expected or f"`{token}`")

    def _name(self, what: str) -> str:
        if not re.match(r"\w", self._peek()):
            raise self._unexpected(f"the name of {what}")
        return check_name(self._take(), what, self._where)

    def _unexpected(self, expected: str) -> Mistake:
        after = f" after {quoted(self._tokens[self._position - 1])}" if self._position else ""
        found = quoted(self._peek()) if self._peek() else "the end"
        return self._mistake(f"expected {expected}{after}, but found {found}")

    def _mistake(self, message: str) -> Mistake:
        return Mistake(self._where, f"in the signature, {message}")
