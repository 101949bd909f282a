"""Streams a sheet's cells as XML, a column at a time within chunks of rows."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import orjson

from sheetfit.book.sheet import Block, Sheet
from sheetfit.book.styles import Style
from sheetfit.formula import ArrayFormula, CellRange, Values
from sheetfit.formula.address import to_column_letters
from sheetfit.formula.values import BLANK, BOOLEAN, ERROR, NUMBER, TEXT

# Small enough for a chunk's pieces to stay in the processor's cache.
_CELLS_PER_CHUNK = 40_000
# Below this row count, NumPy's per-call overhead exceeds the cost of a Python loop.
_FEW_ROWS = 12
# Characters that XML forbids, and text that resembles an escape (even _x1_, in LibreOffice).
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9a-fA-F]{1,4}_)")

_TEXT, _BOOLEAN, _BLANK = map(int, (TEXT, BOOLEAN, BLANK))

# One string for every row, or a list with a string for each.
Piece = str | list[str]


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def get_used_range(sheet: Sheet) -> CellRange:
    areas = [block.area for block in sheet.blocks]
    height = max(area.last_row for area in areas) + 1
    return CellRange(sheet.name, 0, 0, height, max(area.last_column for area in areas) + 1)


def render_sheet_data(
    sheet: Sheet, style_index: Callable[[Style], int], count: Callable[[int], None]
) -> Iterator[bytes]:
    """The content of <sheetData>."""
    writers = [
        _BlockWriter(block, sheet, style_index(block.style), shared_index)
        for shared_index, block in enumerate(sheet.blocks)
    ]
    writers_by_first_row = defaultdict(list)
    # Between two boundaries all rows have the same height and the same blocks.
    get_height = sheet.heights.get
    boundaries = {
        boundary
        for row in sheet.heights
        for boundary in (row, row + 1)
        if get_height(boundary) != get_height(boundary - 1)
    }
    for writer in writers:
        boundaries |= {writer.area.row, writer.area.last_row + 1}
        writers_by_first_row[writer.area.row].append(writer)
    active_writers: list[_BlockWriter] = []
    for top, bottom in pairwise(sorted(boundaries)):
        active_writers = [
            writer for writer in active_writers if top <= writer.area.last_row
        ] + writers_by_first_row[top]
        active_writers.sort(key=lambda writer: writer.area.column)
        for left, right in pairwise(active_writers):
            if left.area.last_column >= right.area.column:
                raise ValueError(f"cells overlap at {right.area.format_absolute()}")
        width = sum(writer.area.width for writer in active_writers)
        chunk_row_count = _CELLS_PER_CHUNK // max(1, width) + 1
        if active_writers or top in sheet.heights:
            for start in range(top, bottom, chunk_row_count):
                rows = range(start, min(start + chunk_row_count, bottom))
                yield _render_rows(rows, active_writers, get_height(top))
                count(len(rows) * width)


def _render_rows(rows: range, writers: list[_BlockWriter], height: int | None) -> bytes:
    attrs = f' ht="{height * 0.75:g}" customHeight="1"' if height else ""
    if len(rows) < _FEW_ROWS:
        return "".join(
            f'<row r="{row + 1}"{attrs}>{"".join(block.render_row(row) for block in writers)}</row>'
            for row in rows
        ).encode()
    row_numbers = _format_numbers(np.arange(rows.start + 1, rows.stop + 1))
    pieces: list[Piece] = ['<row r="', row_numbers, f'"{attrs}>']
    for writer in writers:
        for column in range(writer.area.width):
            pieces += [f'<c r="{to_column_letters(writer.area.column + column)}', row_numbers]
            pieces += writer.render_column(rows, column)
    pieces.append("</row>")

    merged_pieces: list[Piece] = []
    for piece in pieces:
        if merged_pieces and isinstance(piece, str) and isinstance(merged_pieces[-1], str):
            merged_pieces[-1] += piece
        else:
            merged_pieces.append(piece)
    interleaved = [piece if isinstance(piece, str) else "" for piece in merged_pieces] * len(rows)
    for index, piece in enumerate(merged_pieces):
        if not isinstance(piece, str):
            interleaved[index :: len(merged_pieces)] = piece
    return "".join(interleaved).encode()


def _format_numbers(numbers: np.ndarray) -> list[str]:
    """Each number's shortest round-trip representation, many times faster than repr."""
    json_array = orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY)
    return json_array.decode()[1:-1].split(",")


class _BlockWriter:
    """Writes what follows the address in each of a block's cells."""

    def __init__(self, block: Block, sheet: Sheet, style_index: int, shared_index: int) -> None:
        self.area = block.area
        self._values = block.cells.values
        if self._values.has_kind(ERROR).any():
            raise ValueError(f"a formula gives an error in {self.area.format_absolute()}")
        self._style = f'" s="{style_index}"' if style_index else '"'
        self._first_formula, self._formula = _render_formula_elements(block, sheet, shared_index)
        self._strings = np.array(
            [
                escape(_NEEDS_ESCAPE.sub(_escape_character, string))
                for string in self._values.strings
            ]
            or [""],
            dtype=object,
        )

    def render_row(self, row: int) -> str:
        """The complete <c> elements of the block in sheet row `row`."""
        row_offset = row - self.area.row
        values, cells = self._values[row_offset], []
        pairs = zip(values.kinds.tolist(), values.numbers.tolist(), strict=True)
        for column, (kind, number) in enumerate(pairs):
            formula = self._formula if row_offset or column else self._first_formula
            opening, closing = self._build_tags(kind, formula)
            content = (
                self._strings[int(number)]
                if kind == _TEXT
                else ""
                if kind == _BLANK
                else repr(number).removesuffix(".0")
            )
            address = f"{to_column_letters(self.area.column + column)}{row + 1}"
            cells.append(f'<c r="{address}{opening}{content}{closing}')
        return "".join(cells)

    def render_column(self, rows: range, column: int) -> list[Piece]:
        row_offset = rows.start - self.area.row
        values = self._values[row_offset : row_offset + len(rows), column]
        kinds = values.kinds
        contents = self._format_contents(values)
        has_first_cell = row_offset == column == 0
        if not has_first_cell and (kinds == kinds[0]).all():
            opening, closing = self._build_tags(int(kinds[0]), self._formula)
            return [opening, contents, closing]
        tags = np.array(
            [self._build_tags(kind, self._formula) for kind in range(ERROR)], dtype=np.object_
        )
        openings, closings = tags[kinds].T.tolist()
        if has_first_cell:
            openings[0], closings[0] = self._build_tags(int(kinds[0]), self._first_formula)
        return [openings, contents, closings]

    def _format_contents(self, values: Values) -> list[str]:
        numbers, is_text = values.numbers, values.has_kind(TEXT)
        are_integers = np.abs(numbers).max() < 2**53 and (numbers == np.floor(numbers)).all()
        if values.has_kind(NUMBER).all():
            return _format_numbers(numbers.astype(np.int64) if are_integers else numbers)
        contents = np.full(len(numbers), "", dtype=object)
        contents[is_text] = self._strings[numbers[is_text].astype(np.intp)]
        for kind, dtype in ((NUMBER, np.float64), (BOOLEAN, np.int64)):
            if (mask := values.has_kind(kind)).any():
                contents[mask] = _format_numbers(numbers[mask].astype(dtype))
        formatted: list[str] = contents.tolist()
        return formatted

    def _build_tags(self, kind: int, formula: str) -> tuple[str, str]:
        if kind == _BLANK:
            return self._style + "/>", ""
        if kind == _TEXT and not self._first_formula:
            return f'{self._style} t="inlineStr"><is><t xml:space="preserve">', "</t></is></c>"
        cell_type = ' t="str"' if kind == _TEXT else ' t="b"' if kind == _BOOLEAN else ""
        return f"{self._style}{cell_type}>{formula}<v>", "</v></c>"


def _escape_character(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"


def _render_formula_elements(block: Block, sheet: Sheet, shared_index: int) -> tuple[str, str]:
    """The <f> element of the block's first cell, and that of the others."""
    area, formula = block.area, block.cells.formula
    if table := block.data_table:
        row_input, column_input = (
            sheet.areas[cells] for cells in (table.across_input, table.down_input)
        )
        inputs = f'r1="{row_input.format_first_cell()}" r2="{column_input.format_first_cell()}"'
        return f'<f t="dataTable" ref="{area.format_range()}" dt2D="1" dtr="1" {inputs}/>', ""
    if formula is None:
        return "", ""
    text = escape(block.text)
    is_single_cell = area.height == area.width == 1
    if formula.needs_array_entry():
        if not (is_single_cell or isinstance(formula, ArrayFormula)):
            raise ValueError(f"an array formula cannot be filled over {area.format_absolute()}")
        return f'<f t="array" ref="{area.format_range()}">{text}</f>', ""
    if is_single_cell:
        return f"<f>{text}</f>", ""
    shared_attributes = f't="shared" si="{shared_index}"'
    return (
        f'<f {shared_attributes} ref="{area.format_range()}">{text}</f>',
        f"<f {shared_attributes}/>",
    )
