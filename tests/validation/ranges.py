"""Writes models/error-ranges.toml, from which each prediction takes its likely range."""

from typing import NamedTuple

import numpy as np

from .batch import ROOT
from .figures import first_outcomes
from .outcomes import Outcome, grouped
from .programs import first_kernel_outcomes
from .sets import blind_sets, cases_of, set_names

PATH = ROOT / "models/error-ranges.toml"
BLIND_CARD = "h100-sxm"
# These development sets were predicted before they were measured, by a walk that counted as today's does.
PREDICTED_FIRST = ["apps-swin", "apps-cuda"]
LEAST_FAMILIES = 10  # the launches of one family err alike, so a few families would give too narrow a range
HEADING = """\
# Measured over predicted time, from the 10th to the 90th percentile, by card and bottleneck. Each family counts once.
# A bottleneck with few measurements takes the card's `all`. Written by `python -m tests.validation record`.
format = 1
"""


class Range(NamedTuple):
    low: float
    high: float
    launches: int
    basis: str


def blind_outcomes() -> list[Outcome]:
    """The predictions that were recorded before measuring. The H200 has few, so all of its own count."""
    first = {
        name: first_outcomes(name, [Outcome(case, card) for case in cases_of(name) for card in case.seconds])
        + first_kernel_outcomes(name)
        for name in set_names()
    }
    counted = PREDICTED_FIRST + blind_sets()
    return [o for name, outcomes in first.items() for o in outcomes if name in counted or o.card != BLIND_CARD]


def range_of(outcomes: list[Outcome], what: str) -> Range:
    families = grouped(outcomes, lambda outcome: outcome.case.family).values()
    pairs = sorted((o.measured / o.seconds, 1 / len(family)) for family in families for o in family if o.seconds)
    ratios, weights = np.array(pairs).T
    low, high = np.interp([0.1, 0.9], (weights.cumsum() - weights / 2) / weights.sum(), ratios)
    return Range(min(low, 1), max(high, 1), len(pairs), f"8 in 10 of {len(pairs)} {what}")


def blind_ranges(outcomes: list[Outcome]) -> dict[str, Range]:
    ranges = {"all": range_of(outcomes, "unseen H100 launches of all kinds")}
    for kind, alike in sorted(grouped(outcomes, lambda outcome: outcome.bottleneck).items()):
        if len({outcome.case.family for outcome in alike}) >= LEAST_FAMILIES:
            ranges[kind] = range_of(alike, "unseen H100 launches with this bottleneck")
    return ranges


def widened(own: Range, *others: Range) -> Range:
    low, high = min(one.low for one in (own, *others)), max(one.high for one in (own, *others))
    return Range(low, high, own.launches, f"{own.basis}, widened to hold 8 in 10 unseen H100 launches")


def ranges_text(outcomes: list[Outcome]) -> str:
    """The H100's outcomes must be blind. No other card's range is narrower than the H100's."""
    cards = grouped((outcome for outcome in outcomes if outcome.seconds), lambda outcome: outcome.card)
    blind = blind_ranges(cards.pop(BLIND_CARD))
    tables = {BLIND_CARD: blind}
    for card, on_card in cards.items():
        own = range_of(on_card, "launches on this card")
        tables[card] = {kind: widened(own, blind["all"], of_kind) for kind, of_kind in blind.items()}
    text = HEADING
    for card, ranges in tables.items():
        text += f"\n[{card}]\n"
        for kind, (low, high, launches, basis) in ranges.items():
            text += f'{kind} = {{ low = {low:.3f}, high = {high:.3f}, launches = {launches}, basis = "{basis}" }}\n'
    return text
