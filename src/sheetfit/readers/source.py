"""Reads the table from a file, a data frame or a saved Data sheet."""

import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from sheetfit.errors import SheetfitError, format_list, quote_text
from sheetfit.recipe import Recipe

from .cells import to_cell
from .frames import read_frame
from .limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, check_limit
from .names import match_names
from .table import Table
from .table_detection import find_table
from .text_file import read_text

# The format is detected from the first bytes, because the extension may be wrong.
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(recipe: Recipe, requested_columns: Sequence[str]) -> Table:
    """`requested_columns` help to detect the header row."""
    if recipe.saved_state and recipe.saved_state.columns:
        headers, columns = zip(*recipe.saved_state.columns, strict=True)
        cells = [[to_cell(value) for value in column] for column in columns]
        return Table(
            headers, cells, recipe.saved_state.row_numbers, notes=[("Source", "its Data sheet")]
        )
    if (path := recipe.path) is None:
        return read_frame(recipe.data)
    content = read_limited(path)
    if content.startswith(_WORKBOOK_SIGNATURES):
        return _find_workbook_table(content, recipe, requested_columns)
    if recipe.sheet is not None and not recipe.saved_state:
        raise SheetfitError("It is a text file, which has no sheets. Leave out --sheet.")
    return find_table(read_text(content, recipe), recipe, requested_columns)


def read_limited(path: Path) -> bytes:
    try:
        check_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")
        content = path.read_bytes()
    except OSError as error:
        raise SheetfitError(f"{error.strerror}. Check the file's name and place.") from error
    # The workbook reader reports a corrupt zip file.
    with suppress(BadZipFile):
        if content.startswith(b"PK"):
            unpacked = sum(member.file_size for member in ZipFile(io.BytesIO(content)).infolist())
            check_limit(unpacked, MAX_UNPACKED_BYTES, "bytes when unpacked")
    return content


def _find_workbook_table(content: bytes, recipe: Recipe, requested_columns: Sequence[str]) -> Table:
    from .workbook_file import open_sheets

    tables, failures, unread = {}, [], {}
    for name, read_sheet in open_sheets(content, recipe.sheet).items():
        try:
            raw_table = read_sheet()
        except SheetfitError as error:
            unread[name] = error
            continue
        try:
            tables[name] = find_table(raw_table, recipe, requested_columns)
        except SheetfitError as error:
            failures.append(error)
    failures[:0] = unread.values()
    if not tables:
        raise failures[0] if failures else SheetfitError("It has no visible sheet.")
    match_counts = {
        name: sum(bool(match_names(header, table.headers)) for header in requested_columns)
        for name, table in tables.items()
    }
    # The requested table may be on a sheet that cannot be read.
    if unread and max(match_counts.values()) < max(1, len(requested_columns)):
        raise SheetfitError(*failures[0].args, "To use another sheet, name it with --sheet.")
    names = [name for name in tables if match_counts[name] == max(match_counts.values())]
    names = [name for name in names if len(tables[name].quantities) >= 2] or names
    if len(names) > 1:
        raise SheetfitError(
            f"The sheets {format_list(names)} each hold a table. Pick one with --sheet."
        )
    table = tables[names[0]]
    table.notes += [(f"Not read: {quote_text(name)}", str(error)) for name, error in unread.items()]
    return table
