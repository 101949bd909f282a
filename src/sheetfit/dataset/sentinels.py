"""Finds codes such as −999 that stand for a missing value."""

import numpy as np
from numpy.typing import NDArray

_NINES = [
    float("9" * digit_count + fraction)
    for digit_count in range(2, 10)
    for fraction in ("", ".9", ".99")
]
# Surveys put codes such as 998 and 888 beside 999.
_RELATED_CODES = [
    float(digits)
    for digit_count in range(2, 10)
    for digits in (
        *("9" * (digit_count - 1) + last for last in "678"),
        "8" * digit_count,
        "7" * digit_count,
    )
]
# How far from the other values a code lies, in multiples of their range.
_NEGATIVE_NINES_GAP, _NEGATIVE_GAP, _POSITIVE_GAP = 0.1, 2, 8


def _list_codes(magnitudes: list[float]) -> list[float]:
    """A positive code has three digits or more, as 99 is too often a real age, score or price."""
    codes = np.array(
        [
            *(-magnitude for magnitude in magnitudes),
            *(magnitude for magnitude in magnitudes if magnitude > 100),
        ]
    )
    # A frame of 32-bit floats holds only the first seven digits.
    return [*codes.tolist(), *codes.astype(np.float32).tolist()]


_NINES_CODES, _ALL_CODES = _list_codes(_NINES), _list_codes(_NINES + _RELATED_CODES)


def find_sentinels(numbers: NDArray[np.float64]) -> list[float]:
    """The codes that are far from every other value, if they recur and one is a run of nines."""
    valid_values = numbers[np.isfinite(numbers)]
    if not valid_values.size or not {valid_values.min(), valid_values.max()} & set(_ALL_CODES):
        return []
    is_code = np.isin(valid_values, _ALL_CODES)
    regular_values = valid_values[~is_code]
    if not regular_values.size or (low := regular_values.min()) == (high := regular_values.max()):
        return []
    values, counts = np.unique(valid_values[is_code], return_counts=True)
    is_nines = np.isin(values, _NINES_CODES)
    gaps = np.where(is_nines & (values <= -999), _NEGATIVE_NINES_GAP, _NEGATIVE_GAP)
    # Where nothing else is negative, the sign alone identifies a code.
    lower_limits = 0 if low >= 0 else low - gaps * (high - low)
    is_far = (values < lower_limits) | (values > high + _POSITIVE_GAP * (high - low))
    if counts[is_far].sum() < 2 or not (is_far & is_nines).any():
        return []
    sentinels: list[float] = values[is_far].tolist()
    return sentinels
