"""Guards accuracy in CI: a sample of each set that is quick to compile, the published rows and the tuning spaces."""

import json
from statistics import mean

from .batch import ROOT
from .curves import data_folder
from .figures import Figures, figures_of
from .others import space_figures
from .outcomes import grouped, predict_cases
from .published import GROUPS, error_of, predicted, published_rows
from .sets import Case, cases_of, set_names
from .spaces import PUBLISHED, UNSEEN, Space, measured_spaces, published_spaces

RECORDED = ROOT / "tests/validation/gate.json"
BUILDS_PER_SET = {"reference": 32, "triton": 8}
BUILDS_PER_BATCH = 6
CONFIGURATIONS_PER_SPACE = 600
OTHERS_SPACE = "others' space"  # the start of the figures that need ROOFCAST_DATA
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


def set_figures() -> Figures:
    for name in set_names():
        for what, value in figures_of(name, predict_cases(sample(name), counters=True)):
            yield f"{name}, {what}", value


def published_figures() -> Figures:
    for group in GROUPS:
        rows = [predicted(row) for row in published_rows(group) if not row["distrusted"]]
        for family, part in {"all": rows, **grouped(rows, lambda row: row["family"])}.items():
            yield f"published, {group}, {family}: mean error", mean(abs(error_of(row)) for row in part)


def space_losses(heading: str, space: Space) -> Figures:
    """On an even sample. A rank correlation is held as its distance from 1, so that lower is better for all."""
    chosen = sorted(sorted(range(len(space.seconds)), key=_scattered)[:CONFIGURATIONS_PER_SPACE])
    columns = {name: column[chosen] for name, column in space.columns.items()}
    for what, value in space_figures(space._replace(columns=columns, seconds=space.seconds[chosen])):
        yield (f"{heading}, {what} short of 1", 1 - value) if "correlation" in what else (f"{heading}, {what}", value)


def guarded_figures() -> dict[str, float]:
    figures = [*set_figures(), *published_figures()]
    for heading, spaces in (("space", measured_spaces()), (OTHERS_SPACE, published_spaces(PUBLISHED | UNSEEN))):
        figures += [figure for space in spaces for figure in space_losses(heading, space)]
    return {what: round(value, 4) for what, value in figures}


def regressions(figures: dict[str, float], recorded: dict[str, float]) -> list[str]:
    return [
        f"{what}: {figures[what]:.1%}, and was {was:.1%}" if what in figures else f"{what}: no longer measured"
        for what, was in recorded.items()
        if not figures.get(what, float("inf")) <= was * (1 + RELATIVE_SLACK) + ABSOLUTE_SLACK
    ]


def recorded_figures() -> tuple[dict[str, float], dict[str, float]]:
    """Those that can be worked out here, and those that cannot."""
    recorded = json.loads(RECORDED.read_text())
    has_data = data_folder("tuning-spaces") is not None
    absent = {what: value for what, value in recorded.items() if what.startswith(OTHERS_SPACE) and not has_data}
    return {what: value for what, value in recorded.items() if what not in absent}, absent


def check() -> list[str]:
    return regressions(guarded_figures(), recorded_figures()[0])


def record() -> None:
    RECORDED.write_text(json.dumps(guarded_figures() | recorded_figures()[1], indent=2) + "\n")
