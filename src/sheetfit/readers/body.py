"""Separates data rows from comments, repeated headers and footnotes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from sheetfit.errors import SheetfitError

from .cells import DEFAULT_MISSING_MARKERS, Cell, Row, to_text
from .header import RowSchema

COMMENTED_OUT = "commented out"

_COMMENT_MARKS = ("#", "//")
# As in order #12.
_NUMBER_SIGN = re.compile(r"#\d+\w?")
_NOTE = re.compile(r".*:|[*(]|(source|notes?)\b|.{40}|(\S+ ){4}", re.IGNORECASE)
_MAX_FOOTER_LENGTH = 50


@dataclass(frozen=True)
class Body:
    """Indices into the rows of the source."""

    rows: list[int]
    # Comments, notes and repeated headers that hold no value.
    non_data_rows: set[int]
    # Those of `rows` that hold values but are laid out as something else, with the reason.
    suspect_rows: dict[int, str]


def find_body(
    rows: Sequence[Row], row_indices: list[int], headers: list[list[str]], schema: RowSchema
) -> Body:
    """`row_indices` are the non-empty rows below the header."""
    prefixes = (*_COMMENT_MARKS, *(name for header in headers for name in header[:3] if name))
    non_data_rows, suspect_rows = set[int](), dict[int, str]()
    width = max(map(len, headers), default=schema.width)
    for index in [
        index
        for index in row_indices
        if type(first := rows[index][0]) is str and first.startswith(prefixes)
    ]:
        texts = list(map(to_text, rows[index]))
        if texts in headers:
            non_data_rows.add(index)
        elif sorted(texts) in map(sorted, headers):
            raise _create_second_table_error(index)
        elif texts[0].startswith(_COMMENT_MARKS) and texts[0] not in DEFAULT_MISSING_MARKERS:
            if not schema.is_record(rows[index]) or any(texts[width:]):
                non_data_rows.add(index)
            elif 0 in schema.columns and not _NUMBER_SIGN.fullmatch(texts[0]):
                suspect_rows[index] = COMMENTED_OUT

    body = (
        [index for index in row_indices if index not in non_data_rows]
        if non_data_rows
        else row_indices
    )
    if schema.columns:
        end = _find_data_end(rows, body, schema)
        notes = [index for index in body[end:] if schema.has_values(rows[index])]
        notes = [index for index in notes if not any(map(to_text, rows[index][width:]))]
        suspect_rows |= dict.fromkeys(notes, "a note below the table")
        non_data_rows.update(set(body[end:]) - set(notes))
        body = body[:end]
    else:
        notes = []
    if body and body[-1] - body[0] >= len(body):
        for previous, index in pairwise(row_indices):
            if index - previous > 1 and index < body[-1] and _is_table_start(rows, index, schema):
                raise _create_second_table_error(index)
    return Body(body + notes, non_data_rows, suspect_rows)


def remove_comment_mark(cell: Cell) -> str:
    return to_text(cell).lstrip("".join(_COMMENT_MARKS)).strip()


def _find_data_end(rows: Sequence[Row], body: list[int], schema: RowSchema) -> int:
    """A trailing row is a note if it matches `_NOTE`, or if text follows an empty row."""
    end = len(body)
    for body_index in reversed(range(max(1, end - _MAX_FOOTER_LENGTH), end)):
        row = rows[body[body_index]]
        has_text, has_values = schema.count_text_cells(row) > 0, schema.has_values(row)
        if has_values and not has_text:
            break
        is_note = has_text or any(_NOTE.match(to_text(cell)) for cell in row)
        if body[body_index] - body[body_index - 1] > 1 or (
            end == body_index + 1 and is_note and not has_values
        ):
            end = body_index
    return end


def _is_table_start(rows: Sequence[Row], index: int, schema: RowSchema) -> bool:
    """Whether a header, perhaps under a title, comes next."""
    return not schema.has_values(rows[index]) and any(
        schema.count_text_cells(row) >= max(2, len(schema.columns))
        for row in rows[index : index + 3]
    )


def _create_second_table_error(index: int) -> SheetfitError:
    return SheetfitError(
        f"A second table starts at row {index + 1}. Give it a file of its own, or "
        "delete its header."
    )
