"""A DataFrame that is kept in sync with a workbook's Data sheet."""

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.utils import get_column_letter

from .recalculation import read_value


class SheetTable:
    def __init__(self, engine, path, columns, rows):
        """`columns` is the column count of Data, including the split column."""
        self.engine = engine
        engine.load(path)
        header, *body = engine.read(f"Data!A1:{get_column_letter(columns)}{rows + 1}")
        self.frame = pd.DataFrame(body, columns=header, dtype=object)

    def write_cells(self, row, **cells):
        """`row` is the one-based row number on the sheet."""
        for name, content in cells.items():
            letter = get_column_letter(self.frame.columns.get_loc(name) + 1)
            self.engine.write(f"Data!{letter}{row}", content)
            self.frame.loc[row - 2, name] = content

    def select_rows(self, split, excluded_rows=()):
        frame = self.frame.drop(index=[row - 2 for row in excluded_rows])
        frame = frame[frame["split"].fillna("train") == split].replace("", None)
        return frame.drop(columns="split").dropna().infer_objects()


def build_design_matrix(frame, terms):
    """Builds one column from `frame` for each name in `terms`."""

    def evaluate_factor(name):
        if name == "Intercept":
            return np.ones(len(frame))
        if ": " in name:
            column, level = name.split(": ")
            return 1.0 * (frame[column].astype(str).str.removesuffix(".0") == level)
        name, _, power = name.partition("^")
        base = np.log(frame[name[3:-1]].astype(float)) if name[:3] == "ln(" else frame[name]
        return base.astype(float) ** int(power or 1)

    return np.array(
        [np.prod([evaluate_factor(f) for f in term.split(" × ")], axis=0) for term in terms]
    ).T


def read_column(engine, name):
    return [cell for row in engine.read(name) for cell in row]


def assert_status_ok(engine):
    assert read_value(engine, "status") == "OK"
    assert set(read_value(engine, "checks")) - {""} == {"Pass"}
    assert engine.find_errors() == []


def get_cell_address(path, name, row=0, column=0):
    """Returns the address of one cell of the named range `name`."""
    book = openpyxl.load_workbook(path, read_only=True)
    ((sheet, cells),) = book.defined_names[name].destinations
    left, top, *_ = openpyxl.utils.range_boundaries(cells)
    return f"{sheet}!{get_column_letter(left + column)}{top + row}"


def compute_scaling(x, scale):
    """Returns the center and the scale factor of each column of `x`."""
    if scale == "none":
        return np.zeros(x.shape[1]), np.ones(x.shape[1])
    return (
        (x.mean(axis=0), x.std(axis=0))
        if scale == "standard"
        else (x.min(axis=0), np.ptp(x, axis=0))
    )
