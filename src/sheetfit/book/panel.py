"""Lays blocks out from top to bottom in a range of columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sheetfit.formula import CellRange, Operand

from . import text_metrics
from .charts import Chart
from .sheet import Sheet
from .styles import DESCRIPTION_STYLE, HEADER, HEADING, LABEL, NUMBER, NUMBER_HEADER, Style

type Entry = Operand | tuple[Operand, Style]


@dataclass
class Panel:
    sheet: Sheet
    row: int
    column: int
    # The number of sheet columns that each table column spans.
    spans: Sequence[int]
    # Separates the headings from an adjacent panel.
    indent: int = 0

    def add_title(self, title: Operand, table_span: int | None = None) -> None:
        """`table_span` is the table's width in sheet columns; the default is the panel's."""
        self.sheet.set_min_row_height(self.row, 27)
        if frozen_count := self._frozen:
            self.sheet.add_cells(" ", self.row, self.column, HEADING, span=frozen_count)
        self.add_text(title, replace(HEADING, indent=self.indent), table_span)

    def add_heading(self, title: Operand, message: Operand, table_span: int | None = None) -> None:
        self.add_title(title, table_span)
        self.add_text(message, replace(DESCRIPTION_STYLE, indent=self.indent))

    def add_text(self, content: Operand, style: Style, span: int | None = None) -> CellRange:
        """Adds text that spans the panel's width."""
        span, frozen_count = span or sum(self.spans), self._frozen
        area = self.sheet.add_cells(
            content, self.row, self.column + frozen_count, style, span=span - frozen_count
        )
        self.sheet.set_min_row_height(self.row, text_metrics.compute_row_height(1, style))
        self.row += area.height
        return area

    @property
    def _frozen(self) -> int:
        """The number of frozen columns that text skips, because scrolling would clip it."""
        frozen_count = self.sheet.frozen_columns - self.column
        return frozen_count if 0 < frozen_count < sum(self.spans) else 0

    def add_header_row(self, first: Operand, *others: Operand) -> None:
        self.add_row((first, HEADER), *((header, NUMBER_HEADER) for header in others))

    def add_row(self, *entries: Entry) -> list[CellRange]:
        """A row of a table, or several where the entries are columns. A label comes first."""
        areas, column = [], self.column
        for index, entry in enumerate(entries):
            content, style = (
                entry if isinstance(entry, tuple) else (entry, NUMBER if index else LABEL)
            )
            # Text at the end of a short row spans the rest of the panel.
            fills_row = index == len(entries) - 1 and style.align == "left"
            span = sum(self.spans[index:]) if fills_row else self.spans[index]
            areas.append(self.sheet.add_cells(content, self.row, column, style, span=span))
            column += span
        self.row += max(area.height for area in areas)
        return areas

    def add_chart(self, chart: Chart, last_row: int) -> None:
        height = last_row - self.row + 1
        area = CellRange(self.sheet.name, self.row, self.column, height, sum(self.spans))
        self.sheet.charts.append((area, chart))
        self.row += height

    def add_spacer(self, height: int = text_metrics.ROW_HEIGHT) -> None:
        self.sheet.set_min_row_height(self.row, height)
        self.row += 1
