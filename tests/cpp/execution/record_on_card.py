"""Writes measured.txt, the results that card_test.cpp expects. Run it on a machine with nvcc and a card of sm_90."""

import struct
import subprocess
import tempfile
from pathlib import Path

FOLDER = Path(__file__).parent
THREADS = 2048
MASK = 2**64 - 1
KERNELS = {
    "instructions.cu": ["floats", "conversions", "halves", "integers"],
    "matrices.cu": ["matrices", "copies"],
    "textures.cu": ["textures", "write_surfaces", "read_surfaces"],
    "reference.hpp": [],
}


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def summaries(file, stored):
    """A checksum for each case, and for one that is not exact a weighted sum of its floats."""
    for number, line in enumerate((FOLDER / "kernels" / file).read_text().splitlines(), 1):
        if not line.strip().startswith("CASE("):
            continue
        checksum = 0
        for value in struct.unpack_from(f"{THREADS}Q", stored, 8 * THREADS * number):
            checksum = (checksum + value) * 0x9E3779B97F4A7C15 & MASK
            checksum = (checksum << 29 | checksum >> 35) & MASK
        floats = enumerate(struct.unpack_from(f"{2 * THREADS}f", stored, 8 * THREADS * number), 1)
        text = line[line.index("(") + 1 : line.rindex(")")]
        is_exact = not line.endswith(("false)", "// inexact"))
        yield f"{checksum:016x} {'-' if is_exact else sum(i * value for i, value in floats)} {text}\n"


if __name__ == "__main__":
    lines = ["# On " + output_of("nvidia-smi", "--query-gpu=name", "--format=csv,noheader", "--id=0").decode()]
    with tempfile.TemporaryDirectory() as folder:
        program, cubin = Path(folder, "record"), Path(folder, "kernels.cubin")
        output_of("nvcc", FOLDER / "record_on_card.cu", "-o", program)
        for file, kernels in KERNELS.items():
            output_of("nvcc", "-cubin", "-arch=sm_90", (FOLDER / "kernels" / file).with_suffix(".cu"), "-o", cubin)
            lines += summaries(file, output_of(program, cubin, *kernels))
    (FOLDER / "measured.txt").write_text("".join(lines))
