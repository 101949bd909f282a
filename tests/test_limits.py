"""Distant cells, long cells, and hints that name only options which the command has."""

import re

import numpy as np
import openpyxl
import pytest
from python_calamine import CalamineWorkbook

import sheetfit
from sheetfit import SheetfitError
from sheetfit.readers.stray_cells import remove_stray_cells
from sheetfit.recipe import REFRESH_OPTIONS
from sheetfit.recipe.options import to_flag
from support.samples import CASES, make_regression_data

HOMES = make_regression_data()


@pytest.mark.parametrize(("name", "ignored"), [("stray_48m", ["AV1000000"]), ("stray_other", [])])
def test_far_cell_is_never_allocated(name, ignored, tmp_path):
    path = CASES / f"{name}.xlsx"
    (tmp_path / "clean.xlsx").write_bytes(remove_stray_cells(path.read_bytes())[0])
    cleaned = CalamineWorkbook.from_path(tmp_path / "clean.xlsx")
    sheets = [
        cleaned.get_sheet_by_name(sheet_name, load_merged_cells=False)
        for sheet_name in cleaned.sheet_names
    ]
    assert max(sheet.height * sheet.width for sheet in sheets) == 41 * 3
    book = sheetfit.linear(path, y="y")
    assert book["rows_used"] == 40
    reasons = [decision.reason for decision in book.decisions if decision.kind == "ignored_cells"]
    assert re.findall(r"[A-Z]+\d+", " ".join(reasons)) == ignored


def test_sparse_sheet_is_rejected_by_name_or_skipped(tmp_path):
    source = openpyxl.Workbook()
    for row in [("x", "y"), (1, 2), (2, 5), (4, 6)]:
        source.active.append(row)
    sparse = source.create_sheet("Sparse")
    for index in range(1, 300):
        sparse.cell(900 * index, 20 * index, "note")
    source.save(path := tmp_path / "source.xlsx")
    assert sheetfit.line(path, y="y")["rows_used"] == 3
    with pytest.raises(SheetfitError, match=r'"Sparse" .* as far out as HUZ269100'):
        sheetfit.line(path, y="z")


def test_refresh_lists_a_far_cell(house_prices_path, tmp_path):
    edited = openpyxl.load_workbook(house_prices_path)
    edited["Data"]["XFD1048576"] = "x"
    edited.save(tmp_path / "edited.xlsx")
    book = sheetfit.refresh(tmp_path / "edited.xlsx")
    assert book["rows_used"] == 10
    assert "cells far from the rest of Data (XFD1048576)" in book.not_carried


@pytest.mark.parametrize("text", ["word " * 60_000, "1" * 200_000, "a,b\n" * 50_000], ids=len)
def test_very_long_cell_is_read(text, write_csv):
    rows = [[1, 2, "ok"], [2, 5, text], [3, 5, "ok"], [4, 9, "ok"]]
    book = sheetfit.line(write_csv(rows, ("x", "y", "note")), x="x", y="y", id="note")
    assert book["coefficients"] == pytest.approx([0, 2.1])


def test_too_many_spare_rows_names_a_count_that_fits():
    with pytest.raises(SheetfitError, match=r"is 416,666 rows. Use --spare-rows 416606 or fewer"):
        sheetfit.linear(HOMES, y="price", spare_rows=1_000_000)


@pytest.mark.parametrize(
    ("options", "columns", "cause"),
    [
        ({}, {"size": ["big", "small", "tiny"] * 20}, '"size" is not numbers'),
        ({}, {"size": ["$5", "€5"] * 30}, "mixes units"),
        ({}, {"town": ["Ayr"] * 60}, "only one category"),
        ({"log": "price"}, {"price": np.arange(60)}, "needs values above 0"),
        ({}, {name: cells[:4] for name, cells in HOMES.items()}, "more terms"),
        ({"tune": True}, {name: cells[:4] for name, cells in HOMES.items()}, "5 folds of 4"),
    ],
)
def test_refresh_advises_only_its_own_options(options, columns, cause, tmp_path):
    path = sheetfit.linear(HOMES, y="price", **options).save(tmp_path / "book.xlsx")
    with pytest.raises(SheetfitError, match=cause) as error:
        sheetfit.refresh(path, data=HOMES | columns)
    assert set(re.findall(r"--[a-z-]+", str(error.value))) <= set(map(to_flag, REFRESH_OPTIONS))


def test_refresh_takes_the_test_rows_that_new_data_marks(tmp_path):
    path = sheetfit.linear(HOMES, y="price", test=0.2).save(tmp_path / "book.xlsx")
    data = HOMES | {"split": ["test"] * 5 + ["train"] * 55}
    assert sheetfit.refresh(path, data=data)["rows_tested"] == 5
