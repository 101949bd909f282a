"""Detects a summary statistic typed below the observations on Data."""

from collections.abc import Sequence
from functools import reduce
from operator import add

from sheetfit.core.guard import Guard
from sheetfit.core.intermediates import ErrorRule, IntermediateSheet
from sheetfit.formula import (
    ABS,
    AND,
    IFERROR,
    INDEX,
    MATCH,
    MAX,
    OR,
    ROUND,
    SQRT,
    SUMPRODUCT,
    Cells,
    Expr,
    compute_maximum,
    compute_minimum,
)

# Enough for a mean, a standard deviation, a standard error, a count and a sum.
_TESTED_ROW_COUNT = 5
_MIN_SUMMARIZED_COUNT = 3
_MAX_DECIMAL_COUNT = 6
# A rounded statistic must be this close, in standard deviations, or many real rows would match.
_MAX_ROUNDING_ERROR = 0.02
_MESSAGE = (
    "A row at the foot of Data is the sum or the mean of those above it, or their standard "
    "deviation: type skip as its split or, if it is data, train."
)


def build_summary_row_problem(
    intermediates: IntermediateSheet,
    numbers: Cells,
    is_unmarked: Expr,
    is_scored: Expr,
    has_unmarked: Expr,
    columns: Sequence[Cells],
) -> ErrorRule:
    """Only rows with no split are tested. `has_unmarked` is a quick test for any."""
    unmarked = Guard(
        intermediates.add("Some rows have no split", has_unmarked, "rows_are_unmarked"),
        intermediates,
    )
    results: list[Cells] = []
    candidates = is_unmarked * numbers
    for _ in range(_TESTED_ROW_COUNT):
        row = unmarked.add_intermediate("The next of them, from the foot", MAX(candidates))
        candidates = is_unmarked * (numbers < row) * numbers
        exists = unmarked.add_condition("… if there is one", row > 0)
        # Its formula covers skipped rows too, but not a statistic that is skipped just above it.
        last = exists.add_intermediate(
            "… the last scored row above it", MAX(is_scored * (numbers < row) * numbers)
        )
        results.append(_match_statistics(exists, numbers, row, 1 * (numbers <= last), columns))
    return "Problem so far: a summary row", OR(*results), _MESSAGE


def _match_statistics(
    guard: Guard, numbers: Cells, row: Cells, mask: Expr, columns: Sequence[Cells]
) -> Cells:
    """Whether `row` holds a statistic of the rows in `mask`, in every column."""
    for column in columns:
        value = guard.add_intermediate("… its value", INDEX(column, MATCH(row, numbers)))
        # Text compares greater than any number.
        count = guard.add_intermediate("… the count above it", SUMPRODUCT(mask * (column < 1e300)))
        total = guard.add_intermediate("… their sum", IFERROR(SUMPRODUCT(mask, column), 0))
        squares = compute_maximum(0, SUMPRODUCT(mask, column, column) - total**2 / count)
        spread = guard.add_intermediate("… their SD", IFERROR(SQRT(squares / (count - 1)), 0))
        statistics = (
            total,
            total / count,
            spread,
            spread * SQRT(1 - 1 / count),
            spread / SQRT(count),
        )
        gap = compute_minimum(*(ABS(value - statistic) for statistic in statistics))
        decimals = reduce(
            add, (1 * (ROUND(value, item) != value) for item in range(_MAX_DECIMAL_COUNT))
        )
        rounding = compute_minimum(0.5 / 10**decimals, _MAX_ROUNDING_ERROR * spread)
        is_match = AND(count >= _MIN_SUMMARIZED_COUNT, gap < rounding + 1e-9 * ABS(value))
        guard = guard.add_condition(
            "… and whether it is a statistic of them", IFERROR(is_match, False)
        )
    return guard.is_valid
