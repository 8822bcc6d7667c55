"""Reads machine code that others wrote: cuRAND from NVIDIA's wheel, and CUB from the toolkit's headers."""

import json
import os
import subprocess
from pathlib import Path

import nvidia
import pytest

import roofcast as rc

HERE = Path(__file__).parent
ARCHITECTURES = {80: "a100", 89: "rtx4090", 90: "h100-sxm", 120: "rtx5090"}


@pytest.fixture(scope="module")
def curand():
    return next(path for folder in nvidia.__path__ for path in Path(folder).rglob("libcurand.so*"))


@pytest.fixture(scope="module")
def cub(tmp_path_factory):
    path = tmp_path_factory.mktemp("cub") / "cub_calls.o"
    targets = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in ARCHITECTURES]
    subprocess.run(["nvcc", "-c", "--threads=0", *targets, "-o", path, HERE / "cub_calls.cu"], check=True)
    return path


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("library", ["curand", "cub"])
def test_nearly_every_instruction_is_known(library, architecture, request):
    program = HERE.parents[1] / "build/release/tests/extras/decode_binary"
    counts = json.loads(subprocess.check_output([program, request.getfixturevalue(library), str(architecture)]))
    print(library, architecture, counts)
    assert counts["instructions"] > 5000
    assert counts["unknown"] < counts["instructions"] / 1000, counts["opcodes"]


def test_one_kernel_of_a_library_loads_without_the_rest(curand, tmp_path, monkeypatch):
    names = {record.name for record in rc.inspect(curand) if record.arch == "sm_80"}
    monkeypatch.setenv("ROOFCAST_CACHE", str(tmp_path))
    listing = rc.disassemble(rc.load(curand, min(names, key=len)), "a100")
    assert len(names) > 20
    assert sum(f".text.{name}" in listing for name in names) == 1
    assert sum(os.path.getsize(path) for path in tmp_path.rglob("*") if path.is_file()) < curand.stat().st_size / 20


@pytest.mark.parametrize("card", ARCHITECTURES.values())
def test_cubs_reduction_reads_its_input_once(cub, card):
    count, blocks, threads = 2**26, 2048, 512 if card == "rtx5090" else 256
    tile = 16 * threads
    tiles = count // tile
    # GridEvenShare: the tiles, the blocks with one more, both shares, where the smaller start, the items and the grid.
    share = [tiles, 0, tiles // blocks * tile + tile, tiles // blocks * tile, 0, count, blocks, 0, 0, 0]
    name = next(record.name for record in rc.inspect(cub) if "DeviceReduceKernel<" in record.demangled)
    args = [f"f32[{count}]", f"f32[{blocks}]", count, share, "u8:0", "u8:0"]
    prediction = rc.predict(rc.load(cub, name), card, grid=blocks, block=threads, args=args, cache="cold")
    assert prediction.counters.dram_read_bytes == pytest.approx(4 * count, rel=0.05)
    assert prediction.bottleneck == "dram"
