"""An op's entry: its own keys on top of its patterns', held against its signature."""

from collections.abc import Mapping

from ..diagnostics import Diagnostics, Location, Mistake, suggestion
from ..model import DtypeSet, Entry, Example, Kind, Result, Signature, Source
from . import nodes
from .definitions import words_in
from .dtype_rules import dtype_rules, real_rules, real_set
from .examples import ElementBudget, ExampleReader
from .names import check_name
from .nodes import Node
from .parts import ANY_RESULT, PART_KEYS, Part, read_part
from .patterns import Pattern, find_bases, in_order
from .scope import Scope
from .signature import parse_signature

ENTRY_KEYS = ("schema", "name", *PART_KEYS, "examples")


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
        rules = dtype_rules(part, own, signature, where, self._scope, self._diagnostics)
        results = self._results(part, signature, where)
        each_fits = self._check_for_each(part, signature, where)
        cast = part.cast
        if "compute" in part.formulas:
            rules = real_rules(rules, signature, where, self._diagnostics)
            cast = cast and real_set(cast)
        entry = Entry(
            signature=signature,
            name=self._name(fields.values.get("name"), signature, where),
            doc=own.doc,
            where=where,
            pattern=patterns[-1].name if patterns else "",
            dtypes=rules,
            cast=cast,
            choices=self._choices(part, signature, where),
            lets=part.lets,
            checks=tuple(part.checks),
            for_each=part.formulas.get("for_each"),
            results=results,
            broadcast=part.flags.get("broadcast", False),
            wide_sums=part.flags.get("wide_sums", False),
            copy=part.formulas.get("copy"),
            compute=part.formulas.get("compute"),
            promotions=self._promotions(part, own, signature),
            examples=self._examples(fields.values.get("examples"), signature, rules),
        )
        sound = bool(results) and each_fits and not self._lacks_names(part, signature)
        return entry, sound

    def _lacks_names(self, part: Part, signature: Signature) -> bool:
        """Whether the compiler would find names unknown only because of a reported mistake."""
        used = words_in(part.sources()) - {"out", *part.lets, *(p.name for p in signature.inputs)}
        lost = used & part.lost_names or used & self._scope.broken_definitions
        return "let" in part.unread or bool(lost)

    def _name(self, node: Node | None, signature: Signature, where: Location) -> str:
        name = signature.base_name.lstrip("_")
        with self._diagnostics.recovering():
            if node:
                where = node.where
                name = check_name(nodes.as_text(node, "`name`"), "an op", where)
            if not name[:1].isalpha():
                raise Mistake(where, "the op needs a `name` that starts with a letter")
        return name

    def _report_lack(self, part: Part, key: str, where: Location, message: str) -> None:
        if key not in part.unread:
            self._diagnostics.report(where, message)

    def _check_needs(
        self, patterns: list[Pattern], part: Part, signature: Signature, where: Location
    ) -> None:
        supplied = {"out", *part.lets, *part.lost_names, *(p.name for p in signature.inputs)}
        missing = {
            name: pattern for pattern in patterns for name in pattern.needs if name not in supplied
        }
        for name, pattern in missing.items():
            message = f"the pattern `{pattern.name}` needs `{name}`, as an argument or in `let`"
            self._report_lack(part, "let", where, message + suggestion(name, supplied))
        if missing:
            part.unread.add("let")

    def _results(self, part: Part, signature: Signature, where: Location) -> tuple[Result, ...]:
        """Empty if one of them has no shape."""
        names = signature.result_names
        for key, layout in part.layouts.items():
            for name in (name for name in layout if name not in (ANY_RESULT, *names)):
                message = f"{nodes.quoted(name)} in `{key}` is not an output"
                self._diagnostics.report(layout[name].where, message + suggestion(name, names))
                return ()

        def find(key: str, name: str) -> Source | None:
            layout = part.layouts.get(key, {})
            return layout.get(name) or layout.get(ANY_RESULT)

        own = Source(f"{signature.output.name}.shape", where) if signature.in_place else None
        results = []
        for name in names:
            if not (shape := find("shape", name) or own):
                lack = f" for `{name}`" if len(names) > 1 else ", such as `shape: self.shape`"
                self._report_lack(part, "shape", where, f"the op has no `shape`{lack}")
                return ()
            results.append(Result(name, shape, find("dim_order", name)))
        return tuple(results)

    def _choices(
        self, part: Part, signature: Signature, where: Location
    ) -> dict[str, tuple[str, ...]]:
        strings = {p.name: p for p in signature.inputs if p.kind is Kind.STRING}
        for name in (name for name in part.choices if name not in strings):
            message = f"{nodes.quoted(name)} in `choices` is not a `str` argument"
            self._diagnostics.report(part.choices[name][0].where, message)
        choices = {name: tuple(w.text for w in part.choices.get(name, [])) for name in strings}
        for name, parameter in strings.items():
            if not choices[name]:
                message = f"say what `{name}` may be, as in `choices: {{{name}: [this, that]}}`"
                self._report_lack(part, "choices", where, message)
            elif parameter.default not in (None, *choices[name]):
                self._diagnostics.report(where, f"the default of `{name}` is not among its choices")
        return choices

    def _promotions(self, part: Part, own: Part, signature: Signature) -> dict[str, Source]:
        """A pattern may name arguments that only some of its ops have."""
        kinds = (Kind.TENSOR, Kind.TENSORS, Kind.OUTPUT, Kind.SCALAR, Kind.INT, Kind.FLOAT)
        names = [p.name for p in signature.inputs if p.kind in kinds]
        for name, source in own.promotions.items():
            if name not in names:
                message = f"{nodes.quoted(name)} in `promote` is not a tensor or a number"
                self._diagnostics.report(source.where, message + suggestion(name, names))
            elif "compute" not in part.formulas:
                self._report_lack(part, "compute", source.where, "`promote` needs `compute`")
        return {name: source for name, source in part.promotions.items() if name in names}

    def _check_for_each(self, part: Part, signature: Signature, where: Location) -> bool:
        for_each = part.formulas.get("for_each")
        has_list = signature.output.kind is Kind.OUTPUTS
        if has_list and not for_each:
            message = (
                "an op with a list of outputs needs `for_each`, such as `for_each: n in sizes`"
            )
            self._report_lack(part, "for_each", where, message)
        elif for_each and not has_list:
            message = "`for_each` is for ops with a list of outputs, `Tensor(a!)[]`"
            self._diagnostics.report(where, message)
        return has_list == bool(for_each)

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
