"""The sheet that has a row for each row of Data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sheetfit.book import Book, Panel
from sheetfit.book.conditional_formats import FormulaRule
from sheetfit.book.number_formats import FOUR_DECIMALS, choose_median_format
from sheetfit.book.styles import AMBER, COLUMN, COLUMN_HEADER, MUTED, DifferentialStyle, Style
from sheetfit.formula import Cells
from sheetfit.layout.status_header import StatusHeader
from sheetfit.preprocessing.data_rows import INVALID, DataRows

_GAP = 10
DECIMAL = COLUMN.replace_number_format(FOUR_DECIMALS)
WORD = replace(COLUMN, align="center", color=MUTED).replace_number_format("General")
ABOVE = replace(COLUMN, size=10, bold=True)

# A header, the cells below it, their style and their width.
RowColumn = tuple[str | Cells, Cells, Style, int]


def build_original_units_column(header: str, cells: Cells, width: int = 128) -> RowColumn:
    """A column in the data's own units, which may be of any size."""
    return header, cells, COLUMN.replace_adaptive_format(choose_median_format(cells.values)), width


@dataclass(frozen=True)
class RowBlock:
    title: str
    description: str
    columns: Sequence[RowColumn]

    @property
    def widths(self) -> list[int]:
        return [w for _, cells, _, width in self.columns for w in [width] * cells.values.shape[1]]


def read_block(rows: DataRows, values: Sequence[RowColumn]) -> RowBlock:
    status = [
        ("Data row", rows.numbers, WORD, 72),
        ("Split", rows.split, WORD, 62),
        ("Use", rows.row_status, WORD, 72),
    ]
    if rows.folds is not None:
        status.append(("Fold", rows.folds, WORD.replace_number_format("0;;"), 56))
    return RowBlock(
        "Read", "How each row is used. Change values on Data, not here.", [*status, *values]
    )


class RowSheet:
    """`captions` label the rows of statistics above the columns."""

    def __init__(
        self,
        book: Book,
        sheet_name: str,
        title: str,
        status_header: StatusHeader,
        rows: DataRows,
        blocks: Sequence[RowBlock],
        captions: Sequence[str],
    ) -> None:
        # The gaps matter. LibreOffice computes neighbouring columns together, and reports a
        # circular reference if one of them needs a sum over another.
        widths = [16, *(width for block in blocks for width in [_GAP, *block.widths])]
        del widths[1]
        self.sheet = sheet = book.add_sheet(sheet_name, widths)
        on_screen = sum(sum(widths[: index + 1]) < 1250 for index in range(2, len(widths)))
        is_wide = sum(widths) > 1300
        sheet.frozen_columns = 2 * is_wide
        top = status_header.add_to_sheet(sheet, title, [1, on_screen])
        self._first_line, column = top + 2, 1
        header_row = self._first_line + len(captions)
        sheet.set_min_row_height(header_row, 24)
        sheet.frozen_rows, sheet.pages = header_row + 1, 0
        sheet.landscape, sheet.pages_wide = is_wide, sum(widths) // 1900 + 1
        for block in blocks:
            Panel(sheet, top, column, [len(block.widths)]).add_heading(
                block.title, block.description
            )
            for header, cells, style, _ in block.columns:
                cell_style = replace(COLUMN_HEADER, align=style.align, indent=style.indent)
                sheet.add_cells(header, header_row, column, cell_style)
                column += sheet.add_cells(cells, header_row + 1, column, style).width
            column += 1
        for line, caption in enumerate(captions, self._first_line):
            sheet.add_cells(caption, line, 2, ABOVE.replace_number_format("General"), span=2)
        marked = DifferentialStyle(AMBER, bold=True)
        sheet.rules.append(
            FormulaRule(sheet.areas[rows.row_status], lambda status: status == INVALID, marked)
        )

    def add_statistic(self, cells: Cells, line: int, content: Cells, style: Style = ABOVE) -> None:
        self.sheet.add_cells(
            content, self._first_line + line, self.sheet.areas[cells].column, style
        )
