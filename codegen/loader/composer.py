"""From YAML events to nodes: aliases, merge keys, duplicate keys, and the limits on all three.

PyYAML only parses here. None of its constructors runs, so no tag can make a Python object.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import yaml

from ..diagnostics import Diagnostics, Location, Mistake, suggestion
from . import limits, nodes
from .decoding import UNUSABLE_CHARACTER, unusable_character_message
from .nodes import Node, Pair, Unreadable, quoted

UNREADABLE_TAG = "!unreadable"
"""Put in the place of a value that YAML could not parse, so that the rest can be."""

TOO_DEEP = f"nesting is over the limit of {limits.NESTING} levels"

_NULL_TAG = "tag:yaml.org,2002:null"
_STANDARD_TAGS = {
    f"tag:yaml.org,2002:{name}"
    for name in ("str", "int", "float", "bool", "null", "seq", "map", "merge")
}


@dataclass(frozen=True)
class _Anchored:
    """A node, and what an alias of it adds to the document."""

    node: Node
    values: int
    characters: int
    height: int


class Composer:
    def __init__(
        self,
        events: Iterator[yaml.Event],
        file: str,
        unreadable: Mapping[int, Mistake],
        diagnostics: Diagnostics,
    ) -> None:
        """`unreadable` has the mistake for each line that carries UNREADABLE_TAG."""
        self._events = events
        self._file = file
        self._unreadable = unreadable
        self._diagnostics = diagnostics
        self._anchors: dict[str, _Anchored] = {}
        self._values = 0
        self._characters = 0
        self._deepest = 0
        self.line = 1
        """Of the latest node."""

    def document(self) -> Node:
        roots = [
            self._node(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)
        ]
        roots = [root for root in roots if not nodes.is_null(root)]
        if not roots:
            start = Location(self._file, 1)
            raise Mistake(start, "the file is empty; it needs `version: 1` and `ops`")
        for extra in roots[1:]:
            self._diagnostics.report(extra.where, "a second YAML document; remove its `---`")
        return roots[0]

    def _node(self, event: yaml.NodeEvent, depth: int) -> Node:
        self.line = event.start_mark.line + 1 if event.start_mark else 1
        where = Location(self._file, self.line)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor or "", where, depth)

        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = depth
        self._count(where, 1, len(getattr(event, "value", "")), depth)
        node = self._checked(event, self._content(event, where, depth))
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(
                node, self._values - values, self._characters - characters, self._deepest - depth
            )
        self._deepest = max(deepest, self._deepest)
        return node

    def _content(self, event: yaml.NodeEvent, where: Location, depth: int) -> Node:
        if isinstance(event, yaml.ScalarEvent):
            if event.style in ("|", ">"):
                blank_lines = len(event.value) - len(event.value.lstrip("\n"))
                where = Location(where.file, where.line + 1 + blank_lines)
            nodes.check_length(event.value, where)
            return nodes.Scalar(where, event.value, plain=not event.style or event.tag == _NULL_TAG)
        children = []
        while isinstance(child := next(self._events), yaml.NodeEvent):
            children.append(self._node(child, depth + 1))
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(children, where, bool(event.flow_style))
        return nodes.Sequence(where, children)

    def _checked(self, event: yaml.NodeEvent, node: Node) -> Node:
        tag = getattr(event, "tag", None)
        if tag == UNREADABLE_TAG and (mistake := self._unreadable.get(node.where.line)):
            return Unreadable(mistake.where, mistake.message)
        if tag is not None and tag not in _STANDARD_TAGS:
            name = quoted(tag.replace("tag:yaml.org,2002:", "!!"))
            return self._refuse(
                node.where, f"the YAML tag {name} is not allowed; if text, quote it"
            )
        if isinstance(node, nodes.Scalar) and (unusable := UNUSABLE_CHARACTER.search(node.text)):
            hint = ", or keep a backslash by using single quotes"
            return self._refuse(node.where, unusable_character_message(unusable[0]) + hint)
        return node

    def _alias(self, name: str, where: Location, depth: int) -> Node:
        anchored = self._anchors.get(name)
        if anchored is None:
            for cut in self._unreadable.values():  # The anchor may have been in there.
                return Unreadable(cut.where, cut.message)
            hint = suggestion(name, self._anchors)
            return self._refuse(
                where, f"no anchor {quoted('&' + name)} ends before this alias{hint}"
            )
        self._count(where, anchored.values, anchored.characters, depth + anchored.height)
        return anchored.node

    def _count(self, where: Location, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > limits.NESTING:
            raise Mistake(where, TOO_DEEP)
        if self._values > limits.VALUES or self._characters > limits.CHARACTERS:
            raise Mistake(
                where,
                f"with its aliases written out, the file is over the limit of {limits.VALUES:,} "
                f"values or {limits.CHARACTERS:,} characters",
            )

    def _mapping(self, children: list[Node], where: Location, flow: bool) -> Node:
        pairs: dict[str, Pair] = {}
        merged: list[Node] = []
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, nodes.Scalar):
                mistake = nodes.mismatch(key, "a key", "text", "; put it in quotes")
                return self._refuse(mistake.where, mistake.message)
            if flow and isinstance(value, nodes.Scalar) and value.plain and not value.text:
                return self._refuse(
                    key.where,
                    f"{quoted(key.text)} stands in braces with no value; write `key: value`, "
                    "and quote text that has a comma or starts with a brace",
                )
            if key.text == "<<" and key.plain:
                merged += value.items if isinstance(value, nodes.Sequence) else [value]
            elif first := pairs.get(key.text):
                self._diagnostics.report(
                    key.where,
                    f"duplicate key {quoted(key.text)}; the first is on line {first.where.line}",
                )
            else:
                pairs[key.text] = Pair(key.where, key.text, value)
        return self._merge(nodes.Mapping(where, pairs), merged)

    def _merge(self, own: nodes.Mapping, sources: list[Node]) -> Node:
        """A mapping's own keys win, and then those of the earlier source."""
        inherited: dict[str, Pair] = {}
        for source in sources:
            if not isinstance(source, nodes.Mapping):
                mistake = nodes.mismatch(source, "what `<<` merges", "a mapping")
                return self._refuse(mistake.where, mistake.message)
            inherited |= {key: pair for key, pair in source.pairs.items() if key not in inherited}
        return nodes.Mapping(own.where, inherited | own.pairs)

    def _refuse(self, where: Location, message: str) -> Unreadable:
        self._diagnostics.report(where, message)
        return Unreadable(where, message)
