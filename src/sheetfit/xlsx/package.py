"""The parts of an .xlsx file: XlsxWriter generates them all, and the cell XML is inserted."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import chain
from typing import Any
from zipfile import ZipFile

import xlsxwriter

from sheetfit.book import Book, Sheet
from sheetfit.book.text_metrics import ROW_HEIGHT
from sheetfit.formula import CellRange

from .cells import get_used_range, render_sheet_data
from .charts import make_chart
from .checksum import PROPERTY, UNSET
from .formats import Formats, add_rules
from .formula_map import map_properties
from .sliders import generate_scroll_bars, replace_buttons, reserve_sliders

_SHEET_PART = re.compile(r"xl/worksheets/sheet(\d+)\.xml")
_OWN_CELLS = re.compile(rb"<sheetData/>|<sheetData>.*</sheetData>", re.DOTALL)
_DIMENSION = re.compile(rb'(?<=<dimension ref=")[^"]*')
_A4 = 9


def generate_parts(
    book: Book, count: Callable[[int], None]
) -> Iterator[tuple[str, Iterable[bytes]]]:
    """Each part's name and its content, in chunks. `count` receives each chunk's cell count."""
    skeleton = io.BytesIO()
    workbook = xlsxwriter.Workbook(skeleton, {"in_memory": True})
    formats = Formats(workbook)
    sheets = book.sheets
    for sheet in sheets:
        _add_sheet(workbook, sheet, formats)
    for name, cells in book.names.items():
        workbook.define_name(name, "=" + book.areas[cells].format_absolute())
    # A fixed date, so that the same input gives the same bytes.
    workbook.set_properties({"title": book.title, "created": datetime(2000, 1, 1)})
    workbook.set_custom_property(PROPERTY, UNSET, "text")
    for name, text in map_properties(book).items():
        workbook.set_custom_property(name, text, "text")
    workbook.set_size(1366, 768)
    workbook.set_tab_ratio(85)
    workbook.close()

    scroll_bars = generate_scroll_bars(book)
    with ZipFile(skeleton) as archive:
        for name in archive.namelist():
            content = archive.read(name)
            if match := _SHEET_PART.fullmatch(name):
                yield name, _insert_cells(content, sheets[int(match[1]) - 1], formats, count)
            elif name.endswith(".vml"):
                yield name, [replace_buttons(content, scroll_bars)]
            else:
                yield name, [content]


def _insert_cells(
    skeleton: bytes, sheet: Sheet, formats: Formats, count: Callable[[int], None]
) -> Iterable[bytes]:
    head, tail = _OWN_CELLS.split(skeleton)
    head, match_count = _DIMENSION.subn(get_used_range(sheet).format_range().encode(), head)
    if match_count != 1:
        raise ValueError("XlsxWriter's sheet no longer has one dimension element")
    cells = render_sheet_data(sheet, formats.get_index, count)
    return chain([head, b"<sheetData>"], cells, [b"</sheetData>", tail])


def _add_sheet(workbook: Any, sheet: Sheet, formats: Formats) -> None:
    worksheet = workbook.add_worksheet(sheet.name)
    for block in sheet.blocks:
        formats.get_index(block.style)
    for column, width in enumerate(sheet.widths):
        style = sheet.column_styles.get(column, sheet.default_style)
        worksheet.set_column_pixels(column, column, width, formats[style])
    if sheet.default_style.fill:
        worksheet.set_column(
            len(sheet.widths), len(sheet.widths) + 20, None, formats[sheet.default_style]
        )
    for row, height in sheet.heights.items():
        worksheet.set_row_pixels(row, height)
    for area in sheet.merges:
        worksheet.merge_range(area.format_range(), "")
    for area, target in sheet.links:
        worksheet.write_url(
            area.format_first_cell(),
            "internal:" + CellRange(target, 0, 0).format_absolute(),
            string=target,
        )
    for area, description in sheet.charts:
        chart = make_chart(workbook, description, sheet.areas)
        rows = range(area.row, area.last_row + 1)
        width = sum(sheet.widths[area.column : area.last_column + 1])
        height = sum(sheet.heights.get(row, ROW_HEIGHT) for row in rows)
        chart.set_size({"width": width - 1, "height": height - 1})
        worksheet.insert_chart(
            area.format_first_cell(), chart, {"description": description.description}
        )
    reserve_sliders(worksheet, sheet)
    add_rules(worksheet, sheet, formats)
    _set_view(worksheet, sheet)
    _set_printing(worksheet, sheet)


def _set_view(worksheet: Any, sheet: Sheet) -> None:
    worksheet.hide_gridlines(1 if sheet.gridlines else 2)
    if sheet.frozen_rows or sheet.frozen_columns:
        worksheet.freeze_panes(sheet.frozen_rows, sheet.frozen_columns)
    # Excel would flag each MIN of a grid column for omitting the header above it.
    worksheet.ignore_errors({"formula_range": get_used_range(sheet).format_range()})
    if sheet.tab_color:
        worksheet.set_tab_color(sheet.tab_color)


def _set_printing(worksheet: Any, sheet: Sheet) -> None:
    worksheet.set_paper(_A4)
    if sheet.landscape:
        worksheet.set_landscape()
    worksheet.fit_to_pages(sheet.pages_wide, sheet.pages)
    if sheet.printed_columns:
        worksheet.print_area(0, 0, get_used_range(sheet).last_row, sheet.printed_columns - 1)
    worksheet.set_margins(left=0.5, right=0.5, top=0.5, bottom=0.7)
    worksheet.set_footer("&L&A&RPage &P of &N")
    if sheet.frozen_rows:
        worksheet.repeat_rows(sheet.frozen_rows - 1)
    if sheet.frozen_columns:
        worksheet.repeat_columns(sheet.frozen_columns - 1)
