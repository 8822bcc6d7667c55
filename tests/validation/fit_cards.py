"""Fits the device figures that no microbenchmark gives directly on published curves of bandwidth against occupancy."""

import numpy as np

import roofcast as rc

from . import curves
from .least_squares import Vector, fitted

QUEUES = ("dram.queue_cycles", "dram.write_drain_cycles", "dispatch.turnover_cycles")
# By the curves' name for the card. The L40's figures stand in sm_89.toml, and so serve the RTX 4090.
CARDS = {
    "A100-SXM4-80GB": ("a100", QUEUES),
    "L40": ("l40", QUEUES),
    "V100-PCIe": ("v100-pcie-32gb", QUEUES),
    "GH200": ("gh200", ("dram.copy_efficiency",)),
}
MOST_POINTS = 10  # of each curve


def fit_card(published_name: str, card: str, keys: tuple[str, ...], rounds: int) -> None:
    sweeps = [sweep for sweep in curves.SWEEPS["A100"] if sweep.file == "bandwidth-occupancy-dram"]
    lines = [(sweep.curve, curves.published_points(sweep._replace(device=published_name))) for sweep in sweeps]
    points = [(curve, row) for curve, rows in lines for row in rows[:: -(-len(rows) // MOST_POINTS)]]

    def errors_of(values: Vector) -> Vector:
        device = rc.device(card).with_figures(dict(zip(keys, values.tolist(), strict=True)))
        return np.log([row[curve.y] / curve.predict(device, row) for curve, row in points])

    stated = {figure.key: figure.value for figure in rc.device(card).figures}
    before = np.array([stated[key] for key in keys], dtype=np.float64)
    values = fitted(errors_of, before, np.ones(len(points)), rounds)
    errors = errors_of(values)
    print(f"\n{card}: mean error {np.abs(errors_of(before)).mean():.1%}, and fitted {np.abs(errors).mean():.1%}")
    for key, was, value in zip(keys, before, values, strict=True):
        print(f"  {key:<26}{was:8g}{value:8g}")


def fit_cards(rounds: int) -> None:
    if curves.data_folder("published/curves") is None:
        print("\nSkipped the cards' fitted figures, because ROOFCAST_DATA is not set.")
        return
    for published_name, (card, keys) in CARDS.items():
        fit_card(published_name, card, keys, rounds)
