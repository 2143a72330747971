"""The quantized_decomposed ops, against PyTorch's own definitions of them."""

import opweave
import pytest
import torch
import torch.ao.quantization.fx._decomposed  # Registers those.

theirs = torch.ops.quantized_decomposed
RANGES = [(torch.int8, -128, 127), (torch.uint8, 0, 255), (torch.int16, -2000, 2000)]
FLOATS = [torch.float32, torch.float16, torch.bfloat16]


def ours(name, *args, **kwargs):
    return opweave.call(f"quantized_decomposed::{name}", *args, **kwargs)


def same(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def image(dtype=torch.float32):
    """Channels-last, and full of ties for a scale of 0.25."""
    values = torch.randint(-400, 400, (2, 5, 9, 11)) / 8
    return values.to(dtype).contiguous(memory_format=torch.channels_last)


@pytest.mark.parametrize("floats", FLOATS, ids=str)
@pytest.mark.parametrize(("dtype", "low", "high"), RANGES, ids=str)
@pytest.mark.parametrize("scale", [0.25, torch.tensor(0.1).item()])
def test_per_tensor(floats, dtype, low, high, scale):
    x, rest = image(floats), (low, high, dtype)
    q = theirs.quantize_per_tensor(x, scale, 3, *rest)
    back = theirs.dequantize_per_tensor(q, scale, 3, *rest)
    tensors = torch.tensor([scale], dtype=torch.float64), torch.tensor([3])
    for overload, parameters in (("out", (scale, 3)), ("Tensor_out", tensors)):
        same(ours(f"quantize_per_tensor.{overload}", x, *parameters, *rest), q)
        same(ours(f"dequantize_per_tensor.{overload}", q, *parameters, *rest), back)
        narrow = ours(f"dequantize_per_tensor.{overload}", q, *parameters, *rest, out_dtype=floats)
        same(narrow, back.to(floats))


@pytest.mark.parametrize("axis", [0, 1, 3])
@pytest.mark.parametrize("zero_dtype", [torch.int32, torch.int64], ids=str)
@pytest.mark.parametrize(("dtype", "low", "high"), RANGES, ids=str)
def test_per_channel(axis, zero_dtype, dtype, low, high):
    x = image()
    scales = torch.rand(x.shape[axis]) + 0.1
    zeros = torch.randint(0, 9, scales.shape, dtype=zero_dtype)
    rest = (axis, low, high, dtype)
    q = theirs.quantize_per_channel(x, scales, zeros, *rest)
    same(ours("quantize_per_channel.out", x, scales, zeros, *rest), q)
    for given in (zeros, None):
        back = theirs.dequantize_per_channel(q, scales, given, *rest)
        same(ours("dequantize_per_channel.out", q, scales, given, *rest), back)


def test_per_token():
    x, rest = torch.randn(3, 7, 50) * 4 + torch.randn(3, 7, 1) * 9, (-128, 127, torch.int8)
    scales, zeros = theirs.choose_qparams_per_token_asymmetric(x, torch.int8)
    same(ours("choose_qparams_per_token_asymmetric.out", x, torch.int8), [scales, zeros])
    q = theirs.quantize_per_token(x, scales, zeros, *rest)
    same(ours("quantize_per_token.out", x, scales, zeros, *rest), q)
    back = theirs.dequantize_per_token(q, scales, zeros, *rest, torch.float32)
    same(ours("dequantize_per_token.out", q, scales, zeros, *rest, torch.float32), back)


@pytest.mark.parametrize("x", [torch.zeros(4), torch.arange(3.0, 90), -torch.rand(9, 9), image()])
@pytest.mark.parametrize(("dtype", "low", "high"), RANGES[:2], ids=str)
def test_choose_qparams(x, dtype, low, high):
    expected = theirs.choose_qparams.tensor(x, low, high, 1e-7, dtype)
    actual = ours("choose_qparams.Tensor_out", x, low, high, 1e-7, dtype)
    torch.testing.assert_close(actual, list(expected), rtol=2e-7, atol=0)


def test_add():
    a, b = torch.randint(0, 256, (2, 40, 33), dtype=torch.uint8)
    rest = (0, 255, torch.uint8)
    total = theirs.dequantize_per_tensor(a, 0.5, 9, *rest) + theirs.dequantize_per_tensor(
        b, 0.25, 200, *rest
    )
    actual = ours("add.out", a, 0.5, 9, 0, 255, b, 0.25, 200, 0, 255, 0.5, 20, 0, 255)
    same(actual, theirs.quantize_per_tensor(total, 0.5, 20, *rest))


@pytest.mark.parametrize(
    ("name", "shifts"), [("byte", [0]), ("4bit", [4, 0]), ("2bit", [0, 2, 4, 6])]
)
@pytest.mark.parametrize("groups", [(), (4,)])
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_embedding(name, shifts, groups, dtype):
    width = 8 // len(shifts)
    low = -(2 ** (width - 1)) if width < 8 else 0
    fields = torch.randint(0, 2**width, (10, 24, len(shifts)))
    weight = (fields << torch.tensor(shifts)).sum(-1).to(torch.uint8)
    scales, zeros = torch.rand(2, 10, *groups)
    indices = torch.tensor([[9, 0, 3], [3, 3, 1]])
    grouped = (fields + low).view(10, *groups, -1)
    expected = ((grouped - zeros[..., None]) * scales[..., None]).view(10, -1)[indices]
    arguments = (weight, scales, zeros, low, low + 2**width - 1)
    same(ours(f"embedding_{name}.out", *arguments, indices), expected)
    same(ours(f"embedding_{name}.dtype_out", *arguments, indices, dtype=dtype), expected.to(dtype))
    with pytest.raises(opweave.Error, match="index 10 is out of range"):
        ours(f"embedding_{name}.out", *arguments, indices + 1)
