"""Finds the table among titles, comments, empty rows and footnotes."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import zip_longest

from sheetfit.decisions import Decision, DecisionKind
from sheetfit.errors import SheetfitError, format_list
from sheetfit.recipe import Recipe

from .body import COMMENTED_OUT, find_body, remove_comment_mark
from .cells import Cell, MissingValueMarkers, RawTable, Row, to_text
from .header import RowSchema, find_header
from .limits import MAX_HEADER_LENGTH, check_limit
from .multirow_header import join_header_rows
from .pivot import read_pivot_header
from .table import Table, format_row_ranges


def find_table(raw_table: RawTable, recipe: Recipe, requested_columns: Sequence[str]) -> Table:
    rows = raw_table.rows
    # The first cell decides nearly every row, which avoids a call per row.
    nonempty = [
        i for i, row in enumerate(rows) if row and (str(row[0]).strip() or _has_content(row))
    ]
    if not nonempty:
        raise SheetfitError("It is empty.")
    schema = RowSchema(
        [rows[i] for i in nonempty[:: len(nonempty) // 300 + 1]],
        MissingValueMarkers(recipe.missing),
    )
    header, header_rows, start = _read_header(
        rows, nonempty, schema, recipe.header_row, requested_columns
    )
    headers = [list(map(to_text, rows[i])) for i in header_rows]
    found_body = find_body(rows, nonempty[bisect_left(nonempty, start) :], headers, schema)
    body, non_data_rows = found_body.rows, found_body.non_data_rows
    if not body:
        raise SheetfitError("It has no rows of data.")
    data_rows = [rows[i] for i in body]
    suspects = {bisect_left(body, i): cause for i, cause in found_body.suspect_rows.items()}
    for index, reason in suspects.items():
        if reason == COMMENTED_OUT:
            data_rows[index] = [remove_comment_mark(data_rows[index][0]), *data_rows[index][1:]]
    widths = set(map(len, data_rows))
    if header:
        header[0] = re.sub(r"^# ?(?=\S+$)", "", header[0])
        header = _align_header(header, rows, body, max(widths))
    columns: list[Sequence[Cell]] = (
        [[row[i] for row in data_rows] for i in range(max(widths))]
        if len(widths) == 1
        else list(zip_longest(*data_rows, fillvalue=""))
    )
    padded = zip_longest(header, columns)
    used_columns = [
        (name or "", cells or [""] * len(body))
        for name, cells in padded
        if name or _has_content(cells or ())
    ]
    names, cells = zip(*used_columns, strict=True)
    if len(names) < 2:
        raise SheetfitError(
            "It has only one column. Give its --separator, or remove any quotes around whole lines."
        )
    check_limit(max(map(len, names)), MAX_HEADER_LENGTH, "characters in a header")

    header_description = (
        f"header in {format_row_ranges([i + 1 for i in header_rows])}" if header else "no header"
    )
    table = Table(names, cells, [i + 1 for i in body], raw_table.separator, suspect_rows=suspects)
    table.notes.append(("Source", f"{raw_table.origin}; {header_description}"))
    if stray_cells := raw_table.stray_cells:
        reason = f"{format_list(stray_cells, max_count=5)} in the source, far from the table"
        undo = "To use such a value, move it into the table."
        table.decisions.append(Decision(DecisionKind.IGNORED_CELLS, None, reason, undo))
    skipped = [i + 1 for i in nonempty[: nonempty.index(body[0])] if i not in header_rows]
    if skipped := sorted({*skipped, *(i + 1 for i in non_data_rows)}):
        table.notes.append(("Not data", f"{format_row_ranges(skipped)}: titles, notes or headers"))
    width = _get_named_width(header)
    if min(widths) < width:
        short_rows = [i + 1 for i in body if len(rows[i]) < width]
        short_rows = [row for row in short_rows if row - 1 not in found_body.suspect_rows]
        if short_rows and raw_table.separator == " ":
            raise SheetfitError(
                f"Row {short_rows[0]} lacks a value, and spaces cannot show which. Write NA for it."
            )
        if short_rows:
            note = f"{format_row_ranges(short_rows)}: the last values are missing"
            table.notes.append(("Short rows", note))
    return table


def _read_header(
    rows: Sequence[Row],
    nonempty: Sequence[int],
    schema: RowSchema,
    header_row: int | None,
    requested_columns: Sequence[str],
) -> tuple[list[str], list[int], int]:
    """The names, the rows that hold them, and where the data may start."""
    if header_row is None and (pivot := read_pivot_header(rows, requested_columns)):
        names, count = pivot
        return names, list(range(count)), count
    index, start = find_header(rows, nonempty, schema, header_row, requested_columns)
    if index is None:
        return [], [], start
    for upper in (index, index - 1) if header_row is None else ():
        if 0 <= upper < start - 1 and (joined := join_header_rows(rows[upper], rows[upper + 1])):
            return joined, [upper, upper + 1], start
    return list(map(to_text, rows[index])), [index], start


def _has_content(cells: Sequence[Cell]) -> bool:
    return any(not isinstance(cell, str) or cell.strip() for cell in cells)


def _get_named_width(header: list[str]) -> int:
    """The header width, excluding trailing separators."""
    return max((index + 1 for index, name in enumerate(header) if name), default=0)


def _align_header(
    header: list[str], rows: Sequence[Row], body: list[int], max_width: int
) -> list[str]:
    """The header aligned with the data columns. Raises if the field counts conflict."""
    width = _get_named_width(header)
    long_rows = body if max_width > len(header) else []
    long_rows = [
        index
        for index in long_rows
        if len(rows[index]) > len(header) and _has_content(rows[index][width:])
    ]
    if not long_rows and max_width >= width:
        return header
    row = (long_rows or body)[0]
    # R writes no name over its row numbers.
    is_numbered = all(
        to_text(rows[index][0]) == str(number) for number, index in enumerate(body, 1)
    )
    if is_numbered and all(len(rows[index]) == len(header) + 1 for index in body):
        return ["", *header]
    raise SheetfitError(
        f"Row {row + 1} has {len(rows[row])} fields but the header has {width} names, so values "
        "could stand under the wrong name. Mend the header, put quotes around any text that holds "
        'the separator, or use --header-row 0 and names such as "column 2".'
    )
