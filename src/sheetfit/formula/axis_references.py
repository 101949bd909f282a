"""References that apply a range function to each row or column in one filled formula."""

from dataclasses import replace

from .address import CellRange
from .cells import Cells
from .expression import Expr, RenderContext
from .values import Values


class AxisReference(Expr):
    """The row or column of a grid that is aligned with the formula's own cell."""

    is_reference = True

    def __init__(self, grid: Cells, axis: int) -> None:
        self.arguments, self._grid, self.axis = (grid,), grid, axis

    def evaluate(self) -> Values:
        return self._grid.values

    def render_formula(self, site: RenderContext) -> str:
        area = self._grid.locate(site.areas)
        ends = (self._render_cell(area, index) for index in (0, self._length - 1))
        return area.format_sheet_prefix(site.area.sheet) + ":".join(ends)

    def render_cell_references(self, site: RenderContext) -> list[str]:
        area = self._grid.locate(site.areas)
        return [
            area.format_sheet_prefix(site.area.sheet) + self._render_cell(area, index)
            for index in range(self._length)
        ]

    @property
    def _length(self) -> int:
        return self._grid.values.shape[self.axis]

    def _render_cell(self, area: CellRange, index: int) -> str:
        if self.axis:
            return replace(area, column=area.column + index).format_first_cell(fix_column=True)
        return replace(area, row=area.row + index).format_first_cell(fix_row=True)


def map_rows(grid: Cells) -> Expr:
    return AxisReference(grid, axis=1)


def map_columns(grid: Cells) -> Expr:
    return AxisReference(grid, axis=0)


def get_axis(*ranges: Expr) -> int | None:
    """The NumPy axis that a function of `ranges` reduces; None if it reduces all cells."""
    nodes = (node for cells in ranges for node in cells.walk())
    return next((node.axis for node in nodes if isinstance(node, AxisReference)), None)


def is_one_cell(cells: Expr) -> bool:
    """Whether a reference is to one cell, in each formula that it is filled into."""
    if isinstance(cells, AxisReference):
        return cells.evaluate().shape[cells.axis] == 1
    return isinstance(cells, Cells) and cells.values.shape == (1, 1)
