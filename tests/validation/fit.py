"""Fits the model's shape constants on the development sets. Each launch is walked once, and then only solved again."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

import roofcast as rc
from roofcast import _core
from roofcast._devices import native_device
from roofcast._launch import native_launch

from .batch import ROOT
from .figures import TRAFFIC_FLOORS
from .least_squares import Vector, effects, fitted
from .outcomes import grouped
from .sets import Case, cases_of

HEADER = ROOT / "cpp/roofcast/shape/shape.hpp"
MANUAL = ROOT / "docs/model.md"
CARD = "h100-sxm"
COUNTER_WEIGHT = 0.5  # of each counter against its time; they keep the caches' constants true to the traffic
# Two families pull it opposite ways, and the least mean error leaves one of them 65% off.
# Its value keeps both within 50%.
HELD = ["live_frame_share"]
MOST_CHANGE = 2  # One fit moves no constant by a larger factor.


class Launch(NamedTuple):
    set_name: str
    case: Case
    walk: _core.WalkedLaunch

    @property
    def counters(self) -> list[str]:
        return [key for key, floor in TRAFFIC_FLOORS.items() if self.case.counters.get(key, 0) > floor]

    def errors(self, constants: list[float]) -> list[float]:
        """That of the time, and then those of the counters. A count of almost nothing must not dominate."""
        cold = self.walk.cold_counters(constants) if self.counters else {}
        ratios = [max(0.1, cold[key] / self.case.counters[key]) for key in self.counters]
        return list(np.log([self.walk.seconds(constants) / self.case.seconds[CARD], *ratios]))


def walked(set_name: str) -> Iterator[Launch]:
    for same_code in grouped(cases_of(set_name), lambda case: case.build).values():
        first = same_code[0]
        kernel = rc.loads(first.source, first.kernel, first.defines, file_name=first.file_name)
        for case in same_code:
            yield Launch(set_name, case, _core.WalkedLaunch(kernel, native_device(CARD), native_launch(**case.launch)))


class Problem:
    """The measurements of some launches, in one vector. A family of n launches counts as the root of n."""

    def __init__(self, launches: list[Launch]) -> None:
        self.launches, self.names = launches, [name for name, _ in _core.shape_constants()]
        sizes = Counter((launch.set_name, launch.case.family) for launch in launches)
        rows = [(launch, key) for launch in launches for key in ("", *launch.counters)]
        self.sets = np.array([launch.set_name for launch, _ in rows])
        self.is_time = np.array([not key for _, key in rows])
        self.weights = np.array([sizes[launch.set_name, launch.case.family] ** -0.5 for launch, _ in rows])
        self.weights[~self.is_time] *= COUNTER_WEIGHT

    def errors(self, values: Vector) -> Vector:
        constants = values.tolist()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return np.concatenate(list(pool.map(lambda launch: launch.errors(constants), self.launches)))

    def time_error(self, errors: Vector, chosen: Vector | bool = True) -> float:
        return float(np.abs(np.expm1(errors[self.is_time & chosen])).mean())


def print_sets(problem: Problem, values: Vector, errors: Vector, slopes: Vector) -> None:
    """A set is left out by fitting again from the common fit, along its slopes, with no weight on that set."""

    def along_slopes(tried: Vector) -> Vector:
        return errors + slopes @ np.log(tried / values)

    print(f"\n{'mean error of times':<28}{'fitted':>8}{'left out':>10}")
    for name in dict.fromkeys(problem.sets):
        own = problem.sets == name
        alone = Problem([launch for launch in problem.launches if launch.set_name == name])
        left_out = alone.errors(fitted(along_slopes, values, problem.weights * ~own, rounds=20))
        print(f"{name:<28}{problem.time_error(errors, own):8.1%}{alone.time_error(left_out):10.1%}")


def print_constants(problem: Problem, before: Vector, values: Vector, slopes: Vector) -> None:
    print(f"\n{'constant':<28}{'was':>8}{'fitted':>8}   change of the times if it is a tenth larger: mean, largest")
    changes = np.abs(slopes[problem.is_time]) * np.log(1.1)
    for name, was, value, column in zip(problem.names, before, values, changes.T, strict=True):
        print(f"{name:<28}{was:8.3g}{value:8.3g}{column.mean():9.2%}{column.max():8.1%}")


def with_constants(text: str, constants: dict[str, float]) -> str:
    """Replaces the values in the header's members, and in the manual's table."""
    for name, value in constants.items():
        text = re.sub(rf"(double {name} = |^\| `{name}` \| )[\d.]+", rf"\g<1>{value:g}", text, flags=re.MULTILINE)
    return text


def fit(set_names: list[str], rounds: int, write: bool) -> None:
    problem = Problem([launch for name in set_names for launch in walked(name)])
    before = np.array([value for _, value in _core.shape_constants()])
    held = np.isin(problem.names, HELD)

    def errors_of(tried: Vector) -> Vector:
        return problem.errors(np.where(held, before, tried))

    values = fitted(errors_of, before, problem.weights, rounds, (before / MOST_CHANGE, before * MOST_CHANGE))
    errors, slopes = errors_of(values), effects(errors_of, values)
    if len(set_names) > 1:
        print_sets(problem, values, errors, slopes)
    print_constants(problem, before, values, slopes)
    for path in (HEADER, MANUAL) if write else ():
        path.write_text(with_constants(path.read_text(), dict(zip(problem.names, values.tolist(), strict=True))))
