"""Recognizes columns that number or identify the rows. The order of the rows never matters."""

import re

import numpy as np

from sheetfit.readers.names import tokenize_header

from .columns import Column
from .leakage import compute_r_squared
from .time_order import has_time_header

# A header of only these words is that of a row number.
_COUNTER_TOKENS = frozenset(
    "# № id index idx row rownames rowname obs observation order no nr num number n° s sl sr sn "
    "serial seq sequence record rec case entry line item unnamed 0 lfd ลำดับ ลำดับที่ ที่ "
    "ردیف شماره".split()
)
# A header that ends in one of these may be a count too, as "room no" is.
_LABEL_TOKENS = frozenset("# no nr number num code serial ref phone account index row obs".split())
# Under these headers, 1, 2, 3 … is a measurement.
_MEASURE_PATTERN = re.compile(
    r"[txz]\d*|(time|second|minute|hour|day|week|month|quarter|year|period|age|dose|trial|step|"
    r"epoch|level|size|trend|generation|cycle|experience|distance|temperature)s?"
)
_MIN_ROW_COUNT = 10
# A measurement that should have this many pairs of equal values has none with probability e⁻⁵.
_MIN_EXPECTED_TIES = 5
_MIN_T_STATISTIC = 3.3
# Sparser than this, a column named NO or Index may be a measurement.
_MAX_MEAN_GAP = 20


def has_counter_header(name: str) -> bool:
    tokens = tokenize_header(name)
    return name == "column 1" or (set(tokens) <= _COUNTER_TOKENS and tokens not in (["s"], ["0"]))


def is_named_row_number(column: Column) -> bool:
    """Whether the header is one such as Order or No., or absent, over distinct integers."""
    if not (has_counter_header(column.name) and _has_distinct_integers(column)):
        return False
    # In a file with no header, the first column may be anything.
    valid_values = column.numbers[np.isfinite(column.numbers)]
    return column.name != "column 1" or bool(
        valid_values.max() < 10 * len(valid_values)
        and valid_values.min() < valid_values.max() / 4 + 1
    )


def is_row_number(column: Column, y: Column) -> bool:
    tokens, valid_values = tokenize_header(column.name), column.numbers[np.isfinite(column.numbers)]
    if is_named_row_number(column):
        return bool(
            np.ptp(valid_values) <= _MAX_MEAN_GAP * len(valid_values)
        ) or not _is_significant_predictor(column, y)
    is_measure = has_time_header(column.name) or any(map(_MEASURE_PATTERN.fullmatch, tokens))
    if is_measure or len(valid_values) < _MIN_ROW_COUNT or not _has_distinct_integers(column):
        return False
    steps = np.diff(np.unique(valid_values))
    starts_at_one = valid_values.min() <= 1 + 4 * (steps.mean() - 1)
    has_too_few_ties = len(valid_values) * (
        len(valid_values) - 1
    ) / 2 >= _MIN_EXPECTED_TIES * np.ptp(valid_values)
    is_counter = starts_at_one and steps.min() == 1 and has_too_few_ties
    # The evidence is weak here, so a column that clearly predicts y stays.
    return bool(is_counter or tokens[-1] in _LABEL_TOKENS) and not _is_significant_predictor(
        column, y
    )


def _has_distinct_integers(column: Column) -> bool:
    """A few duplicated rows are allowed."""
    valid_values = column.numbers[np.isfinite(column.numbers)]
    if (
        column.is_date
        or len(valid_values) < 3
        or valid_values.min() < 0
        or (valid_values % 1).any()
    ):
        return False
    return len(np.unique(valid_values)) >= 0.95 * len(valid_values)


def _is_significant_predictor(column: Column, y: Column) -> bool:
    r_squared = compute_r_squared(column.numbers, y.numbers)
    residual_df = int(np.isfinite(column.numbers + y.numbers).sum()) - 2
    return r_squared * residual_df > _MIN_T_STATISTIC**2 * (1 - r_squared)
