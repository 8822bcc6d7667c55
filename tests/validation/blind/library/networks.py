"""python networks.py NAME: one step of a network that leans on cuDNN, between the profiler's start and stop.

Without a name, on a GPU: prints the time that each spends in cuBLAS's and cuDNN's kernels, as h100-networks.csv has it.
"""

import sys

import torch
from torch import nn
from torch.nn import functional


def unit(inputs, outputs, size, stride=1, groups=1):
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(),
    )


def bottlenecks(depthwise=False):
    """The shapes of ResNet-50, with two blocks a stage."""
    layers, channels = [unit(3, 64, 7, 2), nn.MaxPool2d(3, 2, 1)], 64
    for width, stride in [(64, 1), (64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), (512, 1)]:
        layers += [
            unit(channels, width, 1),
            unit(width, width, 3, stride, width if depthwise else 1),
            unit(width, 4 * width, 1),
        ]
        channels = 4 * width
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, 1000))


def training(forward, dtype=None):
    def step():
        with torch.autocast("cuda", dtype, enabled=dtype is not None):
            loss = forward().float().sum()
        loss.backward()

    return step


def images(depthwise=False, layout=torch.contiguous_format, dtype=None):
    model, x = bottlenecks(depthwise).to(memory_format=layout), torch.randn(64, 3, 224, 224).to(memory_format=layout)
    return training(lambda: model(x), dtype)


def segmenter():
    down = [unit(a, b, 3, stride) for a, b, stride in [(32, 64, 1), (64, 128, 2), (128, 256, 2)]]
    model = nn.Sequential(
        *down, nn.ConvTranspose2d(256, 128, 2, 2), unit(128, 128, 3), nn.ConvTranspose2d(128, 64, 2, 2)
    )
    x = torch.randn(8, 32, 256, 256)
    return training(lambda: model(x), torch.half)


def attention():
    q, k, v = (torch.randn(8, heads, 2048, 128, dtype=torch.bfloat16, requires_grad=True) for heads in (16, 4, 4))
    return training(lambda: functional.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True))


def recurrent(kind, width, batch):
    model, x = kind(width, width, 2), torch.randn(100, batch, width)
    return training(lambda: model(x)[0])


NETWORKS = {
    "resnet_tf32": images,
    "resnet_f16": lambda: images(dtype=torch.half),
    "resnet_f16_channels_last": lambda: images(layout=torch.channels_last, dtype=torch.half),
    "depthwise_f16_channels_last": lambda: images(True, torch.channels_last, torch.half),
    "segmenter_f16": segmenter,
    "attention_bf16": attention,
    "lstm_tf32": lambda: recurrent(nn.LSTM, 1024, 64),
    "gru_tf32": lambda: recurrent(nn.GRU, 256, 32),
}


def library_seconds(step):
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        step()
        torch.cuda.synchronize()
    others = "at::", "Memcpy", "Memset"
    return sum(e.device_time_total for e in profile.key_averages() if not any(word in e.key for word in others)) / 1e6


torch.set_default_device("cuda")
for name in sys.argv[1:] or NETWORKS:
    step = NETWORKS[name]()
    step()
    if sys.argv[1:]:
        torch.cuda.profiler.start()
        step()
        torch.cuda.profiler.stop()
    else:
        print(f"{name},{library_seconds(step):.4g}", flush=True)
