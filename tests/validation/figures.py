"""The figures that docs/accuracy.md states. Each is an error or a loss, so lower is better."""

from collections.abc import Iterator
from statistics import mean

import numpy as np

from .batch import read_rows
from .outcomes import Outcome, grouped, relative_error
from .sets import folder_of

Figures = Iterator[tuple[str, float]]

# The profiler counts some retries as wavefronts.
COUNT_TOLERANCES = dict.fromkeys(
    ("warp_instructions", "global_load_sectors", "global_store_sectors", "local_load_sectors"), 0.03
) | {"shared_load_wavefronts": 0.10}
# Below these, the traffic is mostly the profiler's own.
TRAFFIC_FLOORS = {"l2_read_sectors": 1e5, "l2_write_sectors": 1e5, "dram_read_bytes": 4e6}
COUNTERS = [*COUNT_TOLERANCES, *TRAFFIC_FLOORS]


def counter_errors(outcomes: list[Outcome], key: str) -> list[tuple[Outcome, float]]:
    profiled = [
        o for o in outcomes if o.card == "h100-sxm" and o.case.counters.get(key, 0) > TRAFFIC_FLOORS.get(key, 0)
    ]
    return [(o, relative_error(o.counters.get(key), o.case.counters[key])) for o in profiled]


def counter_figures(outcomes: list[Outcome]) -> Figures:
    for key in COUNTERS:
        if not (errors := [error for _, error in counter_errors(outcomes, key)]):
            continue
        if tolerance := COUNT_TOLERANCES.get(key):
            yield f"{key}: share off by over {tolerance:.0%}", mean(error > tolerance for error in errors)
        else:
            yield f"{key}: mean error", mean(errors)


def family_errors(outcomes: list[Outcome]) -> dict[str, float]:
    families = grouped(outcomes, lambda outcome: outcome.case.family)
    return {name: mean(outcome.error for outcome in family) for name, family in families.items()}


def time_figures(outcomes: list[Outcome]) -> Figures:
    errors = [outcome.error for outcome in outcomes]
    yield "time: mean error", mean(errors)
    yield "time: median error", float(np.median(errors))
    yield "time: 90th percentile", float(np.quantile(errors, 0.9))
    yield "time: worst family", max(family_errors(outcomes).values())
    languages = grouped(outcomes, lambda outcome: "Triton" if outcome.case.file_name.endswith(".ptx") else "CUDA")
    if len(languages) > 1:
        for language, part in languages.items():
            yield f"time: mean error of {language} kernels", mean(outcome.error for outcome in part)


def range_figures(outcomes: list[Outcome]) -> Figures:
    """A prediction without a range counts as outside it."""
    if any(outcome.likely_seconds for outcome in outcomes):
        inside = [o for o in outcomes if (ends := o.likely_seconds) and ends[0] <= o.measured <= ends[1]]
        yield "time: share outside its range", 1 - len(inside) / len(outcomes)


def ranking_figures(outcomes: list[Outcome], picks: int) -> Figures:
    """How far the fastest of the first picks falls short of the fastest launch of its space."""
    losses = []
    for space in grouped((o for o in outcomes if o.case.space), lambda o: f"{o.case.space} {o.card}").values():
        chosen = sorted(space, key=lambda outcome: outcome.seconds or np.inf)[:picks]
        losses.append(1 - min(o.measured for o in space) / min(o.measured for o in chosen))
    if losses:
        yield f"best of {picks} picks: mean loss", mean(losses)
        yield f"best of {picks} picks: worst loss", max(losses)


def figures_of(name: str, outcomes: list[Outcome]) -> Figures:
    yield from time_figures(outcomes)
    yield from ranking_figures(outcomes, 5 if name == "triton" else 3)
    yield from counter_figures(outcomes)


def first_outcomes(name: str, outcomes: list[Outcome]) -> list[Outcome]:
    """The predictions that were recorded before the batch was measured, if any were."""
    path = folder_of(name) / "predicted.jsonl"
    first = {(row["id"], row["card"]): row for row in read_rows(path)} if path.exists() else {}
    rows = ((outcome, first.get((outcome.case.id, outcome.card))) for outcome in outcomes)
    return [
        Outcome(outcome.case, outcome.card, row["seconds"], row["bottleneck"], {}, row.get("range"))
        for outcome, row in rows
        if row
    ]
