"""IronCalc as a calculation engine. It needs no office suite."""

import tempfile
from pathlib import Path

import ironcalc
from openpyxl.utils.cell import range_boundaries

from sheetfit.formula.address import SHEET_ROWS

from .package import read_parts, write_parts


class IronCalc:
    def __init__(self, data_rows=20_000):
        """Limits Data to `data_rows` rows: IronCalc visits every empty cell in a COUNTA."""
        self._data = [b"Data!$1:$%d" % rows for rows in (SHEET_ROWS, data_rows)]

    def load(self, path):
        parts = {name: part.replace(*self._data) for name, part in read_parts(path).items()}
        with tempfile.TemporaryDirectory() as directory:
            copy = write_parts(Path(directory, "copy.xlsx"), parts)
            self._model = ironcalc.load_from_xlsx(str(copy), "en", "UTC")
        self._sheets = [sheet["name"] for sheet in self._model.get_worksheets_properties()]
        self._names = {
            name["name"]: name["formula"] for name in self._model.get_defined_name_list()
        }
        self._stale = True

    def read(self, reference):
        if self._stale:
            self._model.evaluate()
            self._stale = False
        sheet, rows, columns = self._locate(reference)
        values = [[self._model.get_cell_value(sheet, r, c) for c in columns] for r in rows]
        return [["" if value is None else value for value in row] for row in values]

    def write(self, reference, value):
        sheet, rows, columns = self._locate(reference)
        for row in rows:
            for column in columns:
                self._model.clear_cell_contents(sheet, row, column)
        if isinstance(value, str) and not value.startswith("="):
            self._model.update_cell_with_text(sheet, rows[0], columns[0], value)
        elif value is not None:
            self._model.set_user_input(sheet, rows[0], columns[0], str(value))
        self._stale = True

    def find_errors(self):
        self.read("status")
        return [
            cell
            for cell in self._model.get_all_cells()
            if self._model.get_cell_type(*cell) == ironcalc.CellType.ErrorValue
            and self._sheets[cell[0]] != "Data"
        ]

    def _locate(self, reference):
        sheet, address = self._names.get(reference, reference).split("!")
        left, top, right, bottom = range_boundaries(address)
        return self._sheets.index(sheet.strip("='")), range(top, bottom + 1), range(left, right + 1)
