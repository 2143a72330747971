"""The ops that PyTorch does not have, as ExecuTorch defines them."""

import torch

from .tensors import dense


def _require(condition):
    if not condition:
        raise RuntimeError("refused by definition")


def _tile_crop(input, tile_size):
    _require(input.dim() == 3 and tile_size > 0)
    channels, height, width = input.shape
    _require(height % tile_size == 0 and width % tile_size == 0)
    rows, columns = height // tile_size, width // tile_size
    tiles = input.reshape(channels, rows, tile_size, columns, tile_size).permute(1, 3, 0, 2, 4)
    return tiles.reshape(rows * columns, channels, tile_size, tile_size)


def _empty_dim_order(size, dim_order=None, dtype=torch.float32):
    order = list(range(len(size)) if dim_order is None else dim_order)
    _require(sorted(order) == list(range(len(size))))
    return dense(size, order, dtype)


def _to_dim_order_copy(self, non_blocking=False, dim_order=None, dtype=None):
    if dim_order is None:
        return self.to(dtype or self.dtype, copy=True)
    return _empty_dim_order(self.shape, dim_order, dtype or self.dtype).copy_(self)


def _clone_dim_order(self, non_blocking=False, dim_order=None):
    return _to_dim_order_copy(self, dim_order=dim_order)


DEFINITIONS = {
    "preprocess::tile_crop.out": _tile_crop,
    "dim_order_ops::_empty_dim_order.out": _empty_dim_order,
    "dim_order_ops::_to_dim_order_copy.out": _to_dim_order_copy,
    "dim_order_ops::_clone_dim_order.out": _clone_dim_order,
}
