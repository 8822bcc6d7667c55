"""A folder of launches to predict and to measure, such as blind/applications."""

import json
import re
import tarfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
DEVELOPMENT = ROOT / "tests/validation/development"  # These shape the model and its constants.
BLIND = ROOT / "tests/validation/blind"  # Nothing is fitted on these.
LITERATURE = ROOT / "tests/validation/literature"  # Others measured these, and each row states its role.
PTX_ARCHIVE = "triton-ptx.tar.xz"

Row = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def read_cases(folder: Path) -> list[Row]:
    return [case for path in sorted(folder.glob("*cases.jsonl")) for case in read_rows(path)]


def read_archive(path: Path) -> dict[str, bytes]:
    with tarfile.open(path) as archive:
        return {member.name: file.read() for member in archive if (file := archive.extractfile(member))}


def read_sources(folder: Path) -> dict[str, bytes]:
    """The text of every source, by the name that cases give it."""
    sources = {f"kernels/{path.name}": path.read_bytes() for path in folder.glob("kernels/*.cu")}
    for archive in folder.glob("*-ptx.tar.xz"):
        sources |= read_archive(archive)
    return sources


def program_sources(folder: Path) -> dict[str, Path]:
    """A program is a CUDA file, or a function without parameters in torch_programs.py."""
    script = folder / "torch_programs.py"
    functions = re.findall(r"^def (\w+)\(\):", script.read_text(), re.MULTILINE)
    return {source.stem: source for source in sorted(folder.glob("*.cu"))} | dict.fromkeys(functions, script)
