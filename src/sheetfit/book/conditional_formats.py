"""Conditional formats and validation."""

from collections.abc import Callable
from dataclasses import dataclass

from sheetfit.formula import CellRange, Expr

from .inputs import ListConstraint, NumericConstraint
from .styles import DifferentialStyle

Constraint = NumericConstraint | ListConstraint | list[str]


@dataclass(frozen=True)
class FormulaRule:
    """Applies `mark` to each cell for which `test(cell)` is true."""

    area: CellRange
    test: Callable[[Expr], Expr]
    mark: DifferentialStyle


@dataclass(frozen=True)
class BottomPercentRule:
    area: CellRange
    percent: int
    mark: DifferentialStyle


@dataclass(frozen=True)
class ColorScaleRule:
    area: CellRange
    lowest: str
    middle: str
    highest: str
    # None fixes the scale at -1, 0 and 1, regardless of the cell values.
    middle_percentile: int | None


@dataclass(frozen=True)
class Validation:
    """Restricts cells to a numeric range or to a list of values."""

    area: CellRange
    allowed: Constraint
    message: str
    # Whether the user may confirm an invalid value.
    is_warning: bool = False


Rule = FormulaRule | BottomPercentRule | ColorScaleRule
