"""Comparing and checking predictions."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from . import _core
from ._checks import Path, finite_number, flag, native_text
from ._columns import is_array
from ._core import Error
from ._job import JobTotal
from ._prediction import Prediction
from ._result import Result, TimedResult
from .parts import Finding, Side

Timed = Prediction | JobTotal | Path
"""A prediction, a job's total, or the path of one that was saved as JSON."""


class Comparison(Result):
    """Results side by side: which is fastest, what moved and why."""

    fastest: str | None
    """The label of the fastest; one with a warning only if all have one. It is None if every run failed."""
    too_close: bool
    """Whether no winner can be named, since the lead is within the model's error or a time is in doubt."""
    margin: float
    """The ratio of the best two times that the model's error could explain."""
    verdict: str
    """The answer in a sentence."""
    warnings: list[str]
    """What puts a time in doubt, after the labels of the results that it concerns."""
    results: list[Side]
    """In the order given."""
    reasons: list[str]
    """What moved between the first result and each other one."""

    _main_table = "results"


class Check(Result):
    """What a check found. It is true if it passed."""

    passed: bool
    """Whether every finding passed."""
    device: str
    """The card's short name."""
    findings: list[Finding]
    """For each kernel and rule."""

    _main_table = "findings"

    def __bool__(self) -> bool:
        return self.passed


def compare(*results: Timed | Iterable[Timed] | Mapping[str, Timed]) -> Comparison:
    """Puts predictions or job totals side by side, each against the first.

    Args:
        results: Two or more, or one list of them, or a dictionary by label. A path is that of a result saved as JSON.
    """
    first: Any = results[0] if len(results) == 1 else None
    if isinstance(first, Mapping):
        return Comparison(
            _core.compare([(native_text(str(label), "a label"), _outcome(result)) for label, result in first.items()])
        )
    listed: Iterable[Any] = first if is_array(first) else results
    return Comparison(_core.compare([(b"", _outcome(result)) for result in listed]))


def check(
    result: Timed,
    *,
    allow_warnings: bool = False,
    allow_spills: bool = False,
    min_occupancy: float | None = None,
    min_coalescing: float | None = None,
    baseline: Timed | None = None,
    max_slowdown: float = 5,
) -> Check:
    """Checks a prediction or a job for a failure, warnings, spills, low occupancy, poor coalescing and a slowdown.

    Args:
        result: What `predict` or `predict_job` returned.
        allow_warnings: Whether a time that is in doubt passes. A run that failed never does.
        allow_spills: Whether register spills pass.
        min_occupancy: In percent. By default 25, and a lower one passes unless latency is the bottleneck.
        min_coalescing: The sectors that global accesses need, in percent of those that they touch. By default 50,
            and less passes if L1 makes up for it.
        baseline: An earlier result on the same card, or the path of one saved as JSON.
        max_slowdown: Against the baseline, in percent.
    """
    report = _core.check(
        _outcome(result),
        flag(allow_warnings, "allow_warnings"),
        flag(allow_spills, "allow_spills"),
        None if min_occupancy is None else finite_number(min_occupancy, "min_occupancy"),
        None if min_coalescing is None else finite_number(min_coalescing, "min_coalescing"),
        finite_number(max_slowdown, "max_slowdown"),
        None if baseline is None else _outcome(baseline),
    )
    return Check(report)


def _outcome(result: object) -> _core.Outcome:
    if isinstance(result, TimedResult):
        return result._outcome
    if isinstance(result, (str, os.PathLike)):
        return _core.read_outcome(native_text(result, "a saved result"))
    raise Error(f"expected a prediction, a job's total or the path of a saved one, not a {type(result).__name__}")
