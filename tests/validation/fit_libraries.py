"""Fits the costs of the libraries' kernels, and drops those that the fit does not need."""

import itertools
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roofcast import _core

from .batch import ROOT
from .least_squares import Vector, fitted, misfit
from .outcomes import grouped

Costs = dict[str, float]

PATH = ROOT / "models/library-costs.toml"
HEADING = """\
# The kernels of NVIDIA's libraries cost this much beyond a card's own figures. library/costs.hpp explains each key.
# A family that leaves a key out takes that of its group, such as [product], and else the default in that header.
# `python -m tests.validation.libraries fit` writes this file, from the calls in tests/validation/development/library.
format = 1
"""
# These costs are fitted on the H200, and all others on the H100.
OF_THE_H200 = r"complex_tf32|gelu|fourier|sparse|csr_|coo_|random"
LONG_CALL_WEIGHT = 0.2  # A call counts by this power of its time, since long calls decide a program's total.
LEAST_WORTH = 0.1  # A cost stays if it saves this much error, added up over the calls: 1% on each of ten, say.
# The first pattern that a key matches gives its range. Narrow loads hold an H100 back, and its data cannot tell that
# from idle tensor cores or poor overlap. Blaming those would wrongly slow a card that has less of them.
RANGES = {
    r"(unaligned|first_layer).*pipe_share": (0.9, 1),
    r"unaligned_halves.overlap_exponent": (7, 32),
    r"unaligned_halves.dram_share": (0.75, 1),
    r"overlap_exponent": (1, 32),
    r"sharing_sms": (1, 32),
    r"_(share|exposure)$": (1e-3, 1),
    r"": (1e-3, np.inf),
}


def range_of(key: str) -> tuple[float, float]:
    return next(limits for pattern, limits in RANGES.items() if re.search(pattern, key))


def costs_in(table: dict[str, Any], prefix: str = "") -> Costs:
    costs: Costs = {}
    for name, value in table.items():
        costs |= costs_in(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return costs


def stored_costs() -> Costs:
    import tomllib  # It came with Python 3.11, and only the fit needs it.

    return {key: value for key, value in costs_in(tomllib.loads(PATH.read_text())).items() if key != "format"}


def costs_text(costs: Costs) -> str:
    sections = grouped(costs, lambda key: key.rpartition(".")[0])
    return HEADING + "".join(
        f"\n[{section}]\n" + "".join(f"{key.rpartition('.')[2]} = {costs[key]:g}\n" for key in keys)
        for section, keys in sections.items()
    )


class Calibration:
    """Measured calls, which are timed again and again under other costs."""

    def __init__(self, card: str, calls: list[tuple[str, list[tuple[bytes, bytes]]]], seconds: Vector) -> None:
        self.card, self.calls, self.seconds = _core.find_device(card), _core.LibraryCalls(calls), seconds
        self.weights, self._given = seconds**LONG_CALL_WEIGHT, (card, calls)
        self.others = {
            key: cost for key, cost in stored_costs().items() if bool(re.search(OF_THE_H200, key)) != (card == "h200")
        }

    def errors(self, costs: Costs) -> Vector:
        return np.log(np.array(self.calls.seconds(self.card, self.others | costs)) / self.seconds)

    def part(self, chosen: NDArray[np.bool_]) -> "Calibration":
        card, calls = self._given
        return Calibration(card, list(itertools.compress(calls, chosen)), self.seconds[chosen])

    def depends(self, costs: Costs) -> NDArray[np.bool_]:
        """Which calls each cost can move: those that move when its whole section does."""
        here, moved = self.errors(costs), {}
        for keys in grouped(costs, lambda key: key.rpartition(".")[0]).values():
            changed = {
                key: costs[key] * factor for key, factor in zip(keys, np.linspace(0.7, 0.9, len(keys)), strict=True)
            }
            moved |= dict.fromkeys(keys, self.errors(costs | changed) != here)
        return np.stack([moved[key] for key in costs], axis=1)

    def fitted(self, costs: Costs, rounds: int) -> Costs:
        def errors_of(values: Vector) -> Vector:
            return self.errors(dict(zip(costs, values.tolist(), strict=True)))

        least, most = np.array([range_of(key) for key in costs]).T
        values = fitted(
            errors_of, np.array([*costs.values()], float), self.weights, rounds, (least, most), self.depends(costs)
        )
        return dict(zip(costs, values.tolist(), strict=True))

    def pruned(self, costs: Costs) -> Costs:
        """Drops one cost after another, wherever what then stands in for it does nearly as well."""
        depends = dict(zip(costs, self.depends(costs).T, strict=True))
        sections = grouped(costs, lambda key: key.rpartition(".")[0]).values()
        mean_weight = self.weights.mean()
        # A group's costs come last, when it is known which families fall back on them.
        for keys in sorted(sections, key=lambda keys: -keys[0].count(".")):
            part = self.part(depends[keys[0]]) if keys[0].count(".") > 1 else self
            present = misfit(part.errors(costs) * part.weights / mean_weight)
            for key in keys:
                fewer = {other: value for other, value in costs.items() if other != key}
                if (without := misfit(part.errors(fewer) * part.weights / mean_weight)) < present + LEAST_WORTH:
                    costs, present = fewer, without
        return costs


def refit(calibration: Calibration, rounds: int, prune: bool) -> None:
    stored, others = stored_costs(), calibration.others

    def store(costs: Costs) -> None:
        PATH.write_text(costs_text({key: (others | costs)[key] for key in stored if key in others | costs}))

    store(costs := calibration.fitted({key: cost for key, cost in stored.items() if key not in others}, rounds))
    if prune:
        store(costs := calibration.fitted(calibration.pruned(costs), rounds))
    bounded = [key for key, value in costs.items() if np.isclose(value, range_of(key), rtol=0.01).any()]
    print(
        f"{len(costs)} costs: mean error {np.abs(np.expm1(calibration.errors(costs))).mean():.1%}. Rebuild to use them."
    )
    print(f"{len(bounded)} lie on a bound:", ", ".join(bounded))
