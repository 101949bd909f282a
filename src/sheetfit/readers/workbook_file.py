"""Sheets of .xlsx, .xls and .ods files."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)  # fmt: skip

from sheetfit.errors import SheetfitError, quote_text, sanitize_text

from .cells import Cell, RawTable, to_cell
from .limits import MAX_CELL_COUNT, MAX_ROW_COUNT, check_limit
from .names import find_name
from .stray_cells import remove_stray_cells


def open_sheets(content: bytes, requested_sheet: str | None) -> dict[str, Callable[[], RawTable]]:
    """A reader function for `requested_sheet`, or else one for each visible sheet."""
    with _translate_errors():
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if requested_sheet is not None:
        names = [names[find_name(requested_sheet, names, "sheet")]]
    elif "Data" in names and "About" in names and "Workings" in names:
        names = ["Data"]  # A workbook that sheetfit generated.
    else:
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    return {name: partial(_read_sheet, book, content, name) for name in names}


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except PasswordError as error:
        raise SheetfitError("It has a password. Save a copy without one.") from error
    except CalamineError as error:
        raise SheetfitError(
            f"It cannot be read as a workbook ({sanitize_text(str(error), 90)}). "
            "Save the table as a CSV file."
        ) from error


def _read_sheet(book: CalamineWorkbook, content: bytes, name: str) -> RawTable:
    cleaned, stray_cells = remove_stray_cells(content, [name])
    with _translate_errors():
        if stray_cells:
            book = CalamineWorkbook.from_filelike(io.BytesIO(cleaned))
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    check_limit(last_row, MAX_ROW_COUNT, "rows")
    check_limit(last_row * (last_column + 1), MAX_CELL_COUNT, "cells")
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return RawTable(
        [list(map(_convert_cell, row)) for row in rows],
        f"sheet {quote_text(name)}",
        stray_cells=stray_cells.get(name, ()),
    )


def _convert_cell(value: object) -> Cell:
    if type(value) is float:
        return value
    return value.value if isinstance(value, CellError) else to_cell(value)
