"""A record of a workbook's formulas and labels, by which `refresh` finds overwritten cells.

It is stored in custom properties, which both Excel and LibreOffice preserve. Each rectangle has a
digest of its formula, without the references, which move when a row is inserted.
"""

import base64
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from sheetfit.book import Book, Input, Sheet
from sheetfit.formula import ArrayFormula, Cells
from sheetfit.formula.values import BLANK, TEXT

from .cells import escape

# Workbooks up to 0.4.0 have a loose map, which records neither labels nor the numbers in formulas.
_PROPERTY, _LOOSE_PROPERTY = "sheetfit layout", "sheetfit map"
# Digest sentinels for a rectangle that has no formula, is not compared, or has generated text.
CONSTANT, ANYTHING, LABEL = -1, -2, -3
_MAX_PROPERTY_LENGTH = 255
_ALL_ONES = bytes.maketrans(b"023456789", b"1" * 9)
_APPLICATION_SPECIFIC = re.compile(
    r""""[^"]*"|'[^']*'!|\w+!|\$?\b[A-Z]{1,3}\$?\d+\b|\$[A-Z]{1,3}\b|\b\d[\d.]*(E[-+]?\d+)?|[\s$(),:#]"""
)
# Digits in a string, a sheet name or a reference are not numeric literals.
_NUMBER = re.compile(
    rb""""[^"]*"|'[^']*'|(&quot;|&apos;).*?\1|(?<![\w$.])(\d[\d.]*(?:[Ee][-+]?\d+)?)"""
)


@dataclass(frozen=True)
class FormulaMap:
    # By sheet, the row, column, height, width and digest of each rectangle.
    rectangles: dict[str, list[list[int]]]
    # By sheet, the digests of its labels.
    labels: dict[str, list[int]] = field(default_factory=dict)

    @property
    def is_exact(self) -> bool:
        return bool(self.labels)


def compute_loose_digest(formula: bytes) -> int:
    """Formulas down a column differ only in their digits, so they share a cache entry."""
    return _compute_digest(formula.translate(_ALL_ONES), ())


def compute_exact_digest(formula: bytes) -> int:
    shape = formula.translate(_ALL_ONES)
    return _compute_digest(shape, tuple([formula[span] for span in _find_number_spans(shape)]))


def compute_label_digest(text: str) -> int:
    return zlib.crc32(" ".join(text.split()).encode()) % 60_000


def list_label_digests(sheet: Sheet) -> list[int]:
    blocks = (block for block in sheet.blocks if _is_label(block.cells))
    return sorted(
        {compute_label_digest(text) for block in blocks for text in block.cells.values.strings}
    )


def _is_label(cells: Cells) -> bool:
    # Edits to the recipe or to a header name are preserved by `refresh`.
    is_read_back = cells.name == "recipe" or (cells.name or "").endswith("_header")
    is_text = cells.formula is None and bool(cells.values.has_kind(TEXT).any())
    return is_text and not (is_read_back or isinstance(cells, Input))


@cache
def _find_number_spans(shape: bytes) -> list[slice]:
    return [slice(*match.span(2)) for match in _NUMBER.finditer(shape) if match[2]]


@cache
def _compute_digest(shape: bytes, numbers: tuple[bytes, ...]) -> int:
    normalized = _APPLICATION_SPECIFIC.sub("", _unescape_xml(shape.decode()))
    # Applications format 1E-09 in several ways.
    normalized += "".join(f" {float(number):.12g}" for number in numbers)
    return 1 + zlib.crc32(normalized.encode()) % 30_000


def map_properties(book: Book) -> dict[str, str]:
    rectangles = {sheet.name: list(_list_rectangles(sheet)) for sheet in book.sheets}
    # Data, the one sheet with gridlines, is preserved in full.
    labels = {sheet.name: list_label_digests(sheet) for sheet in book.sheets if not sheet.gridlines}
    compressed = zlib.compress(json.dumps([rectangles, labels], separators=(",", ":")).encode())
    text = base64.b64encode(compressed).decode()
    starts = range(0, len(text), _MAX_PROPERTY_LENGTH)
    return {
        f"{_PROPERTY} {index:04}": text[start : start + _MAX_PROPERTY_LENGTH]
        for index, start in enumerate(starts)
    }


def _list_rectangles(sheet: Sheet) -> Iterator[list[int]]:
    for block in sheet.blocks:
        area, cells = block.area, block.cells
        bounds = [area.row, area.column, area.height, area.width]
        if cells.formula is None:
            if not cells.values.has_kind(BLANK).all() or isinstance(cells, Input):
                yield [*bounds, LABEL if _is_label(cells) else CONSTANT]
            continue
        if block.data_table or isinstance(cells.formula, ArrayFormula):
            yield [*bounds, ANYTHING]
            bounds[2:] = 1, 1
        if not block.data_table:
            yield [*bounds, compute_exact_digest(escape(block.text).encode())]


def read_map(properties: Mapping[str, str]) -> FormulaMap | None:
    def unpack_property(prefix: str) -> Any:
        text = "".join(properties[name] for name in sorted(properties) if name.startswith(prefix))
        try:
            return json.loads(zlib.decompress(base64.b64decode(text)))
        except ValueError, zlib.error:
            return None

    if exact := unpack_property(_PROPERTY):
        return FormulaMap(*exact)
    return FormulaMap(loose) if (loose := unpack_property(_LOOSE_PROPERTY)) else None


def _unescape_xml(xml: str) -> str:
    for name, character in (("lt", "<"), ("gt", ">"), ("quot", '"'), ("apos", "'"), ("amp", "&")):
        xml = xml.replace(f"&{name};", character)
    return xml
