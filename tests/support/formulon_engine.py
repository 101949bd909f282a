"""formulon as a calculation engine. It follows Excel's rules, and has Excel's locales."""

import re
import tempfile
from pathlib import Path

import formulon
from openpyxl.utils.cell import range_boundaries

from .package import read_parts, write_parts

CACHED_VALUE = re.compile(rb'(?: t="\w+")?(><f[^>]*>(?:[^<]*</f>)?)<v>[^<]*</v>')


class Formulon:
    def __init__(self, profile="win-365-en_US"):
        self._profile = profile

    def load(self, path):
        """Loads a copy of `path` with the cached values of all formula cells removed."""
        parts = {name: CACHED_VALUE.sub(rb"\1", part) for name, part in read_parts(path).items()}
        with tempfile.TemporaryDirectory() as directory:
            content = write_parts(Path(directory, "copy.xlsx"), parts).read_bytes()
        self._book = book = formulon.Workbook.load(content)
        book.set_excel_profile_id(self._profile)
        self._sheets = [book.sheet_name(index) for index in range(book.sheet_count())]
        self._names = {name.name: name.formula for name in book.iter_defined_names()}
        book.recalc()

    def read(self, reference):
        sheet, rows, columns = self._locate(reference)
        values = [[self._book.get_value(sheet, r, c).to_python() for c in columns] for r in rows]
        return [["" if value is None else value for value in row] for row in values]

    def write(self, reference, value):
        sheet, rows, columns = self._locate(reference)
        setters = {bool: self._book.set_bool, str: self._book.set_text}
        setters.get(type(value), self._book.set_number)(sheet, rows[0], columns[0], value)
        self._book.recalc()

    def _locate(self, reference):
        sheet, address = self._names.get(reference, reference).split("!")
        left, top, right, bottom = range_boundaries(address)
        rows, columns = range(top - 1, bottom), range(left - 1, right)
        return self._sheets.index(sheet.strip("='")), rows, columns
