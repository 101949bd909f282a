"""Lookup and reference worksheet functions."""

import numpy as np

from .axis_references import get_axis
from .cells import Cells
from .expression import Call, Expr, Operand
from .operators import OPERATORS
from .values import BLANK, Values


def INDEX(cells: Expr, row: Operand, column: Operand | None = None) -> Expr:
    """One cell, by one-based position. A single row or column needs only the position."""

    def compute(values: Values, rows: Values, columns: Values | None = None) -> Values:
        height, width = values.shape
        row_positions = rows.to_operands()
        column_positions = np.ones((1, 1)) if columns is None else columns.to_operands()
        is_in_bounds = (
            (row_positions >= 1)
            & (row_positions <= height)
            & (column_positions >= 1)
            & (column_positions <= width)
        )
        indices = tuple(
            np.where(is_in_bounds, position - 1, 0).astype(np.intp)
            for position in (row_positions, column_positions)
        )
        return values[indices].set_errors(~is_in_bounds)

    if isinstance(cells, Cells) and cells.values.shape == (1, 1):
        # Not every engine accepts a single cell as a range.
        return cells
    if column is None and isinstance(cells, Cells) and cells.values.shape[0] == 1:
        row, column = 1, row
    position = [row] if column is None else [row, column]
    return Call("INDEX", compute, cells, *position, ranges=[0], is_reference=True)


def select_column(cells: Expr, column: Operand) -> Expr:
    """A whole column of `cells`, as a range."""

    def compute(values: Values, _: Values, number: Values) -> Values:
        column_position = number.to_operands().item()
        if not 1 <= column_position <= values.shape[1]:
            return Values.from_numbers(np.nan)
        return values[:, int(column_position) - 1 : int(column_position)]

    return Call("INDEX", compute, cells, 0, column, ranges=[0], is_reference=True)


def select_first_row(cells: Expr) -> Expr:
    """The first row of `cells`, as a range that stays valid if that row is deleted."""
    return Call("INDEX", lambda values, *_: values[:1], cells, 1, 0, ranges=[0], is_reference=True)


def COLUMN(row_from_a: Expr) -> Expr:
    """1, 2, 3 … across a row that starts in column A."""

    def compute(values: Values) -> Values:
        return Values.from_numbers(np.arange(1, values.shape[1] + 1)).transpose()

    return Call("COLUMN", compute, row_from_a, ranges=[0])


def MATCH(lookup_value: Operand, cells: Expr) -> Expr:
    """The position of the first cell equal to a number or to a sheetfit-defined string."""
    _, equal = OPERATORS["="]

    def compute(targets: Values, values: Values, _: Values) -> Values:
        candidates = values if values.shape[0] == 1 or get_axis(cells) else values.transpose()
        is_match = equal(targets, candidates).numbers * ~candidates.has_kind(BLANK)
        return Values.from_numbers(
            np.where(is_match.any(axis=1), is_match.argmax(axis=1) + 1, np.nan)
        )

    return Call("MATCH", compute, lookup_value, cells, 0, ranges=[1])
