"""Compares whole programs, run with no GPU, with their kernels' times on an H100.

    python -m tests.validation.programs [NAME...]

The PyTorch programs need $TORCH_PYTHON, a Python with the CUDA build of torch 2.11.0. Names choose some programs.
"""

import os
import re
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import roofcast as rc

from .batch import BLIND, DEVELOPMENT, ROOT, Row, program_sources, read_rows, write_rows
from .outcomes import Outcome, grouped
from .sets import Case, folder_of

FOLDERS = [DEVELOPMENT / "programs", *sorted(BLIND.glob("*/programs"))]
MEASURED = "measured/h100-kernels.jsonl"
CARD = "h100-sxm"
SHOWN_KERNELS = 4


def portable(symbol: str) -> str:
    """Without the part of an anonymous namespace's name that differs between builds."""
    while match := re.search(r"(\d\d)_GLOBAL__N_", symbol):
        symbol = symbol[: match.start()] + symbol[match.end(1) + int(match[1]) :]
    return symbol


def jobs_of(folder: Path, chosen: list[str]) -> Iterator[tuple[str, rc.JobTotal]]:
    python = os.environ.get("TORCH_PYTHON")
    for program, source in program_sources(folder).items():
        if chosen and program not in chosen:
            continue
        if source.suffix == ".cu":
            yield program, rc.run([source], CARD, advice=False)
        elif python:
            yield program, rc.run([python, source, program], CARD, advice=False)
        else:
            print(f"{program}: skipped, because TORCH_PYTHON is not set")


def predicted_rows(folder: Path) -> Iterator[Row]:
    """A kernel's mean duration in each program, with the relative range of its longest launch."""
    for program, job in jobs_of(folder, []):
        longest = {step.name: step.prediction for step in job.steps if step.kind == "kernel"}
        for kernel in job.kernels:
            launch, seconds = longest[kernel.name], kernel.seconds / kernel.calls
            likely = launch.error_range
            yield {
                "id": f"{program}/{portable(kernel.mangled)}",
                "family": kernel.name.split("<")[0],
                "seconds": seconds,
                "bottleneck": launch.bottleneck,
                "range": likely
                and [seconds * end / launch.seconds for end in (likely.low_seconds, likely.high_seconds)],
            }


def record_predictions(batch: str) -> None:
    if (folder := folder_of(batch) / "programs").exists():
        write_rows(folder / "predicted.jsonl", predicted_rows(folder))


def first_kernel_outcomes(batch: str) -> list[Outcome]:
    """From the predictions that were recorded before measuring."""
    folder = folder_of(batch) / "programs"
    return kernel_outcomes(folder, read_rows(folder / "predicted.jsonl")) if (folder / MEASURED).exists() else []


def todays_kernel_outcomes(batch: str) -> list[Outcome]:
    folder = folder_of(batch) / "programs"
    return kernel_outcomes(folder, predicted_rows(folder)) if (folder / MEASURED).exists() else []


def kernel_outcomes(folder: Path, predicted: Iterable[Row]) -> list[Outcome]:
    """Each measured kernel beside its prediction. One that has none counts as refused."""
    rows, outcomes = {row["id"]: row for row in predicted}, []
    for real in filter(lambda row: row["kernel"], read_rows(folder / MEASURED)):
        name = f"{real['program']}/{portable(real['kernel'])}"
        row = rows.get(name, {})
        case = Case(name, row.get("family", name), real["kernel"], "library", b"", {}, {})
        case.seconds[CARD] = real["seconds"] / real["calls"]
        outcomes.append(Outcome(case, CARD, row.get("seconds"), row.get("bottleneck", ""), {}, row.get("range")))
    return outcomes


def errors_of(program: str, job: rc.JobTotal, rows: list[Row]) -> tuple[float, float]:
    """That of the total, and the sum of each kernel's as a share of the total. All library calls are one kernel."""
    seconds, calls, names = defaultdict[str, float](float), defaultdict[str, int](int), {"": "cuBLAS and cuDNN"}
    for kernel in job.kernels:
        symbol = portable(kernel.mangled)
        seconds[symbol] += kernel.seconds
        calls[symbol] += kernel.calls
        names[symbol] = kernel.name
    seconds[""] = sum(call.seconds for call in job.library_calls)
    measured = {portable(row["kernel"] or ""): row for row in rows}
    total = sum(row["seconds"] for row in rows)
    misses = {symbol: (seconds[symbol] - row["seconds"]) / total for symbol, row in measured.items()}
    errors = sum(seconds.values()) / total - 1, sum(map(abs, misses.values()))
    print(f"{program}: total {errors[0]:+.1%}, kernel by kernel {errors[1]:.1%}")
    for symbol in sorted(misses, key=lambda symbol: -abs(misses[symbol]))[:SHOWN_KERNELS]:
        real = measured[symbol]["seconds"]
        print(f"  {seconds[symbol] * 1e6:8.0f} µs for {real * 1e6:8.0f}  {names.get(symbol, symbol)[:80]}")
    for symbol, row in measured.items():
        if symbol and calls[symbol] != row["calls"]:
            print(f"  {calls[symbol]} calls for {row['calls']}: {names.get(symbol, symbol)[:80]}")
    return errors


def main(chosen: list[str]) -> None:
    for folder in (folder for folder in FOLDERS if (folder / MEASURED).exists()):
        measured = grouped(read_rows(folder / MEASURED), lambda row: row["program"])
        if errors := [errors_of(program, job, measured[program]) for program, job in jobs_of(folder, chosen)]:
            total, by_kernel = (statistics.mean(map(abs, column)) for column in zip(*errors, strict=True))
            print(f"Means of {folder.relative_to(ROOT)}: total {total:.1%}, kernel by kernel {by_kernel:.1%}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
