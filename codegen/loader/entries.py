"""An op's entry: its own keys on top of its patterns', held against its signature."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..diagnostics import Diagnostics, Location, Mistake, suggestion
from ..dtypes import DTYPES
from ..model import Definition, DtypeSet, Entry, Example, Kind, Signature, Source
from . import nodes
from .definitions import words_in
from .dtype_sets import ANY_DTYPE, dtype_suggestion
from .examples import ElementBudget, ExampleReader
from .names import check_name
from .nodes import Node, Pair, quoted
from .parts import PART_KEYS, Part, read_part
from .patterns import Pattern, find_bases, in_order
from .signature import parse_signature

ENTRY_KEYS = ("schema", "name", *PART_KEYS, "examples")


@dataclass(frozen=True)
class Scope:
    """What the entries of a file can refer to."""

    sets: Mapping[str, DtypeSet] = field(default_factory=dict)
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    broken_definitions: frozenset[str] = frozenset()
    patterns: Mapping[str, Pattern] = field(default_factory=dict)


class EntryReader:
    """Reads the entries of one file."""

    def __init__(self, scope: Scope, diagnostics: Diagnostics) -> None:
        self._scope = scope
        self._diagnostics = diagnostics
        self._budget = ElementBudget()

    def read(self, node: Node) -> tuple[Entry, bool] | None:
        """The entry, and whether enough of it is sound for the compiler to check the rest."""
        pairs = nodes.as_pairs(node, "an op", "a mapping that starts with `schema:`")
        fields = nodes.as_fields(pairs, ENTRY_KEYS, "an op", self._diagnostics)
        own = read_part(fields, self._scope.sets, self._diagnostics)
        patterns = in_order(find_bases(own, self._scope.patterns, self._diagnostics), node.where)
        if "schema" not in fields.values:
            if fields.strays:
                return None
            raise Mistake(node.where, "the op has no `schema`, its ATen signature")
        source = nodes.as_source(fields.values["schema"], "`schema`")
        signature, where = parse_signature(source), source.where

        part = Part()
        for addend in (*(pattern.part for pattern in patterns), own):
            part.add(addend)
        self._check_needs(patterns, part, signature, where)
        rules = self._dtype_rules(part, own, signature, where)
        shape = self._shape(part, signature, where)
        each_fits = self._check_for_each(part, signature, where)
        entry = Entry(
            signature=signature,
            name=self._name(fields.values.get("name"), signature, where),
            doc=own.doc,
            where=where,
            dtypes=rules,
            cast=part.cast,
            lets=part.lets,
            checks=tuple(part.checks),
            for_each=part.formulas.get("for_each"),
            shape=shape or Source("[]", where),
            broadcast=bool(part.broadcast),
            dim_order=part.formulas.get("dim_order"),
            copy=part.formulas.get("copy"),
            examples=self._examples(fields.values.get("examples"), signature, rules),
        )
        broken = self._scope.broken_definitions
        lacks_names = part.lacks_names or bool(broken and broken & words_in(part.sources()))
        return entry, shape is not None and each_fits and not lacks_names

    def _name(self, node: Node | None, signature: Signature, where: Location) -> str:
        name = signature.base_name.lstrip("_")
        with self._diagnostics.recovering():
            if node:
                where = node.where
                name = check_name(nodes.as_text(node, "`name`"), "an op", where)
            if not name[:1].isalpha():
                raise Mistake(where, "the op needs a `name` that starts with a letter")
        return name

    def _report_lack(self, part: Part, where: Location, message: str) -> None:
        if not part.incomplete:
            self._diagnostics.report(where, message)

    def _check_needs(
        self, patterns: list[Pattern], part: Part, signature: Signature, where: Location
    ) -> None:
        supplied = {"out", *part.lets, *(p.name for p in signature.inputs)}
        for pattern in patterns:
            if missing := [f"`{name}`" for name in pattern.needs if name not in supplied]:
                needs = f"needs {', '.join(missing)}, as an argument or in `let`"
                self._report_lack(part, where, f"the pattern `{pattern.name}` {needs}")
                part.lacks_names = True

    def _shape(self, part: Part, signature: Signature, where: Location) -> Source | None:
        if "shape" in part.formulas:
            return part.formulas["shape"]
        if signature.in_place:
            return Source(f"{signature.output.name}.shape", where)
        self._report_lack(part, where, "the op has no `shape`, such as `shape: self.shape`")
        return None

    def _check_for_each(self, part: Part, signature: Signature, where: Location) -> bool:
        for_each = part.formulas.get("for_each")
        has_list = signature.output.kind is Kind.OUTPUTS
        if has_list and not for_each:
            message = (
                "an op with a list of outputs needs `for_each`, such as `for_each: n in sizes`"
            )
            self._report_lack(part, where, message)
        elif for_each and not has_list:
            message = "`for_each` is for ops with a list of outputs, `Tensor(a!)[]`"
            self._diagnostics.report(where, message)
        return has_list == bool(for_each)

    def _dtype_rules(
        self, part: Part, own: Part, signature: Signature, where: Location
    ) -> dict[str, DtypeSet | Source]:
        kinds = (Kind.TENSOR, Kind.TENSORS, Kind.OUTPUT)
        tensors = [p.name for p in signature.inputs if p.kind in kinds]
        scalars = [p.name for p in signature.inputs if p.kind is Kind.SCALAR]
        rules: dict[str, DtypeSet | Source] = {}
        for name, (pair, rule) in part.dtypes.items():
            if name not in own.dtypes and part.lacks_names:
                continue
            with part.reading(self._diagnostics):
                _check_dtype_key(pair, tensors, signature, None if name in own.dtypes else where)
                if name in own.dtypes:
                    self._check_dtype_rule(pair, rule, [*tensors, *scalars], part)
                rules[name] = rule

        updated = signature.output.name
        if signature.in_place and updated != "out":
            # A pattern serves an op and its in-place twin, whose `out` is the updated argument.
            out = rules.pop("out", None)
            if out and not (isinstance(out, Source) and out.text == updated):
                rules.setdefault(updated, out)
        elif "out" not in rules and not signature.in_place:
            example = f"`dtypes: {{out: {tensors[0] if tensors else 'float32'}}}`"
            if not part.lacks_names:
                self._report_lack(part, where, f"the op gives no dtype for `out`, as in {example}")
            rules["out"] = Source(tensors[0], where) if tensors else ANY_DTYPE
        return rules

    def _check_dtype_rule(
        self, pair: Pair, rule: DtypeSet | Source, arguments: list[str], part: Part
    ) -> None:
        """A lone word may be a set, a dtype or an argument: only here are all three in view."""
        word = pair.value.text if isinstance(pair.value, nodes.Scalar) else ""
        if word in arguments and word != pair.key:
            if isinstance(rule, DtypeSet) or rule.text != word:
                raise Mistake(
                    pair.value.where,
                    f"`{word}` is an argument, and also a dtype or a set; "
                    f"write `{word}.dtype` for the first or `[{word}]` for the second",
                )
        elif isinstance(rule, Source) and word.removeprefix("torch.").isidentifier():
            known = (DTYPES, part.lets, self._scope.definitions, self._scope.broken_definitions)
            if word == pair.key and rule.text == word and word not in DTYPES:
                raise Mistake(rule.where, f"the dtype of `{word}` cannot be given by itself")
            if not any(rule.text in names for names in known) and not part.lacks_names:
                hint = dtype_suggestion(word, [*self._scope.sets, *arguments])
                message = (
                    f"{quoted(word)} is not a dtype, a dtype set or an argument with a dtype{hint}"
                )
                raise Mistake(rule.where, message)

    def _examples(
        self, node: Node | None, signature: Signature, rules: Mapping[str, DtypeSet | Source]
    ) -> tuple[Example, ...]:
        examples = []
        with self._diagnostics.recovering():
            for item in nodes.as_list(node, "`examples`") if node else []:
                if self._budget.left < 0:
                    break
                reader = ExampleReader(signature, rules, self._budget, self._diagnostics)
                with self._diagnostics.recovering():
                    examples.append(reader.read(item))
        return tuple(filter(None, examples))


def _check_dtype_key(
    pair: Pair, tensors: list[str], signature: Signature, inherited_at: Location | None
) -> None:
    if pair.key == "out" or pair.key in tensors:
        return
    if inherited_at:
        message = f"a pattern gives the dtype of {quoted(pair.key)} ({pair.where})"
        raise Mistake(inherited_at, f"{message}, but the op has no such tensor argument")
    hint = suggestion(pair.key, [*tensors, "out"])
    if pair.key == signature.output.name:
        hint = "; the output is called `out` in an entry"
    raise Mistake(pair.where, f"{quoted(pair.key)} in `dtypes` is not a tensor argument{hint}")
