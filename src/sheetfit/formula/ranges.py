"""Worksheet functions that reduce whole ranges to one number."""

from collections.abc import Callable
from functools import reduce
from operator import mul
from typing import Any

import numpy as np

from .axis_references import get_axis, is_one_cell
from .expression import Call, Expr, Operand, RenderContext, concatenate_text, to_expression
from .operators import OPERATORS
from .values import BLANK, ERROR, NUMBER, Floats, Values


def _apply_along_axis(
    compute: Callable[[Values], float], cells: Expr
) -> Callable[[Values], Values]:
    """Applies a function to a range, or to each of its rows or columns if `cells` has an axis."""
    axis = get_axis(cells)

    def reduce_values(values: Values) -> Values:
        if axis is None:
            return Values.from_numbers(compute(values))
        rows = values if axis else values.transpose()
        results = Values.from_numbers(
            [compute(rows[row_index]) for row_index in range(rows.shape[0])]
        )
        return results if axis else results.transpose()

    return reduce_values


def _wrap_error_propagation(function: Callable[..., Any]) -> Callable[..., float]:
    def compute(*arguments: Values) -> float:
        if any(values.has_kind(ERROR).any() for values in arguments):
            return np.nan
        with np.errstate(all="ignore"):
            return float(function(*arguments))

    return compute


def _define_aggregate(
    name: str, function: Callable[[Floats], Any], of_none: float
) -> Callable[[Expr], Expr]:
    """A function that ignores text, blanks and booleans."""

    @_wrap_error_propagation
    def compute_aggregate(values: Values) -> Any:
        numbers = values.select_numbers()
        return function(numbers) if numbers.size else of_none

    return lambda cells: Call(name, _apply_along_axis(compute_aggregate, cells), cells, ranges=[0])


SUM = _define_aggregate("SUM", np.sum, 0)
MIN = _define_aggregate("MIN", np.min, 0)
MAX = _define_aggregate("MAX", np.max, 0)
AVERAGE = _define_aggregate("AVERAGE", np.mean, np.nan)
VARP = _define_aggregate("VARP", np.var, np.nan)
STDEVP = _define_aggregate("STDEVP", np.std, np.nan)


def _define_pair_aggregate(name: str, function: Callable[..., Any]) -> Callable[[Expr, Expr], Expr]:
    """A function of the line through (x, y) pairs, ignoring pairs with a non-numeric cell."""

    @_wrap_error_propagation
    def compute_aggregate(y_cells: Values, x_cells: Values) -> Any:
        is_numeric_pair = y_cells.has_kind(NUMBER) & x_cells.has_kind(NUMBER)
        if not is_numeric_pair.any():
            return np.nan
        y, x = y_cells.numbers[is_numeric_pair], x_cells.numbers[is_numeric_pair]
        dx, dy = x - x.mean(), y - y.mean()
        return function(np.sum(dx * dy) / np.sum(dx * dx), y, x)

    return lambda y, x: Call(
        name, lambda *pair: Values.from_numbers(compute_aggregate(*pair)), y, x, ranges=[0, 1]
    )


SLOPE = _define_pair_aggregate("SLOPE", lambda slope, y, x: slope)
INTERCEPT = _define_pair_aggregate("INTERCEPT", lambda slope, y, x: y.mean() - slope * x.mean())
RSQ = _define_pair_aggregate("RSQ", lambda slope, y, x: slope**2 * x.var() / y.var())


def SUMPRODUCT(*factors: Expr) -> Expr:
    """Anything but a number counts as 0, booleans too: multiply a comparison by 1."""
    axis = get_axis(*factors)
    if any(map(is_one_cell, factors)):
        # Not every engine treats a single empty cell as 0, as all do within a range.
        factors = (reduce(mul, factors),)

    def compute(*arguments: Values) -> Values:
        with np.errstate(all="ignore"):
            # Vectors first, so that a grid is multiplied only once.
            product = reduce(
                np.multiply, sorted((values.addends for values in arguments), key=np.size)
            )
            # NumPy sums pairwise, and so accurately, only along the axis that is contiguous.
            product = np.asarray(product, order="C" if axis else "F")
            return Values.from_numbers(product.sum(axis=axis, keepdims=True))

    return Call("SUMPRODUCT", compute, *factors, ranges=range(len(factors)))


def _define_count(name: str, counted: Callable[[Values], Any]) -> Callable[[Expr], Expr]:
    return lambda cells: Call(
        name, _apply_along_axis(lambda values: counted(values).sum(), cells), cells, ranges=[0]
    )


COUNT = _define_count("COUNT", lambda values: values.has_kind(NUMBER))
COUNTA = _define_count("COUNTA", lambda values: ~values.has_kind(BLANK))
COUNTBLANK = _define_count(
    "COUNTBLANK",
    lambda values: (
        values.has_kind(BLANK) | values.map_strings([not text for text in values.strings], False)
    ),
)
ROWS = _define_count("ROWS", lambda values: np.ones(values.shape[0]))


def COUNTIF(cells: Expr, word: str) -> Expr:
    """Counts cells equal to the constant `word`. User text would be parsed as a pattern."""
    if not word.replace(" ", "").isalpha():
        raise ValueError(f"COUNTIF would not take {word!r} literally")
    _, equal = OPERATORS["="]
    return Call(
        "COUNTIF",
        lambda a, b: Values.from_numbers(equal(a, b).numbers.sum()),
        cells,
        word,
        ranges=[0],
    )


def count_equal(cells: Expr, number: Operand) -> Expr:
    """COUNTIF, which is fast on a whole column but may stay stale in ONLYOFFICE."""

    def compute(values: Values, lookup_value: Values) -> Values:
        sorted_numbers, lookup_values = np.sort(values.select_numbers()), lookup_value.to_operands()
        return Values.from_numbers(
            sorted_numbers.searchsorted(lookup_values, "right")
            - sorted_numbers.searchsorted(lookup_values)
            + 0 * lookup_values
        )

    return Call("COUNTIF", compute, cells, number, ranges=[0])


class EqualCount(Expr):
    """`count_equal` as SUMPRODUCT, for results. `number` is not 0, which a blank would equal."""

    def __init__(self, cells: Expr, number: Expr) -> None:
        self.arguments = (cells, number)

    def evaluate(self) -> Values:
        return count_equal(*self.arguments).evaluate()

    def render_formula(self, site: RenderContext) -> str:
        cells, number = self.arguments
        whole_range = cells.render_formula(RenderContext(site.area, site.areas, whole_ranges=True))
        return f"SUMPRODUCT(1*({whole_range}={number.render_formula(site)}))"


def count_above(cells: Expr, whole_number: Operand) -> Expr:
    """`whole_number` is formatted into the criterion, so it may have at most 15 digits."""

    def compute(values: Values, limit: Values) -> Values:
        sorted_numbers, thresholds = np.sort(values.select_numbers()), limit.to_operands()
        return Values.from_numbers(
            len(sorted_numbers) - sorted_numbers.searchsorted(thresholds, "right") + 0 * thresholds
        )

    return Call(
        "COUNTIF", compute, cells, _GreaterThanCriterion(to_expression(whole_number)), ranges=[0]
    )


class _GreaterThanCriterion(Expr):
    def __init__(self, number: Expr) -> None:
        self.arguments = (number,)

    def evaluate(self) -> Values:
        return self.arguments[0].evaluate()

    def render_formula(self, site: RenderContext) -> str:
        return concatenate_text(">", self.arguments[0]).render_formula(site)


def FREQUENCY(cells: Expr, bins: Expr) -> Expr:
    """For use inside SUMPRODUCT. Of equal bins, engines differ in which one gets the count."""

    def compute(values: Values, ends: Values) -> Values:
        order = np.argsort(edges := ends.select_numbers(), kind="stable")
        bin_indices = np.append(order, len(order))[
            edges[order].searchsorted(values.select_numbers())
        ]
        return Values.from_numbers(np.bincount(bin_indices, minlength=len(order) + 1))

    return Call("FREQUENCY", compute, cells, bins, ranges=[0, 1])


def sum_ignoring_errors(cells: Expr, positive: bool = False) -> Expr:
    """The sum of the numbers in a range that may also hold error values."""

    def compute(values: Values, _: Values) -> Values:
        numbers = values.select_numbers()
        return Values.from_numbers(numbers[numbers > 0].sum() if positive else numbers.sum())

    return Call("SUMIF", compute, cells, ">0" if positive else "<1E+300", ranges=[0])


def count_ones(cells: Expr) -> Expr:
    """Unlike COUNTIF, SUMIF never counts the text "1"."""
    return Call(
        "SUMIF",
        lambda values, _: Values.from_numbers(np.sum(values.select_numbers() == 1)),
        cells,
        1,
        ranges=[0],
    )


def _define_order_statistic(name: str, direction: int) -> Callable[[Expr, Operand], Expr]:
    def compute(values: Values, ranks: Values) -> Values:
        sorted_numbers = np.append(np.sort(values.select_numbers())[::direction], np.nan)
        rank_numbers = ranks.to_operands()
        is_valid_rank = (
            (rank_numbers >= 1)
            & (rank_numbers < len(sorted_numbers))
            & ~values.has_kind(ERROR).any()
        )
        return Values.from_numbers(
            sorted_numbers[np.where(is_valid_rank, rank_numbers - 1, -1).astype(np.intp)]
        )

    return lambda cells, rank: Call(name, compute, cells, rank, ranges=[0])


SMALL = _define_order_statistic("SMALL", 1)
LARGE = _define_order_statistic("LARGE", -1)
