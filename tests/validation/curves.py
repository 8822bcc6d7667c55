"""Published microbenchmark curves beside roofcast's. The project holds a few points of each, and ROOFCAST_DATA all."""

import csv
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

import roofcast as rc

from . import curve_points as points
from .batch import ROOT, Row, read_rows, write_rows

MOST_POINTS = 40
KEPT_POINTS = 8
KEPT = ROOT / "tests/validation/literature/curve-points.jsonl"


class Curve(NamedTuple):
    title: str
    predict: Callable[[rc.Device, Row], float]
    x: Callable[[Row], float]
    x_label: str
    y: str  # the published column
    y_label: str
    wanted: Callable[[Row], bool] = lambda _: True
    cited_as: str = ""  # in the sources of the device figures that were read off it


class Sweep(NamedTuple):
    """One curve, as one source measured it on one card."""

    curve: Curve
    file: str
    device: str  # as the file names it
    card: str


def _occupancy(kernel: str) -> Curve:
    return Curve(
        f"DRAM against occupancy: {kernel}",
        points.occupancy_gb_s,
        lambda row: row["block_threads"] * row["blocks_per_sm"],
        "threads per SM",
        "bandwidth_gb_s",
        "GB/s",
        lambda row: row["kernel"] == kernel,
        "from the occupancy curve",
    )


def _against_footprint(title: str, predict: Callable[[rc.Device, Row], float], low_kib: int) -> Curve:
    return Curve(
        title,
        predict,
        lambda row: row["footprint_kib"],
        "footprint (KiB)",
        "bandwidth_gb_s",
        "GB/s",
        lambda row: row["footprint_kib"] >= low_kib,
    )


LATENCY = _against_footprint("Latency of a chase", points.chase_cycles, 4)._replace(
    y="latency_cycles", y_label="cycles", cited_as="latency curve"
)
L1_TO_L2 = _against_footprint("All SMs reread one buffer", points.reread_gb_s, 16)
L2_TO_DRAM = _against_footprint("Blocks share a footprint", points.share_gb_s, 2048)._replace(
    cited_as="footprint curve"
)
STRIDE = Curve(
    "L1 hits against stride",
    points.strided_bytes_per_cycle,
    lambda row: row["stride_elements"],
    "stride (floats)",
    "bytes_per_cycle",
    "bytes per cycle and SM",
    lambda row: row["element_bytes"] == 4 and 1 <= row["stride_elements"] <= 33,
)
ROOFLINE = Curve(
    "The measured roofline",
    points.intensity_gflop_s,
    lambda row: (2 + 2 * row["fma_per_element"]) / 8,
    "FLOP per byte",
    "gflop_s",
    "GFLOP/s",
    lambda row: row["fma_per_element"] in points.FMA_COUNTS,
    "intensity curve",
)


def _bandwidth_sweeps(device: str, card: str) -> list[Sweep]:
    return [
        Sweep(L1_TO_L2, "bandwidth-footprint-l1-l2", device, card),
        Sweep(L2_TO_DRAM, "bandwidth-footprint-l2-dram", device, card),
        *(Sweep(_occupancy(kernel), "bandwidth-occupancy-dram", device, card) for kernel in ("read", "init", "scale")),
    ]


# Only latency was published for the RTX 4090 itself. The L40 has its chip, and the A40 its L1.
SWEEPS = {
    "A100": [
        Sweep(LATENCY, "latency-footprint-full-cycle", "A100-SXM4-80GB", "a100"),
        *_bandwidth_sweeps("A100-SXM4-80GB", "a100"),
        Sweep(STRIDE, "bandwidth-stride-l1", "A100", "a100"),
        Sweep(ROOFLINE, "flops-intensity-fp32", "A100-SXM4-40GB", "a100-sxm4-40gb"),
    ],
    "RTX 4090": [
        Sweep(LATENCY, "latency-footprint-luo", "RTX-4090", "rtx4090"),
        *_bandwidth_sweeps("L40", "l40"),
        Sweep(STRIDE, "bandwidth-stride-l1", "A40", "a40"),
        Sweep(ROOFLINE, "flops-intensity-fp32", "L40", "l40"),
    ],
}


def data_folder(part: str) -> Path | None:
    """A folder of others' data, or None without ROOFCAST_DATA."""
    if not (root := os.environ.get("ROOFCAST_DATA")):
        return None
    if not (folder := Path(root, part)).is_dir():
        raise rc.Error(f"ROOFCAST_DATA is set, but there is no folder {folder}")
    return folder


def _number_or_text(text: str) -> float | str:
    with suppress(ValueError):
        return float(text)
    return text


def published_points(sweep: Sweep) -> list[Row]:
    """At most MOST_POINTS, evenly spread. Without ROOFCAST_DATA, those that the project holds."""
    if (folder := data_folder("published/curves")) is None:
        return [row for row in read_rows(KEPT) if (row["curve"], row["device"]) == (sweep.curve.title, sweep.device)]
    with (folder / f"{sweep.file}.csv").open(newline="") as file:
        rows = [{key: _number_or_text(text) for key, text in row.items()} for row in csv.DictReader(file)]
    rows = sorted((row for row in rows if row["device"] == sweep.device and sweep.curve.wanted(row)), key=sweep.curve.x)
    return rows[:: max(1, -(-len(rows) // MOST_POINTS))]


def compared(sweep: Sweep) -> list[Row]:
    """Each published point's `x`, `predicted`, `published` and `source_key`."""
    curve, card = sweep.curve, rc.device(sweep.card)
    return [
        {
            "x": curve.x(row),
            "predicted": curve.predict(card, row),
            "published": row[curve.y],
            "source_key": row["source_key"],
        }
        for row in published_points(sweep)
    ]


def keep_points() -> None:
    """Chooses the points that the project holds by their places along each curve, whatever their errors."""
    kept = []
    for sweep in (sweep for sweeps in SWEEPS.values() for sweep in sweeps):
        rows = published_points(sweep)
        places = np.unique(np.linspace(0, len(rows) - 1, KEPT_POINTS).round().astype(int))
        kept += [
            {"curve": sweep.curve.title} | {key: value for key, value in rows[place].items() if value != ""}
            for place in places
        ]
    write_rows(KEPT, kept)


def mean_error(rows: list[Row]) -> float:
    return float(mean(abs(row["predicted"] / row["published"] - 1) for row in rows))


def supplied_figures(sweep: Sweep) -> list[str]:
    """The card's figures that were read off such a curve, which therefore does not validate them."""
    cited_as = sweep.curve.cited_as
    return [figure.key for figure in rc.device(sweep.card).figures if cited_as and cited_as in figure.source]


if __name__ == "__main__":
    keep_points()
