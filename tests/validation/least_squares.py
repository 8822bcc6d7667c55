"""Fits positive constants to measurements, robustly and with few evaluations."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Errors = Callable[[Vector], Vector]
"""From the constants to the logarithm of predicted over measured, for each measurement."""

PROBE = 0.1  # by which each constant's logarithm is moved to find its effect
NOISE = 0.02  # errors below this count by their square, and larger ones by their size
STIFFNESS = 0.004  # the mean error that a step by a factor of e in one constant must gain
LONGEST_STEP = 0.4


def effects(errors_of: Errors, values: Vector, errors: Vector) -> Vector:
    """One row per measurement and one column per constant: the derivative of the one's logarithm by the other's."""
    moved = values * np.exp(PROBE * np.eye(len(values)))
    return np.stack([(errors_of(row) - errors) / PROBE for row in moved], axis=1)


def stepped(values: Vector, errors: Vector, slopes: Vector, weights: Vector) -> Vector:
    """The constants with the least weighted absolute error, if the slopes hold. By reweighted least squares."""
    step = np.zeros(len(values))
    for _ in range(30):
        pull = weights / weights.sum() / np.hypot(errors + slopes @ step, NOISE)
        normal = (slopes.T * pull) @ slopes + 2 * STIFFNESS * np.eye(len(values))
        step = np.linalg.solve(normal, -slopes.T @ (pull * errors)).astype(np.float64)
    return values * np.exp(np.clip(step, -LONGEST_STEP, LONGEST_STEP))


def fitted(errors_of: Errors, values: Vector, weights: Vector, rounds: int) -> tuple[Vector, Vector, Vector]:
    """The constants, their errors, and the last slopes. A step that makes the fit worse is shortened or dropped."""
    errors = errors_of(values)
    for _ in range(rounds):
        slopes = effects(errors_of, values, errors)
        factors = stepped(values, errors, slopes, weights) / values
        for length in (1, 0.5, 0.25):
            tried = np.array([float(f"{value:.3g}") for value in values * factors**length])
            if weights @ np.abs(left := errors_of(tried)) < weights @ np.abs(errors):
                values, errors = tried, left
                break
    return values, errors, slopes
