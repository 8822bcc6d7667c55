"""The programs whose Triton kernels are in this batch."""

import torch
from torch import nn

from tests.validation.gpu.torch_blocks import compiled


class Swin(nn.Module):
    """A Swin V2 block, with cosine attention in shifted windows, and the merging of patches after it."""

    def __init__(self, width: int = 192, heads: int = 6, side: int = 32, window: int = 8) -> None:
        super().__init__()
        self.heads, self.windows, self.shift = heads, (side // window, window), window // 2
        self.qkv, self.out = nn.Linear(width, 3 * width, bias=False), nn.Linear(width, width, bias=False)
        self.first, self.second = (nn.LayerNorm(width, elementwise_affine=False) for _ in range(2))
        up, down = nn.Linear(width, 4 * width, bias=False), nn.Linear(4 * width, width, bias=False)
        self.mlp, self.merge = nn.Sequential(up, nn.GELU(), down), nn.Linear(4 * width, 2 * width, bias=False)
        self.register_buffer("bias", torch.rand((side // window) ** 2, heads, window**2, window**2))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        shifted = x.roll((-self.shift, -self.shift), (1, 2))
        tiles = shifted.unflatten(2, self.windows).unflatten(1, self.windows).transpose(2, 3)
        tokens = tiles.flatten(3, 4).flatten(1, 2)
        q, k, v = self.qkv(tokens).unflatten(-1, (3, self.heads, -1)).permute(3, 0, 1, 4, 2, 5)
        cosines = nn.functional.normalize(q, dim=-1) @ nn.functional.normalize(k, dim=-1).mT
        mixed = self.out(((10 * cosines + self.bias).softmax(-1) @ v).transpose(2, 3).flatten(3))
        restored = mixed.view(tiles.shape).transpose(2, 3).reshape(x.shape).roll((self.shift, self.shift), (1, 2))
        x = x + self.first(restored)
        x = x + self.second(self.mlp(x))
        return self.merge(x.unflatten(2, (-1, 2)).unflatten(1, (-1, 2)).transpose(2, 3).flatten(3))


def stage(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.ReflectionPad2d(1), nn.Conv2d(inputs, outputs, 3), nn.InstanceNorm2d(outputs))


class Generator(nn.Module):
    """The end of an image-to-image generator: a residual block with instance norms, and a sub-pixel upscaling."""

    def __init__(self, channels: int = 96) -> None:
        super().__init__()
        self.body = nn.Sequential(stage(channels, channels), nn.LeakyReLU(0.2), stage(channels, channels))
        self.upscale = nn.Sequential(nn.Conv2d(channels, 128, 3, padding=1), nn.PixelShuffle(2), nn.PReLU(32))
        self.colours = nn.Sequential(nn.ReflectionPad2d(3), nn.Conv2d(32, 3, 7), nn.Tanh())

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.colours(self.upscale(x + self.body(x)))


WORKLOADS = {
    "torch_swin": lambda: compiled(Swin(), torch.randn(96, 32, 32, 192).bfloat16(), train=True),
    "torch_generator": lambda: compiled(Generator(), torch.randn(12, 96, 120, 160).half(), train=False),
}
