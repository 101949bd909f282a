"""Number formats chosen by magnitude."""

import re
from typing import NamedTuple

import numpy as np

from sheetfit.formula import Values
from sheetfit.formula.values import Floats

SCIENTIFIC = "0.000E+00"
SHORT_SCIENTIFIC = "0.0#E+00"
DATE = "yyyy-mm-dd"
DATE_AND_TIME = f"{DATE} hh:mm"
INTEGER_FORMAT = "#,##0"
BILLIONS, TRILLIONS = '0.000,,," bn"', '0.000,,,," tn"'
FOUR_DECIMALS = "0.0000"
P_VALUE = '[<0.0001]"< 0.0001";0.0000'
TEXT = "@"


class MagnitudeFormat(NamedTuple):
    code: str
    # The minimum magnitude at which a single number gets this format.
    start: float
    # Between these magnitudes it shows three digits or more, in at most 12 characters.
    min_magnitude: float
    max_magnitude: float


MAGNITUDE_FORMATS = (
    MagnitudeFormat(SCIENTIFIC, 1e15, 1e15, np.inf),
    MagnitudeFormat(TRILLIONS, 1e12, 1e11, 1e15),
    MagnitudeFormat(BILLIONS, 1e9, 1e8, 1e12),
    MagnitudeFormat(INTEGER_FORMAT, 1e4, 1e2, 1e9),
    MagnitudeFormat("#,##0.00", 1e2, 1, 1e6),
    MagnitudeFormat("#,##0.0000", 1e-2, 1e-2, 1e4),
    MagnitudeFormat("0.000000", 1e-4, 1e-4, 1e3),
    MagnitudeFormat(SCIENTIFIC, 0, 0, 1e-4),
)


def choose_format(values: Values) -> str:
    """One format for computed numbers, chosen by their maximum magnitude."""
    return _find_magnitude_format(np.abs(values.select_numbers()).max(initial=0)).code


def choose_median_format(values: Values) -> str:
    """One format for a long column, chosen by the median because it may have outliers."""
    magnitudes = np.abs(values.select_numbers())
    return _find_magnitude_format(float(np.median(magnitudes)) if magnitudes.size else 0).code


def _find_magnitude_format(size: float) -> MagnitudeFormat:
    return next(candidate for candidate in MAGNITUDE_FORMATS if (size or 1) >= candidate.start)


def get_display_range(code: str, values: Values) -> MagnitudeFormat | None:
    """The magnitudes that the format `code` displays as nonzero within the column width."""
    for candidate in MAGNITUDE_FORMATS:
        if candidate.code == code and code != SCIENTIFIC:
            return candidate._replace(min_magnitude=candidate.min_magnitude / 100)
    if not re.fullmatch(r"[#,0.]+", code):
        return None
    max_magnitude = np.abs(values.select_numbers()).max(initial=1)
    return MagnitudeFormat(
        code, 0, 10.0 ** -len(code.partition(".")[2]), 10 ** (np.log10(max_magnitude) // 1 + 4)
    )


def choose_shared_format(numbers: Floats) -> MagnitudeFormat | None:
    """The format that displays the most `numbers`, preferring four digits, then few decimals."""
    fixed_formats = MAGNITUDE_FORMATS[1:-1]
    magnitudes = np.abs(numbers)
    magnitudes = magnitudes[
        (magnitudes >= fixed_formats[-1].min_magnitude)
        & (magnitudes < fixed_formats[0].max_magnitude)
    ]
    if not magnitudes.size:
        return None

    def count_displayable(band: MagnitudeFormat) -> list[int]:
        return [
            int(
                np.sum(
                    (magnitudes >= band.min_magnitude * factor) & (magnitudes < band.max_magnitude)
                )
            )
            for factor in (1, 10)
        ]

    first_index, last_index = (
        fixed_formats.index(_find_magnitude_format(magnitude))
        for magnitude in (magnitudes.max(), magnitudes.min())
    )
    return max(fixed_formats[first_index : last_index + 1], key=count_displayable)


def choose_data_format(values: Values) -> str:
    """One format for a column of data: the decimals that it has, and separators if large."""
    numbers = values.select_numbers()
    max_magnitude = np.abs(numbers).max(initial=0)
    if max_magnitude and not 1e-3 <= max_magnitude < 1e15:
        return SCIENTIFIC
    # An application saves 15 digits, which must not change the choice.
    exact_flags = (np.allclose(np.round(numbers, d), numbers, rtol=1e-13, atol=0) for d in range(5))
    decimals = next((d for d, is_exact in enumerate(exact_flags) if is_exact), None)
    if decimals not in (0, 1, 2) and compute_interdecile_range(numbers) >= 1000:
        decimals = 2
    if decimals is None:
        return choose_format(values)
    if max_magnitude < 1e4:
        # General never hides a decimal that is typed in later, and adds no separator to years.
        return "0." + "0" * decimals if decimals else "General"
    return INTEGER_FORMAT + ("." + "0" * decimals if decimals else "")


def compute_interdecile_range(numbers: Floats) -> float:
    """The 90th percentile minus the 10th, or 0 if `numbers` is empty."""
    return float(np.ptp(np.percentile(numbers, [10, 90]))) if numbers.size else 0


def choose_date_format(values: Values) -> str:
    return DATE_AND_TIME if (values.select_numbers() % 1).any() else DATE


def count_characters(values: Values, code: str) -> int:
    """The estimated length of the longest number in the format `code`."""
    max_magnitude = np.abs(values.select_numbers()).max(initial=0)
    if code in ("General", SCIENTIFIC, BILLIONS, TRILLIONS):
        return 10
    if code.startswith(DATE):
        return len(code)
    return len(f"{-max_magnitude:,.{len(code.partition('.')[2])}f}")
