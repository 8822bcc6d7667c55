"""The launches behind each row of literature/measurements.csv, from the parameters that its source states."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

Settings = Mapping[str, str]
FACTOR = 2.0  # its value does not change the time


class Launch(NamedTuple):
    file: str
    kernel: str
    options: dict[str, Any]


def launch(file: str, kernel: str, grid: Any, block: Any, *args: Any, **options: Any) -> Launch:
    return Launch(file, kernel, {"grid": grid, "block": block, "args": list(args)} | options)


def arrays(count: int, elements: int, element_type: str = "f32") -> list[str]:
    return [f"{element_type}[{elements}]"] * count


def sides(text: str) -> list[int]:
    return [int(side) for side in text.split("x")]


def elementwise(key: str, settings: Settings, _source: str) -> Iterator[Launch]:
    n, block = int(settings["n"]), int(settings["block"])
    stride, items, ways, width = (int(settings.get(name, 1)) for name in ("stride", "items", "ways", "width"))
    two, three = arrays(2, n), arrays(3, n)
    scalar, pair, dtype = (
        ("__half", "__half2", "f16") if settings.get("element_bytes") == "2" else ("float", "float", "f32")
    )
    packs = n * int(settings.get("element_bytes", 4)) // 16
    most_packed_blocks = 27648

    def run(kernel: str, threads: int, *args: Any) -> Launch:
        return launch("streaming.cu", kernel, -(-threads // block), block, *args)

    add = run("vector_add", n, *three, n)
    yield from {
        "vector-add": [add],
        "add-relu-scale-fused": [run("add_relu_scale", n, *three, FACTOR, n)],
        "add-relu-scale-three-launches": [add, run("relu", n, *two, n), run("scale", n, *two, FACTOR, n)],
        "scale-strided": [run("scale_strided", n // stride, *two, n, stride)],
        "scale-struct": [run("scale_struct", n, *arrays(2, 4 * n), n)],
        "scale-four-arrays": [run("scale_four_arrays", n, *arrays(8, n), n)],
        "scale-items": [run(f"scale_items<{block},{items}>", n // items, *two, n)],
        "scale-through-shared": [run("scale_through_shared", n, *two, n)],
        "square-scattered": [run("square_scattered", n, *two, n, ways)],
        "multiply": [run(f"multiply<{scalar}>", n, *arrays(3, n, dtype), n)],
        "multiply-packed": [
            run(f"multiply_packed<{pair}>", min(packs, most_packed_blocks * block), *arrays(3, n, dtype), packs)
        ],
        "stream-copy": [run("stream_copy", n, *arrays(2, n, "f64"))],
        "stream-mul": [run("stream_mul", n, *arrays(2, n, "f64"))],
        "stream-add": [run("stream_add", n, *arrays(3, n, "f64"))],
        "stream-triad": [run("stream_triad", n, *arrays(3, n, "f64"))],
        "read-sum16": [run(f"read_sum16<{width}>", n // (16 * width), *arrays(1, n), *arrays(1, n // (16 * width)))],
    }[key]


def fma_chain(_key: str, settings: Settings, _source: str) -> Iterator[Launch]:
    grid, block = int(settings["grid"]), int(settings["block"])
    yield launch("streaming.cu", f"fma_chain<{settings['fma_per_thread']}>", grid, block, *arrays(1, grid * block))


def tile32(key: str, settings: Settings, _source: str) -> Iterator[Launch]:
    n = int(settings["n"])
    kernel = f"tile32<{int('transpose' in key)},{33 if 'padded' in key else 32}>"
    yield launch("streaming.cu", kernel, [n // 32, n // 32], [32, 32], *arrays(2, n * n), n)


def reduction(key: str, settings: Settings, _source: str) -> Iterator[Launch]:
    n, block, items = int(settings["n"]), int(settings["block"]), int(settings.get("items", 1))
    grid, name = int(settings.get("grid", n // (block * items))), key.replace("-", "_")
    if key == "stream-dot":
        args = [*arrays(2, n, "f64"), *arrays(1, grid, "f64"), n]
    elif key.endswith("atomic"):
        dot = key == "dot-atomic"
        name, args = f"sum_atomic<{items},{int(dot)}>", [*arrays(1, n), *arrays(1, n if dot else 1), *arrays(1, 1), n]
    else:
        name, args = (
            name if key in ("reduce-modulo", "reduce-strided") else f"{name}<{items}>",
            [*arrays(1, n), *arrays(1, grid)],
        )
    yield launch("reductions.cu", name, grid, block, *args)


def sgemm(key: str, settings: Settings, source: str) -> Iterator[Launch]:
    n, beta = int(settings["n"]), int(settings.get("beta") != "none")
    down = int(source == "sharma" or (source == "boehm" and key in ("sgemm-direct", "sgemm-shared")))
    block = sides(settings.get("block", "32x32"))
    rows, columns, _ = sides(settings.get("tile", "32x32x32"))
    lane_rows, patch_rows = (sides(settings.get(name, "0"))[0] for name in ("lanes", "patch"))

    def run(kernel: str, tile: list[int], block: list[int], file: str = "sgemm.cu", **options: Any) -> Launch:
        return launch(
            file, kernel, [n // tile[1], n // tile[0]], block, *arrays(3, n * n), n, FACTOR, FACTOR, **options
        )

    carveout = {"carveout": 100} if source == "boehm" else {}
    yield {
        "sgemm-uncoalesced": run("sgemm_uncoalesced", [32, 32], block),
        "sgemm-direct": run(f"sgemm_direct<{down},{beta}>", [block[-1], block[0]], block),
        "sgemm-shared": run(f"sgemm_shared<1,{down},{beta}>", [32, 32], block, **carveout),
        "sgemm-shared-1x4": run("sgemm_shared<4,0,0>", [32, 128], block),
        "sgemm-shared-4x4": run("sgemm_shared_4x4", [128, 128], block),
        "sgemm-1d": run(f"sgemm_1d<{down}>", [64, 64], [512]),
        "sgemm-2d": run(
            "sgemm_2d_guarded" if source == "psmarter" else f"sgemm_2d<{rows},{down}>", [rows, columns], block
        ),
        "sgemm-2d-vector": run("sgemm_2d_vector", [rows, columns], block, "sgemm_vector.cu"),
        "sgemm-warp": run(f"sgemm_warp<{rows},{lane_rows},{patch_rows}>", [rows, columns], block, "sgemm_vector.cu"),
    }[key]


def zero_fill(settings: Settings) -> Launch:
    elements, block = int(settings["n"]) ** 2, 128
    return launch("sgemm.cu", "zero_fill", elements // (4 * block), block, *arrays(1, elements))


def hgemm(key: str, settings: Settings, _source: str) -> Iterator[Launch]:
    n, side, style = int(settings["n"]), sides(settings["tile"])[0], key.removeprefix("hgemm-mma-")
    variant = int(settings["a_fragments"] == "kept") if style == "ldmatrix" else side // 32
    args = *arrays(2, n * n, "f16"), *arrays(1, n * n), n
    yield launch("hgemm.cu", f"hgemm_{style}<{variant}>", [n // side, n // side], 256, *args)
