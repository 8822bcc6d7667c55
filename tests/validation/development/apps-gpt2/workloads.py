"""The programs whose Triton kernels are in this batch."""

import torch
import triton
import triton.language as tl
from torch import nn
from triton.tools.tensor_descriptor import TensorDescriptor

from tests.validation.gpu.torch_blocks import compiled


class Transformer(nn.Module):
    """A GPT-2 block with its attention written out."""

    def __init__(self, width=768, heads=12):
        super().__init__()
        self.heads, self.norm = heads, nn.LayerNorm(width)
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, x):
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        x = x + self.out(((q @ k.mT / 8).softmax(-1) @ v).transpose(1, 2).flatten(2))
        return x + self.mlp(x)


class Residual(nn.Module):
    """A ResNet block and a pooling layer."""

    def __init__(self, channels=64):
        super().__init__()
        first, second = (nn.Conv2d(channels, channels, 3, padding=1, bias=False) for _ in range(2))
        self.body = nn.Sequential(first, nn.BatchNorm2d(channels), nn.ReLU(), second, nn.BatchNorm2d(channels))

    def forward(self, x):
        return nn.functional.max_pool2d((x + self.body(x)).relu(), 2)


@triton.jit
def attention(q, k, v, out, length, BM: tl.constexpr, BN: tl.constexpr, D: tl.constexpr):
    head = tl.program_id(1) * length * D + tl.arange(0, D)[None, :]
    rows = head + (tl.program_id(0) * BM + tl.arange(0, BM))[:, None] * D
    queries = tl.load(q + rows)
    top, weight = tl.full((BM,), -1e30, tl.float32), tl.zeros((BM,), tl.float32)
    total = tl.zeros((BM, D), tl.float32)
    for start in range(0, length, BN):
        tile = head + (start + tl.arange(0, BN))[:, None] * D
        scores = tl.dot(queries, tl.trans(tl.load(k + tile))) * 0.18
        new_top = tl.maximum(top, tl.max(scores, 1))
        shares, decay = tl.exp2(scores - new_top[:, None]), tl.exp2(top - new_top)
        weight = weight * decay + tl.sum(shares, 1)
        total = tl.dot(shares.to(tl.float16), tl.load(v + tile), total * decay[:, None])
        top = new_top
    tl.store(out + rows, (total / weight[:, None]).to(tl.float16))


@triton.jit
def tma_matmul(a, b, c, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, GROUP: tl.constexpr):
    per_group = GROUP * (n // BN)
    row = (tl.program_id(0) // per_group * GROUP + tl.program_id(0) % GROUP) * BM
    column = tl.program_id(0) % per_group // GROUP * BN
    total = tl.zeros((BM, BN), tl.float32)
    for depth in range(0, k, BK):
        total = tl.dot(a.load([row, depth]), b.load([column, depth]).T, total)
    c.store([row, column], total.to(tl.float16))


def run_attention():
    for bm, bn, d, warps, stages in [
        (64, 64, 64, 4, 3),
        (128, 64, 64, 8, 3),
        (128, 128, 128, 8, 2),
        (64, 32, 128, 4, 1),
    ]:
        tensors = [torch.rand(64, 2048, d, device="cuda").half() for _ in range(4)]
        attention[2048 // bm, 64](*tensors, 2048, bm, bn, d, num_warps=warps, num_stages=stages)


def run_tma_matmul():
    for n, bm, bn, group, warps, stages in [
        (4096, 128, 256, 8, 8, 3),
        (4096, 128, 128, 8, 4, 4),
        (4096, 64, 64, 1, 4, 3),
        (8192, 128, 128, 1, 4, 3),
        (8192, 128, 128, 8, 4, 3),
        (1024, 64, 128, 8, 4, 4),
    ]:
        boxes = [bm, 64], [bn, 64], [bm, bn]
        maps = [TensorDescriptor.from_tensor(torch.rand(n, n, device="cuda").half(), box) for box in boxes]
        tma_matmul[(n // bm * n // bn,)](*maps, n, n, bm, bn, 64, group, num_warps=warps, num_stages=stages)


WORKLOADS = {
    "torch_gpt2": lambda: compiled(Transformer(), torch.randn(8, 1024, 768).half(), train=True),
    "torch_resnet": lambda: compiled(Residual(), torch.randn(64, 64, 56, 56), train=True),
    "triton_attention": lambda: run_attention,
    "triton_tma_matmul": lambda: run_tma_matmul,
}
