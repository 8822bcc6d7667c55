"""Guards accuracy in CI, on a sample that is quick to compile."""

import json

from .batch import ROOT
from .figures import figures_of
from .outcomes import grouped, predict_cases
from .sets import Case, cases_of, set_names

RECORDED = ROOT / "validation/gate.json"
BUILDS_PER_SET = {"reference": 32, "triton": 8}
BUILDS_PER_BATCH = 9
GUARDED = ("mean error", "share off", "worst family")
RELATIVE_SLACK, ABSOLUTE_SLACK = 0.1, 0.005


def sample(name: str) -> list[Case]:
    """All launches of kernels that are taken from the families in turn, spread within each."""
    families = grouped(cases_of(name), lambda case: case.family)
    turns: dict[str, tuple[int, float]] = {}
    for position, family in enumerate(families.values()):
        builds = list(grouped(family, lambda case: case.build))
        for turn, index in enumerate(sorted(range(len(builds)), key=_scattered)):
            turns.setdefault(builds[index], (turn, _scattered(position)))
    chosen = sorted(turns, key=turns.__getitem__)[: BUILDS_PER_SET.get(name, BUILDS_PER_BATCH)]
    return [case for family in families.values() for case in family if case.build in chosen]


def _scattered(index: int) -> float:
    """Multiples of the golden ratio, modulo one, put any first few far apart."""
    return index * 0.6180339887 % 1


def sample_figures() -> dict[str, float]:
    return {
        f"{name}, {what}": round(value, 4)
        for name in set_names()
        for what, value in figures_of(name, predict_cases(sample(name), counters=True))
        if any(word in what for word in GUARDED)
    }


def regressions(figures: dict[str, float], recorded: dict[str, float]) -> list[str]:
    return [
        f"{what}: {figures[what]:.1%}, and was {was:.1%}" if what in figures else f"{what}: no longer measured"
        for what, was in recorded.items()
        if not figures.get(what, float("inf")) <= was * (1 + RELATIVE_SLACK) + ABSOLUTE_SLACK
    ]


def check() -> list[str]:
    return regressions(sample_figures(), json.loads(RECORDED.read_text()))


def record() -> None:
    RECORDED.write_text(json.dumps(sample_figures(), indent=2) + "\n")
