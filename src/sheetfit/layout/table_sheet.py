"""A calculation sheet of horizontally adjacent tables."""

from collections.abc import Mapping
from dataclasses import replace

from sheetfit.book import Book, text_metrics
from sheetfit.book.number_formats import FOUR_DECIMALS
from sheetfit.book.styles import (
    COLUMN,
    COLUMN_HEADER,
    DESCRIPTION_STYLE,
    HEADING,
    MUTED,
    TITLE,
    Style,
)
from sheetfit.formula import Cells, Operand
from sheetfit.formula.values import BLANK, TEXT

CHART_DATA = "Chart data"

_WIDTH, _MAX_WIDTH, _GAP = 120, 420, 20
_DECIMALS = replace(COLUMN, number=FOUR_DECIMALS, shrink=True)
_TEXT_STYLE = replace(COLUMN, align="left", indent=1, shrink=True, number="General")


def _choose_style(cells: Cells) -> Style:
    """General would fill the column with decimals."""
    numbers = cells.values.select_numbers()
    is_fixed_point = (numbers == numbers.round(4)).all() or not 0.01 <= abs(numbers).max() < 1e6
    return COLUMN.replace_number_format("General") if is_fixed_point else _DECIMALS


class TableSheet:
    def __init__(self, book: Book, sheet_name: str, message: str) -> None:
        self._widths = [16]
        self._sheet = sheet = book.add_sheet(sheet_name, self._widths)
        sheet.frozen_rows, sheet.tab_color, sheet.pages = 4, MUTED, 0
        sheet.add_cells(sheet_name, 0, 1, replace(TITLE, wrap=False))
        sheet.set_min_row_height(0, 36)
        sheet.add_cells(message, 1, 1, replace(DESCRIPTION_STYLE, wrap=False))

    def add_table(
        self, title: str, columns: Mapping[str, Cells], cell_style: Style | None = None
    ) -> None:
        first = len(self._widths)
        for header, cells in columns.items():
            is_text = (cells.values.has_kind(TEXT) | cells.values.has_kind(BLANK)).all() and any(
                cells.values.strings
            )
            style = cell_style or (_TEXT_STYLE if is_text else _choose_style(cells))
            longest = max(cells.values.strings if is_text else [""], key=len)
            column, count = len(self._widths), cells.values.shape[1]
            self._widths += [
                min(_MAX_WIDTH, max(_WIDTH, text_metrics.measure_cell_width(longest, style)))
            ] * count
            header_style = replace(
                COLUMN_HEADER, align="left" if count > 1 else style.align, indent=style.indent
            )
            self._sheet.add_cells(header, 3, column, header_style, span=count)
            self._sheet.add_cells(cells, 4, column, style)
        self._sheet.add_cells(title, 2, first, HEADING, span=len(self._widths) - first)
        self._widths.append(_GAP)
        self._sheet.pages_wide = sum(self._widths) // 1500 + 1


class ChartData(TableSheet):
    def __init__(self, book: Book) -> None:
        message = "The points that the charts draw. A point that is not needed repeats another."
        super().__init__(book, CHART_DATA, message)


class Columns(dict[str, Cells]):
    """Adds a table's columns and their headers."""

    def add(self, header: str, content: Operand) -> Cells:
        while header in self:
            header += " "
        self[header] = content if isinstance(content, Cells) else Cells(content)
        return self[header]
