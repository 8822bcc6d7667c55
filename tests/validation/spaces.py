"""Tuning spaces that were measured in full, and the descriptions that rank them."""

import csv
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import roofcast as rc

from .batch import ROOT, Row, read_rows
from .curves import data_folder
from .outcomes import grouped
from .sets import CARDS, REFERENCE

UNSEEN = {"dedispersion_a100": "a100-pcie-40gb", "dedispersion_a4000": "rtx-a4000"}
PUBLISHED = {
    "gemm_a100": "a100-pcie-40gb",
    "gemm_rtx3090": "rtx3090",
    "gemm_rtx2080ti": "rtx2080ti",
    "convolution_a4000": "rtx-a4000",
}


class Space(NamedTuple):
    name: str
    description: str
    card: str
    params: Row
    columns: dict[str, NDArray[Any]]
    seconds: NDArray[np.float64]

    def sweep(self) -> rc.Sweep:
        kernel = rc.load(ROOT / f"models/kernels/{self.description}.toml")
        return rc.sweep(kernel, self.card, self.columns, params=self.params, progress=False)


def _columns(configurations: list[Row]) -> dict[str, NDArray[Any]]:
    return {key: np.array([int(row[key]) for row in configurations]) for key in configurations[0]}


def measured_spaces() -> list[Space]:
    """The project's own Triton product, on each problem and card."""
    spaces = []
    for short, card in CARDS.items():
        rows = read_rows(REFERENCE / f"measured/{short}-triton.jsonl")
        for problem, part in grouped(rows, lambda row: " × ".join(map(str, row["problem"]))).items():
            params = dict(zip("mnk", part[0]["problem"], strict=True))
            columns, seconds = _columns([row["config"] for row in part]), np.array([row["seconds"] for row in part])
            spaces.append(Space(f"{short.upper()}, {problem}", "triton_matmul", card, params, columns, seconds))
    return spaces


def published_spaces(cards: dict[str, str] = PUBLISHED) -> list[Space]:
    """Others' runs, less the configurations that failed. None without ROOFCAST_DATA."""
    if (folder := data_folder("tuning-spaces")) is None:
        return []
    spaces = []
    for name, card in cards.items():
        with (folder / f"{name}.csv").open(newline="") as file:
            rows = [row for row in csv.DictReader(file) if row.pop("status") == "ok"]
        seconds, description = np.array([float(row.pop("time_ms")) / 1e3 for row in rows]), name.split("_")[0]
        spaces.append(Space(f"{description}, {card}", description, card, {}, _columns(rows), seconds))
    return spaces
