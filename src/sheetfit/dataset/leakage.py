"""Finds columns that are computed from the target."""

import numpy as np
from numpy.typing import NDArray

from .precision import find_rounding_unit

type Floats = NDArray[np.float64]

LEAKAGE_R_SQUARED = 0.999

_MIN_ROW_COUNT = 6
# A residual this small, relative to the range, is an error of arithmetic or of 32-bit storage.
_EXACT_TOLERANCE = 1e-7
# The minimum rows, and rounding units in the range, to attribute residuals to rounding.
_MIN_ROUNDED_ROW_COUNT, _MIN_UNIT_COUNT = 20, 200


def compute_r_squared(x: Floats, y: Floats) -> float:
    """R² over the rows where `x` and `y` are finite, or 0 if there is no variation."""
    is_complete = np.isfinite(x) & np.isfinite(y)
    x, y = x[is_complete], y[is_complete]
    if len(x) < _MIN_ROW_COUNT or not all(1e-100 < np.ptp(item) < 1e100 for item in (x, y)):
        return 0
    return float(np.corrcoef(x, y)[0, 1] ** 2)


def find_closest_relation(x: Floats, y: Floats) -> tuple[float, Floats, Floats]:
    """The highest R² between x and y, or either's logarithm, and the pair that has it."""
    is_complete = np.isfinite(x) & np.isfinite(y)
    x, y = x[is_complete], y[is_complete]
    pairs = [(x, y)]
    if (y > 0).all():
        pairs.append((x, np.log(y)))
    if (x > 0).all():
        pairs.append((np.log(x), y))
    return max(((compute_r_squared(*pair), *pair) for pair in pairs), key=lambda item: item[0])


def is_restatement(x: Floats, y: Floats) -> bool:
    """Whether x is a linear function of y, exactly or up to the rounding of x itself."""
    values = np.unique(x)
    steps = np.diff(values)
    # Evenly spaced values were chosen or counted, as doses and years are.
    if np.ptp(steps) <= 1e-9 * steps.max():
        return False
    centered_x, centered_y = x - x.mean(), y - y.mean()
    slope = centered_x @ centered_y / (centered_y @ centered_y)
    residuals = centered_x - slope * centered_y
    if np.abs(residuals).max() <= _EXACT_TOLERANCE * np.ptp(x):
        return True
    unit = find_rounding_unit(x)
    if len(values) < _MIN_ROUNDED_ROW_COUNT or not 0 < unit * _MIN_UNIT_COUNT <= np.ptp(x):
        return False
    # Rounding errors fill a band one unit wide, and none lies outside it. Noise has tails.
    if not 0.2 * unit < residuals.std() < 0.4 * unit:
        return False
    offsets = np.linspace(-1, 1, 201) * unit / np.ptp(y)
    return bool(min(np.ptp(residuals - offset * centered_y) for offset in offsets) <= 1.01 * unit)


def is_relabelling(x: Floats, y: Floats) -> bool:
    """Whether each class maps one-to-one to a value of x."""
    is_complete = np.isfinite(x) & np.isfinite(y)
    x, y = x[is_complete], y[is_complete]
    class_count = len(np.unique(y))
    return len(x) >= 10 and len(np.unique(x)) == class_count == len(np.unique(x + 1j * y))
