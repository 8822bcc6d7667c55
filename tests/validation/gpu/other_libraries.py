"""python other_libraries.py KIND OUT.jsonl: times random calls of cuFFT, cuRAND or cuSPARSE on a GPU.

KIND is fourier, random or sparse, or gemm for products with a GELU or of complex numbers in TF32. Calls are timed as
libraries.py does it, and every third is held out.
"""

import ctypes
import json
import math
import random
import sys
import time
from collections.abc import Iterator
from ctypes import byref, c_double, c_float, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import torch
from libraries import TYPES, Call, Work, elapsed_seconds, graph_seconds

MOST_SECONDS = 45
DATA_TYPES = {"f32": 0, "f64": 1, "f16": 2}
COMPLEX_TYPES = {"f32": 4, "f64": 5, "f16": 6}
GENERATORS = {"xorwow": 101, "mrg32k3a": 121, "mtgp32": 141, "mt19937": 142, "philox": 161, "sobol": 201}
draw = random.Random(1)


def between(least: float, most: float) -> int:
    return round(math.exp(draw.uniform(math.log(least), math.log(most))))


def library(name: str) -> Any:
    """Returns a caller of the copy that PyTorch has loaded, which raises on failure."""
    paths = (line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines())
    loaded = ctypes.CDLL(next(path for path in paths if f"lib{name}.so" in path))

    def call(function: str, *arguments: Any) -> None:
        passed = [c_void_p(each.data_ptr()) if torch.is_tensor(each) else each for each in arguments]
        if status := getattr(loaded, name + function)(*passed):
            raise RuntimeError(f"{function}: status {status}")

    return call


def stream() -> c_void_p:
    return c_void_p(torch.cuda.current_stream().cuda_stream)


def side_near(size: int, style: str) -> int:
    if style == "power":
        return int(2 ** round(math.log2(size)))
    while style == "smooth" and 210**30 % size:
        size += 1
    return size


def fourier() -> Iterator[tuple[Call, Work]]:
    cufft = library("cufft")
    for _ in range(450):
        rank, style = draw.choice([1, 1, 1, 2, 2, 3]), draw.choice(["power"] * 3 + ["smooth"] * 2 + ["any"])
        sides = [side_near(between(16, [1 << 25, 6000, 400][rank - 1]), style) for _ in range(rank)]
        batch = max(1, between(1 << 14, 1 << 26) // math.prod(sides))
        dtype, real, inverse = draw.choice(["f32", "f32", "f64"]), draw.random() < 0.4, draw.random() < 0.5
        types = [(DATA_TYPES if real else COMPLEX_TYPES)[dtype], COMPLEX_TYPES[dtype]][:: -1 if inverse else 1]
        source, target = (torch.zeros(2 * batch * math.prod(sides), dtype=TYPES[dtype], device="cuda") for _ in "ab")
        cufft("Create", byref(plan := c_int()))
        layouts = [each for kind in types for each in (None, c_int64(1), c_int64(0), kind)]
        shape = rank, (c_int64 * rank)(*sides), *layouts, c_int64(batch)
        cufft("XtMakePlanMany", plan, *shape, byref(space := c_size_t()), COMPLEX_TYPES[dtype])
        cufft("SetStream", plan, stream())
        call = {"size": "x".join(map(str, sides)), "batch": batch, "dtype": dtype, "real": real, "inverse": inverse}
        arguments = "XtExec", plan, source, target, 1 if inverse else -1
        yield call | {"workspace_bytes": space.value}, lambda arguments=arguments: cufft(*arguments)
        cufft("Destroy", plan)


def random_numbers() -> Iterator[tuple[Call, Work]]:
    curand = library("curand")
    numbers = torch.empty(1 << 27, dtype=torch.double, device="cuda")
    for name, number in GENERATORS.items():
        curand("CreateGenerator", byref(generator := c_void_p()), number)
        curand("SetStream", generator, stream())
        for _ in range(75 if name in ("xorwow", "philox") else 30):
            distribution = draw.choice(["bits", "uniform", "uniform", "normal", "normal", "log_normal", "poisson"])
            dtype = "f32" if distribution in ("bits", "poisson") else draw.choice(["f32", "f32", "f64"])
            count, real = 2 * between(1 << 9, 1 << 26), c_double if dtype == "f64" else c_float
            function = (
                "Generate" + distribution.replace("bits", "").title().replace("_", "") + "Double" * (dtype == "f64")
            )
            parameters = (
                [real(0), real(1)] if "normal" in distribution else [c_double(10)] * (distribution == "poisson")
            )
            arguments = function, generator, numbers, c_size_t(count), *parameters
            call = {"generator": name, "distribution": distribution, "elements": count, "dtype": dtype}
            yield call, lambda arguments=arguments: curand(*arguments)
        for seed in range(3 * (name != "sobol")):
            curand("SetPseudoRandomGeneratorSeed", generator, c_int64(seed + 1))
            print(name, "seeding takes", elapsed_seconds(lambda made=generator: curand("GenerateSeeds", made)))


def sparse() -> Iterator[tuple[Call, Work]]:
    cusparse = library("cusparse")
    cusparse("Create", byref(handle := c_void_p()))
    cusparse("SetStream", handle, stream())
    for _ in range(450):
        vectors = draw.choice([1, 2 ** draw.randint(2, 8)])
        rows = between(1000, min(8e6, 1e8 / vectors))
        per_row = between(2, min(300, rows / 4, 6e7 / rows, 4e9 / rows / vectors))
        dtype, coo, in_rows = draw.choice(["f32", "f64"]), draw.random() < 0.35, vectors > 1 and draw.random() < 0.6
        transposed, banded = draw.random() < 0.15, draw.random() < 0.5
        # Each entry lies in its own stretch of the row, which is near the diagonal or anywhere.
        stretch = 2 if banded else rows // per_row
        row = torch.arange(rows, device="cuda")[:, None]
        first = (row - per_row).clamp(0, rows - per_row * stretch) * banded
        places = torch.arange(per_row, device="cuda") * stretch + torch.randint(stretch, (rows, per_row), device="cuda")
        columns = (first + places).int()
        starts = row.expand(-1, per_row).int().contiguous() if coo else (torch.arange(rows + 1).cuda() * per_row).int()
        values, x, y = (
            torch.randn(rows * each, dtype=TYPES[dtype], device="cuda") for each in (per_row, vectors, vectors)
        )
        kind, real, a, dense = (
            DATA_TYPES[dtype],
            c_double if dtype == "f64" else c_float,
            c_void_p(),
            [c_void_p(), c_void_p()],
        )
        sizes = map(c_int64, (rows, rows, rows * per_row))
        cusparse(
            "CreateCoo" if coo else "CreateCsr", byref(a), *sizes, starts, columns, values, *[2] * (2 - coo), 0, kind
        )
        for place, array in zip(dense, (x, y), strict=True):
            if vectors == 1:
                cusparse("CreateDnVec", byref(place), c_int64(rows), array, kind)
            else:
                sizes = map(c_int64, (rows, vectors, vectors if in_rows else rows))
                cusparse("CreateDnMat", byref(place), *sizes, array, kind, 1 + in_rows)
        name, operations = ("SpMV", [transposed]) if vectors == 1 else ("SpMM", [transposed, 0])
        product = handle, *operations, byref(real(1)), a, dense[0], byref(real(0)), dense[1], kind, 0
        cusparse(name + "_bufferSize", *product, byref(space := c_size_t()))
        arguments = name, *product, torch.empty(space.value + 8, dtype=torch.int8, device="cuda")
        call = {
            "rows": rows,
            "columns": rows,
            "nonzeros": rows * per_row,
            "vectors": vectors,
            "dtype": dtype,
            "coo": coo,
        }
        call |= {
            "transposed": transposed,
            "row_order": in_rows,
            "scattered": not banded,
            "workspace_bytes": space.value,
        }
        yield call, lambda arguments=arguments: cusparse(*arguments)


def gemm() -> Iterator[tuple[Call, Work]]:
    torch.backends.cuda.matmul.allow_tf32 = True
    for gelu in [True, False] * 24:
        m, n, k = (64 * between(4, most) for most in ((256, 128, 64) if gelu else (64, 64, 64)))
        dtype = torch.bfloat16 if gelu else torch.complex64
        a, b, bias = (torch.randn(*shape, dtype=dtype, device="cuda") for shape in [(m, k), (n, k), (n,)])
        call = {"m": m, "n": n, "k": k, "dtype": "bf16" if gelu else "c32", "b_transposed": True}
        call |= {"gelu": gelu, "tf32_parts": not gelu}
        if gelu:
            yield call, lambda a=a, b=b, bias=bias: torch._addmm_activation(bias, a, b.T, use_gelu=True)
        else:
            yield call, lambda a=a, b=b: a @ b.T


def kernels_of(work: Work) -> list[tuple[str, float]]:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        work()
        torch.cuda.synchronize()
    return [(event.name[:70], event.device_time / 1e6) for event in profile.events() if event.device_time > 0]


def measure(kind: str, out: Path) -> None:
    torch.cuda.set_stream(torch.cuda.Stream())
    calls = {"fourier": fourier, "random": random_numbers, "sparse": sparse, "gemm": gemm}[kind]()
    deadline, pool, graphs = time.time() + MOST_SECONDS, torch.cuda.graph_pool_handle(), []
    with out.open("a") as file:
        for number, (call, work) in enumerate(calls):
            work()
            if kind == "random":  # Some generators work on the host too, which a graph cannot hold.
                call["seconds"] = min(elapsed_seconds(lambda work=work: [work() for _ in range(4)]) for _ in "abc") / 4
            else:
                call["seconds"], graph = graph_seconds(work, pool)
                graphs.append(graph)
            call |= {"kind": kind, "held_out": number % 3 == 2, "kernels": kernels_of(work)}
            print(json.dumps(call), file=file, flush=True)
            if time.time() > deadline:
                break


if __name__ == "__main__":
    measure(sys.argv[1], Path(sys.argv[2]))
