"""The ops of workloads/*.yaml, as a user of PyTorch writes them. Indices are made once."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional


def _bits_of(numbers: Tensor, places: range) -> Tensor:
    """The numbers whose bits, from the lowest, are those of `numbers` at `places`."""
    return torch.stack([(numbers >> place & 1) << k for k, place in enumerate(places)]).sum(0)


@cache
def _morton_order(side: int) -> Tensor:
    positions, bits = torch.arange(side * side), 2 * (side.bit_length() - 1)
    return _bits_of(positions, range(1, bits, 2)) * side + _bits_of(positions, range(0, bits, 2))


@cache
def _reversed_order(size: int) -> Tensor:
    return _bits_of(torch.arange(size), range(size.bit_length() - 1)[::-1])


@cache
def _zigzag_order() -> Tensor:
    def along_diagonals(position: int) -> tuple[int, int]:
        row, column = divmod(position, 8)
        return row + column, row if (row + column) % 2 else column

    return torch.tensor(sorted(range(64), key=along_diagonals))


@cache
def _nearest(size: int, new_size: int) -> Tensor:
    return torch.arange(new_size) * size // new_size


def _letterbox(image: Tensor, size: int, fill: int) -> Tensor:
    longest = max(image.shape[:2])
    margins: list[int] = []
    for dim in (0, 1):
        new_size = image.shape[dim] * size // longest
        image = image.index_select(dim, _nearest(image.shape[dim], new_size))
        margins[:0] = (size - new_size) // 2, (size - new_size + 1) // 2
    return functional.pad(image.permute(2, 0, 1), margins, value=fill).contiguous()


def _skew(scores: Tensor) -> Tensor:
    length = scores.shape[-1]
    return functional.pad(scores, (1, 0)).view(-1, length + 1, length)[:, 1:].tril()


def _window_mask(size: int, window: int, fill: float) -> Tensor:
    inside = torch.ones(size, size, dtype=torch.bool).tril_().triu_(1 - window)
    return torch.full((size, size), fill).masked_fill_(inside, 0)


def _remap(image: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    height, width = image.shape
    starts = rows.long().clamp_(0, height - 1).mul_(width)
    return image.take(starts.add_(columns.long().clamp_(0, width - 1)))


@cache
def _future(size: int) -> Tensor:
    return torch.full((size, size), -torch.inf).triu_(1)


IN_PYTORCH: dict[str, Callable[..., Tensor]] = {
    "rot90": lambda x, turns: x.rot90(turns).contiguous(),
    "im2col": lambda x, k, pad, stride: functional.unfold(x, k, 1, pad, stride),
    "col2im": lambda x, h, w, k, pad, stride: functional.fold(x, (h, w), k, 1, pad, stride),
    "diag_embed": torch.diag_embed,
    "take": torch.take,
    "morton": lambda x: x.view(-1).index_select(0, _morton_order(len(x))),
    "letterbox": _letterbox,
    "rel_skew": _skew,
    "one_hot": functional.one_hot,
    "bit_reverse": lambda x: x.gather(-1, _reversed_order(x.shape[-1]).expand(x.shape)),
    "zigzag": lambda x: x.view(-1, 64).gather(1, _zigzag_order().expand(len(x), 64)),
    "window_mask": _window_mask,
    "tone_curve": lambda x, table: table.take(x.clamp(0, 1).mul_(len(table) - 1).long()),
    "remap": _remap,
    "box_blur": lambda x: functional.avg_pool2d(x[None], 3, 1, 1)[0],
    "causal_softmax": lambda x: (x + _future(len(x))).softmax(1),
    "masked_sum": lambda x, mask: (x * mask).sum(1),
    "choose": lambda tensors, index: torch.stack(tensors).gather(0, index[None])[0],
}
