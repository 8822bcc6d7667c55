"""The programs whose Triton kernels are in this batch."""

import torch
from torch import nn

from tests.validation.gpu.torch_blocks import compiled


def mlp(width: int, hidden: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, hidden, bias=False), nn.GELU(), nn.Linear(hidden, width, bias=False))


class Mixer(nn.Module):
    """An MLP-Mixer of one block, from the images' patches to a cross-entropy loss with soft labels."""

    def __init__(
        self, images: int = 128, side: int = 14, patch: int = 16, width: int = 512, classes: int = 21843
    ) -> None:
        super().__init__()
        self.patches, self.embed = (side, patch), nn.Linear(3 * patch**2, width, bias=False)
        self.first, self.second = nn.LayerNorm(width), nn.LayerNorm(width)
        self.tokens, self.channels = mlp(side**2, width // 2), mlp(width, 4 * width)
        self.head = nn.Linear(width, classes, bias=False)
        self.register_buffer("labels", torch.randn(images, classes).softmax(-1))

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        patches = images.detach().unflatten(3, self.patches).unflatten(2, self.patches).permute(0, 2, 4, 1, 3, 5)
        x = self.embed(patches.flatten(3).flatten(1, 2))
        x = x + self.tokens(self.first(x).mT).mT
        x = x + self.channels(self.second(x))
        return nn.functional.cross_entropy(self.head(x.mean(1)), self.labels)


class ConvNeXt(nn.Module):
    """A ConvNeXt V2 block on channels-last images, with its global response norm and the norm before downsampling."""

    def __init__(self, channels: int = 192) -> None:
        super().__init__()
        self.depthwise = nn.Conv2d(channels, channels, 7, padding=3, groups=channels)
        self.expand = nn.Sequential(nn.LayerNorm(channels), nn.Linear(channels, 4 * channels), nn.GELU())
        self.gain, self.shift = (nn.Parameter(torch.rand(4 * channels)) for _ in range(2))
        self.project, self.norm = nn.Linear(4 * channels, channels), nn.LayerNorm(channels)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        wide = self.expand(self.depthwise(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1))
        response = torch.linalg.vector_norm(wide, dim=(1, 2), keepdim=True)
        wide = wide + self.gain * wide * response / (response.mean(-1, keepdim=True) + 1e-6) + self.shift
        return self.norm(x + self.project(wide))


WORKLOADS = {
    "torch_mixer": lambda: compiled(Mixer(), torch.randn(128, 3, 224, 224).bfloat16(), train=True),
    "torch_convnext": lambda: compiled(ConvNeXt(), torch.randn(64, 28, 28, 192).half(), train=False),
}
