"""Controls one headless LibreOffice over JSON lines. Runs under the Python that has `uno`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.table import TableSortField

FORMULA_CELLS, ERROR_RESULTS = 16, 4
CONTENTS = 1 | 2 | 4 | FORMULA_CELLS


def make_properties(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


class Office:
    def __init__(self, desktop):
        self.desktop = desktop
        self.document = None

    def get_range(self, reference):
        if "!" not in reference:
            return self.document.NamedRanges.getByName(reference).ReferredCells
        sheet, address = reference.split("!")
        return self.document.Sheets.getByName(sheet).getCellRangeByName(address)

    def open(self, path):
        if self.document:
            self.document.close(True)
        url = Path(path).as_uri()
        self.document = self.desktop.loadComponentFromURL(
            url, "_blank", 0, make_properties(Hidden=True)
        )

    def read_formulas(self, reference):
        return self.get_range(reference).FormulaArray

    def undo_edits(self):
        manager = self.document.UndoManager
        while manager.isUndoPossible():
            manager.undo()

    def recalculate(self):
        self.document.calculateAll()

    def read(self, reference):
        return self.get_range(reference).getDataArray()

    def read_formatted_text(self, reference):
        """Returns a column's formatted text. Conditional formats apply only in rendering."""
        cells = self.get_range(reference)
        return [cells.getCellByPosition(0, row).String for row in range(cells.Rows.Count)]

    def export_pdf(self, reference, path):
        selected = uno.Any(
            "[]com.sun.star.beans.PropertyValue",
            make_properties(Selection=self.get_range(reference)),
        )
        options = make_properties(FilterName="calc_pdf_Export", FilterData=selected)
        self.document.storeToURL(Path(path).as_uri(), options)

    def find_errors(self):
        """Returns the addresses of formula errors, excluding the user's formulas on Data."""
        sheets = (sheet for sheet in self.document.Sheets if sheet.Name != "Data")
        error_ranges = (sheet.queryFormulaCells(ERROR_RESULTS) for sheet in sheets)
        return [ranges.RangeAddressesAsString for ranges in error_ranges if ranges.Count]

    def write(self, reference, value):
        cell = self.get_range(reference).getCellByPosition(0, 0)
        if value is None:
            self.get_range(reference).clearContents(CONTENTS)
        elif not isinstance(value, str):
            cell.Value = value
        elif value.startswith("="):
            cell.Formula = value
        else:
            cell.String = value

    def enter_text(self, reference, text):
        """Parses text as keyboard input, which may set the cell's number format."""
        self.get_range(reference).getCellByPosition(0, 0).FormulaLocal = text

    def insert(self, sheet, axis, index, count):
        getattr(self.document.Sheets.getByName(sheet), axis).insertByIndex(index, count)

    def delete(self, sheet, axis, index, count):
        getattr(self.document.Sheets.getByName(sheet), axis).removeByIndex(index, count)

    def get_linked_cells(self, sheet):
        """The sheet, row and column that each form control sets."""
        shapes = self.document.Sheets.getByName(sheet).DrawPage
        bindings = [
            shape.Control.getValueBinding() for shape in shapes if hasattr(shape, "Control")
        ]
        cells = [binding and binding.BoundCell for binding in bindings]
        return [
            cell and [self.document.Sheets[cell.Sheet].Name, cell.Row, cell.Column]
            for cell in cells
        ]

    def add_sheet(self, name):
        self.document.Sheets.insertNewByName(name, 1)

    def cut_and_paste(self, source, target):
        cells, corner = self.get_range(source), self.get_range(target).getCellByPosition(0, 0)
        cells.Spreadsheet.moveRange(corner.CellAddress, cells.RangeAddress)

    def sort(self, reference, column):
        field = TableSortField(Field=column, IsAscending=False)
        fields = uno.Any("[]com.sun.star.table.TableSortField", (field,))
        self.get_range(reference).sort(make_properties(SortFields=fields, ContainsHeader=False))

    def save(self, path, file_filter):
        self.document.storeToURL(Path(path).as_uri(), make_properties(FilterName=file_filter))

    def measure_recalculation(self, reference, value, watched):
        """Times a write to `reference`, the recalculation, and a query of `watched`."""
        start = time.perf_counter()
        self.write(reference, value)
        self.document.calculate()
        self.get_range(watched).queryFormulaCells(ERROR_RESULTS)
        return time.perf_counter() - start


def connect_to_desktop(pipe):
    context = uno.getComponentContext()
    resolver = context.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    for _ in range(1200):
        try:
            remote = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
            return remote.ServiceManager.createInstance("com.sun.star.frame.Desktop")
        except NoConnectException:
            time.sleep(0.1)
    raise TimeoutError("LibreOffice did not start")


def serve_requests(soffice):
    pipe = f"sheetfit{os.getpid()}"
    with tempfile.TemporaryDirectory() as profile:
        process = subprocess.Popen(
            [
                soffice,
                "--headless",
                "--norestore",
                f"--accept=pipe,name={pipe};urp;",
                f"-env:UserInstallation={Path(profile).as_uri()}",
            ],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )
        office = Office(connect_to_desktop(pipe))
        for line in sys.stdin:
            action, *arguments = json.loads(line)
            try:
                reply = {"result": getattr(office, action)(*arguments)}
            except Exception as error:
                reply = {"error": repr(error)}
            print(json.dumps(reply), flush=True)
        if office.document:
            office.document.close(True)
        office.desktop.terminate()
        process.wait(60)


if __name__ == "__main__":
    serve_requests(sys.argv[1])
