"""Baseline implementations for the benchmarks."""

import csv
import json
import re
import sys
import zipfile

import xlsxwriter


def read_row_formulas(path):
    """The formulas of a sheetfit workbook's first row of steps, with {row} for the row number."""
    import openpyxl

    book = openpyxl.load_workbook(path, read_only=True)
    (sheet_name, address), *_ = book.defined_names["row_numbers"].destinations
    first, last = map(int, re.findall(r"\d+", address))
    (cells,) = book[sheet_name].iter_rows(first, first, values_only=True)
    formulas = [
        re.sub(rf"(?<=[A-Z]){first}\b", "{row}", cell) for cell in cells if isinstance(cell, str)
    ]
    return {"first": first, "last": last, "formulas": formulas}


def write_with_xlsxwriter(data, layout, output):
    """Only Data and the row formulas, cell by cell: no values, styles, grids or charts."""
    with xlsxwriter.Workbook(output) as workbook, open(data, newline="") as file:  # noqa: PTH123
        sheet, steps = workbook.add_worksheet("Data"), workbook.add_worksheet()
        rows = csv.reader(file)
        sheet.write_row(0, 0, [*next(rows), "split"])
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells):
                sheet.write_number(row, column, float(cell))
            sheet.write_string(row, len(cells), "train")
        for row in range(layout["first"], layout["last"] + 1):
            steps.write_number(row - 1, 1, row - layout["first"] + 2)
            for column, formula in enumerate(layout["formulas"], 2):
                steps.write_formula(row - 1, column, formula.format(row=row))


def write_data_table_workbook(x, y, output):
    """The workbook an analyst makes: direct references, one 21×21 Data Table and no chart."""
    last = len(x) + 1
    with xlsxwriter.Workbook(output) as workbook:
        sheet = workbook.add_worksheet("Data")
        for row, pair in enumerate(zip(x, y, strict=True), 2):
            normalized = [f"=(A{row}-$I$4)/($I$5-$I$4)", f"=(B{row}-$J$4)/($J$5-$J$4)"]
            scored = [f"=$I$1+$I$2*C{row}", f"=(E{row}-D{row})^2"]
            sheet.write_row(f"A{row}", [*pair, *normalized, *scored])
        sheet.write_column("I1", [1, 1, f"=AVERAGE(F2:F{last})"])
        for target, source in ("IA", "JB"):
            ends = [f"={end}({source}2:{source}{last})" for end in ("MIN", "MAX")]
            sheet.write_column(f"{target}4", ends)
        axis = [step / 20 for step in range(21)]
        sheet.write_row("L1", ["=I3", *axis])
        for row, intercept in enumerate(axis, 2):
            sheet.write_row(f"L{row}", [intercept, *[0] * 21])

    table = b'<c r="M2"><f t="dataTable" ref="M2:AG22" dt2D="1" dtr="1" r1="I2" r2="I1"/>'
    with zipfile.ZipFile(output) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content.replace(b'<c r="M2">', table))


if __name__ == "__main__":
    write_with_xlsxwriter(sys.argv[1], json.loads(sys.argv[2]), sys.argv[3])
