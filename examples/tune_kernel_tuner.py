"""Tunes a transpose with Kernel Tuner, which measures only the model's two best configurations.

It runs in the tuner's simulation mode, on times that were measured on an H100. Give --gpu to measure on yours.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from kernel_tuner import tune_kernel

import roofcast as rc

REFERENCE = Path(__file__).parents[1] / "tests/validation/development/reference"
SIDE = 8192

matrix = np.zeros((SIDE, SIDE), np.float32)
job = {
    "kernel_name": "transpose_tiled",
    "kernel_source": str(REFERENCE / "kernels/transpose.cu"),
    "problem_size": (SIDE, SIDE),
    "arguments": [matrix, matrix, np.int32(SIDE)],
    "tune_params": {"TILE": [32], "ROWS": [4, 8, 32, 64], "PAD": [0, 1]},
    "block_size_names": ["TILE", "ROWS"],
    "grid_div_y": ["TILE"],
}
model = {"description": rc.example("transpose.toml"), "params": {"n": SIDE}}


def tune(**options):
    _, environment = tune_kernel(
        **job,
        restrictions=[rc.tuners.kernel_tuner_restriction("h100-sxm", **job, **model)],
        # With no description it compiles and ranks the job's own source; shortlist= does one, then the other.
        strategy=rc.tuners.kernel_tuner_strategy(2, **model),
        **options,
    )
    best = environment["best_config"]
    print(f"measured {best['time']:.3f} ms, predicted {best['predicted_time']:.3f} ms")


def write_cache(path):
    """The recorded times, as Kernel Tuner would have saved them."""
    lines = (REFERENCE / "measured/h100-times.jsonl").read_text().splitlines()
    seconds = {row["id"]: row["seconds"] for row in map(json.loads, lines)}
    unspent = dict.fromkeys(["compile_time", "verification_time", "benchmark_time"], 0)
    cache = {
        f"32,{rows},{pad}": {"TILE": 32, "ROWS": rows, "PAD": pad, **unspent}
        | {"time": 1e3 * seconds[f"transpose_tiled/pad{pad}-rows{rows}"]}
        for rows in (4, 8, 32)
        for pad in (0, 1)
    }
    header = {"device_name": "NVIDIA H100 80GB HBM3", "kernel_name": job["kernel_name"]}
    path.write_text(json.dumps({**header, "tune_params_keys": list(job["tune_params"]), "cache": cache}))


if __name__ == "__main__":
    if "--gpu" in sys.argv:
        tune()
    else:
        with tempfile.TemporaryDirectory() as folder:
            write_cache(Path(folder, "h100.json"))
            tune(cache=Path(folder, "h100.json"), simulation_mode=True)
