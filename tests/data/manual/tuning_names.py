"""The names that the examples of docs/tuning.md leave to the reader. Made-up times stand in for a GPU."""

import itertools
import json
from pathlib import Path

import kernel_tuner
import numpy as np
import optuna  # noqa: F401
import triton
import triton.language as tl  # noqa: F401

import roofcast as rc  # noqa: F401

source = """__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[32][32 + PAD];
  int x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int y = threadIdx.y; y < 32; y += 8) tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8) out[(left + y) * n + top + x] = tile[x][y];
}"""
size = (2048, 512)
args = [np.zeros((2048, 2048), np.float32)] * 2 + [np.int32(2048)]
tune_params = {"block_size_x": [32], "block_size_y": [8], "PAD": [0, 1]}

configs = [triton.Config({"BM": 64, "BN": 64, "BK": 32}, num_warps=4)]
sizes = {"m": 4096, "n": 4096, "k": 4096}
choices = {"BM": [64, 128], "BN": [64, 128], "num_warps": [4, 8], "num_stages": [3, 4]}


def objective(trial):
    return sum(trial.suggest_categorical(name, values) for name, values in choices.items())


def tune_kernel(name, *job, **options):
    times = dict.fromkeys(["time", "compile_time", "verification_time", "benchmark_time"], 1.0)
    points = itertools.product(*tune_params.values())
    cache = {",".join(map(str, point)): dict(zip(tune_params, point, strict=True)) | times for point in points}
    header = {"device_name": "NVIDIA A100-PCIE-40GB", "kernel_name": name, "tune_params_keys": [*tune_params]}
    Path("cache.json").write_text(json.dumps(header | {"problem_size": size, "cache": cache}))
    return kernel_tuner.tune_kernel(name, *job, cache="cache.json", simulation_mode=True, quiet=True, **options)
