"""What a graph's plan does, for people: as text, or for Graphviz."""

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Any, NamedTuple


class _Fate(IntEnum):
    """As ow_fate."""

    UNUSED = 0
    INPUT = 1
    CONSTANT = 2
    FUSED = 3
    STORED = 4
    CALLED = 5
    SHARED = 6


class _Node(NamedTuple):
    op: str
    in_place: bool
    reads: list[int]
    writes: list[int]


class _Value(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    width: int
    fate: int
    reason: str
    bytes_read: int
    bytes_written: int


class _Pass(NamedTuple):
    nodes: list[int]
    reads: list[int]
    writes: list[int]
    is_call: bool
    bytes_read: int
    bytes_written: int


def _size(count: int) -> str:
    return f"{count:,} bytes"


def _count(number: int, one: str, several: str) -> str:
    return f"{number} {one if number == 1 else several}"


def _quoted(*lines: str) -> str:
    escaped = (
        line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines
    )
    return '"' + "\\n".join(escaped) + '"'


class Report:
    def __init__(
        self,
        nodes: Sequence[Any],
        values: Sequence[Any],
        input_count: int,
        output_count: int,
        plan_bytes: int,
        scratch_bytes: int,
    ) -> None:
        self.nodes = [_Node(*node) for node in nodes]
        self.values = [_Value(*value) for value in values]
        self.input_count, self.output_count = input_count, output_count
        self.plan_bytes, self.scratch_bytes = plan_bytes, scratch_bytes
        self.producers = {
            value: k
            for k, node in enumerate(self.nodes)
            for value in node.writes
            if not node.in_place
        }
        self.passes = list(self._find_passes())

    def _find_passes(self) -> Iterator[_Pass]:
        for k, node in enumerate(self.nodes):
            if node.in_place:
                yield _Pass([k], node.reads, node.writes, True, *self._traffic_alone(node))
                continue
            written = [
                v for v in node.writes if self.values[v].fate in (_Fate.STORED, _Fate.CALLED)
            ]
            if not written:
                continue
            members, reads = self._chain(k)
            own = self.values[written[0]]
            is_call = own.fate == _Fate.CALLED
            yield _Pass(members, reads, written, is_call, own.bytes_read, own.bytes_written)

    def _chain(self, last: int) -> tuple[list[int], list[int]]:
        """The nodes that are fused into one, and the values that they read from memory."""
        members, reads, pending = {last}, set(), list(self.nodes[last].reads)
        while pending:
            value = pending.pop()
            if self.values[value].fate != _Fate.FUSED:
                reads.add(value)
            elif (producer := self.producers[value]) not in members:
                members.add(producer)
                pending += self.nodes[producer].reads
        return sorted(members), sorted(reads)

    def _traffic_alone(self, node: _Node) -> tuple[int, int]:
        read, written = (
            sum(math.prod(self.values[v].shape) * self.values[v].width for v in values)
            for values in (node.reads, node.writes)
        )
        return read, written

    def _name(self, value: int) -> str:
        if value < self.input_count:
            return f"input {value}"
        if value < self.input_count + self.output_count:
            return f"output {value - self.input_count}"
        return f"{'constant' if self.values[value].fate == _Fate.CONSTANT else 'value'} {value}"

    def _type(self, value: int) -> str:
        return f"{self.values[value].dtype}{list(self.values[value].shape)}"

    def _nodes_that(self, fate: _Fate) -> list[_Node]:
        return [n for n in self.nodes if any(self.values[v].fate == fate for v in n.writes)]

    def _cut(self, value: int) -> str:
        """Why the chain ends at a value, unless that is where it should."""
        own = self.values[value]
        is_output = self.input_count <= value < self.input_count + self.output_count
        return "" if is_output and own.fate != _Fate.CALLED else own.reason

    def as_text(self) -> str:
        moved = sum(own.bytes_read + own.bytes_written for own in self.passes)
        apart = sum(sum(self._traffic_alone(node)) for node in self.nodes)
        passes = _count(len(self.passes), "pass", "passes")
        lines = [
            f"{_count(len(self.nodes), 'op', 'ops')} in {passes}",
            f"moves {_size(moved)}, against {_size(apart)} op by op",
            f"scratch {_size(self.scratch_bytes)}, plan {_size(self.plan_bytes)}",
        ]
        for number, own in enumerate(self.passes, 1):
            ops = ", ".join(self.nodes[k].op for k in own.nodes)
            lines += ["", f"pass {number}: {ops}{' (a call of its own)' if own.is_call else ''}"]
            for verb, count, values in (
                ("reads", own.bytes_read, own.reads),
                ("writes", own.bytes_written, own.writes),
            ):
                listed = ", ".join(f"{self._name(v)} {self._type(v)}" for v in values)
                lines.append(f"  {verb} {_size(count)}: {listed or 'nothing'}")
            lines += [
                f"  cut at {self._name(v)}: {self._cut(v)}" for v in own.writes if self._cut(v)
            ]
        for fate, title in (
            (_Fate.CONSTANT, "folded while preparing"),
            (_Fate.SHARED, "free, in another value's memory"),
        ):
            if nodes := self._nodes_that(fate):
                lines += ["", f"{title}: {', '.join(node.op for node in nodes)}"]
        return "\n".join(lines)

    def as_dot(self) -> str:
        """A cluster for each pass. An op that several passes compute is in each."""
        lines = ["digraph opweave {", "  node [shape=box];"]
        edges: list[tuple[str, str]] = []
        in_memory: set[int] = set()
        for number, own in enumerate(self.passes, 1):
            title = f"pass {number}: {_size(own.bytes_read + own.bytes_written)}"
            lines += [f"  subgraph cluster_{number} {{", f"    label={_quoted(title)};"]
            for k in own.nodes:
                name = f"p{number}n{k}"
                lines.append(f"    {name} [label={_quoted(self.nodes[k].op)}];")
                edges += [
                    (f"v{v}" if v in own.reads else f"p{number}n{self.producers[v]}", name)
                    for v in self.nodes[k].reads
                ]
            lines.append("  }")
            edges += [(f"p{number}n{own.nodes[-1]}", f"v{v}") for v in own.writes]
            in_memory.update(own.reads, own.writes)
        for value, producer in self.producers.items():
            if self.values[value].fate == _Fate.SHARED:
                sources = self._chain(producer)[1]
                edges += [(f"v{source}", f"v{value}") for source in sources]
                in_memory.update(sources, [value])
        for value in sorted(in_memory):
            label = _quoted(*filter(None, (self._name(value), self._type(value), self._cut(value))))
            lines.append(f"  v{value} [shape=ellipse, label={label}];")
        lines += [f"  {source} -> {target};" for source, target in edges]
        return "\n".join([*lines, "}"])
