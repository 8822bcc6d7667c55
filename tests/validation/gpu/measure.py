"""Runs a batch on the GPU at hand: python -m tests.validation.gpu.measure MODE FOLDER [OUT.jsonl]

times     seconds per launch, as roofcast predicts them by default
counters  Nsight Compute's counters for one launch after a cache flush
once      launches each case once and records nothing, as for compute-sanitizer
"""

import csv
import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cupy
from calibrate.compiler import compile_cubin
from calibrate.timing import replayed_seconds

from ..batch import ROOT, Row, read_cases, read_sources, write_rows
from .arguments import make_argument

CUBINS = ROOT / "build/measured-cubins"
SPACES = {"global_load": "global_op_ld", "global_store": "global_op_st", "local_load": "local_op_ld"}
METRICS = {f"{name}_sectors": f"l1tex__t_sectors_pipe_lsu_mem_{space}.sum" for name, space in SPACES.items()} | {
    "cycles": "sm__cycles_elapsed.max",
    "warp_instructions": "smsp__inst_executed.sum",
    "achieved_occupancy_percent": "sm__warps_active.avg.pct_of_peak_sustained_active",
    "shared_load_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    "shared_store_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
    "l1_wavefronts": "l1tex__data_pipe_lsu_wavefronts.sum",
    "l2_read_sectors": "lts__t_sectors_srcunit_tex_op_read.sum",
    "l2_write_sectors": "lts__t_sectors_srcunit_tex_op_write.sum",
    "dram_read_bytes": "dram__bytes_read.sum",
    "dram_write_bytes": "dram__bytes_write.sum",
}


def _build(case: Row) -> tuple[str, ...]:
    """The source's name and the flags, which cases with the same code share."""
    return case["source"], *(f"-D{name}={value}" for name, value in case["defines"].items())


def _cubin(build: tuple[str, ...], source: bytes, capability: int) -> Path:
    cubin = CUBINS / f"{hashlib.sha256(source + repr((build, capability)).encode()).hexdigest()}.cubin"
    if not cubin.exists():
        (path := cubin.with_suffix(Path(build[0]).suffix)).write_bytes(source)
        compile_cubin(path, cubin, capability, *build[1:])
    return cubin


def _launcher(case: Row, cubin: Path) -> Callable[[], None]:
    kernel, buffers = cupy.RawModule(path=str(cubin)).get_function(case["kernel"]), list[Any]()
    kernel.max_dynamic_shared_size_bytes = case["dynamic_shared"]
    args = tuple(make_argument(text, buffers) for text in case["args"])

    def launch(_alive: object = buffers) -> None:
        kernel(tuple(case["grid"]), tuple(case["block"]), args, shared_mem=case["dynamic_shared"])

    return launch


def launchers(folder: Path) -> Iterator[tuple[str, Callable[[], None]]]:
    cases, sources, capability = read_cases(folder), read_sources(folder), int(cupy.cuda.Device().compute_capability)
    CUBINS.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        builds = {_build(case) for case in cases}
        cubins = {build: pool.submit(_cubin, build, sources[build[0]], capability) for build in builds}
    cupy.cuda.set_allocator(None)  # a pool would hide accesses out of bounds
    for case in cases:
        print(case["id"], file=sys.stderr)
        yield case["id"], _launcher(case, cubins[_build(case)].result())


def times(folder: Path) -> Iterator[Row]:
    for name, launch in launchers(folder):
        seconds, spread = replayed_seconds(launch)
        yield {"id": name, "seconds": float(f"{seconds:.5g}"), "spread": round(spread, 3)}


def once(folder: Path) -> None:
    for _, launch in launchers(folder):
        cupy.cuda.Device().synchronize()
        cupy.cuda.profiler.start()
        launch()
        cupy.cuda.Device().synchronize()
        cupy.cuda.profiler.stop()


def counters(folder: Path) -> Iterator[Row]:
    options = ["--clock-control=none", "--profile-from-start=off", "--csv", "--page=raw", "--print-units=base"]
    with tempfile.NamedTemporaryFile("r") as log:
        profiler = ["ncu", *options, "--log-file", log.name, "--metrics", ",".join(METRICS.values())]
        subprocess.run(
            [*profiler, sys.executable, "-m", "tests.validation.gpu.measure", "once", str(folder)], check=True
        )
        _units, *rows = csv.DictReader(line for line in log if line.startswith('"'))
    for case, row in zip(read_cases(folder), rows, strict=True):
        yield {"id": case["id"]} | {key: round(float(row[metric].replace(",", ""))) for key, metric in METRICS.items()}


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["once", batch]:
            once(Path(batch))
        case ["times" | "counters" as mode, batch, out]:
            write_rows(Path(out), (times if mode == "times" else counters)(Path(batch)))
        case _:
            sys.exit(__doc__)
