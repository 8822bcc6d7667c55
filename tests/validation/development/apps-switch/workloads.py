"""The programs whose Triton kernels are in this batch."""

import torch
from torch import nn

from tests.validation.gpu.torch_blocks import compiled


class Switch(nn.Module):
    """A mixture-of-experts layer. Each token goes to one gated MLP, unless its sequence has filled that one."""

    def __init__(self, width: int = 768, hidden: int = 2048, experts: int = 8, capacity: int = 80) -> None:
        super().__init__()
        self.experts, self.capacity = experts, capacity
        self.norm, self.router = nn.RMSNorm(width), nn.Linear(width, experts, bias=False)
        self.up = nn.Parameter(torch.randn(experts, width, 2 * hidden) / width**0.5)
        self.down = nn.Parameter(torch.randn(experts, hidden, width) / hidden**0.5)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        sequences, _, width = x.shape
        tokens = self.norm(x)
        odds = self.router(tokens).float().softmax(-1)
        gate, expert = odds.max(-1)
        chosen = expert[:, None] == torch.arange(self.experts, device=x.device)[:, None]
        place = (chosen.cumsum(-1) * chosen).sum(1) - 1
        kept = (place < self.capacity)[..., None]
        queue = expert * sequences + torch.arange(sequences, device=x.device)[:, None]
        slot = (queue * self.capacity + place.clamp(0, self.capacity - 1)).flatten()
        queues = x.new_zeros(self.experts * sequences * self.capacity, width)
        queues = queues.index_add(0, slot, (tokens * kept).flatten(0, 1))
        value, switch = (queues.view(self.experts, -1, width) @ self.up).chunk(2, -1)
        answers = (value * nn.functional.gelu(switch, approximate="tanh")) @ self.down
        routed = answers.flatten(0, 1).index_select(0, slot).view_as(x) * kept * gate[..., None].to(x.dtype)
        imbalance = (chosen.float().mean(-1) * odds.mean(1)).sum(-1).mean()
        return (x + routed).float().square().mean() + 0.01 * self.experts * imbalance


def unit(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2 if stride == 1 else 0, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class Inception(nn.Module):
    """An Inception v3 block of four branches, and the one after it that halves the grid."""

    def __init__(self, channels: int = 288) -> None:
        super().__init__()
        self.mixing = nn.ModuleList(
            [
                unit(channels, 64, 1),
                nn.Sequential(unit(channels, 48, 1), unit(48, 64, 5)),
                nn.Sequential(unit(channels, 64, 1), unit(64, 96, 3), unit(96, 96, 3)),
                nn.Sequential(nn.AvgPool2d(3, 1, 1), unit(channels, 64, 1)),
            ]
        )
        self.halving = nn.ModuleList([unit(288, 384, 3, 2), nn.MaxPool2d(3, 2)])

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        for branches in (self.mixing, self.halving):
            x = torch.cat([branch(x) for branch in branches], 1)
        return x


WORKLOADS = {
    "torch_switch": lambda: compiled(Switch(), torch.randn(32, 512, 768).bfloat16(), train=True),
    "torch_inception": lambda: compiled(Inception(), torch.randn(96, 288, 35, 35).half(), train=False),
}
