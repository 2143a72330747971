"""An op's `dtypes`, held against its signature."""

from collections.abc import Container, Iterable

from ..diagnostics import Diagnostics, Location, Mistake, suggestion
from ..dtypes import DTYPES, REAL_DTYPES
from ..model import DtypeSet, Kind, Signature, Source
from .definitions import words_in
from .dtype_sets import ANY_DTYPE, dtype_suggestion
from .nodes import Pair, Scalar, quoted
from .parts import Part
from .scope import Scope

TENSOR_KINDS = (Kind.TENSOR, Kind.TENSORS, Kind.OUTPUT)
"""Of inputs: an in-place op's output is one."""

Rule = DtypeSet | Source


def dtype_rules(
    part: Part,
    own: Part,
    signature: Signature,
    where: Location,
    scope: Scope,
    diagnostics: Diagnostics,
) -> dict[str, Rule]:
    """`part` is the sum of the op's patterns and its `own` keys."""
    tensors = _names(signature, TENSOR_KINDS)
    rules: dict[str, Rule] = {}
    for name, (pair, rule) in part.dtypes.items():
        with part.reading(diagnostics, "dtypes"):
            if name in signature.result_names or name in tensors:
                is_own = name in own.dtypes
                rules[name] = _resolve(pair, rule, signature, part, scope) if is_own else rule
            elif name in own.dtypes:
                raise _not_a_tensor(pair, signature)
            elif "let" not in part.unread:  # Else it is reported as a need of the pattern.
                given = f"a pattern gives the dtype of {quoted(name)} ({pair.where})"
                raise Mistake(where, f"{given}, but the op has no such tensor argument")

    if signature.in_place:
        # A pattern serves an op and its in-place twin, whose `out` is the updated argument.
        out = rules.pop("out", None)
        if out and not (isinstance(out, Source) and out.text == signature.output.name):
            rules.setdefault(signature.output.name, out)
        return rules
    for name in (name for name in signature.result_names if name not in rules):
        lone = _names(signature, [Kind.TENSOR])
        # With a guess, the compiler can still check the rest.
        rules[name] = guess = Source(lone[0] if lone else "float32", where)
        if "dtypes" not in part.unread:
            message = f"the op gives no dtype for `{name}`; add `dtypes: {{{name}: {guess.text}}}`"
            diagnostics.report(where, message)
    return rules


def real_set(listed: DtypeSet) -> DtypeSet:
    dtypes = tuple(dtype for dtype in listed.dtypes if dtype.name in REAL_DTYPES)
    if dtypes == listed.dtypes:
        return listed
    return DtypeSet(dtypes, "real" if len(dtypes) == len(REAL_DTYPES) else None)


def real_rules(
    rules: dict[str, Rule], signature: Signature, where: Location, diagnostics: Diagnostics
) -> dict[str, Rule]:
    """The rules of an op that computes, which takes neither complex numbers nor 8-bit floats."""
    narrowed: dict[str, Rule] = {}
    for name, rule in (dict.fromkeys(_names(signature, TENSOR_KINDS), ANY_DTYPE) | rules).items():
        narrowed[name] = kept = real_set(rule) if isinstance(rule, DtypeSet) else rule
        is_empty = isinstance(kept, DtypeSet) and not kept.dtypes
        if is_empty or (isinstance(kept, Source) and kept.text in DTYPES.keys() - REAL_DTYPES):
            diagnostics.report(where, f"`compute` takes only real dtypes, and `{name}` has none")
            narrowed[name] = real_set(ANY_DTYPE)
    return narrowed


def _names(signature: Signature, kinds: Iterable[Kind]) -> list[str]:
    return [parameter.name for parameter in signature.inputs if parameter.kind in kinds]


def _not_a_tensor(pair: Pair, signature: Signature) -> Mistake:
    hint = suggestion(pair.key, [*_names(signature, TENSOR_KINDS), *signature.result_names])
    if pair.key == signature.output.name:
        hint = "; the output is called `out` in an entry"
    return Mistake(pair.where, f"{quoted(pair.key)} in `dtypes` is not a tensor argument{hint}")


def _resolve(pair: Pair, rule: Rule, signature: Signature, part: Part, scope: Scope) -> Rule:
    """A lone word may be a set, a dtype or an argument: only here are all three in view."""
    word = pair.value.text if isinstance(pair.value, Scalar) else ""
    typed = _names(signature, (*TENSOR_KINDS, Kind.SCALAR, Kind.DTYPE))
    others = [name for name in typed if name != pair.key]
    if word in others:
        if isinstance(rule, DtypeSet):
            raise Mistake(
                pair.value.where,
                f"`{word}` is both an argument and a dtype set; "
                f"write `{word}.dtype` for the argument's dtype or `[{word}]` for the set",
            )
        return Source(word, rule.where)  # Even if it is called `half` or `long`.
    if isinstance(rule, Source) and word.removeprefix("torch.").isidentifier():
        known: list[Container[str]] = [
            DTYPES,
            part.lets,
            part.lost_names,
            scope.definitions,
            scope.broken_definitions,
        ]
        if pair.key == "out" and "for_each" in part.formulas:
            known.append(words_in([part.formulas["for_each"]]))
        if not any(rule.text in names for names in known) and "let" not in part.unread:
            hint = dtype_suggestion(word, [*scope.sets, *others])
            message = f"{quoted(word)} is not a dtype, a dtype set or another tensor argument"
            raise Mistake(rule.where, message + hint)
    return rule
