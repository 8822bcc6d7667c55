"""The programs whose Triton kernels are in this batch."""

import torch
from torch import nn

from tests.validation.gpu.torch_blocks import compiled


class Llama(nn.Module):
    """A block with RMS norms, rotary positions and a gated MLP."""

    def __init__(self, width=2048, heads=16, hidden=5632):
        super().__init__()
        self.heads, self.first, self.second = heads, nn.RMSNorm(width), nn.RMSNorm(width)
        self.qkv, self.out = nn.Linear(width, 3 * width, bias=False), nn.Linear(width, width, bias=False)
        self.up, self.down = nn.Linear(width, 2 * hidden, bias=False), nn.Linear(hidden, width, bias=False)
        self.register_buffer("angles", torch.rand(2048, width // heads))

    def rotated(self, x):
        low, high = x.chunk(2, -1)
        return x * self.angles.cos() + torch.cat((-high, low), -1) * self.angles.sin()

    def forward(self, x):
        q, k, v = self.qkv(self.first(x)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        mixed = nn.functional.scaled_dot_product_attention(self.rotated(q), self.rotated(k), v, is_causal=True)
        x = x + self.out(mixed.transpose(1, 2).flatten(2))
        gate, value = self.up(self.second(x)).chunk(2, -1)
        return x + self.down(nn.functional.silu(gate) * value)


class InvertedResidual(nn.Module):
    """An EfficientNet block, with its squeeze and excitation."""

    def __init__(self, channels=40, wide=240):
        super().__init__()
        depthwise = nn.Conv2d(wide, wide, 5, padding=2, groups=wide)
        self.expand = nn.Sequential(nn.Conv2d(channels, wide, 1), nn.BatchNorm2d(wide), nn.SiLU(), depthwise, nn.SiLU())
        self.excite = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(wide, wide, 1), nn.Sigmoid())
        self.project = nn.Sequential(nn.Conv2d(wide, channels, 1), nn.BatchNorm2d(channels))

    def forward(self, x):
        wide = self.expand(x)
        return x + self.project(wide * self.excite(wide))


WORKLOADS = {
    "torch_llama": lambda: compiled(Llama(), torch.randn(2, 2048, 2048).bfloat16(), train=True),
    "torch_efficientnet": lambda: compiled(InvertedResidual(), torch.randn(128, 40, 28, 28).half(), train=False),
}
