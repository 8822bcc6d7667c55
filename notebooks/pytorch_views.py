"""Runs pytorch/transformer.py for each card, or shows what an earlier run of it gave."""

import json
import os

from support import FOLDER, SERIES, duration, panels, table

import roofcast as rc
from tests.validation.batch import Row

KEPT = FOLDER / "pytorch/results.json"
LONGEST = 4


def result_of(step: str, total: rc.ProgramTotal) -> Row:
    parts = {
        "cuBLAS and cuDNN": sum(call.seconds for call in total.library_calls),
        "other kernels": sum(kernel.seconds for kernel in total.kernels),
    }
    parts["gaps and copies"] = total.seconds - sum(parts.values())
    longest = sorted([*total.kernels, *total.library_calls], key=lambda item: -item.seconds)[:LONGEST]
    return {
        "step": step,
        "card": total.device_title,
        "seconds": total.seconds,
        "peak_memory_bytes": total.peak_memory_bytes,
        "parts": parts,
        "longest": [{key: item[key] for key in ("name", "calls", "seconds", "bottleneck")} for item in longest],
        "warnings": total.warnings,
    }


def results_of(steps: list[str], cards: list[str]) -> list[Row]:
    if python := os.environ.get("TORCH_PYTHON"):
        program = FOLDER / "pytorch/transformer.py"
        runs = [
            result_of(step, rc.run([python, program, step], card, advice=False, progress=False))
            for step in steps
            for card in cards
        ]
        KEPT.write_text("[\n" + ",\n".join(map(json.dumps, runs)) + "\n]\n")
    return [run for run in json.loads(KEPT.read_text()) if run["step"] in steps]


def show_totals(results: list[Row]) -> None:
    steps = list(dict.fromkeys(result["step"] for result in results))
    for ax, step in zip(panels(len(steps), 2.6), steps, strict=True):
        runs = [result for result in results if result["step"] == step]
        cards, ends = [run["card"] for run in runs], [0.0] * len(runs)
        for name, style in zip(runs[0]["parts"], SERIES, strict=False):
            widths = [1e3 * run["parts"][name] for run in runs]
            bars = ax.barh(cards, widths, 0.6, ends, color=style.colour, label=name)
            ends = [end + width for end, width in zip(ends, widths, strict=True)]
        ax.bar_label(bars, [duration(run["seconds"]) for run in runs], padding=3)
        ax.set(title=step, xlabel="ms a step", xlim=(0, 1.2 * max(ends)))
        ax.invert_yaxis()
    ax.figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def show_longest(results: list[Row], step: str) -> None:
    table(
        {
            "Card": "" if place else result["card"],
            "Kernel or call": f"`{item['name'][:60]}`",
            "Calls": item["calls"],
            "Time": duration(item["seconds"]),
            "Share": f"{item['seconds'] / result['seconds']:.0%}",
            "Limit": item["bottleneck"],
        }
        for result in results
        if result["step"] == step
        for place, item in enumerate(result["longest"])
    )
