"""A workbook as plain data."""

from collections.abc import Sequence

from sheetfit.decisions import Decision
from sheetfit.formula import CellRange, Cells, Expr

from .sheet import Sheet


class Book:
    def __init__(self, title: str, sheet_names: Sequence[str]) -> None:
        """`sheet_names` is the tab order. Sheets are created in dependency order."""
        self.title = title
        self.areas: dict[Expr, CellRange] = {}
        self.decisions: Sequence[Decision] = ()
        self._tabs = list(sheet_names)
        self._sheets: list[Sheet] = []

    def add_sheet(self, name: str, widths: Sequence[int]) -> Sheet:
        self._sheets.append(Sheet(name, widths, self.areas))
        return self._sheets[-1]

    @property
    def sheets(self) -> list[Sheet]:
        return sorted(self._sheets, key=lambda sheet: self._tabs.index(sheet.name))

    @property
    def names(self) -> dict[str, Cells]:
        names: dict[str, Cells] = {}
        for cells in self.areas:
            if isinstance(cells, Cells) and cells.name:
                if cells.name in names:
                    raise ValueError(f"the name {cells.name} is used twice")
                names[cells.name] = cells
        return names
