"""Predicts times that others published for the A100, the RTX 4090 and the RTX A6000."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import roofcast as rc

from . import published_launches as launches
from . import published_operators as operators
from .batch import ROOT, Row
from .published_launches import Launch, Settings

FOLDER = ROOT / "tests/validation/literature"
MEASUREMENTS = FOLDER / "measurements.csv"
PENDING = "pending"  # as the first prediction of a row that is to be a blind test
SOURCES = json.loads((FOLDER / "sources.json").read_text(encoding="utf-8"))

# A source that does not say which A100 it used gets the original one.
CARDS = {
    "A100": "a100-sxm4-40gb",
    "A100-40GB": "a100-sxm4-40gb",
    "A100-SXM4-40GB": "a100-sxm4-40gb",
    "A100-SXM4-80GB": "a100",
    "A100-PCIe-40GB": "a100-pcie-40gb",
    "A100-PCIe-80GB": "a100-pcie-80gb",
    "RTX-4090": "rtx4090",
    "RTX-A6000": "rtx-a6000",
}
GROUPS = {"A100": "A100", "RTX 4090": "RTX-4090", "RTX A6000": "RTX-A6000"}
UNIT_PREFIXES = {"m": 1e-3, "u": 1e-6, "M": 1e6, "G": 1e9, "T": 1e12}


class Family(NamedTuple):
    name: str
    prefixes: tuple[str, ...]
    launches_of: Callable[[str, Settings, str], Iterator[Launch]]


FAMILIES = [
    Family("FP32 product", ("sgemm",), launches.sgemm),
    Family("tensor product", ("hgemm",), launches.hgemm),
    Family("tensor product", ("bgemm",), operators.bgemm),
    Family("attention", ("attention",), operators.attention),
    Family("stencil", ("jacobi", "stencil3"), operators.stencil),
    Family("row-wise", ("softmax", "rms-norm"), operators.row_wise),
    Family("elementwise", ("rope",), operators.rope),
    Family("elementwise", ("cast",), operators.cast),
    Family("reduction", ("total", "block-"), operators.total),
    Family("transpose", ("tile32x8", "transpose"), operators.transpose),
    Family("reduction", ("reduce", "sum-atomic", "dot-atomic", "stream-dot"), launches.reduction),
    Family("transpose", ("tile32",), launches.tile32),
    Family("arithmetic", ("fma-chain",), launches.fma_chain),
    Family("streaming", ("",), launches.elementwise),
]


def family_of(key: str) -> Family:
    return next(family for family in FAMILIES if key.startswith(family.prefixes))


def seconds_of(value: float, unit: str, settings: Settings) -> float:
    """A rate counts the bytes or flops that its author counted."""
    scaled = value * UNIT_PREFIXES[unit[0]]
    return float(settings["flops" if "FLOP" in unit else "bytes"]) / scaled if unit.endswith("/s") else scaled


def distrust_of(source: Row, settings: Settings) -> str:
    """Why a row says little about the card, or an empty string."""
    rule = source.get("distrust")
    applies = rule and all(settings.get(name) in values for name, values in rule["when"].items())
    return str(source["distrust"]["why"]) if applies else ""


def step_of(launch: Launch, conditions: Row) -> Row:
    path = (FOLDER / "kernels" / launch.file).relative_to(ROOT).as_posix()
    return {"load": [path, launch.kernel, {}], "predict": conditions | launch.options}


def prepared(row: Row) -> Row:
    settings = dict(item.split("=") for item in row["parameters"].split(";"))
    source, family = SOURCES[row["source_key"]], family_of(row["kernel_key"])
    conditions = source["conditions"] | source.get("conditions_by_kernel", {}).get(row["kernel_key"], {})
    if "sm_clock_mhz" in settings:
        conditions["clock_mhz"] = int(settings["sm_clock_mhz"])
    steps = [launches.zero_fill(settings)] if source.get("zeroes_output") else []
    steps += family.launches_of(row["kernel_key"], settings, row["source_key"])
    return row | {
        "card": CARDS[row["device"]],
        "launches": [step_of(launch, conditions) for launch in steps],
        "family": family.name,
        "published_seconds": seconds_of(float(row["value"]), row["unit"], settings),
        "distrusted": distrust_of(source, settings | {"kernel": row["kernel_key"]}),
        "first_seconds": float(row["first_seconds"]) if row["first_seconds"] not in ("", PENDING) else None,
    }


def published_rows(group: str | None = None) -> list[Row]:
    """The rows of one of GROUPS, or all, each with its launches."""
    with MEASUREMENTS.open(newline="") as file:
        return [
            prepared(row) for row in csv.DictReader(file) if group is None or row["device"].startswith(GROUPS[group])
        ]


@cache
def kernel_of(path: str, name: str) -> rc.Kernel:
    return rc.load(ROOT / path, name)


def predictions_of(row: Row, **changes: Any) -> list[rc.Prediction]:
    """One per launch. `changes` replace rc.predict's keywords."""
    return [
        rc.predict(kernel_of(*step["load"][:2]), row["card"], **step["predict"] | changes) for step in row["launches"]
    ]


def plain_roofline_seconds(step: Row, prediction: rc.Prediction, card: str) -> float:
    """The flops at the datasheet's peak, or every buffer moved once at the datasheet's bandwidth."""
    buffers = re.findall(r"[fi](\d+)\[(\d+)\]", str(step["predict"]["args"]))
    memory = rc.roofline(card, bytes=sum(int(bits) // 8 * int(count) for bits, count in buffers))
    at_datasheet_clock = prediction.clock_mhz / memory.clock_mhz
    pipes = [pipe.seconds for pipe in prediction.roofline.pipes if pipe.name in ("fp16", "fp32", "fp64", "tensor")]
    return float(max(memory.seconds, max(pipes, default=0) * at_datasheet_clock))


def predicted(row: Row) -> Row:
    predictions = predictions_of(row)
    steps = zip(row["launches"], predictions, strict=True)
    return row | {
        "predicted_seconds": sum(prediction.seconds for prediction in predictions),
        "roofline_seconds": sum(plain_roofline_seconds(*step, row["card"]) for step in steps),
        "bottleneck": max(predictions, key=lambda prediction: prediction.seconds).bottleneck,
    }


def error_of(row: Row, model: str = "predicted") -> float:
    """Signed, of the "predicted" time, of the "first" that was predicted, or of the plain "roofline"."""
    return float(row[f"{model}_seconds"] / row["published_seconds"] - 1)


def record_first() -> None:
    """Fills in the first prediction of each row that asks for one. Commit the row and its launches before."""
    with MEASUREMENTS.open(newline="") as file:
        rows = list(csv.DictReader(file))
    for row in (row for row in rows if row["first_seconds"] == PENDING):
        row["first_seconds"] = f"{predicted(prepared(row))['predicted_seconds']:.4g}"
    with MEASUREMENTS.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    record_first()
