"""A run's results as a picture."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .measure import ONE_THREAD, OPWEAVE, Result
from .report import LARGE_MODELS, MAIN, SMALL_MODELS, Run, mean_of_memcpy

_OURS = "#2a78b5"
_MARKS = {
    "PyTorch": ("#d55e00", "o"),
    "NumPy": ("#111111", "x"),
    "ExecuTorch": ("#e6b000", "D"),
    "ONNX Runtime": ("#009e73", "^"),
    "OpenCV": ("#7b3294", "v"),
    ONE_THREAD: ("#009e73", "|"),
}
_OTHER_MARK = ("#cc79a7", "s")
_ROW_INCHES = 0.19
_HEADLINES = {
    MAIN: "Moving data",
    "images": "Images and\ntranspositions",
    "pointwise": "Pointwise",
    "reductions": "Reductions\nand norms",
    "own_ops": "Users' own ops",
}
_NEARLY_ALL = 0.85


def draw_summary(run: Run, path: Path) -> None:
    """A group of bars for each headline set, with the peers that run nearly all of it."""
    figure = Figure(figsize=(9, 3), layout="constrained")
    axes = figure.add_subplot()
    groups, centres, place = run.groups(), [], 0
    labelled = set()
    titles = {name: title for name, title in _HEADLINES.items() if name in groups}
    for name in titles:
        results, first = groups[name], place
        for contender in (OPWEAVE, *run.other_libraries):
            if sum(contender in r.seconds for r in results) >= _NEARLY_ALL * len(results):
                color = _OURS if contender == OPWEAVE else _MARKS.get(contender, _OTHER_MARK)[0]
                label = None if contender in labelled else contender
                bar = axes.bar(
                    place, mean_of_memcpy(results, contender) or 0, color=color, label=label
                )
                axes.bar_label(bar, fmt="%.2f", fontsize=8)
                labelled.add(contender)
                place += 1
        centres.append((first + place - 1) / 2)
        place += 1
    axes.set_xticks(centres, list(titles.values()))
    axes.set_ylabel("Fraction of memcpy's speed")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=6, frameon=False, fontsize=9)
    figure.savefig(path, dpi=100)


def draw(run: Run, path: Path) -> None:
    """A bar for each case; the models' many cases are drawn as one sorted curve."""
    groups = run.groups()
    panels = [
        (_draw_curve, results, 3.0)
        if name == LARGE_MODELS
        else (_draw_cases, results, 1.2 + _ROW_INCHES * len(results))
        for name, results in groups.items()
        if name != SMALL_MODELS or len(groups) == 1
    ]

    heights = [height for _, _, height in panels]
    figure = Figure(figsize=(9, sum(heights)), layout="constrained")
    grid = figure.add_gridspec(len(panels), height_ratios=heights)
    for row, (draw_panel, results, _) in enumerate(panels):
        axes = figure.add_subplot(grid[row])
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=8)
        draw_panel(axes, run, results)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, fontsize=9)
    figure.savefig(path, dpi=100)


def _label(results: list[Result], contender: str) -> str:
    return f"{contender} (mean {mean_of_memcpy(results, contender):.2f})"


def _rivals(run: Run, results: list[Result]) -> list[str]:
    return [c for c in run.contenders[1:] if any(c in result.seconds for result in results)]


def _limit(run: Run) -> float:
    return 0.6 + run.threads


def _speeds(run: Run, results: list[Result], contender: str) -> tuple[list[int], list[float]]:
    """The places of the cases that it ran, and its speeds, cut off at the edge of the chart."""
    places = [k for k, result in enumerate(results) if contender in result.seconds]
    return places, [min(results[k].of_memcpy(contender), _limit(run)) for k in places]


def _draw_cases(axes: Axes, run: Run, results: list[Result]) -> None:
    results = sorted(results, key=Result.of_memcpy)
    rows, speeds = _speeds(run, results, OPWEAVE)
    axes.barh(rows, speeds, color=_OURS, alpha=0.55, label=_label(results, OPWEAVE))
    for row, result in enumerate(results):
        axes.text(_limit(run) + 0.02, row, f"{result.of_memcpy():.2f}", va="center", fontsize=8)
    for rival in _rivals(run, results):
        color, marker = _MARKS.get(rival, _OTHER_MARK)
        label = _label(results, rival)
        axes.scatter(
            *_speeds(run, results, rival)[::-1], 16, color, marker=marker, label=label, zorder=3
        )
    axes.axvline(1, color="gray", linestyle="--", linewidth=1)
    axes.set_yticks(rows, [f"{r.case.name} ({r.case.base_name})" for r in results])
    axes.set(xlim=(0, _limit(run)), ylim=(-0.7, len(results) - 0.3))
    axes.set_xlabel(f"Speed as a fraction of memcpy's; threads: {run.threads}")


def _draw_curve(axes: Axes, run: Run, results: list[Result]) -> None:
    results = sorted(results, key=Result.of_memcpy)
    places, speeds = _speeds(run, results, OPWEAVE)
    axes.bar(places, speeds, 1, color=_OURS, alpha=0.55, label=_label(results, OPWEAVE))
    for rival in _rivals(run, results):
        color, marker = _MARKS.get(rival, _OTHER_MARK)
        label = _label(results, rival)
        axes.scatter(*_speeds(run, results, rival), 9, color, marker=marker, label=label, zorder=3)
    axes.axhline(1, color="gray", linestyle="--", linewidth=1)
    axes.set(
        xlim=(-1, len(results)), ylim=(0, _limit(run)), xticks=[], ylabel="Fraction of memcpy's"
    )
    axes.set_xlabel(f"The {len(results)} calls from real models that write 64 KB or more")
