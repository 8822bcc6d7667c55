"""Times whole programs on the GPU at hand: python -m tests.validation.gpu.programs FOLDER OUT.jsonl [PROGRAM...]

Writes each kernel's calls and total duration between the profiler's start and stop, as the mean of two runs.
"""

import importlib.util
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..batch import Row, program_sources, read_rows, write_rows

RUNS = 2
NVCC = ["nvcc", "-O2", "-arch=sm_90", "--extended-lambda", "-cudart", "shared"]
CUBLAS_OR_CUDNN = re.compile(
    r"cublas|cudnn|nvjet|xmma|cutlass\w*Kernel\d?I|gemv|gemm[kS]|convolve|grad\w*_engine|winograd"
)


def build_logger(folder: Path) -> Path:
    """With the CUPTI that PyTorch's wheels bring."""
    wheels = importlib.util.find_spec("nvidia.cu13")
    if wheels is None or not wheels.submodule_search_locations:
        sys.exit("CUPTI is missing: install the CUDA 13 build of PyTorch.")
    cupti, logger = Path(wheels.submodule_search_locations[0]), folder / "kernel_times.so"
    link = [f"-L{cupti}/lib", "-l:libcupti.so.13", "-lcuda", "-Xlinker", f"-rpath={cupti}/lib"]
    source = Path(__file__).with_name("kernel_times.cpp")
    flags = ["-shared", "-Xcompiler", "-fPIC", "-Xcompiler", f"-idirafter{cupti}/include", "-cudart", "none"]
    subprocess.run(["nvcc", *flags, "-o", logger, source, *link], check=True)
    return logger


def command_of(name: str, source: Path, folder: Path) -> list[str | Path]:
    if source.suffix == ".py":
        return [sys.executable, source, name]
    subprocess.run([*NVCC, "-o", folder / name, source], check=True)
    return [folder / name]


def profiled_launches(command: list[str | Path], logger: Path, log: Path) -> list[Row]:
    environment = os.environ | {"CUDA_INJECTION64_PATH": str(logger), "KERNEL_TIMES": str(log)}
    subprocess.run(command, env=environment, check=True)
    rows = read_rows(log)
    marks = {row["mark"]: row["start_ns"] for row in rows if "mark" in row}
    return [row for row in rows if "name" in row and marks["start"] <= row["start_ns"] <= marks["stop"]]


def kernel_rows(name: str, launches: list[Row]) -> Iterator[Row]:
    durations_ns: dict[str | None, list[int]] = defaultdict(list)
    for launch in launches:
        durations_ns[None if CUBLAS_OR_CUDNN.search(launch["name"]) else launch["name"]].append(launch["ns"])
    for kernel, each in durations_ns.items():
        yield {"program": name, "kernel": kernel, "calls": len(each) // RUNS, "seconds": sum(each) / RUNS / 1e9}


def measure(programs: Path, chosen: list[str], folder: Path) -> Iterator[Row]:
    sources = {name: source for name, source in program_sources(programs).items() if not chosen or name in chosen}
    logger = build_logger(folder)
    with ThreadPoolExecutor() as pool:
        commands = {name: pool.submit(command_of, name, source, folder) for name, source in sources.items()}
    for name, command in commands.items():
        runs = [profiled_launches(command.result(), logger, folder / f"{name}-{run}.jsonl") for run in range(RUNS)]
        yield from kernel_rows(name, [launch for run in runs for launch in run])


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        write_rows(Path(sys.argv[2]), measure(Path(sys.argv[1]), sys.argv[3:], Path(scratch)))
