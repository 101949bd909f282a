"""Hashes each defined name of a workbook by its values and by its expression graph.

A reference is replaced by the hash of its target, so moving cells changes no hash.
"""

import hashlib
import re
import sys
from functools import cache
from itertools import product
from zipfile import ZipFile

from lxml import etree
from openpyxl.utils.cell import column_index_from_string, coordinate_to_tuple, range_boundaries

_CELL = r"\$?[A-Z]{1,3}\$?\d+"
_TOKEN = re.compile(
    rf"""(?P<text>"(?:[^"]|"")*")
    |INDEX\(\$(?P<own_row_column>[A-Z]+):\$[A-Z]+,ROW\(\)\)
    |(?P<function>ROW|COLUMN)\(\)-(?:ROW|COLUMN)\((?P<origin>{_CELL})\)
    |(?P<number>\d[\d.]*(?:E[-+]?\d+)?)
    |(?:(?P<sheet>'[^']+'|\w+)!)?(?P<range>{_CELL}(?::{_CELL})?|\$\d+:\$\d+)(?![\w(])
    |(?P<word>\w+)""",
    re.VERBOSE,
)
_CORNER = re.compile(r"(\$?)([A-Z]+)(\$?)(\d+)")


def compute_hash(*parts):
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()


@cache
def split_formula(formula):
    """The text between the tokens, and the tokens."""
    return _TOKEN.sub("\0", formula), [match.groupdict() for match in _TOKEN.finditer(formula)]


def shift_corner(corner, offset):
    column_mark, letters, row_mark, digits = _CORNER.fullmatch(corner).groups()
    column = column_index_from_string(letters)
    return int(digits) + (0 if row_mark else offset[0]), column + (0 if column_mark else offset[1])


class WorkbookGraph:
    def __init__(self, path):
        # A recurrence is a chain of a thousand rows.
        sys.setrecursionlimit(1_000_000)
        self._values, self._formulas, self._hashes = {}, {}, {}
        with ZipFile(path) as archive:
            workbook = etree.fromstring(archive.read("xl/workbook.xml"))
            for sheet in workbook.iterfind(".//{*}sheet"):
                part = archive.read(f"xl/worksheets/sheet{sheet.get('sheetId')}.xml")
                self._read_sheet(sheet.get("name"), etree.fromstring(part))
        self._names = {
            name.get("name"): name.text.rpartition("!")
            for name in workbook.iterfind(".//{*}definedName")
            if not name.get("name").startswith("_xlnm.")
        }

    def hash_names(self):
        """By name, the hash of its values and that of its expressions."""
        return {
            name: (
                compute_hash([self._values.get(cell) for cell in self._list_cells(*target)]),
                self._hash_range(*target),
            )
            for name in self._names
            for target in [self._resolve_name(name)]
        }

    def _read_sheet(self, sheet, tree):
        shared = {}
        for element in tree.iterfind("{*}sheetData/*/*"):
            if not len(element):
                continue
            row, column = coordinate_to_tuple(element.get("r"))
            self._values[sheet, row, column] = "".join(element[-1].itertext())
            if (formula := element.find("{*}f")) is None or formula.get("t") == "dataTable":
                continue
            source = (formula.text, row, column, formula.get("t") == "array")
            if formula.get("t") == "shared":
                source = shared.setdefault(formula.get("si"), source)
            left, top, right, bottom = column, row, column, row
            if formula.get("t") == "array":
                left, top, right, bottom = range_boundaries(formula.get("ref"))
            for cell in self._list_cells(sheet, (top, left), (bottom, right)):
                self._formulas[cell] = source

    def _resolve_name(self, name):
        sheet, _, reference = self._names[name]
        corners = [shift_corner(corner, (0, 0)) for corner in reference.split(":")]
        return sheet.strip("'"), corners[0], corners[-1]

    def _list_cells(self, sheet, first, last):
        """With no corners, every filled cell of the sheet."""
        if first is None:
            return [cell for cell in self._values if cell[0] == sheet]
        return product([sheet], range(first[0], last[0] + 1), range(first[1], last[1] + 1))

    def _hash_range(self, *target):
        if target not in self._hashes:
            _, first, last = target
            hashes = [self._hash_cell(cell) for cell in self._list_cells(*target)]
            self._hashes[target] = compute_hash(first and last[0] - first[0], hashes)
        return self._hashes[target]

    def _hash_cell(self, cell):
        if cell not in self._formulas:
            return self._values.get(cell)
        if cell not in self._hashes:
            formula, row, column, is_array = self._formulas[cell]
            offset = (cell[1] - row, cell[2] - column)
            if is_array and any(offset):
                parts = [self._hash_cell((cell[0], row, column)), offset]
            else:
                skeleton, tokens = split_formula(formula)
                parts = [skeleton, is_array, *[self._hash_token(t, cell, offset) for t in tokens]]
            self._hashes[cell] = compute_hash(*parts)
        return self._hashes[cell]

    def _hash_token(self, token, cell, offset):
        sheet, row, column = cell
        if letters := token["own_row_column"]:
            return self._hash_cell((sheet, row, column_index_from_string(letters)))
        if token["origin"]:
            # A position counted from a neighboring cell, whose content does not matter.
            origin = shift_corner(token["origin"], offset)
            return row - origin[0] if token["function"] == "ROW" else column - origin[1]
        if token["word"] in self._names:
            return self._hash_range(*self._resolve_name(token["word"]))
        if reference := token["range"]:
            sheet = (token["sheet"] or sheet).strip("'")
            if not _CORNER.match(reference):
                return self._hash_range(sheet, None, None)
            corners = [shift_corner(corner, offset) for corner in reference.split(":")]
            return self._hash_range(sheet, corners[0], corners[-1])
        return token["text"] or token["number"] or token["word"]
