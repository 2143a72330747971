"""Random tensors and numbers, from a `random.Random` that Hypothesis controls."""

import math

import numpy as np
import torch

from .tensors import DTYPES, INTEGER_OF_WIDTH, dense, is_integer

INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1
EXTREME_INTS = [INT64_MAX, INT64_MIN, INT64_MAX - 1, INT64_MIN + 1, 2**62, -(2**62), 2**40 + 1]
SCALARS = [
    *(0, 1, -1, 7, True, False, 0.0, -0.0, 0.1, -1.5, 2.5, 1 + 2j, 3 + 0j),
    *(127, 128, -128, -129, 255, 256, -255, -256, 255.5, 448.0, 1000, 65504.0, 65520.0, 65536),
    *(2**31 - 1, 2**31, 2**32, 2**53 + 1, INT64_MAX, INT64_MIN, 2**63, 2**64 - 1, 2.0**63),
    *(1e-40, 3.4e38, 3.5e38, 1e300, math.inf, -math.inf, math.nan, complex(0, 1e300)),
]
MEMORY_FORMATS = [
    torch.contiguous_format,
    torch.preserve_format,
    torch.channels_last,
    torch.channels_last_3d,
]

_SIZES = [2, 3, 1, 4, 5, 2, 3, 1, 2, 7]
_LONG_SIZES = [8, 16, 17, 33, 64, 70]
"""Enough for a vector loop, with or without a tail."""
_MOST_ELEMENTS = 4000


class Draw:
    """The first choice of each method is its plainest, which is what failures shrink to."""

    def __init__(self, random, dtypes=DTYPES):
        self._dtypes = dtypes
        self.int = random.randint
        self._data = np.random.default_rng(self.int(0, 255))

    def choice(self, items):
        return items[self.int(0, len(items) - 1)]

    def one_in(self, n):
        return self.int(1, n) == n

    def shuffled(self, items):
        rest = list(items)
        return [rest.pop(self.int(0, len(rest) - 1)) for _ in range(len(rest))]

    def dtype(self):
        return self.choice(self._dtypes)

    def size(self):
        size = self.choice([*_SIZES, *_SIZES, "long", "long", 0])
        return self.choice(_LONG_SIZES) if size == "long" else size

    def shape(self, low=0, high=5):
        """Of a rank from `low` to `high`."""
        shape = [self.size() for _ in range(self.int(low, high))]
        while math.prod(shape) > _MOST_ELEMENTS:
            shape[shape.index(max(shape))] //= 4
        return shape

    def broadcasting_to(self, shape):
        """A shape that broadcasts to `shape`."""
        if not self.one_in(2):
            return list(shape)
        return [1 if self.one_in(3) else n for n in shape[self.int(0, len(shape)) :]]

    def spelling(self, position, count):
        """`position`, perhaps as counted from the end."""
        return position - count if self.one_in(2) else position

    def dim(self, rank):
        rank = max(rank, 1)
        return self.spelling(self.int(0, rank - 1), rank)

    def dims(self, rank, count=None):
        """Distinct ones."""
        count = self.int(0, rank) if count is None else count
        return [self.spelling(d, rank) for d in self.shuffled(range(rank))[:count]]

    def scalar(self):
        return self.choice(SCALARS if self.one_in(2) else SCALARS[:11])

    def tensor(self, shape, dtype=None, writable=False):
        dtype = dtype or self.dtype()
        return self._laid_out(shape, dtype, lambda count: self._values(count, dtype), writable)

    def indices(self, shape, low, high, dtype=None):
        """With values from `low` to below `high`."""
        dtype = dtype or self.choice([torch.int64, torch.int32])

        def values(count):
            return torch.from_numpy(self._data.integers(low, max(high, low + 1), count)).to(dtype)

        return self._laid_out(shape, dtype, values, writable=False)

    def _values(self, count, dtype):
        """Any bits at all, or numbers of an ordinary size, whose sums and casts round."""
        if dtype == torch.bool:
            return torch.from_numpy(self._data.random(count) < self.choice([0.5, 0.1, 0.9, 0, 1]))
        if self.one_in(2):
            noise = self._data.integers(0, 256, (count + 1) * dtype.itemsize, np.uint8)
            return torch.from_numpy(noise).view(dtype)[:count]
        real, imaginary = torch.from_numpy(self._data.normal(0, 100, (2, count)))
        if is_integer(dtype):
            return real.long().to(INTEGER_OF_WIDTH[dtype.itemsize]).view(dtype)
        return (torch.complex(real, imaginary) if dtype.is_complex else real).to(dtype)

    def _laid_out(self, shape, dtype, values, writable):
        rank = len(shape)
        layout = self.choice(["row-major", "permuted", "channels-last", "gaps", "broadcast"])
        order = list(range(rank))
        if layout == "channels-last" and rank >= 3:
            order = [0, *order[2:], 1]
        elif layout in ("permuted", "gaps"):
            order = self.shuffled(order)
        steps = [1] * rank
        if layout == "gaps":
            steps = [self.choice([1, 2]) for _ in shape]
        elif layout == "broadcast" and not writable:
            steps = [self.choice([1, 0]) for _ in shape]

        room = dense([max(n * k, 1) for n, k in zip(shape, steps, strict=True)], order, torch.uint8)
        strides = [stride * k for stride, k in zip(room.stride(), steps, strict=True)]
        offset = self.int(0, 3)
        return values(offset + room.numel()).as_strided(shape, strides, offset)
