"""The launches of the published rows whose kernels are in tensor.cu and operators.cu."""

from collections.abc import Iterator
from functools import partial

from .published_launches import FACTOR, Launch, Settings, arrays, launch, sides

run = partial(launch, "operators.cu")


def bgemm(key: str, settings: Settings, _source: str) -> Iterator[Launch]:
    n, stages, pitch = int(settings["n"]), int(settings["stages"]), 9 if settings["shared"] == "padded" else 8
    style = key != "bgemm-plain", pitch, settings["shared"] == "swizzled", settings["b_matrices"] == "4", stages
    kernel = f"bgemm<{','.join(str(int(choice)) for choice in style)},{settings['group']}>"
    args = *arrays(3, n * n, "bf16"), n
    yield launch("tensor.cu", kernel, (n // 128) ** 2, 128, *args, dynamic_shared=stages * 256 * pitch * 16)


def attention(key: str, settings: Settings, _source: str) -> Iterator[Launch]:
    n, heads, batch = (int(settings[name]) for name in ("n", "heads", "batch"))
    kernel = f"attend<{int(key != 'attention-plain')},{int(key == 'attention-eager')}>"
    args = *arrays(4, batch * n * heads * 128, "f16"), n
    yield launch("tensor.cu", kernel, [n // 64, heads, batch], 128, *args, dynamic_shared=3 * 64 * 256)


def stencil(key: str, settings: Settings, _source: str) -> Iterator[Launch]:
    n = int(settings["n"])
    if key == "stencil3":
        yield run(key, n // 256, 256, *arrays(2, n), n)
        return
    item, width = settings["item"], int(settings["width"])
    args = *arrays(2, n * n, "f16" if "half" in item else "f32"), n, n // width
    yield run(f"jacobi<{int(key == 'jacobi-copy')},{item}>", [n // width // 32, n // 8], [32, 8], *args)


def transpose(key: str, settings: Settings, _source: str) -> Iterator[Launch]:
    n = int(settings["n"])
    args = *arrays(2, n * n), n
    if key.startswith("transpose-"):
        yield run(f"transpose_one<{int(key.endswith('gather'))}>", [n // 16, n // 16], [16, 16], *args)
        return
    pitch = {"copy": 0, "direct": 0, "padded": 33}.get(key.rpartition("-")[2], 32)
    yield run(f"tile32x8<{int('transpose' in key)},{pitch}>", [n // 32, n // 32], [32, 8], *args)


def total(key: str, settings: Settings, _source: str) -> Iterator[Launch]:
    n, block = int(settings["n"]), int(settings["block"])
    grid = int(settings.get("grid", n // block))
    if key != "total-partial":
        yield run(key.replace("-", "_"), grid, block, *arrays(1, n), *arrays(1, n if "scan" in key else grid), n)
        return
    kernel, width = f"partial_sums<{settings['width']}>", int(settings["width"])
    yield run(kernel, grid, block, *arrays(1, n), *arrays(1, grid), n)
    while (n := grid) > 1:  # one pair of events times all the launches
        grid = 1 if width else n // 256
        yield run(kernel, grid, 256, *arrays(1, n), *arrays(1, grid), n, submission="stream")


def row_wise(key: str, settings: Settings, _source: str) -> Iterator[Launch]:
    (rows, n), block = sides(settings["shape"]), int(settings["block"])
    args = *arrays(2, rows * n), n
    yield {
        "softmax-halving": run("softmax<0>", rows, block, *args),
        "softmax-shuffle": run("softmax<1>", rows, block, *args),
        "softmax-online": run("softmax_online", rows, block, *args),
        "softmax-by-warps": run("softmax_by_warps", rows * 32 // block, block, *args),
        "rms-norm": run(f"rms_norm<{int(block == 1)}>", rows, block, *args, *arrays(1, n)),
    }[key]


def rope(_key: str, settings: Settings, _source: str) -> Iterator[Launch]:
    positions, heads, size = sides(settings["shape"])
    kernel = "rope<float2>" if settings["width"] == "2" else "rope<Loose>"
    yield run(kernel, [positions, heads], size // 2, *arrays(1, positions * heads * size), size, 10000.0)


def cast(key: str, settings: Settings, _source: str) -> Iterator[Launch]:
    n, channels = int(settings["n"]), int(settings.get("channels", 1))
    source, target, *more = {
        "cast-quantise": ["f32", "i8", FACTOR],
        "cast-quantise-channels": ["f32", "i8", *arrays(1, channels), channels],
        "cast-dequantise": ["i8", "f32", FACTOR],
        "cast-to-half": ["f32", "f16"],
        "cast-from-half": ["f16", "f32"],
    }[key]
    yield run(key.removeprefix("cast-").replace("-", "_"), n // 256, 256, f"{source}[{n}]", f"{target}[{n}]", n, *more)
