"""Fits positive constants to measurements, robustly. Every fit of the project's constants goes through here."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import approx_fprime, least_squares

Vector = NDArray[np.float64]
Errors = Callable[[Vector], Vector]
"""From the constants to the logarithm of predicted over measured, for each measurement."""

PROBE = 0.03  # A constant's logarithm is moved by this much to find its effect, which steps over the model's kinks.
NOISE = 0.03  # Errors below this count by their square, and larger ones by their size.
RESTRAINT = 0.1  # Moving a constant by a factor of e counts as one error of this size, which holds the idle ones still.


def effects(errors_of: Errors, values: Vector) -> Vector:
    """One row per measurement and one column per constant: the derivative of the one's logarithm by the other's."""
    return np.atleast_2d(approx_fprime(np.log(values), lambda logs: errors_of(np.exp(logs)), PROBE))


def misfit(weighted_errors: Vector) -> float:
    """What `fitted` makes least, for weights whose mean is 1. It is close to the sum of the errors' sizes."""
    return float(np.hypot(weighted_errors, NOISE).sum())


def fitted(
    errors_of: Errors,
    start: Vector,
    weights: Vector,
    rounds: int,
    bounds: tuple[ArrayLike, ArrayLike] = (1e-9, np.inf),
    depends: NDArray[np.bool_] | None = None,
) -> Vector:
    """The constants, to three digits, after at most `rounds` steps.

    `depends` tells which measurement each constant can move. Constants that share none are then probed together.
    """
    start = np.clip(start, *bounds)

    # SciPy's probes are relative, so each unknown is 1 at the start, plus the logarithm of the constant's change.
    def residuals(unknowns: Vector) -> Vector:
        errors = errors_of(start * np.exp(unknowns - 1))
        return np.concatenate([errors * weights / weights.mean(), RESTRAINT * (unknowns - 1)])

    solution = least_squares(
        residuals,
        np.ones(len(start)),
        bounds=tuple(1 + np.log(np.divide(bound, start)) for bound in bounds),
        loss="soft_l1",
        f_scale=NOISE,
        diff_step=PROBE,
        jac_sparsity=None if depends is None else np.vstack([depends, np.eye(len(start))]),
        max_nfev=rounds + 1,
    )
    return np.array([float(f"{value:.3g}") for value in start * np.exp(solution.x - 1)])
