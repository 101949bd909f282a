"""A calculation sheet of vertically stacked matrices."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sheetfit.book import Book, Panel, text_metrics
from sheetfit.book.conditional_formats import FormulaRule
from sheetfit.book.number_formats import INTEGER_FORMAT, SCIENTIFIC
from sheetfit.book.styles import (
    DESCRIPTION_STYLE,
    HEADER,
    LABEL,
    MUTED,
    NUMBER,
    NUMBER_HEADER,
    TITLE,
    DifferentialStyle,
)
from sheetfit.formula import ABS, AND, IF, INT, ISNUMBER, OR, CellGroup, CellRange, Cells, Expr

_WIDTH, _ON_SCREEN, _ROWS = 96, 9, 30_000
_NUMBER = NUMBER.replace_number_format("#,##0.0000")


def _is_extreme(cell: Expr) -> Expr:
    return IF(ISNUMBER(cell), AND(cell != 0, OR(ABS(cell) < 1e-3, ABS(cell) >= 1e6)), False)


class MatrixSheet:
    def __init__(self, book: Book, sheet_name: str, message: str, terms: Sequence[str]) -> None:
        self._terms = terms
        longest = max(text_metrics.measure_cell_width(term, LABEL) for term in terms)
        tokens = (word for term in terms for word in term.split())
        width = min(
            130, max(_WIDTH, *(text_metrics.measure_cell_width(word, HEADER) for word in tokens))
        )
        widths = [16, min(340, max(230, longest)), *[width] * max(_ON_SCREEN, len(terms) + 1)]
        sheet = book.add_sheet(sheet_name, widths)
        sheet.pages, sheet.pages_wide, sheet.tab_color = 0, len(widths) // 18 + 1, MUTED
        sheet.set_min_row_height(0, 36)
        values = CellRange(sheet_name, 0, 2, _ROWS, len(widths))
        sheet.rules += [
            FormulaRule(values, _is_extreme, DifferentialStyle(number=SCIENTIFIC)),
            FormulaRule(
                values,
                lambda c: IF(ISNUMBER(c), c == INT(c), False),
                DifferentialStyle(number=INTEGER_FORMAT),
            ),
        ]
        self._panel = Panel(sheet, 0, 1, [1, _ON_SCREEN])
        self._panel.add_text(sheet_name, TITLE)
        self._panel.add_text(message, DESCRIPTION_STYLE)

    def add_matrix(self, title: str, message: str, cells: Cells, extra: Sequence[str] = ()) -> None:
        """A row and a column for each term, and then for each of `extra`."""
        names = [*self._terms, *extra]
        row_labels, column_labels = (names[:size] for size in cells.values.shape)
        self._add_block(title, message, row_labels, column_labels, [cells])

    def add_grid(
        self,
        title: str,
        message: str,
        row_labels: Sequence[str],
        column_labels: Sequence[str],
        cells: Cells,
    ) -> None:
        self._add_block(title, message, row_labels, column_labels, [cells])

    def register_group(self, group: CellGroup) -> None:
        self._panel.sheet.register_group(group)

    def add_table(
        self, title: str, message: str, row_labels: Sequence[str], columns: Mapping[str, Cells]
    ) -> None:
        self._add_block(title, message, row_labels, list(columns), list(columns.values()))

    def add_rows(
        self, title: str, message: str, rows: Mapping[str, Cells], extra: Sequence[str] = ()
    ) -> None:
        """Rows that have a cell for each term."""
        top = self._add_block(title, message, list(rows), [*self._terms, *extra], [])
        for row, cells in enumerate(rows.values(), top):
            self._panel.sheet.add_cells(cells, row, 2, _NUMBER)

    def add_columns(self, title: str, message: str, columns: Mapping[str, Cells]) -> None:
        """Columns that have a cell for each term, or for each but the intercept."""
        self.add_table(title, message, self._terms, columns)

    def _add_block(
        self,
        title: str,
        message: str,
        row_labels: Sequence[str],
        column_labels: Sequence[str],
        blocks: Sequence[Cells],
    ) -> int:
        panel, sheet = self._panel, self._panel.sheet
        sheet.set_min_row_height(panel.row, 38)
        panel.add_heading(title, message, table_span=1 + len(column_labels))
        sheet.add_cells(" ", panel.row, 1, HEADER)
        sheet.add_cells(Cells.from_row(column_labels), panel.row, 2, NUMBER_HEADER)
        top, panel.row = panel.row + 1, panel.row + 1 + len(row_labels)
        sheet.add_cells(
            Cells.from_column(row_labels), top, 1, replace(LABEL, wrap=False, shrink=True)
        )
        for column, cells in enumerate(blocks, 2):
            sheet.add_cells(cells, panel.row - cells.values.shape[0], column, _NUMBER)
        return top
