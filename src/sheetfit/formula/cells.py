"""Cells: expressions that are placed on a sheet and that other formulas refer to."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .address import CellRange, to_column_letters
from .expression import Expr, Operand, RenderContext
from .operators import ADDITIVE
from .values import BLANK, NUMBER, CellValue, Values, combine_values

# No engine may parse a name as a reference (B0, MSE1, R, RC), nor its prefix as one (R1).
_SAFE_NAME = re.compile(r"(?!(r|c|rc)$)([a-z]+|l1(?=_))(_[a-z0-9]+)*")


class Cells(Expr):
    """A rectangle of constants, or of one formula filled down and across.

    Its values are computed eagerly. Its address is assigned when a sheet places it.
    """

    is_reference = True

    def __init__(self, content: Operand | Values, name: str | None = None) -> None:
        if name is not None and not _SAFE_NAME.fullmatch(name):
            raise ValueError(f"not a safe name: {name}")
        self.name = name
        self.formula = content if isinstance(content, Expr) else None
        if isinstance(content, Expr):
            # A formula that references a blank cell evaluates to 0.
            values = content.evaluate()
            kinds = np.where(values.has_kind(BLANK), NUMBER, values.kinds)
            self.values = Values(kinds, values.numbers, values.strings)
        else:
            self.values = content if isinstance(content, Values) else Values.from_scalars([content])

    @staticmethod
    def from_column(items: Sequence[CellValue], name: str | None = None) -> Cells:
        """A column of constants."""
        return Cells(Values.from_scalars(items), name)

    @staticmethod
    def from_row(items: Sequence[CellValue], name: str | None = None) -> Cells:
        """A row of constants."""
        return Cells(Values.from_scalars(items).transpose(), name)

    @staticmethod
    def from_numbers(numbers: ArrayLike, name: str | None = None) -> Cells:
        """A column or a grid of constants."""
        return Cells(Values.from_numbers(numbers), name)

    def evaluate(self) -> Values:
        return self.values

    def __getitem__(self, where: tuple[int | slice, int | slice]) -> Cells:
        """A slice, indexed by row and column as in NumPy."""
        rows, columns = (
            range(size)[index] if isinstance(index, slice) else range(size)[index:][:1]
            for index, size in zip(where, self.values.shape, strict=True)
        )
        return (
            self
            if (len(rows), len(columns)) == self.values.shape
            else CellSlice(self, rows, columns)
        )

    def locate(self, areas: Mapping[Expr, CellRange]) -> CellRange:
        if self not in areas:
            raise LookupError(f"a formula uses unplaced cells: {self.name or self.values[:2, :2]}")
        return areas[self]

    def render_formula(self, site: RenderContext) -> str:
        area = self.locate(site.areas)
        if site.whole_ranges or self.values.shape == (1, 1):
            return self.name or area.format_absolute(site.area.sheet)
        fix_row = area.height == 1
        fix_column = area.width == 1 and site.area.width > 1
        return area.format_sheet_prefix(site.area.sheet) + area.format_first_cell(
            fix_row, fix_column
        )


def create_blank_cells(height: int, width: int) -> Cells:
    return Cells(Values.from_numbers(np.full((height, width), np.nan), BLANK))


class CellSlice(Cells):
    """A rectangle within other cells. It is never placed by itself."""

    def __init__(self, parent: Cells, rows: range, columns: range) -> None:
        super().__init__(parent.values[rows.start : rows.stop, columns.start : columns.stop])
        self.parent, self.corner = parent, (rows.start, columns.start)

    def locate(self, areas: Mapping[Expr, CellRange]) -> CellRange:
        area = self.parent.locate(areas)
        top, left = self.corner
        return CellRange(area.sheet, area.row + top, area.column + left, *self.values.shape)


class CellGroup(Cells):
    """Adjacent cells, with formulas of their own, that act as one range.

    A sheet places either the group or each of its parts.
    """

    axis: int

    def __init__(self, parts: Sequence[Operand], name: str | None = None) -> None:
        self.parts = [part if isinstance(part, Cells) else Cells(part) for part in parts]
        values = [part.values for part in self.parts]
        super().__init__(combine_values(lambda item: np.concatenate(item, self.axis), values), name)

    def locate(self, areas: Mapping[Expr, CellRange]) -> CellRange:
        if self in areas:
            return areas[self]
        first, last = (self.parts[end].locate(areas) for end in (0, -1))
        area = CellRange(first.sheet, first.row, first.column, *self.values.shape)
        if (area.last_row, area.last_column) != (last.last_row, last.last_column):
            raise ValueError(
                f"{first.format_absolute()} and {last.format_absolute()} do not form one range"
            )
        return area


class VStack(CellGroup):
    """Cells concatenated vertically."""

    axis = 0


class HStack(CellGroup):
    """Cells concatenated horizontally."""

    axis = 1


class IndexSequence(Expr):
    """1, 2, 3 … down the cells that hold the formula, or across them."""

    precedence = ADDITIVE

    def __init__(self, count: int, is_horizontal: bool = False) -> None:
        self._count = count
        self._is_horizontal = is_horizontal

    def evaluate(self) -> Values:
        sequence = Values.from_numbers(np.arange(1, self._count + 1))
        return sequence.transpose() if self._is_horizontal else sequence

    def render_formula(self, site: RenderContext) -> str:
        area = site.area
        function = "COLUMN" if self._is_horizontal else "ROW"
        preceding_cell = CellRange(
            area.sheet, area.row - (not self._is_horizontal), area.column - self._is_horizontal
        )
        return f"{function}()-{function}({preceding_cell.format_range(fixed=True)})"


class RelativeRowNumber(Expr):
    """1, 2, 3 … for the rows of a range, even after a row is inserted directly above it."""

    precedence = ADDITIVE

    def __init__(self, rows: Cells) -> None:
        self._rows = rows

    def evaluate(self) -> Values:
        return IndexSequence(self._rows.values.shape[0]).evaluate()

    def render_formula(self, site: RenderContext) -> str:
        rows = self._rows.render_formula(replace(site, whole_ranges=True))
        return f"ROW()-ROW(INDEX({rows},1,1))+1"


class RowsBetween(Expr):
    """The number of rows between `above` and the formula's own row: `row_count` as built."""

    precedence = ADDITIVE

    def __init__(self, above: Cells, row_count: int) -> None:
        self._above, self._row_count = above, row_count

    def evaluate(self) -> Values:
        return Values.from_scalars([self._row_count])

    def render_formula(self, site: RenderContext) -> str:
        return f"ROW()-ROW({self._above.render_formula(site)})-1"


class SameRowReference(Expr):
    """A column's cell in the formula's own row. A plain reference would follow a moved cell."""

    is_reference = True

    def __init__(self, column: Cells) -> None:
        self.arguments = (column,)

    def evaluate(self) -> Values:
        return self.arguments[0].evaluate()

    def render_formula(self, site: RenderContext) -> str:
        area = site.areas[self.arguments[0]]
        if (area.sheet, area.row) != (site.area.sheet, site.area.row):
            raise ValueError(
                f"{site.area.format_absolute()} does not stand beside {area.format_absolute()}"
            )
        letters = to_column_letters(area.column)
        return f"INDEX(${letters}:${letters},ROW())"


class ForwardFill(Expr):
    """Down a column, `value` in the last row where `condition` was true; 0 before the first."""

    def __init__(self, condition: Expr, value: Expr) -> None:
        self.arguments = (condition, value)

    def evaluate(self) -> Values:
        condition, value = (argument.evaluate() for argument in self.arguments)
        is_true = condition.numbers[:, 0] != 0
        last_true_positions = np.maximum.accumulate(np.arange(1, len(is_true) + 1) * is_true)
        return Values.from_numbers(np.append(0, value.to_operands())[last_true_positions])

    def render_formula(self, site: RenderContext) -> str:
        condition, value = (argument.render_formula(site) for argument in self.arguments)
        above = CellRange(site.area.sheet, site.area.row - 1, site.area.column)
        # N converts the header to 0.
        return f"IF({condition},{value},N({above.format_first_cell()}))"
