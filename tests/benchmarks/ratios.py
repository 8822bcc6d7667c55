"""Measures speed and memory as ratios within one run, and exits with 1 if one misses its target.

Run it in the project's root, with the path of the C++ benchmarks: `make bench` does.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from programs import program_ratios

import roofcast as rc

SOFTMAX = "models/kernels/softmax.cu"
SOFTMAX_LAUNCH = ["--grid", "4096", "--block", "256", "--args", "f32[33554432]", "f32[33554432]", "8192"]
REFERENCE = Path("tests/validation/development/reference")


def seconds_of(work, repeats=1):
    """The median CPU time, that of child processes included."""

    def now():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    def once():
        start = now()
        work()
        return now() - start

    return statistics.median(once() for _ in range(repeats))


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def prediction_ratios(compile_seconds):
    costs = []
    for case in map(json.loads, (REFERENCE / "cases.jsonl").read_text().splitlines()):
        kernel = rc.load(REFERENCE / case["source"], case["kernel"], case["defines"])
        launch = {key: case[key] for key in ("grid", "block", "args", "dynamic_shared")}
        predict = partial(rc.predict, kernel, "h100-sxm", **launch)
        predict(cache="cold")  # Compiles the kernel.
        costs.append(seconds_of(predict, 3))
    yield "median prediction / one nvcc compile", statistics.median(costs) / compile_seconds, 1 / 200
    yield "slowest prediction / one nvcc compile", max(costs) / compile_seconds, 1 / 5


def growth_ratios(native):
    for name in ("grid", "trips", "grid_and_trips"):
        for what, key in [("time", "cpu_time"), ("memory", "bytes")]:
            yield (
                f"{what} with ten times the {name.replace('_', ' ')}",
                native[f"{name}/10"][key] / native[f"{name}/1"][key],
                1.5,
            )


def execution_ratios(native):
    """Each kernel counts with the same number of warp instructions."""

    def rate(group):
        return statistics.harmonic_mean(run["items_per_second"] for name, run in native.items() if group in name)

    yield "60 million / executed instructions a second on one core", 60e6 / rate("execute/"), 1
    if (os.cpu_count() or 1) > 1:
        yield "executed instructions a second on one core / on all", rate("execute/") / rate("execute_on_all/"), 0.6


def occupancy_ratios(header):
    bits = np.arange(1_000_000) * 2654435761 % 2**32
    launches = {"block": 32 + 32 * (bits >> 27), "registers": 16 + bits % 113, "static_shared": bits % 49153}

    def blocks():
        return rc.occupancy("a100", **launches).blocks_per_sm

    assert blocks().sum() == header["blocks"], "the two sides disagree"
    yield "occupancy over arrays / a loop over cuda_occupancy.h", seconds_of(blocks, 9) / (header["cpu_time"] * 1e-9), 1


def query_ratios(compile_seconds):
    query = partial(output_of, "roofcast", "predict", SOFTMAX, "--device", "a100", *SOFTMAX_LAUNCH)
    query()
    yield "repeated command-line query / its compile", seconds_of(query, 9) / compile_seconds, 1 / 10


def described_ratios(compile_seconds):
    """By the clock, since a sweep is meant to use all cores."""
    sides, threads = [16, 32, 64, 128], [8, 16, 32]
    space = rc.product(
        {"MWG": sides, "NWG": sides, "VWM": [1, 2, 4], "VWN": [1, 2, 4], "SA": [0, 1], "SB": [0, 1]}
        | dict.fromkeys(["MDIMC", "NDIMC", "MDIMA", "NDIMB"], threads),
        where=["MWG % (max(MDIMC, MDIMA) * VWM) == 0", "NWG % (max(NDIMC, NDIMB) * VWN) == 0"],
    )
    gemm = rc.load("models/kernels/gemm.toml")
    runs = np.isfinite(rc.sweep(gemm, "a100", space)["seconds"])
    start = time.perf_counter()
    rc.sweep(gemm, "a100", {name: values[runs] for name, values in space.items()})
    yield (
        "8,000 described configurations / one nvcc compile",
        8000 * (time.perf_counter() - start) / runs.sum() / compile_seconds,
        1,
    )


def compiled_ratios(folder):
    """With an empty cache."""
    source, starts = Path(folder, "variants.cu"), range(1, 33)
    source.write_text(Path(SOFTMAX).read_text().replace("sum = 0", "sum = START"))
    sweep = [
        "roofcast",
        "sweep",
        source,
        "--device",
        "a100",
        "--threads",
        "1",
        "--vary",
        f"START=1..{starts[-1]}",
        *SOFTMAX_LAUNCH,
    ]
    swept = seconds_of(partial(output_of, "env", f"ROOFCAST_CACHE={folder}/cache", *sweep))
    nvcc = "nvcc", "-cubin", "-arch=sm_80", "-o", Path(folder, "k.cubin"), source
    plain = sum(seconds_of(partial(output_of, *nvcc, f"-DSTART={start}")) for start in starts)
    yield "a compiled configuration / a plain nvcc -cubin of it", swept / plain, 1


def all_ratios(benchmarks):
    native = {run["name"]: run for run in json.loads(output_of(benchmarks, "--benchmark_format=json"))["benchmarks"]}
    with tempfile.TemporaryDirectory() as folder:
        nvcc = partial(output_of, "nvcc", "-cubin", "-arch=sm_80", "-o", os.path.join(folder, "k.cubin"), SOFTMAX)
        compile_seconds = seconds_of(nvcc, 5)
        yield from compiled_ratios(folder)
    yield from described_ratios(compile_seconds)
    yield from growth_ratios(native)
    yield from execution_ratios(native)
    yield from occupancy_ratios(native["occupancy_header"])
    yield from query_ratios(compile_seconds)
    yield from prediction_ratios(compile_seconds)
    yield from program_ratios()


if __name__ == "__main__":
    missed = False
    for what, ratio, target in all_ratios(sys.argv[1]):
        print(f"{what:55} {ratio:8.3g}  at most {target:<6g} {'MISSED' if ratio > target else 'holds'}", flush=True)
        missed |= ratio > target
    sys.exit(missed)
