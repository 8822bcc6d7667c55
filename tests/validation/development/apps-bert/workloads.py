"""The programs whose Triton kernels are in this batch."""

import torch
from torch import nn

from tests.validation.gpu.torch_blocks import compiled


class Encoder(nn.Module):
    """A BERT block: a position bias in its attention, and norms after the residuals."""

    def __init__(self, width=1024, heads=16, length=384):
        super().__init__()
        self.heads, self.first, self.second = heads, nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU("tanh"), nn.Linear(4 * width, width))
        self.register_buffer("bias", torch.rand(heads, length, length))

    def forward(self, x):
        q, k, v = self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        shares = (q @ k.mT / 8 + self.bias).softmax(-1)
        x = self.first(x + self.out((shares @ v).transpose(1, 2).flatten(2)))
        return self.second(x + self.mlp(x))


class UNetLevel(nn.Module):
    """One level of a U-Net: down, up, and a skip connection."""

    def __init__(self, channels=128):
        super().__init__()
        self.down, self.low, self.up = (
            nn.Sequential(nn.Conv2d(inputs, channels, 3, padding=1), nn.GroupNorm(32, channels), nn.SiLU())
            for inputs in (channels, channels, 2 * channels)
        )

    def forward(self, x):
        skip = self.down(x)
        low = self.low(nn.functional.avg_pool2d(skip, 2))
        return self.up(torch.cat((skip, nn.functional.interpolate(low, scale_factor=2)), 1))


WORKLOADS = {
    "torch_bert": lambda: compiled(Encoder(), torch.randn(16, 384, 1024).bfloat16(), train=True),
    "torch_unet": lambda: compiled(UNetLevel(), torch.randn(16, 128, 64, 64).half(), train=False),
}
