"""Removes cells that lie far from the rest of an .xlsx sheet.

calamine allocates the whole rectangle that a sheet's cells span, so one far cell costs gigabytes.
"""

import io
import posixpath
import re
import zlib
from collections.abc import Iterable
from itertools import pairwise
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from sheetfit.errors import SheetfitError, quote_text

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(
    rb'<(?:\w+:)?c\b[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</).*?</(?:\w+:)?c>', re.DOTALL
)
# A rectangle is sparse above both this area and this ratio of area to non-empty cells.
_MIN_SPARSE_AREA, _MIN_SPARSE_RATIO = 500_000, 100
_MAX_ROW_GAP, _MAX_COLUMN_GAP = 1_000, 30
_MAX_STRAY_COUNT = 1_000


def remove_stray_cells(
    content: bytes, sheet_names: Iterable[str] | None = None
) -> tuple[bytes, dict[str, list[str]]]:
    """The cleaned workbook and the stray addresses by sheet. Other formats pass unchanged."""
    cleaned, addresses = dict[str, bytes](), dict[str, list[str]]()
    try:
        archive = ZipFile(io.BytesIO(content))
        parts = _find_sheet_parts(archive)
        for name in parts if sheet_names is None else sheet_names:
            if _can_be_sparse(archive, parts[name]):
                xml, strays = _clean_sheet(archive.read(parts[name]), name)
                if strays:
                    cleaned[parts[name]], addresses[name] = xml, strays
        if not cleaned:
            return content, {}
        with ZipFile(output := io.BytesIO(), "w") as copy:
            for part in archive.namelist():
                copy.writestr(part, cleaned.get(part) or archive.read(part))
    except BadZipFile, ElementTree.ParseError, KeyError, zlib.error:
        # The workbook's reader reports a damaged file.
        return content, {}
    return output.getvalue(), addresses


def _find_sheet_parts(archive: ZipFile) -> dict[str, str]:
    relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {
        relationship.attrib["Id"]: relationship.attrib["Target"] for relationship in relationships
    }
    return {
        sheet.attrib["name"]: posixpath.join("xl", targets[value]).lstrip("/")
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }


def _can_be_sparse(archive: ZipFile, part: str) -> bool:
    """Decides from the declared dimension, to avoid scanning a dense sheet."""
    with archive.open(part) as stream:
        dimension = _DIMENSION.search(stream.read(4096))
    if dimension is None:
        return True
    area = _parse_column(dimension[1]) * int(dimension[2])
    return area > max(_MIN_SPARSE_AREA, archive.getinfo(part).file_size)


def _clean_sheet(xml: bytes, name: str) -> tuple[bytes, list[str]]:
    cells = _FILLED_CELL.findall(xml)
    columns = {letters: _parse_column(letters) for letters in {letters for letters, _ in cells}}
    rows = {int(row) for _, row in cells}
    max_area = max(_MIN_SPARSE_AREA, _MIN_SPARSE_RATIO * len(cells))
    if not cells or max(rows) * max(columns.values()) <= max_area:
        return xml, []
    last_row = _find_block_end(rows, _MAX_ROW_GAP)
    last_column = _find_block_end(columns.values(), _MAX_COLUMN_GAP)

    def is_stray(letters: bytes, row: bytes) -> bool:
        return int(row) > last_row or columns[letters] > last_column

    strays = [(letters + row).decode() for letters, row in cells if is_stray(letters, row)]
    if len(strays) > _MAX_STRAY_COUNT or last_row * last_column > max_area:
        letters, row = max(cells, key=lambda cell: columns[cell[0]] * int(cell[1]))
        raise SheetfitError(
            f"Sheet {quote_text(name)} is nearly empty, but has cells as far out as "
            f"{(letters + row).decode()}. Delete them, or move the table to A1."
        )
    return _FILLED_CELL.sub(lambda cell: b"" if is_stray(*cell.groups()) else cell[0], xml), strays


def _find_block_end(numbers: Iterable[int], max_gap: int) -> int:
    """The last row or column before the first gap that is wider than `max_gap`."""
    ordered = [0, *sorted(numbers)]
    return next((a for a, b in pairwise(ordered) if b - a > max_gap), ordered[-1])


def _parse_column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
