"""Architectures at modest sizes, with random weights."""

from collections.abc import Callable

import torch
from executorch.examples.models.llama.llama_transformer import construct_transformer
from executorch.examples.models.llama.model_args import ModelArgs
from torch import Tensor, nn
from torch.nn import functional

Sample = tuple[nn.Module, tuple[Tensor, ...]]
"""A model and its inputs."""


class SwinBlock(nn.Module):
    """Attention within square windows, shifted by `shift` pixels, on [batch, side, side, width]."""

    WINDOW = 7
    HEAD_WIDTH = 32

    def __init__(self, side: int, width: int, shift: int) -> None:
        super().__init__()
        self.shift = shift
        self.heads = width // self.HEAD_WIDTH
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.projection = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

        span = 2 * self.WINDOW - 1
        self.position_bias = nn.Parameter(torch.randn(span * span, self.heads))
        steps = torch.arange(self.WINDOW)
        place = (steps[:, None] * span + steps).flatten()
        self.register_buffer("position", place[:, None] - place + span * span // 2)

        # Pixels that the shift has wrapped around do not attend to their new neighbours.
        wrapped = (torch.arange(side) >= side - shift).long()
        region = self.partition((2 * wrapped[:, None] + wrapped)[None, :, :, None])
        self.register_buffer("mask", -100.0 * (region != region.mT)[:, None])

    def partition(self, image: Tensor) -> Tensor:
        count, size = image.shape[1] // self.WINDOW, self.WINDOW
        windows = image.reshape(-1, count, size, count, size, image.shape[3]).transpose(2, 3)
        return windows.reshape(-1, size * size, image.shape[3])

    def attend(self, windows: Tensor) -> Tensor:
        qkv = self.qkv(windows).unflatten(2, (3, self.heads, self.HEAD_WIDTH))
        query, key, value = qkv.permute(2, 0, 3, 1, 4).unbind()
        scores = query @ key.mT * self.HEAD_WIDTH**-0.5
        scores = scores + self.position_bias[self.position].permute(2, 0, 1)
        if self.shift:
            scores = scores + self.mask
        return self.projection((scores.softmax(-1) @ value).transpose(1, 2).flatten(2))

    def forward(self, x: Tensor) -> Tensor:
        count, size = x.shape[1] // self.WINDOW, self.WINDOW
        y = self.norm(x)
        if self.shift:
            y = y.roll((-self.shift, -self.shift), (1, 2))
        y = self.attend(self.partition(y))
        y = y.reshape(-1, count, count, size, size, x.shape[3]).transpose(2, 3).reshape(x.shape)
        if self.shift:
            y = y.roll((self.shift, self.shift), (1, 2))
        x = x + y
        return x + self.mlp(x)


class Swin(nn.Module):
    """The first two stages of Swin-T, and a classifier."""

    def __init__(self, side: int, width: int = 96) -> None:
        super().__init__()
        self.embed = nn.Conv2d(3, width, 4, stride=4)
        self.fine = nn.Sequential(*(SwinBlock(side // 4, width, shift) for shift in (0, 3)))
        self.merge = nn.Sequential(nn.LayerNorm(4 * width), nn.Linear(4 * width, 2 * width, False))
        self.coarse = nn.Sequential(*(SwinBlock(side // 8, 2 * width, shift) for shift in (0, 3)))
        self.head = nn.Sequential(nn.LayerNorm(2 * width), nn.Linear(2 * width, 1000))

    def forward(self, image: Tensor) -> Tensor:
        x = self.fine(self.embed(image).permute(0, 2, 3, 1).contiguous())
        x = torch.cat([x[:, row::2, column::2] for column in (0, 1) for row in (0, 1)], -1)
        return self.head(self.coarse(self.merge(x)).mean((1, 2)))


class Decoder(nn.Module):
    """ExecuTorch's own Llama, with grouped queries and a KV cache."""

    def __init__(self) -> None:
        super().__init__()
        self.llama = construct_transformer(
            ModelArgs(
                dim=512,
                n_layers=2,
                n_heads=8,
                n_kv_heads=2,
                vocab_size=4096,
                max_seq_len=1024,
                max_context_len=1024,
                use_kv_cache=True,
            )
        )

    def forward(self, tokens: Tensor, positions: Tensor) -> Tensor:
        return self.llama(tokens, {"input_pos": positions})


class VisionTransformer(nn.Module):
    """Four blocks of ViT-Ti/16."""

    WIDTH = 192

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Conv2d(3, self.WIDTH, 16, stride=16)
        self.token = nn.Parameter(torch.randn(1, 1, self.WIDTH))
        self.position = nn.Parameter(torch.randn(1, 197, self.WIDTH))
        block = nn.TransformerEncoderLayer(
            self.WIDTH, 3, 4 * self.WIDTH, 0, "gelu", batch_first=True, norm_first=True
        )
        self.blocks = nn.TransformerEncoder(block, 4, enable_nested_tensor=False)
        self.head = nn.Sequential(nn.LayerNorm(self.WIDTH), nn.Linear(self.WIDTH, 1000))

    def forward(self, image: Tensor) -> Tensor:
        x = torch.cat([self.token, self.embed(image).flatten(2).mT], 1) + self.position
        return self.head(self.blocks(x)[:, 0])


class Detector(nn.Module):
    """The top-down neck and the head of a YOLOv8-like detector, on features at three scales."""

    BINS = 16
    CLASSES = 80

    def __init__(self, widths: tuple[int, ...] = (32, 64, 128)) -> None:
        super().__init__()
        inputs = [*map(sum, zip(widths, [*widths[1:], 0], strict=True))]
        self.merges = nn.ModuleList(map(nn.Conv2d, inputs, widths, [1] * len(widths)))
        outputs = 4 * self.BINS + self.CLASSES
        self.heads = nn.ModuleList(nn.Conv2d(width, outputs, 1) for width in widths)

    def decode(self, raw: Tensor, stride: int) -> Tensor:
        """Each cell's box, as its centre and size, and its scores."""
        bins, scores = raw.flatten(2).split([4 * self.BINS, self.CLASSES], 1)
        odds = bins.unflatten(1, (4, self.BINS)).softmax(2)
        before, after = (odds * torch.arange(self.BINS)[:, None]).sum(2).chunk(2, 1)
        rows, columns = torch.meshgrid(*map(torch.arange, raw.shape[2:]), indexing="ij")
        centres = torch.stack([columns, rows]).flatten(1) + 0.5 + (after - before) / 2
        return torch.cat([centres * stride, (before + after) * stride, scores.sigmoid()], 1)

    def forward(self, *features: Tensor) -> Tensor:
        found: list[Tensor] = []
        coarser: list[Tensor] = []
        for level in reversed(range(len(features))):
            x = functional.silu(self.merges[level](torch.cat([features[level], *coarser], 1)))
            coarser = [functional.interpolate(x, scale_factor=2)]
            found.insert(0, self.decode(self.heads[level](x), 8 << level))
        return torch.cat(found, 2)


def _pointwise(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, 1), nn.ReLU()]


def _depthwise(channels: int, stride: int) -> nn.Module:
    return nn.Conv2d(channels, channels, 3, stride, padding=1, groups=channels)


class ShuffleUnit(nn.Module):
    """A unit of ShuffleNet V2, with batch norms folded. One that widens also halves the image."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        half = outputs // 2
        widens = inputs != outputs
        self.shortcut = (
            nn.Sequential(_depthwise(inputs, 2), *_pointwise(inputs, half)) if widens else None
        )
        self.branch = nn.Sequential(
            *_pointwise(inputs if widens else half, half),
            _depthwise(half, 2 if widens else 1),
            *_pointwise(half, half),
        )

    def forward(self, x: Tensor) -> Tensor:
        kept, x = x.chunk(2, 1) if self.shortcut is None else (self.shortcut(x), x)
        x = torch.cat([kept, self.branch(x)], 1)
        return x.reshape(x.shape[0], 2, -1, *x.shape[2:]).transpose(1, 2).flatten(1, 2)


class Preprocessor(nn.Module):
    """Turns a BGR camera frame into the normalised tiles of a vision-language model."""

    TILE = 224

    def forward(self, frame: Tensor) -> Tensor:
        image = frame.flip(2).permute(2, 0, 1).contiguous().float()
        height, width = image.shape[1:]
        image = functional.pad(image, (0, -width % self.TILE, 0, -height % self.TILE))
        return torch.ops.preprocess.tile_crop(image / 127.5 - 1, self.TILE)


def swin() -> Sample:
    return Swin(side=112), (torch.randn(1, 3, 112, 112),)


def llama() -> Sample:
    return Decoder(), (torch.tensor([[17]]), torch.tensor([500]))


def prefill() -> Sample:
    return Decoder(), (torch.randint(4096, (1, 64)), torch.arange(64))


def vit() -> Sample:
    return VisionTransformer(), (torch.randn(1, 3, 224, 224),)


def detector() -> Sample:
    return Detector(), tuple(torch.randn(1, 32 << k, 80 >> k, 80 >> k) for k in range(3))


def shufflenet() -> Sample:
    """ShuffleNet V2 0.5x."""
    layers: list[nn.Module] = [nn.Conv2d(3, 24, 3, 2, 1), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
    for width, units in ((48, 4), (96, 8), (192, 4)):
        layers.append(ShuffleUnit(width // 2, width))
        layers += [ShuffleUnit(width, width) for _ in range(units - 1)]
    layers += [*_pointwise(192, 1024), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(1024, 1000)]
    return nn.Sequential(*layers), (torch.randn(1, 3, 160, 160),)


def upscaler() -> Sample:
    """ESPCN, which triples the size of an image."""
    model = nn.Sequential(
        nn.Conv2d(3, 32, 5, padding=2, padding_mode="replicate"),
        nn.Tanh(),
        nn.Conv2d(32, 16, 3, padding=1, padding_mode="replicate"),
        nn.Tanh(),
        nn.Conv2d(16, 27, 3, padding=1, padding_mode="replicate"),
        nn.PixelShuffle(3),
    )
    return model, (torch.rand(1, 3, 64, 64),)


def preprocessor() -> Sample:
    return Preprocessor(), (torch.randint(256, (400, 640, 3), dtype=torch.uint8),)


MODELS: dict[str, Callable[[], Sample]] = {
    build.__name__: build
    for build in (vit, swin, llama, prefill, detector, shufflenet, upscaler, preprocessor)
}
