"""Compares a file's cached values with what an engine computes from its formulas."""

import math
from datetime import datetime

import openpyxl
from openpyxl.utils.datetime import to_excel
from openpyxl.utils.escape import unescape


def read_cached_sheets(path):
    book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    sheets = {f"{sheet.title}!{sheet.calculate_dimension()}": list(sheet.values) for sheet in book}
    book.close()
    return sheets


def is_close(cached, computed):
    if isinstance(cached, datetime):
        cached = to_excel(cached)
    if isinstance(cached, str) or cached is None:
        return unescape(cached or "") == computed
    if not isinstance(computed, int | float):
        return False
    return math.isclose(cached, computed, rel_tol=1e-9, abs_tol=1e-9)


def find_cache_mismatches(path, engine):
    """Returns every cell whose cached value differs from the value that `engine` computes."""
    engine.load(path)
    return [
        (reference, row, column, cached, computed)
        for reference, rows in read_cached_sheets(path).items()
        for row, pair in enumerate(zip(rows, engine.read(reference), strict=True), 1)
        for column, (cached, computed) in enumerate(zip(*pair, strict=True), 1)
        if not is_close(cached, computed)
    ]


def read_value(engine, name):
    """A named range as one value, a list, or a list of rows. A blank is ""."""
    rows = engine.read(name)
    if len(rows) > 1 and len(rows[0]) > 1:
        return rows
    items = [item for row in rows for item in row]
    return items if len(items) > 1 else items[0]
