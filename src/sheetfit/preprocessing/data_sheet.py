"""The Data sheet: the analyst's input, and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, time, timedelta

import numpy as np

from sheetfit.book import Book, ListConstraint, NumericConstraint, number_formats, text_metrics
from sheetfit.book.conditional_formats import Constraint, Validation
from sheetfit.book.styles import AMBER, COLUMN, COLUMN_HEADER, Style
from sheetfit.dataset import SPLIT, SPLITS, Column, Dataset
from sheetfit.errors import SheetfitError
from sheetfit.formula import CellRange, Cells, CellValue, Values, create_blank_cells
from sheetfit.formula.address import SHEET_COLUMNS, SHEET_ROWS
from sheetfit.formula.values import BLANK, combine_values, select_values
from sheetfit.readers.limits import MAX_ROW_COUNT
from sheetfit.serial_dates import to_day_fraction, to_serial_date

from .cell_parsing import CategoryLevels, get_constraint

SHEET_NAME = "Data"
_MAX_TEXT_LENGTH = 32_767


def compute_capacity(rows: int, spare_rows: int | None) -> int:
    """How many rows of Data the formulas read."""
    if spare_rows is None:
        return min(rows + max(100, -(-rows // 10)), MAX_ROW_COUNT)
    if rows + spare_rows > MAX_ROW_COUNT:
        raise SheetfitError(
            f"A sheet has no room for {rows:,} rows and {spare_rows:,} spare ones. "
            f"Use --spare-rows {MAX_ROW_COUNT - rows} or fewer."
        )
    return rows + spare_rows


def choose_column_style(column: Column) -> Style:
    if column.categories and isinstance(column.categories.labels[0], str):
        # Text format prevents conversion of a typed 007 or TRUE.
        return replace(COLUMN, align="left", indent=1, number=number_formats.TEXT)
    if column.is_date:
        return COLUMN.replace_number_format(number_formats.choose_date_format(_to_values(column)))
    return COLUMN.replace_number_format(number_formats.choose_data_format(_to_values(column)))


def compute_column_width(column: Column) -> int:
    """Wide enough for values a thousand times larger, and for a header of a few words."""
    style, values = choose_column_style(column), _to_values(column)
    widest = "0" * (number_formats.count_characters(values, style.number or "") + 4)
    if style.number == number_formats.TEXT:
        widest = max(values.strings, key=len)[:70] + "000"
    header = text_metrics.measure_cell_width(
        column.name, replace(COLUMN_HEADER, indent=style.indent)
    )
    return max(text_metrics.measure_cell_width(widest, style), min(header, 200))


def add_data_sheet(
    book: Book, dataset: Dataset, levels: Sequence[CategoryLevels | None], rows_read: int
) -> Cells:
    """Returns the whole sheet as one range, which no edit of rows or columns can break."""
    word_style = replace(COLUMN, align="center").replace_number_format("General")
    # Each column's header, values, style, width and validation.
    columns: list[tuple[str, Values, Style, int, Constraint | None]] = [
        (
            item.name,
            _to_values(item),
            choose_column_style(item),
            compute_column_width(item),
            get_constraint(item, category_levels),
        )
        for item, category_levels in zip(dataset.columns, levels, strict=True)
    ]
    splits = _overlay_texts(Values.from_strings(dataset.splits, SPLITS), dataset.typed_splits)
    columns.append((SPLIT, splits, word_style, 90, [*SPLITS]))
    if labels := dataset.labels:
        style = replace(word_style, align="left", indent=1)
        longest = max([labels.name, *labels.texts], key=len)[:60]
        texts = Values.from_scalars([text[:_MAX_TEXT_LENGTH] or None for text in labels.texts])
        columns.append(
            (labels.name, texts, style, text_metrics.measure_cell_width(longest, style) + 20, None)
        )

    for extra in dataset.extras:
        cells = Values.from_scalars([_to_cell_value(cell) for cell in extra.cells])
        code = extra.number_format or number_formats.choose_date_format(cells)
        longest = max([extra.name, code[:16], "0" * 10, *cells.strings], key=len)[:60]
        style = replace(word_style, number=code)
        if cells.strings:
            style = replace(style, align="left", indent=1)
        columns.append(
            (extra.name, cells, style, text_metrics.measure_cell_width(longest, style) + 20, None)
        )

    sheet = book.add_sheet(SHEET_NAME, [width for *_, width, _ in columns])
    sheet.gridlines, sheet.frozen_rows, sheet.tab_color = True, 1, AMBER
    sheet.landscape, sheet.pages = False, 0
    full_columns = []
    for position, (header, values, style, _, allowed) in enumerate(columns):
        sheet.column_styles[position] = style
        header_style = replace(COLUMN_HEADER, align=style.align, indent=style.indent)
        sheet.add_cells(header, 0, position, header_style)
        sheet.add_cells(Cells(values), 1, position, style)
        if allowed:
            sheet.validations.append(_build_validation(position, allowed))
        residual_df_guard = create_blank_cells(rows_read - values.shape[0], 1).values
        full_columns.append(
            combine_values(np.vstack, [Values.from_scalars([header]), values, residual_df_guard])
        )

    everything = Cells(combine_values(np.hstack, full_columns))
    book.areas[everything] = CellRange(SHEET_NAME, 0, 0, SHEET_ROWS, SHEET_COLUMNS)
    return everything


def _to_cell_value(cell: object) -> CellValue:
    if isinstance(cell, date):
        return to_serial_date(cell)
    if isinstance(cell, time | timedelta):
        return to_day_fraction(cell)
    return cell if isinstance(cell, bool | int | float) else str(cell)[:_MAX_TEXT_LENGTH] or None


def _build_validation(position: int, allowed: Constraint) -> Validation:
    below_header = CellRange(SHEET_NAME, 1, position, height=SHEET_ROWS - 1)
    if isinstance(allowed, ListConstraint):
        hint = "The model does not know this category, so it will leave the row out."
        return Validation(below_header, allowed, hint, is_warning=True)
    if isinstance(allowed, NumericConstraint):
        number = "a number above 0" if allowed.low > 0 else "a number or a date"
        return Validation(below_header, allowed, f"Type {number}, or leave the cell empty.")
    return Validation(below_header, allowed, "Type train, test or skip.")


def _to_values(column: Column) -> Values:
    """Unparseable cells remain text, so that the user can correct them."""
    if column.categories:
        positions = np.where(np.isnan(column.numbers), -1, column.numbers).astype(int)
        numbers = Values.from_scalars([*column.categories.labels, None])[positions]
    else:
        numbers = Values.from_numbers(column.numbers, BLANK)
    return _overlay_texts(numbers, column.unreadable)


def _overlay_texts(values: Values, texts: Mapping[int, str | None]) -> Values:
    """The values, with text or a blank substituted at some indices."""
    if not texts:
        return values
    codes = np.full(values.shape[0], -1)
    codes[list(texts)] = range(len(texts))
    others = Values.from_scalars([text and text[:_MAX_TEXT_LENGTH] for text in texts.values()])
    return select_values(codes[:, None] >= 0, others[codes], values)
