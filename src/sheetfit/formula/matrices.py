"""Matrix functions, and array formulas that fill a whole block."""

from dataclasses import replace

import numpy as np

from .axis_references import AxisReference
from .expression import Call, Expr, Operand, RenderContext, to_expression
from .logic import IF
from .operators import ADDITIVE
from .values import NUMBER, Floats, Values, combine_values

_MAX_EXPANDED_LENGTH = 3


def _to_matrix(values: Values) -> Floats:
    """Matrix functions fail on anything but numbers, even on a blank."""
    return (
        values.numbers
        if values.is_numeric
        else np.where(values.has_kind(NUMBER), values.numbers, np.nan)
    )


def _multiply_matrices(first: Values, second: Values) -> Values:
    with np.errstate(all="ignore"):
        return Values.from_numbers(_to_matrix(first) @ _to_matrix(second))


def MMULT(left: Expr, right: Expr) -> Expr:
    """For use inside SUMPRODUCT or ArrayFormula."""
    return Call("MMULT", _multiply_matrices, left, right, ranges=[0, 1])


def TRANSPOSE(cells: Expr) -> Expr:
    """For use inside ArrayFormula."""
    return Call("TRANSPOSE", Values.transpose, cells, ranges=[0])


def MINVERSE(cells: Expr) -> Expr:
    """For use inside ArrayFormula."""

    def compute(values: Values) -> Values:
        try:
            return Values.from_numbers(np.linalg.inv(_to_matrix(values)))
        except np.linalg.LinAlgError:
            return Values.from_numbers(np.full(values.shape, np.nan))

    return Call("MINVERSE", compute, cells, ranges=[0])


class CachedExpr(Expr):
    """Wraps a formula so that it is evaluated only once."""

    def __init__(self, formula: Expr) -> None:
        self.arguments, self.precedence = (formula,), formula.precedence
        self._values: Values | None = None

    def evaluate(self) -> Values:
        self._values = self._values or self.arguments[0].evaluate()
        return self._values

    def render_formula(self, site: RenderContext) -> str:
        return self.arguments[0].render_formula(site)


def build_dot_product(rows: Expr, columns: Expr) -> Expr:
    """A matrix product in ordinary, filled formulas: each cell takes one row and one column."""
    is_short = rows.evaluate().shape[1] <= _MAX_EXPANDED_LENGTH
    if is_short and isinstance(rows, AxisReference) and isinstance(columns, AxisReference):
        return _ExpandedDotProduct(rows, columns)
    return Call("SUMPRODUCT", lambda product: product, MMULT(rows, columns), ranges=[0])


class _ExpandedDotProduct(Expr):
    """A short product as a*b+c*d, which is more readable than MMULT and several times faster."""

    precedence = ADDITIVE

    def __init__(self, rows: AxisReference, columns: AxisReference) -> None:
        self.arguments = self._lines = (rows, columns)

    def evaluate(self) -> Values:
        return _multiply_matrices(*(reference.evaluate() for reference in self._lines))

    def render_formula(self, site: RenderContext) -> str:
        pairs = zip(
            *(reference.render_cell_references(site) for reference in self._lines), strict=True
        )
        return "+".join(map("*".join, pairs))


class ArrayFormula(Expr):
    """One array formula for a whole block: `value` if the single cell `when` is true.

    A large block computes many times faster this way than with a formula in each cell.
    """

    def __init__(
        self, value: Expr, when: Expr, otherwise: Operand = "", shape: tuple[int, int] | None = None
    ) -> None:
        """If `shape` is given, `value` is not evaluated when `when` is false."""
        self._value, self._when, self._otherwise = value, when, to_expression(otherwise)
        self._shape = shape
        self.arguments = (IF(when, value, otherwise),)

    def evaluate(self) -> Values:
        if self._when.evaluate().to_scalar():
            return self._value.evaluate()
        shape = self._shape or self._value.evaluate().shape
        return combine_values(
            lambda only: np.broadcast_to(only[0], shape), [self._otherwise.evaluate()]
        )

    def render_formula(self, site: RenderContext) -> str:
        return self.arguments[0].render_formula(replace(site, whole_ranges=True))

    def needs_array_entry(self) -> bool:
        return True
