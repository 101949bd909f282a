"""Reads a workbook that a user may have edited and saved."""

import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cache
from typing import Any
from zipfile import BadZipFile, ZipFile

import openpyxl
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import column_index_from_string, range_boundaries
from python_calamine import CalamineError, CalamineWorkbook, CellError

from sheetfit.errors import SheetfitError
from sheetfit.formula import CellRange
from sheetfit.serial_dates import to_serial_date

from .formula_map import CONSTANT, compute_exact_digest, compute_loose_digest, read_map

# A cell that has content: its column, its row, and the attributes and text of any formula.
_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>(?:<f([^>]*?)(/>|>[^<]*)|<v>[^<]|<is>)')
_SHARED = re.compile(rb'si="(\d+)"')
_UNCOMPUTED = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>/]*><f[^>]*>(?:[^<]*</f>)?(?:<v ?/>|<v></v>)?</c>'
)

PREDICTION_INPUTS_NAME = "predict_inputs"


class WorkbookReader:
    def __init__(self, content: bytes) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                self._book = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
            self._values = CalamineWorkbook.from_filelike(io.BytesIO(content))
        except (BadZipFile, CalamineError, KeyError, OSError, SyntaxError, ValueError) as error:
            raise SheetfitError(
                "It cannot be read as an .xlsx workbook. Save it in that format, with no password."
            ) from error
        self._archive = ZipFile(io.BytesIO(content))
        self._rows: dict[str, list[list[Any]]] = {}
        self.sheets: list[str] = self._book.sheetnames
        self.map = read_map(
            {
                custom_property.name: str(custom_property.value)
                for custom_property in self._book.custom_doc_props
            }
        )

    @property
    def header_names(self) -> list[str]:
        """The names of the cells that hold the header of each feature, and of y."""
        names = self._book.defined_names
        return [name for name in names if re.fullmatch(r"(x|x_.+|y)_header", name)]

    def get_range(self, name: str) -> CellRange | None:
        """None if undefined or deleted. The prediction inputs include rows added at either end."""
        area = self._resolve_name(name)
        if name == PREDICTION_INPUTS_NAME and area and (frame := self._resolve_name("case_frame")):
            top, end = min(area.row, frame.row + 1), max(area.last_row + 1, frame.last_row)
            return replace(area, row=top, height=end - top)
        return area

    def _resolve_name(self, name: str) -> CellRange | None:
        defined_name = self._book.defined_names.get(name)
        if defined_name is None or "#REF!" in defined_name.value:
            return None
        for sheet, cells in defined_name.destinations:
            left, top, right, bottom = range_boundaries(cells)
            if sheet in self.sheets and top and left:
                return CellRange(sheet, top - 1, left - 1, bottom - top + 1, right - left + 1)
        return None

    def read_rows(self, sheet: str) -> list[list[Any]]:
        """An empty cell is "", and an error value is its text."""
        if sheet not in self._rows:
            rows = self._values.get_sheet_by_name(sheet, load_merged_cells=False).to_python(
                skip_empty_area=False, preserve_errors=True
            )
            self._rows[sheet] = [
                [c.value if isinstance(c, CellError) else c for c in row] for row in rows
            ]
        return self._rows[sheet]

    def read_named_cells(self, name: str) -> list[list[Any]] | None:
        """An empty cell is None, and a date is its serial date."""
        if (area := self.get_range(name)) is None:
            return None
        rows = self.read_rows(area.sheet)

        def read_cell(row: int, column: int) -> Any:
            value = rows[row][column] if row < len(rows) and column < len(rows[row]) else ""
            if isinstance(value, date):
                return to_serial_date(value)
            return value if isinstance(value, int | float) else str(value) or None

        column_indices = range(area.column, area.last_column + 1)
        return [
            [read_cell(row, column) for column in column_indices]
            for row in range(area.row, area.last_row + 1)
        ]

    def get_number_format(self, sheet: str, row: int, column: int) -> str:
        return str(self._book[sheet].cell(row + 1, column + 1).number_format or "General")

    def list_formula_addresses(self, sheet: str) -> list[str]:
        """The addresses of a sheet's formulas."""
        cells = _CELL.findall(xml) if b"</f>" in (xml := self._read_xml(sheet)) else []
        return [(letters + row).decode() for letters, row, _, text in cells if text]

    def list_uncomputed_addresses(self, sheet: str) -> list[str]:
        cells = _UNCOMPUTED.findall(xml) if b"</f>" in (xml := self._read_xml(sheet)) else []
        return [address.decode() for address in cells]

    def iter_cell_digests(self, sheet: str) -> Iterator[tuple[int, int, int]]:
        """Each cell that has content: its row, its column, and CONSTANT or its formula's digest."""
        shared_digests = dict[bytes, int]()
        compute_digest = (
            compute_exact_digest if self.map and self.map.is_exact else compute_loose_digest
        )
        for letters, row_number, attributes, text in _CELL.findall(self._read_xml(sheet)):
            kind = compute_digest(text[1:]) if text not in (b"", b">", b"/>") else CONSTANT
            if b"si=" in attributes and (match := _SHARED.search(attributes)):
                kind = shared_digests.setdefault(match[1], kind)
            yield int(row_number) - 1, _to_column_index(letters), kind

    def find_feature_columns(self) -> list[int]:
        """The feature columns of the prediction inputs. An inserted one has no header formula."""
        if (area := self.get_range(PREDICTION_INPUTS_NAME)) is None:
            return []
        all_indices = list(range(area.width))
        if area.width == len({*self.header_names} - {"y_header"}):
            return all_indices
        header_cells = (
            cell for cell in self.iter_cell_digests(area.sheet) if cell[0] == area.row - 1
        )
        formula_columns = {column for _, column, kind in header_cells if kind != CONSTANT}
        return [
            index for index in all_indices if area.column + index in formula_columns
        ] or all_indices

    def count_attachments(self, sheet: str) -> dict[str, int]:
        """The number of comment, chart and image parts of `sheet`."""
        counts = dict.fromkeys(("comments", "chart", "image"), 0)
        parts = [self._book[sheet]._worksheet_path]
        for part in parts:
            if (relationships_path := get_rels_path(part)) in self._archive.namelist():
                for relationship in get_dependents(self._archive, relationships_path):
                    kind = relationship.Type.rpartition("/")[2]
                    if kind in counts:
                        counts[kind] += 1
                    elif kind == "drawing":
                        parts.append(relationship.target)
        return counts

    def _read_xml(self, sheet: str) -> bytes:
        # Through openpyxl, a large sheet would take many times longer than the whole refresh.
        return self._archive.read(self._book[sheet]._worksheet_path)


@cache
def _to_column_index(letters: bytes) -> int:
    return int(column_index_from_string(letters.decode())) - 1
