"""Compares the times of library calls with measurements, and fits their costs."""

import argparse
import csv
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import roofcast as rc
from roofcast import _core
from roofcast._library import native_fields

from .batch import BLIND, DEVELOPMENT, LITERATURE, ROOT, Row, read_rows
from .outcomes import grouped

Array = NDArray[np.float64]

FITTED_ON, HELD_OUT = DEVELOPMENT / "library", BLIND / "library"
COSTS = ROOT / "cpp/roofcast/library/costs.cpp"
NUMBER = re.compile(r"\d+\.\d+(?:e-?\d+)?")
KINDS = ("gemm", "convolution", "attention", "vector")
NOT_FIELDS = ("set", "seconds", "cold_seconds", "kind", "device", "source", "submission", "cache")
CARD = "h100-sxm"

# Two H100s differed by 0.2 µs a call on the same 240 products. The fit aims between them.
SHIFT_SECONDS = {"development": 1e-7, "first card": -1e-7}
TYPICAL_ERROR = 0.05  # larger errors count by their size, not its square
LONG_CALL_WEIGHT = 0.2  # the power of its time by which a call counts, since long calls decide a program's total
STEP = 0.02  # in a cost's logarithm
# By a cost's name. Narrow loads hold an H100 back, and its data cannot tell that from idle tensor cores, a busy L2 or
# poor overlap. Blaming those would wrongly slow a card that has less of them.
RANGES = {
    r"(unaligned|first_layer).*pipe_share": (0.9, 1),
    r"(unaligned|first_layer).*sharing_sms": (1, np.inf),
    r"unaligned_halves.overlap_loss": (1e-3, 0.1),
    r"unaligned_halves.dram_share": (0.75, 1),
    r"_(share|exposure)$": (1e-3, 1),
    r"": (1e-3, np.inf),
}
RESTRAINT = 0.5  # against moving a cost that few calls depend on


def measured_rows(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        return [row | {"seconds": float(row["seconds"])} for row in csv.DictReader(file)]


def h100_rows(kind: str, *sets: str) -> list[Row]:
    rows = (row for folder in (FITTED_ON, HELD_OUT) for row in measured_rows(folder / f"h100-{kind}.csv"))
    return [row | {"kind": kind} for row in rows if row["set"] in sets]


def published_rows() -> list[Row]:
    return measured_rows(LITERATURE / "cublas.csv")


def fields_of(row: Row) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name not in NOT_FIELDS}


def errors_of(rows: list[Row]) -> Array:
    """Signed."""
    cards = {name: rc.device(name) for name in {row.get("device", CARD) for row in rows}}

    def seconds(row: Row) -> float:
        conditions = {name: row[name] for name in ("submission", "cache") if name in row}
        card = cards[row.get("device", CARD)]
        return rc.library_call(card, row.get("kind", "gemm"), **conditions, **fields_of(row)).seconds

    return np.array([seconds(row) / row["seconds"] - 1 for row in rows])


def summary(errors: Array) -> str:
    sizes = np.abs(errors)
    return (
        f"{len(errors):5} calls: mean {sizes.mean():6.1%}, median {np.median(sizes):6.1%}, "
        f"90th percentile {np.quantile(sizes, 0.9):6.1%}, bias {np.median(errors):+6.1%}"
    )


def card_of(row: Row) -> str:
    return str(row["device"]).partition("-")[0]


def figures(_: argparse.Namespace) -> None:
    """print the errors on the H100, and against published times"""
    for kind in KINDS:
        for title, sets in {"fitted on": SHIFT_SECONDS, "held out": ["held out"]}.items():
            print(f"{kind + ', ' + title:<32}", summary(errors_of(h100_rows(kind, *sets))))
    for dtype, rows in grouped(h100_rows("gemm", "other types"), lambda row: row["dtype"]).items():
        print(f"{'gemm, held out, ' + dtype:<32}", summary(errors_of(rows)))
    published = published_rows()
    for title, rows in (
        grouped(published, card_of) | grouped(published, lambda row: f"{card_of(row)}, {row['source']}")
    ).items():
        print(f"{title:<32}", summary(errors_of(rows)))


def network_errors(python: str) -> Iterator[tuple[str, float]]:
    for row in measured_rows(HELD_OUT / "h100-networks.csv"):
        total = rc.run([python, HELD_OUT / "networks.py", row["network"]], CARD, advice=False)
        if total.exit_status != 0 or total.uncounted:
            raise rc.Error(f"{row['network']} {total.ending}, with {len(total.uncounted)} uncounted calls")
        yield row["network"], sum(call.seconds for call in total.library_calls) / row["seconds"] - 1


def networks(options: argparse.Namespace) -> None:
    """run whole networks with no GPU, and print the error of their time in the libraries"""
    for name, error in network_errors(options.python):
        print(f"{name:<32}{error:+6.1%}", flush=True)


def cost_lines(names: list[str]) -> Iterator[range]:
    """The places among all costs of the numbers on each line that holds one of the names."""
    start = 0
    for line in COSTS.read_text().splitlines():
        places = range(start, start := start + len(NUMBER.findall(line)))
        if places and any(name in line for name in names):
            yield places


class Misfit:
    """Logarithms of predicted over measured times, as a function of the costs' logarithms."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows, self.card = rows, _core.find_device(CARD)
        self.calls = _core.LibraryCalls([(row["kind"], native_fields(fields_of(row))) for row in rows])
        self.seconds = np.array([row["seconds"] + SHIFT_SECONDS[row["set"]] for row in rows])
        self.parts: dict[range, tuple[NDArray[np.intp], Misfit]] = {}

    def __call__(self, logs: Array) -> Array:
        return np.log(np.array(self.calls.seconds(self.card, np.exp(logs))) / self.seconds)

    def slopes(self, logs: Array, lines: list[range]) -> Array:
        """Most calls depend on few lines of costs, so each line's slopes are taken on those calls alone."""
        here, slopes = self(logs), np.zeros((len(self.rows), len(logs)))
        for line in lines:
            if line not in self.parts:
                uneven = np.isin(np.arange(len(logs)), line) * np.linspace(STEP, 2 * STEP, len(logs))
                moved = np.flatnonzero(self(logs - uneven) != here)
                self.parts[line] = moved, Misfit([self.rows[index] for index in moved])
            moved, part = self.parts[line]
            for place in line:
                slopes[moved, place] = (here[moved] - part(logs - STEP * (np.arange(len(logs)) == place))) / STEP
        return slopes


def bounds() -> tuple[Array, Array]:
    """Of the costs' logarithms. A line's columns are the members of its structure in costs.hpp."""
    header = COSTS.with_suffix(".hpp").read_text()
    bodies = dict(re.findall(r"struct (\w+) \{(.*?)\};", header, re.DOTALL))

    def members(structure: str, prefix: str = "") -> Iterator[str]:
        for kind, name in re.findall(r"^  (\w+) (\w+);", bodies[structure], re.MULTILINE):
            yield from members(kind, f"{name}.") if kind in bodies else [prefix + name]

    def range_of(name: str) -> tuple[float, float]:
        return next(limits for pattern, limits in RANGES.items() if re.search(pattern, name))

    least, most = np.log([range_of(name) for name in members("Costs")]).T
    return least, most


def fit(options: argparse.Namespace) -> None:
    """fit the costs anew, starting from the present ones, and write them to costs.cpp"""
    misfit = Misfit([row for kind in KINDS for row in h100_rows(kind, *SHIFT_SECONDS)])
    least, most = bounds()
    logs = np.clip(np.log([float(number) for number in NUMBER.findall(COSTS.read_text())]), least, most)

    importance = (misfit.seconds / np.median(misfit.seconds)) ** LONG_CALL_WEIGHT

    def loss(trial: Array) -> float:
        return float(importance @ np.hypot(misfit(trial), TYPICAL_ERROR))

    for _ in range(options.rounds):
        errors, slopes = misfit(logs), misfit.slopes(logs, list(cost_lines(options.only)))
        weights = importance / np.hypot(errors, TYPICAL_ERROR)
        slopes[:, np.where(slopes.T @ (weights * errors) < 0, logs >= most, logs <= least)] = 0
        normal, gradient = slopes.T @ (weights[:, None] * slopes), slopes.T @ (weights * errors)
        steps = (np.linalg.solve(normal + RESTRAINT * more * np.eye(len(logs)), gradient) for more in (1, 10, 100))
        logs = min([logs, *(np.clip(logs - step, least, most) for step in steps)], key=loss)
        print(summary(np.expm1(misfit(logs))), flush=True)
    values = iter(np.exp(logs))
    COSTS.write_text(NUMBER.sub(lambda _: str(float(f"{next(values):.3g}")), COSTS.read_text()))


def store(options: argparse.Namespace) -> None:
    """add the calls that tests/validation/gpu/libraries.py measured to the files of their role"""
    calls = read_rows(options.file)
    for kind, held_out in itertools.product(KINDS, (False, True)):
        path = (HELD_OUT if held_out else FITTED_ON) / f"h100-{kind}.csv"
        with path.open() as file:
            columns = file.readline().strip().split(",")
        with path.open("a", newline="") as file:
            writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
            for call in (call for call in calls if (call["kind"], call["held_out"]) == (kind, held_out)):
                flags = {name: str(value).lower() for name, value in call.items() if isinstance(value, bool)}
                times = {"seconds": f"{call['seconds']:.4g}", "cold_seconds": f"{call['cold_kernel_seconds']:.4g}"}
                writer.writerow(call | flags | times | {"set": "held out" if call["held_out"] else "development"})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.validation.libraries", description=__doc__)
    parser.set_defaults(run=figures)
    commands, parsers = parser.add_subparsers(), {}
    for command in (figures, networks, fit, store):
        parsers[command] = commands.add_parser(command.__name__, help=command.__doc__)
        parsers[command].set_defaults(run=command)
    parsers[fit].add_argument("--rounds", type=int, default=8)
    parsers[fit].add_argument("--only", nargs="+", default=[""], help="only the costs whose names hold these words")
    parsers[networks].add_argument("python", help="one that has PyTorch's CUDA build")
    parsers[store].add_argument("file", type=Path)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
