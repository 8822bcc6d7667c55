"""Saves the Triton kernels that a batch's workloads.py launches.

    python -m tests.validation.gpu.capture FOLDER OUT_FOLDER

It writes their PTX and their launches, and times nothing. Needs PyTorch 2.11 and Triton 3.6.
"""

import io
import multiprocessing
import os
import re
import runpy
import sys
import tarfile
from pathlib import Path
from typing import Any

from ..batch import PTX_ARCHIVE, Row, write_rows

ELEMENTS = {"fp16": "f16", "fp32": "f32", "fp64": "f64", "i1": "u8", "u1": "u8"}
SCRATCH_POINTERS = ["null", "null"]  # Triton appends them to every kernel
REMARKS = re.compile(r"^\s*\.loc\s.*\n|[ \t]*//.*", re.MULTILINE)
SOURCE_PATH = re.compile(r"(assertFile_\d+\[\d+\]) = \{.*?\};")  # the bytes of a temporary file's name


def _argument_texts(kind: str, value: Any, tensor_maps: list[Row]) -> list[str]:
    if kind.startswith("tensordesc"):
        element = re.findall(r"<(\w+)", kind)[0]
        shape, box = ("x".join(map(str, sides)) for sides in (value.shape, tensor_maps.pop(0)["block_size"]))
        extents = [f"i32:{side}" for side in value.shape] + [f"i64:{stride}" for stride in value.strides]
        return [f"{ELEMENTS.get(element, element)}[{shape}]:box({box})", *extents]
    element = ELEMENTS.get(kind.lstrip("*"), kind.lstrip("*"))
    if not kind.startswith("*"):
        return [f"{element}:{value}"]
    count = value.untyped_storage().nbytes() // value.element_size() - value.storage_offset()
    contents = "" if value.is_floating_point() else f":uniform({int(value.min())},{int(value.max()) + 1})"
    return [f"{element}[{count}]{contents}"]


def _case(kernel: Any, grid: tuple[int, ...], values: tuple[Any, ...]) -> Row:
    tensor_maps = list(getattr(kernel.metadata, "tensordesc_meta", None) or [])
    pairs = [pair for pair in zip(kernel.src.signature.values(), values, strict=True) if pair[0] != "constexpr"]
    return {
        "kernel": kernel.name,
        "defines": {},
        "grid": list(grid),
        "block": [32 * kernel.metadata.num_warps, 1, 1],
        "dynamic_shared": kernel.metadata.shared,
        "args": [text for kind, value in pairs for text in _argument_texts(kind, value, tensor_maps)]
        + SCRATCH_POINTERS,
    }


def _launches(folder: Path, workload: str) -> list[tuple[Row, str]]:
    """Each distinct launch with its PTX. The workload's first run compiles and tunes; the second is watched."""
    os.environ |= {"TORCHINDUCTOR_USE_STATIC_CUDA_LAUNCHER": "0", "TORCHINDUCTOR_COMPILE_THREADS": "1"}
    from triton.backends.nvidia.driver import CudaLauncher
    from triton.compiler import CompiledKernel

    kernels, seen = list[Any](), list[tuple[Row, str]]()
    load, launch = CompiledKernel._init_handles, CudaLauncher.__call__

    def noting_load(kernel: Any) -> None:
        kernels.append(kernel)
        load(kernel)

    def noting_launch(launcher: Any, *args: Any) -> None:
        launch(launcher, *args)
        kernel = next(kernel for kernel in reversed(kernels) if kernel.function == args[4])
        ptx = SOURCE_PATH.sub(r"\1;", REMARKS.sub("", kernel.asm["ptx"].split("\t.file")[0]))
        if (entry := (_case(kernel, args[:3], args[9:]), ptx)) not in seen:
            seen.append(entry)

    CompiledKernel._init_handles = noting_load
    run = runpy.run_path(str(folder / "workloads.py"))["WORKLOADS"][workload]()
    run()
    CudaLauncher.__call__ = noting_launch
    run()
    return seen


def capture(folder: Path, out: Path) -> None:
    workloads = list(runpy.run_path(str(folder / "workloads.py"))["WORKLOADS"])
    cases, names = list[Row](), dict[str, str]()
    with multiprocessing.get_context("spawn").Pool(len(workloads), maxtasksperchild=1) as pool:
        results = {workload: pool.apply_async(_launches, (folder, workload)) for workload in workloads}
        for workload, result in results.items():
            for index, (case, ptx) in enumerate(result.get()):
                source = names.setdefault(ptx, f"{workload}-{index}.ptx")
                label = case["kernel"].removeprefix("triton_").replace("_fused", "")[:40]
                cases.append({"id": f"{workload}/{index}-{label}", "family": workload, "source": source} | case)
    out.mkdir(parents=True, exist_ok=True)
    write_rows(out / "triton-cases.jsonl", cases)
    with tarfile.open(out / PTX_ARCHIVE, "w:xz") as archive:
        for ptx, name in names.items():
            member = tarfile.TarInfo(name)
            member.size = len(ptx.encode())
            archive.addfile(member, io.BytesIO(ptx.encode()))


if __name__ == "__main__":
    capture(*map(Path, sys.argv[1:3])) if len(sys.argv) == 3 else sys.exit(__doc__)
