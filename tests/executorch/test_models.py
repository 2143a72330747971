"""Exported models, run by the real runtime with opweave's kernels, against PyTorch's results."""

import copy

import pytest
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from torch.export import Dim
from torch.nn import functional

aten = torch.ops.aten


def counting(*shape, dtype=torch.float32):
    return torch.arange(torch.Size(shape).numel()).reshape(shape).to(dtype)


def channels_last(x):
    return x.contiguous(memory_format=torch.channels_last)


def assert_runs_on_opweave_alone(program, cases=1):
    """Without stock kernels nothing else can have run; with them, nothing may be logged."""
    for stock_kernels in (False, True):
        assert program.run(stock_kernels) == (["same"] * cases, [])


def test_shipped_ops(export):
    def model(x, index, mask):
        return (
            x.flip(0, -1),
            x.permute(3, 1, 0, 2).contiguous(),
            torch.cat([x, x[:, 1::2].to(torch.float16)], 1),
            x.split([1, 2], 1),
            x[:, index],
            x[index, :, index],
            x.index_put((index,), x[:1], accumulate=True),
            x.index_select(2, index),
            functional.embedding(index, x[0, 0]),
            x[0, 0, 0].gather(0, index),
            x[0, 0, 0].scatter(0, index, 2.5),
            functional.pad(x, (1, 2), value=-1.5),
            functional.interpolate(x, scale_factor=2.0),
            functional.interpolate(x, size=(5, 7)),
            torch.where(mask, x, 7),
            torch.full_like(mask, True),
            torch.full((2,), 2**53 + 1),
            x[:, :1].expand(-1, 3, -1, -1).contiguous(),
            x.diagonal(1, 2, 3).contiguous(),
            x.repeat(1, 2, 1, 1).to(torch.bfloat16),
            x[:, :0].flip(0),
            x[1, 2, 3, 4],
        )

    program = export(model, (counting(2, 3, 4, 6), torch.tensor([1, 0]), counting(6) % 2 == 0))
    assert {"aten::index.Tensor_out", "aten::upsample_nearest2d.vec_out"} <= program.operators
    assert_runs_on_opweave_alone(program)


def test_ops_that_export_usually_decomposes(export):
    def model(x):
        return (
            x.roll((1, -2), (2, 3)),
            torch.stack([x, x], -1),
            functional.pixel_unshuffle(x, 2),
            aten.reflection_pad2d(x, (1, 2, 2, 1)),
            x.tril(1),
            x.triu(-1),
        )

    kept = [
        aten.roll,
        aten.stack,
        aten.pixel_unshuffle,
        aten.reflection_pad2d,
        aten.tril,
        aten.triu,
    ]
    program = export(model, (counting(1, 2, 4, 6),), keep=[op.default for op in kept])
    assert program.operators == {f"aten::{op.__name__}.out" for op in kept}
    assert_runs_on_opweave_alone(program)


def test_every_kind_of_argument(export):
    def model(x, other):
        op = torch.ops.test.every_kind
        return (
            op(x, None, 2.5, False, 2, None, 1.5, [1, 2], None),
            op(x, other, True, True, 1, 3, 2, [2], [0.5, 2.5], layout=torch.preserve_format),
        )

    def oracle(x, other):
        columns = torch.cat([x, torch.tensor([2.5])]), torch.cat([other, torch.tensor([1.0])])
        shapes = (1, 2, 1, 3, 3, 1, 1), (2, 1, 3, 4, 2, 5, 2)
        return [c.view(-1, *[1] * 7).repeat(1, *s) for c, s in zip(columns, shapes, strict=True)]

    assert_runs_on_opweave_alone(export(model, (counting(3), -counting(3)), oracle=oracle))


def test_own_ops(export):
    def model(x):
        return torch.ops.test.halves.rows(torch.ops.test.reverse(x))

    def oracle(x):
        return x.flip(0)[0::2].contiguous(), x.flip(0)[1::2].contiguous()

    program = export(model, (counting(5, 3, dtype=torch.int16),), oracle=oracle)
    assert program.operators == {"test::reverse.out", "test::halves.rows_out"}
    assert_runs_on_opweave_alone(program)


def test_strings_dtypes_and_several_dynamic_outputs(export):
    def model(x):
        return torch.ops.test.ends(x, "left"), torch.ops.test.ends(x, "right", torch.int8)

    def oracle(x):
        return x[0], x[1:], x[-1].to(torch.int8), x[:-1]

    cases = [(counting(length),) for length in (6, 9, 4)]
    program = export(model, *cases, dynamic=({0: Dim("length", min=4, max=9)},), oracle=oracle)
    assert_runs_on_opweave_alone(program, len(cases))


def test_long_lists(export):
    program = export(lambda x: torch.cat(x.split(1)[::-1]), (counting(40, 3),))
    assert_runs_on_opweave_alone(program)


def test_dynamic_shapes(export):
    def model(x):
        return torch.cat([x.flip(0), x]).t().contiguous(), x[2:].clone()

    cases = [(counting(rows, 3),) for rows in (6, 9, 4, 5)]
    program = export(model, *cases, dynamic=({0: Dim("rows", min=4, max=9)},))
    assert_runs_on_opweave_alone(program, len(cases))


def test_a_list_of_dynamic_outputs(export):
    def oracle(x):
        return x[0::2].contiguous(), x[1::2].contiguous()

    cases = [(counting(rows, 3),) for rows in (6, 9, 4)]
    dynamic = ({0: Dim("rows", min=4, max=9)},)
    program = export(torch.ops.test.halves.rows, *cases, dynamic=dynamic, oracle=oracle)
    assert_runs_on_opweave_alone(program, len(cases))


def test_tile_crop_with_dynamic_shapes(export):
    def model(image):
        return torch.ops.preprocess.tile_crop(image, 4)

    def oracle(image):
        tiles = image.unfold(1, 4, 4).unfold(2, 4, 4).permute(1, 2, 0, 3, 4)
        return tiles.reshape(-1, 3, 4, 4).contiguous()

    cases = [(counting(3, *size),) for size in ((8, 12), (16, 16), (8, 8))]
    sizes = {1: 4 * Dim("rows", min=2, max=4), 2: 4 * Dim("columns", min=2, max=4)}
    assert_runs_on_opweave_alone(export(model, *cases, dynamic=(sizes,), oracle=oracle), 3)


def test_a_shape_that_depends_on_data(export):
    x = counting(6)
    cases = [(x, x < count) for count in (3, 6, 0, 1)]
    program = export(torch.masked_select, *cases, keep=[aten.masked_select.default])
    assert_runs_on_opweave_alone(program, len(cases))


def test_channels_last(export):
    def model(x, plain):
        return (
            x.contiguous(),
            x.to(torch.float16),
            channels_last(plain),
            torch.cat([x, x], 1),
            functional.pad(x, (1, 1)),
        )

    cases = [(channels_last(counting(2, 3, rows, 5)), counting(2, 3, 2, 2)) for rows in (4, 2, 6)]
    program = export(model, *cases, dynamic=({2: Dim("rows", min=2, max=6)}, None))
    assert_runs_on_opweave_alone(program, len(cases))


class Cache(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("cache", torch.zeros(2, 5, 3))

    def forward(self, position, row):
        self.cache[:, position] = row
        return self.cache.flip(0)


@pytest.mark.parametrize(("in_place", "op"), [(False, "aten::copy_"), (True, "aten::index_put_")])
def test_a_cache_keeps_its_rows_between_runs(export, in_place, op):
    cases = [(torch.tensor([row]), counting(2, 1, 3) + row) for row in (1, 4, 0)]
    model = Cache()
    program = export(model, *cases, oracle=copy.deepcopy(model), in_place=in_place)
    assert op in program.operators
    assert_runs_on_opweave_alone(program, len(cases))


def test_stock_kernels_and_delegates_serve_the_other_ops(export):
    def model(x):
        return (x.flip(0) + x).relu().flip(1).cumsum(0)

    program = export(model, (counting(4, 3) - 5,), partitioner=[XnnpackPartitioner()])
    assert program.operators == {"aten::flip.out", "aten::cumsum.out"}
    assert program.run() == (["same"], [])


def test_a_refused_call_fails_the_run_and_says_why(export):
    x = counting(4, 3)
    program = export(
        lambda x, index: x.index_select(0, index),
        (x, torch.tensor([3, 0])),
        (x, torch.tensor([1, 77])),
        oracle=lambda x, index: x[index % 4],
    )
    results, log = program.run()
    assert results == ["same", "Error::InvalidArgument"]
    assert "opweave: index_select: " in log[0] and "77" in log[0]


def test_the_runner_notices_a_wrong_result(export):
    program = export(lambda x: x.flip(0), (counting(3),), oracle=lambda x: x)
    assert program.run() == (["output 0 differs"], [])
