"""python torch_programs.py NAME: one step of a PyTorch program, between the profiler's start and stop."""

import sys

import torch
import torch.nn.functional as F
from torch import nn


def rand(*shape, dtype=torch.float32):
    return torch.randn(*shape, device="cuda", dtype=dtype)


def integers(high, *shape):
    return torch.randint(high, shape).cuda()


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads, self.norm, self.qkv, self.out = (
            heads,
            nn.LayerNorm(width),
            nn.Linear(width, 3 * width),
            nn.Linear(width, width),
        )
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width), nn.Dropout(0.1)
        )

    def forward(self, x):
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        x = x + self.out(F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).flatten(2))
        return x + self.mlp(x)


def gpt_training():
    model = nn.Sequential(
        nn.Embedding(32768, 768),
        *(Block(768, 12) for _ in range(4)),
        nn.LayerNorm(768),
        nn.Linear(768, 32768, bias=False),
    ).cuda()
    optimizer, tokens = torch.optim.AdamW(model.parameters(), fused=True), integers(32768, 8, 1024)

    def step():
        with torch.autocast("cuda", torch.bfloat16):
            loss = F.cross_entropy(model(tokens).flatten(0, 1), tokens.flatten())
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


def llm_decoding():
    half = {"dtype": torch.bfloat16}
    layers = [
        [
            rand(*shape, **half) / 64
            for shape in [
                (4096, 4096),
                (4096, 4096),
                (11008, 4096),
                (11008, 4096),
                (4096, 11008),
                (4, 32, 2048, 128),
                (4, 32, 2048, 128),
            ]
        ]
        for _ in range(4)
    ]
    first = rand(4, 1, 4096, **half)

    def step():
        x = first
        for query, out, gate, up, down, keys, values in layers:
            q = F.linear(F.rms_norm(x, (4096,)), query).view(4, 32, 1, 128)
            x = x + F.linear(F.scaled_dot_product_attention(q, keys, values).reshape(4, 1, 4096), out)
            normed = F.rms_norm(x, (4096,))
            x = x + F.linear(F.silu(F.linear(normed, gate)) * F.linear(normed, up), down)

    return step


def convolutional_inference():
    layers, channels = [nn.Conv2d(3, 64, 7, 2, 3), nn.ReLU(), nn.MaxPool2d(3, 2, 1)], 64
    for width, stride in [(64, 1), (64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), (512, 1)]:
        layers += [nn.Conv2d(channels, width, 3, stride, 1, bias=False), nn.BatchNorm2d(width), nn.ReLU()]
        channels = width
    model = (
        nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000))
        .cuda()
        .half()
        .eval()
        .to(memory_format=torch.channels_last)
    )
    images = rand(128, 3, 224, 224, dtype=torch.half).to(memory_format=torch.channels_last)
    return torch.no_grad()(lambda: model(images))


def operators():
    x, image, flat, rows, places = (
        rand(4096, 4096),
        rand(16, 64, 128, 128),
        rand(1 << 23),
        integers(4096, 4096),
        integers(4096, 2048, 512),
    )

    def step():
        (
            x.softmax(1),
            x.sum(0),
            x.sum(1),
            x.mean(),
            x.argmax(1),
            x.T.contiguous(),
            x.cumsum(1),
            flat.cumsum(0),
            flat.sort(),
            x.topk(8, 1),
        )
        (
            x.index_select(0, rows),
            x.clone().index_add_(0, rows, x),
            x[:2048].gather(1, places),
            torch.cat([x, x], 1),
            x.flip(0),
            x.double().sin(),
        )
        (
            F.max_pool2d(image, 3, 2),
            F.interpolate(image, scale_factor=2, mode="bilinear"),
            F.group_norm(image, 8),
            F.dropout(x),
            x[:1024] + x[1024:2048],
        )

    return step


def compiled_block():
    model, x = torch.compile(Block(1024, 16).cuda().bfloat16()), rand(16, 1024, 1024, dtype=torch.bfloat16)
    return lambda: model(x).float().square().mean().backward()


def separable_training():
    layers, channels = [nn.Conv2d(3, 32, 3, 2, 1)], 32
    for width, stride in [(64, 1), (128, 2), (256, 2)]:
        layers += [nn.Conv2d(channels, channels, 3, stride, 1, groups=channels), nn.GroupNorm(8, channels)]
        layers += [nn.Hardswish(), nn.Conv2d(channels, width, 1), nn.BatchNorm2d(width), nn.PReLU(width)]
        channels = width
    model = nn.Sequential(*layers, nn.MaxPool2d(2), nn.AvgPool2d(2), nn.Flatten(), nn.Linear(256 * 36, 100)).cuda()
    optimizer, images, labels = torch.optim.Adam(model.parameters()), rand(64, 3, 192, 192), integers(100, 64)

    def step():
        F.cross_entropy(model(images), labels, label_smoothing=0.1).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    return step


def reductions():
    tall, wide, square = rand(1 << 17, 96), rand(48, 1 << 18), rand(8192, 3072, dtype=torch.bfloat16)
    cube = rand(64, 512, 384, dtype=torch.half)

    def step():
        tall.sum(0), tall.amax(1), tall.var(0), wide.norm(dim=1), wide.argmin(0), square.sum(0), square.mean(1)
        cube.sum(1), cube.prod(2), cube.std(), (cube > 0).any(0), tall.double().sum(), tall.cumsum(0), wide.cummax(1)
        tall.softmax(0), tall.log_softmax(1), wide.softmax(1), cube.softmax(2), square.log_softmax(1)
        F.layer_norm(cube, (384,)), F.rms_norm(square, (3072,)), tall.sort(1), wide.topk(64, 1), tall.median(1)
        cube.kthvalue(17, 2), wide.histc(256, -4, 4)

    return step


def rearrangements():
    image, matrix, table = rand(16, 48, 160, 160), rand(4096, 3000, dtype=torch.half), rand(200_000, 64)
    rows, places, flow = integers(200_000, 1 << 18), integers(3000, 4096, 1024), rand(16, 160, 160, 2).tanh()
    edges, updates = torch.linspace(-3, 3, 1024).cuda(), rand(1 << 18, 64)

    def step():
        image.permute(0, 2, 3, 1).contiguous(), F.pad(image, (3, 3, 3, 3), "reflect"), F.unfold(image[:4], 3)
        F.pad(image, (2, 2, 2, 2), "replicate"), F.interpolate(image, scale_factor=2), matrix.roll(7, 1), matrix.tril()
        F.interpolate(image, size=200, mode="bicubic"), F.adaptive_max_pool2d(image, 40), table[rows]
        F.grid_sample(image.double(), flow.double(), align_corners=False), F.embedding(rows, table)
        table.clone().index_add_(0, rows, updates), matrix.clone().scatter_add_(1, places, matrix)
        torch.bucketize(image, edges), torch.where(matrix > 0, matrix, matrix[0]), torch.stack([table, table], 2)
        torch.rand_like(image), torch.randn_like(matrix), image.erfinv(), image.pow(1.7), image.lgamma()
        F.avg_pool3d(image[None], 3), F.glu(image, 1), image.atan2(image), table.float().to(torch.bfloat16)

    return step


def main(programs):
    torch.manual_seed(0)
    torch.backends.cuda.enable_cudnn_sdp(False)  # the same attention kernels on every card
    step = programs[sys.argv[1]]()
    step(), step()
    torch.cuda.profiler.start()
    step()
    torch.cuda.profiler.stop()


if __name__ == "__main__":
    main(globals())
