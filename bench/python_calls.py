"""Times small unbound calls from Python, where the binding is most of the cost."""

import math
import timeit

import numpy as np
import opweave
import torch

_CALLS = 200
_TURNS = 300

PAIRS = (
    ("ops.flip(x, [0])", "x.flip(0)"),
    ("ops.cat([x, y])", "torch.cat([x, y])"),
    ("ops.cat([x, y], out=both)", "torch.cat([x, y], out=both)"),
    ("ops.copy_(y, x)", "y.copy_(x)"),
    ("ops.flip(a, [0])", "np.flip(a, 0).copy()"),
)
"""opweave's call and the peer's, on 8x8 float32 tensors `x` and `y`, and NumPy's array `a`."""


def table(turns: int = _TURNS) -> str:
    """In Markdown. The two sides take turns, and each one's best counts."""
    x, y = torch.rand(8, 8), torch.rand(8, 8)
    names = {"ops": opweave.ops, "np": np, "torch": torch}
    names |= {"x": x, "y": y, "both": torch.empty(16, 8), "a": x.numpy()}
    lines = ["| Call | ns | The peer's | ns | Speed |", "|---|--:|---|--:|--:|"]
    for pair in PAIRS:
        if eval(pair[0], names).tolist() != eval(pair[1], names).tolist():
            raise SystemExit(f"error: {pair[0]} and {pair[1]} disagree")
        timers = [timeit.Timer(code, globals=names) for code in pair]
        best = [math.inf, math.inf]
        for _ in range(turns):
            best = [min(so_far, t.timeit(_CALLS)) for so_far, t in zip(best, timers, strict=True)]
        ours, theirs = (seconds / _CALLS * 1e9 for seconds in best)
        lines.append(
            f"| `{pair[0]}` | {ours:.0f} | `{pair[1]}` | {theirs:.0f} | {theirs / ours:.2f} |"
        )
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    print(table(), end="")
