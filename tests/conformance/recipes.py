"""How to draw valid arguments for the ops whose arguments must fit each other.

A recipe gives the arguments that need care, and random_calls.py draws the rest by their types.
"""

import math

import torch

RECIPES = {}


def recipe(*base_names):
    def register(function):
        RECIPES.update(dict.fromkeys(base_names, function))
        return function

    return register


def _replaced(shape, dim, size):
    shape = list(shape)
    if shape:
        shape[dim] = size
    return shape


def _along(draw, lowest_rank=1):
    """A tensor, one of its dimensions, and that one's size."""
    x = draw.tensor(draw.shape(lowest_rank, 4))
    dim = draw.dim(x.dim())
    return x, dim, x.shape[dim] if x.dim() else 1


def _mostly(draw, dtype):
    return draw.dtype() if draw.one_in(3) else dtype


def _inner_sizes(draw, count):
    return [max(n, 1) for n in draw.shape(count, count)]


@recipe("t_copy")
def _matrix(draw, op):
    return {"self": draw.tensor(draw.shape(0, 2))}


@recipe("tril", "triu")
def _triangle(draw, op):
    return {"self": draw.tensor(draw.shape(2, 4)), "diagonal": draw.int(-8, 8)}


@recipe("view_as_real_copy")
def _complex(draw, op):
    dtype = draw.choice([torch.complex64, torch.complex128, torch.complex32])
    return {"self": draw.tensor(draw.shape(), dtype)}


@recipe("fill")
def _fill(draw, op):
    x = draw.tensor(draw.shape())
    if str(op.inputs[1].type) != "Tensor":
        return {"self": x}
    return {"self": x, "value": draw.tensor([], _mostly(draw, x.dtype))}


@recipe("copy", "copy_")
def _copy(draw, op):
    x = draw.tensor(draw.shape(), writable=True)
    return {"self": x, "src": draw.tensor(draw.broadcasting_to(x.shape))}


@recipe("_clone_dim_order", "_to_dim_order_copy", "_empty_dim_order")
def _dim_order(draw, op):
    shape = draw.shape()
    order = None if draw.one_in(4) else draw.shuffled(range(len(shape)))
    first = {"size": shape} if op.inputs[0].name == "size" else {"self": draw.tensor(shape)}
    return first | {"dim_order": order}


@recipe("view_copy")
def _view(draw, op):
    factors = draw.shape()

    def grouped():
        shape = []
        for n in draw.shuffled(factors):
            shape.append(shape.pop() * n if shape and draw.one_in(2) else n)
        return shape

    size = grouped()
    if draw.one_in(3):
        size = _replaced(size, draw.dim(len(size)), -1)
    return {"self": draw.tensor(grouped()), "size": size}


@recipe("unsqueeze_copy")
def _unsqueeze(draw, op):
    x = draw.tensor(draw.shape())
    return {"self": x, "dim": draw.dim(x.dim() + 1)}


@recipe("permute_copy")
def _permute(draw, op):
    x = draw.tensor(draw.shape(0, 7))
    return {"self": x, "dims": draw.dims(x.dim(), x.dim())}


@recipe("roll")
def _roll(draw, op):
    x = draw.tensor(draw.shape())
    dims = [draw.dim(x.dim()) for _ in range(draw.int(0, 3))]
    return {"self": x, "shifts": [draw.int(-9, 9) for _ in dims or [0]], "dims": dims}


@recipe("pixel_shuffle", "pixel_unshuffle")
def _pixel_blocks(draw, op):
    r = draw.int(1, 4)
    *batch, c, h, w = draw.shape(3, 5)
    last = [c * r * r, h, w] if op.base_name == "pixel_shuffle" else [c, h * r, w * r]
    return {"self": draw.tensor(batch + last), op.inputs[1].name: r}


@recipe("tile_crop")
def _tile_crop(draw, op):
    t = draw.choice([2, 1, 3, 4, 7, 8, 16])
    shape = [draw.size(), t * draw.int(0, 4), t * draw.int(1, 4)]
    return {"input": draw.tensor(shape), "tile_size": t}


@recipe("select_copy", "select_scatter")
def _select(draw, op):
    x, dim, n = _along(draw)
    arguments = {"self": x, "dim": dim, "index": draw.dim(n)}
    if op.base_name == "select_scatter":
        shape = [size for d, size in enumerate(x.shape) if d != dim % x.dim()]
        arguments["src"] = draw.tensor(shape, _mostly(draw, x.dtype))
    return arguments


@recipe("slice_copy", "slice_scatter")
def _slice(draw, op):
    x, dim, n = _along(draw)
    start = None if draw.one_in(3) else draw.spelling(draw.int(-1, n // 2), n)
    end = None if draw.one_in(3) else draw.spelling(draw.int(n // 2, n + 1), n)
    step = draw.int(1, 4)
    arguments = {"self": x, "dim": dim, "start": start, "end": end, "step": step}
    if op.base_name == "slice_scatter":
        shape = _replaced(x.shape, dim, len(range(n)[start:end:step]))
        arguments["src"] = draw.tensor(shape, _mostly(draw, x.dtype))
    return arguments


@recipe("narrow_copy")
def _narrow(draw, op):
    x, dim, n = _along(draw)
    length = n - draw.int(0, n)
    start = draw.spelling(draw.int(0, n - length), n)
    return {"self": x, "dim": dim, "start": start, "length": length}


@recipe("diagonal_copy")
def _diagonal(draw, op):
    x = draw.tensor(draw.shape(2, 5))
    dim1, dim2 = draw.dims(x.dim(), 2)
    return {"self": x, "offset": draw.choice([0, 1, -1, 2, -2, 5, -5]), "dim1": dim1, "dim2": dim2}


@recipe("unfold_copy")
def _unfold(draw, op):
    x, dim, n = _along(draw, 0)
    return {"self": x, "dimension": dim, "size": n - draw.int(0, n), "step": draw.int(1, 4)}


@recipe("as_strided_copy")
def _as_strided(draw, op):
    size = draw.shape(0, 3)
    stride = [draw.int(0, 6) for _ in size]
    offset = None if draw.one_in(2) else draw.int(0, 3)
    reach = (offset or 0) + sum(max(n - 1, 0) * s for n, s in zip(size, stride, strict=True))
    x = draw.tensor([2, reach // 2 + 1])
    return {"self": x, "size": size, "stride": stride, "storage_offset": offset}


@recipe("cat", "stack")
def _join(draw, op):
    is_cat = op.base_name == "cat"
    shape, dtype, mixed = draw.shape(int(is_cat), 4), draw.dtype(), draw.one_in(3)
    dim = draw.dim(len(shape) + (not is_cat))
    shapes = [shape] * draw.choice([2, 1, 3, 4, 2, 3, 19])
    if is_cat:
        shapes = [[0] if draw.one_in(10) else _replaced(shape, dim, draw.int(0, 5)) for _ in shapes]
    tensors = [draw.tensor(s, _mostly(draw, dtype) if mixed else dtype) for s in shapes]
    return {"tensors": tensors, "dim": dim}


@recipe("split_copy")
def _split(draw, op):
    x, dim, n = _along(draw)
    return {"self": x, "split_size": draw.int(min(n, 1), n + 1), "dim": dim}


@recipe("split_with_sizes_copy")
def _split_with_sizes(draw, op):
    x, dim, n = _along(draw)
    cuts = sorted(draw.int(0, n) for _ in range(draw.choice([1, 0, 2, 3, 18])))
    sizes = [b - a for a, b in zip([0, *cuts], [*cuts, n], strict=True)]
    return {"self": x, "split_sizes": sizes, "dim": dim}


@recipe("expand_copy")
def _expand(draw, op):
    size = draw.shape()
    x = draw.tensor(draw.broadcasting_to(size))
    added = len(size) - x.dim()
    return {"self": x, "size": size[:added] + [-1 if draw.one_in(4) else n for n in size[added:]]}


@recipe("repeat")
def _repeat(draw, op):
    x = draw.tensor(draw.shape(0, 3))
    count = x.dim() + draw.int(0, 2)
    return {"self": x, "repeats": [draw.choice([1, 2, 3, 1, 2, 4, 1, 0]) for _ in range(count)]}


@recipe("upsample_nearest2d")
def _upsample(draw, op):
    shape = [draw.choice([1, 2, 0]), draw.int(1, 5), *_inner_sizes(draw, 2)]
    dtype = draw.choice([torch.float32, torch.uint8, None])
    arguments = {"input": draw.tensor(shape, dtype), "output_size": None, "scale_factors": None}
    if draw.one_in(2):
        sizes = [draw.choice([2 * n, n, 3 * n, draw.int(1, 150)]) for n in shape[2:]]
        return arguments | {"output_size": sizes}
    scales = [draw.choice([2.0, 1.0, 3.0, 1.1, 2.1, draw.int(50, 900) / 100]) for _ in range(2)]
    return arguments | {"scale_factors": scales}


@recipe("constant_pad_nd")
def _constant_pad(draw, op):
    x = draw.tensor(draw.shape(0, 4))
    pad = [draw.choice([1, 0, 2, 3, -1, -2]) for _ in range(2 * draw.int(0, x.dim()))]
    return {"self": x, "pad": pad}


@recipe(*(f"{kind}_pad{n}d" for kind in ("reflection", "replication") for n in (1, 2, 3)))
def _border_pad(draw, op):
    spatial = op.inputs[1].N // 2
    shape = [draw.choice([1, 2, 0])] * draw.int(0, 1) + _inner_sizes(draw, spatial + 1)
    padding = []
    for n in shape[: -spatial - 1 : -1]:
        most = min(n - 1, 9) if op.base_name.startswith("reflection") else 4
        padding += [-draw.int(0, n) if draw.one_in(6) else draw.int(0, most) for _ in range(2)]
    return {"self": draw.tensor(shape), "padding": padding}


@recipe("embedding")
def _embedding(draw, op):
    weight = draw.tensor(draw.shape(2, 2))
    return {"weight": weight, "indices": draw.indices(draw.shape(0, 3), 0, len(weight))}


@recipe("index_select", "index_copy")
def _slice_index(draw, op):
    x, dim, n = _along(draw, 0)
    shape = draw.shape(0, 1)
    if op.base_name == "index_select":
        return {"self": x, "dim": dim, "index": draw.indices(shape, 0, n)}
    source = draw.tensor(_replaced(x.shape, dim, math.prod(shape)), x.dtype)
    return {
        "self": x,
        "dim": dim,
        "index": draw.indices(shape, 0, n, torch.int64),
        "source": source,
    }


@recipe("gather", "scatter", "scatter_add")
def _element_index(draw, op):
    x, dim, n = _along(draw, 0)
    shape = _replaced([max(m - draw.choice([0, 0, 1]), 0) for m in x.shape], dim, draw.size())
    arguments = {"self": x, "dim": dim, "index": draw.indices(shape, 0, n)}
    if op.inputs[3].name == "src":
        arguments["src"] = draw.tensor([m + draw.int(0, 1) for m in shape], x.dtype)
    return arguments


@recipe("index", "index_put", "index_put_")
def _advanced_index(draw, op):
    x = draw.tensor(draw.shape(1, 5), writable=op.in_place)
    block = draw.shape(0, 2)
    indices, d = [], 0
    while d < x.dim() and (all(index is None for index in indices) or not draw.one_in(4)):
        kind = draw.choice(["indices", "none", "indices", "none", "mask"])
        if kind == "none" and d < x.dim() - 1:
            index = None
        elif kind == "mask":
            shape = x.shape[d : d + draw.int(1, 2)]
            index = draw.indices(shape, 0, 2, draw.choice([torch.bool, torch.uint8]))
            block = [int(index.count_nonzero())]
            d += index.dim() - 1
        else:
            index = draw.indices(draw.broadcasting_to(block), -x.shape[d], x.shape[d])
        indices.append(index)
        d += 1
    if op.base_name == "index":
        return {"self": x, "indices": indices}
    try:
        part = torch.ops.aten.index(torch.empty(x.shape), indices).shape
    except (IndexError, RuntimeError):
        part = []
    values = draw.tensor(draw.broadcasting_to(part), x.dtype)
    return {"self": x, "indices": indices, "values": values}


@recipe("where")
def _where(draw, op):
    shape, dtype = draw.shape(), draw.dtype()
    dtypes = {"condition": torch.bool, "self": dtype, "other": _mostly(draw, dtype)}
    return {name: draw.tensor(draw.broadcasting_to(shape), t) for name, t in dtypes.items()}


@recipe("masked_fill", "masked_select", "masked_scatter")
def _masked(draw, op):
    shape = draw.shape()
    x = draw.tensor(draw.broadcasting_to(shape))
    mask = draw.tensor(draw.broadcasting_to(shape), torch.bool)
    if op.base_name != "masked_scatter":
        return {"self": x, "mask": mask}
    hits = int(torch.broadcast_tensors(mask, x)[0].sum())
    size = draw.choice([shape, [hits], [2, hits // 2 + 1], [max(hits - 1, 0)]])
    return {"self": x, "mask": mask, "source": draw.tensor(size, x.dtype)}


def _floats(draw):
    return draw.choice([torch.float32, torch.float64, torch.float16, torch.bfloat16])


def _images(draw, dtype=None):
    return draw.tensor(
        [draw.int(1, 2), *(draw.int(1, n) for n in (4, 12, 20))], dtype or _floats(draw)
    )


def _pair(draw, low, high):
    return [draw.int(low, high), draw.int(low, high)]


@recipe("elu", "gelu", "hardsigmoid", "hardswish", "leaky_relu", "silu", "var", "var_mean", "mean")
def _of_floats(draw, op):
    return {"self": draw.tensor(draw.shape(), _mostly(draw, _floats(draw)))}


@recipe("glu", "_softmax", "_log_softmax")
def _of_floats_along(draw, op):
    shape = draw.shape(1, 4)
    dim = draw.dim(len(shape))
    shape[dim] *= 2 if op.base_name == "glu" else 1
    rest = {} if op.base_name == "glu" else {"half_to_float": False}
    return {"self": draw.tensor(shape, _floats(draw)), "dim": dim, **rest}


@recipe("_native_batch_norm_legit_no_training", "native_layer_norm", "native_group_norm")
def _norm(draw, op):
    x = draw.tensor(_inner_sizes(draw, draw.int(2, 4)), _floats(draw))
    dtype = torch.float32 if x.itemsize == 2 and draw.one_in(2) else x.dtype
    batch, channels, *rest = x.shape
    shape = list(x.shape[draw.int(0, x.dim() - 1) :]) if "layer" in op.name else [channels]
    arguments = {
        n: None if draw.one_in(4) else draw.tensor(shape, dtype) for n in ("weight", "bias")
    }
    if "layer" in op.name:
        return arguments | {"input": x, "normalized_shape": shape}
    if "group" in op.name:
        group = draw.choice([n for n in range(1, channels + 1) if channels % n == 0])
        sizes = {"N": batch, "C": channels, "HxW": math.prod(rest), "group": group}
        return arguments | {"input": x, **sizes}
    statistics = {
        "running_mean": draw.tensor(shape, dtype),
        "running_var": draw.tensor(shape, dtype).abs(),
    }
    return arguments | {"input": x, **statistics}


@recipe("max_pool2d_with_indices", "avg_pool2d")
def _pool(draw, op):
    kernel = _pair(draw, 1, 4)
    padding = [draw.int(0, k // 2) for k in kernel]
    x = _images(draw, draw.choice([None, None, torch.int64]))
    arguments = {"self": x, "kernel_size": kernel, "stride": _pair(draw, 1, 3), "padding": padding}
    return arguments | ({"dilation": _pair(draw, 1, 2)} if "max" in op.name else {})


@recipe("_adaptive_avg_pool2d", "_upsample_bilinear2d_aa")
def _resized(draw, op):
    x, size = _images(draw), _pair(draw, 1, 15)
    if "adaptive" in op.name:
        return {"self": x, "output_size": size}
    scales = [
        None if draw.one_in(2) else (n + 0.25) / m for n, m in zip(size, x.shape[2:], strict=True)
    ]
    return {"self": x, "output_size": size, "scales_h": scales[0], "scales_w": scales[1]}


@recipe("upsample_bilinear2d")
def _bilinear(draw, op):
    sized = draw.one_in(2)
    return {
        "input": _images(draw),
        "output_size": _pair(draw, 1, 30) if sized else None,
        "scale_factors": None if sized else [n / 10 for n in _pair(draw, 5, 30)],
    }


@recipe("grid_sampler_2d")
def _grid_sampler(draw, op):
    x = _images(draw, draw.choice([torch.float32, torch.float64]))
    grid = draw.tensor([len(x), *_pair(draw, 1, 5), 2], x.dtype) / 70
    modes = {"interpolation_mode": draw.int(0, 2), "padding_mode": draw.int(0, 2)}
    return {"input": x, "grid": grid, **modes}
