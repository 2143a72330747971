"""Draws which input element goes where, by following distinct values into a call's results."""

import colorsys
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .library import Library
from .model import Entry, Number, TensorLiteral
from .render import Files, render

MOST_ELEMENTS = 512
"""In each tensor of a picture."""

_CELL = 28
_GAP = 10
_CAPTION = 22
_CAPTION_LETTER = 8
_ARROW = 44
_UNFOLLOWED = "#eeeeee"

Named = Sequence[tuple[str, TensorLiteral]]


@dataclass(frozen=True)
class _Cell:
    x: int
    y: int
    label: str
    colour: str


def render_pictures(library: Library) -> Files:
    """For the op reference: those of the ops in the schema's own file, not in included ones."""
    entries = (e for e in library.schema.entries if e.where.file == library.schema.files[0])
    return {f"pictures/{e.c_name}.svg": picture for e in entries if (picture := draw_example(e))}


def draw_example(entry: Entry) -> str | None:
    """Of the largest example that can be drawn."""
    if entry.copy is None:
        return None
    for example in sorted(entry.examples, key=lambda e: -sum(len(r.values) for r in e.results)):
        inputs = [
            (name, item)
            for name, value in example.arguments.items()
            for item in (value if isinstance(value, tuple) else [value])
            if isinstance(item, TensorLiteral)
        ]
        if picture := draw(entry, inputs, example.results):
            return picture
    return None


def draw(entry: Entry, inputs: Named, results: Sequence[TensorLiteral]) -> str | None:
    """None if a tensor is too large, or no element can be followed."""
    tensors = [*(tensor for _, tensor in inputs), *results]
    if any(not math.prod(t.shape) == len(t.values) <= MOST_ELEMENTS for t in tensors):
        return None
    colours, followed = _colours(inputs)
    if not any(value in colours for result in results for value in result.values):
        return None

    names = entry.signature.result_names
    if len(names) != len(results):
        names = tuple(f"out[{k}]" for k in range(len(results)))
    outputs = list(zip(names, results, strict=True))
    cells: list[_Cell] = []
    captions: list[tuple[int, int, str]] = []
    left, height, lefts = _GAP, 0, []
    for column, coloured in ((inputs, followed), (outputs, [True] * len(outputs))):
        lefts.append(left)
        top, width = _GAP, 0
        for (name, tensor), is_coloured in zip(column, coloured, strict=True):
            caption = f"{name} {list(tensor.shape)}"
            captions.append((left, top + _CAPTION // 2, caption))
            top += _CAPTION
            for (x, y), value in zip(_places(tensor.shape), tensor.values, strict=True):
                colour = colours.get(value, _UNFOLLOWED) if is_coloured else _UNFOLLOWED
                cells.append(_Cell(left + x, top + y, _label(value), colour))
            extent = _extent(tensor.shape)
            width = max(width, extent[0], len(caption) * _CAPTION_LETTER)
            top += extent[1] + _GAP
        left, height = left + width + _ARROW, max(height, top)
    return render(
        "docs/picture.svg.j2",
        title=entry.name,
        width=left - _ARROW + _GAP,
        height=height,
        side=_CELL,
        cells=cells,
        captions=captions,
        arrow=(lefts[1] - _ARROW // 2, _GAP + _CAPTION + _CELL // 2),
    )


def _colours(inputs: Named) -> tuple[dict[Number, str], list[bool]]:
    """A hue for each value of the inputs that share none, and which inputs those are."""
    values: dict[Number, None] = {}
    followed = []
    for _, tensor in inputs:
        own = dict.fromkeys(tensor.values)
        is_data = tensor.dtype.name != "bool" and len(own) == len(tensor.values)
        followed.append(is_data and own.keys().isdisjoint(values))
        if followed[-1]:
            values |= own
    colours = {}
    for k, value in enumerate(values):
        channels = colorsys.hls_to_rgb(0.8 * k / len(values), 0.8, 0.75)
        colours[value] = "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)
    return colours, followed


def _label(value: Number) -> str:
    return f"{value.real:.3g}"


def _step(shape: tuple[int, ...]) -> tuple[int, int]:
    """From one item of the first dimension to the next. Dimensions go across and down in turn."""
    width, height = _extent(shape[1:])
    gap = _GAP * ((len(shape) - 1) // 2)
    return (width + gap, 0) if len(shape) % 2 else (0, height + gap)


def _extent(shape: tuple[int, ...]) -> tuple[int, int]:
    if 0 in shape:
        return 0, 0
    width = height = _CELL
    for inner, size in enumerate(reversed(shape)):
        gaps = (size - 1) * _GAP * (inner // 2)
        if inner % 2:
            height = size * height + gaps
        else:
            width = size * width + gaps
    return width, height


def _places(shape: tuple[int, ...]) -> Iterator[tuple[int, int]]:
    """Each element's top left corner, in row-major order."""
    if not shape:
        yield 0, 0
    elif 0 not in shape:
        across, down = _step(shape)
        inner = list(_places(shape[1:]))
        for k in range(shape[0]):
            yield from ((k * across + x, k * down + y) for x, y in inner)
