"""The precision to which numbers were written."""

import numpy as np
from numpy.typing import NDArray


def find_rounding_unit(numbers: NDArray[np.float64]) -> float:
    """The largest of 1, 0.1, 0.01 … of which every number is a multiple, or 0 below 1e-9."""
    numbers = numbers[np.abs(numbers) < 1e15]
    units = (10.0**-count for count in range(10) if (np.round(numbers, count) == numbers).all())
    return next(units, 0.0)
