"""A workbook gives the same results in every engine, locale and size of grid."""

from dataclasses import replace

import numpy as np
import openpyxl
import pytest

import sheetfit
from sheetfit.recipe import LinearRecipe
from support.formulon_engine import Formulon
from support.ironcalc_engine import IronCalc
from support.recalculation import find_cache_mismatches, read_value
from support.samples import CASES, EVERY_SHAPE, build_sample, make_regression_data
from support.sheet_table import get_cell_address

COLLIDING_LEVELS = ["Kır", "Kir", "Caesar", "Cæsar", "あ", "ア", "😀", "😁"]


@pytest.fixture(params=["libreoffice", "formulon"])
def collating_engine(request):
    return Formulon() if request.param == "formulon" else request.getfixturevalue("libreoffice")


@pytest.mark.parametrize("recipe_name", ["line", "linear", "lasso", "logistic", "network"])
def test_formulon_computes_every_cached_value(recipe_name, tmp_path):
    book = sheetfit.Workbook(replace(EVERY_SHAPE[recipe_name], spare_rows=3))
    assert find_cache_mismatches(book.save(tmp_path / "book.xlsx"), Formulon()) == []


def test_german_profile_gives_the_same_numbers(tmp_path):
    data = make_regression_data() | {"dose": [0.5, 1.25, 2] * 20, "garden": [True, False] * 30}
    book = sheetfit.Workbook(LinearRecipe(data, y="price", category="dose", test=0.2, spare_rows=3))
    engine = Formulon("win-365-de_DE")
    differences = find_cache_mismatches(book.save(tmp_path / "book.xlsx"), engine)
    swap_separators = str.maketrans(".,", ",.")
    # Only numbers inside messages differ, by their separators.
    assert differences
    for *_, cached, computed in differences:
        assert set(cached.translate(swap_separators)) | {*".,"} == set(computed) | {*".,"}
        assert cached.replace(",", ".") == computed.replace(",", ".")
    engine.write("Data!D2", True)
    assert read_value(engine, "coefficients") == pytest.approx(book["coefficients"])


def test_levels_and_headers_match_whatever_the_collation(collating_engine, tmp_path):
    rng = np.random.default_rng(0)
    columns = {"g": COLLIDING_LEVELS * 4} | {name: rng.normal(size=32) for name in "æ ae y".split()}
    book = sheetfit.linear(columns, y="y", x=["g", "æ", "ae"], spare_rows=3)
    collating_engine.load(book.save(tmp_path / "book.xlsx"))
    assert read_value(collating_engine, "x_g_counts") == [4] * 8
    assert read_value(collating_engine, "coefficients") == pytest.approx(book["coefficients"])
    collating_engine.write("Data!A2", "Kir\u200b")
    assert read_value(collating_engine, "rows_ignored") == 1


@pytest.mark.parametrize("name", ["zero_width", "dotless_i", "ligature"])
def test_colliding_levels_are_right_as_opened_and_after_an_edit(name, libreoffice, tmp_path):
    book = sheetfit.linear(CASES / f"{name}.csv", y="y", x="name" if name == "ligature" else "g")
    libreoffice.open(book.save(tmp_path / "book.xlsx"))
    assert read_value(libreoffice, "coefficients") == pytest.approx(book["coefficients"])
    libreoffice.write("Data!C2", "train")
    assert read_value(libreoffice, "coefficients") == pytest.approx(book["coefficients"])


@pytest.mark.parametrize("options", [{"x": "a"}, {}], ids=["line", "linear"])
@pytest.mark.parametrize("method", ["keyboard", "file", "ironcalc", "formulon"])
def test_boolean_on_data_is_excluded_and_counted(method, options, request, tmp_path):
    fit = sheetfit.line if options else sheetfit.linear
    path = fit(CASES / "edits.csv", y="y", spare_rows=3, **options).save(tmp_path / "book.xlsx")
    if method == "file":
        edited = openpyxl.load_workbook(path)
        edited["Data"]["A3"] = True
        edited["Data"]["A3"].number_format = "General"
        edited.save(path)
    engine = {"ironcalc": IronCalc(), "formulon": Formulon()}.get(method)
    engine = engine or request.getfixturevalue("libreoffice")
    engine.load(path)
    if method == "keyboard":
        engine.enter_text("Data!A3", "TRUE")
    elif method != "file":
        engine.write("Data!A3", True)
    assert [read_value(engine, name) for name in ("status", "rows_used", "rows_ignored")] == [
        "OK",
        29,
        1,
    ]


def test_boolean_in_an_input_cell_is_invalid_in_libreoffice(libreoffice, tmp_path):
    path = sheetfit.linear(make_regression_data(), y="price").save(tmp_path / "book.xlsx")
    libreoffice.open(path)
    libreoffice.enter_text(get_cell_address(path, "predict_inputs"), "TRUE")
    assert read_value(libreoffice, "prediction_flags")[0] == "Needs a valid size"
    libreoffice.enter_text("feature_switches", "TRUE")
    assert "must be 1 or 0" in read_value(libreoffice, "status")


@pytest.mark.parametrize("recipe_name", ["line", "linear"])
def test_spare_rows_beyond_a_finite_grid_read_as_empty(recipe_name, tmp_path):
    book, engine = build_sample(recipe_name), IronCalc(data_rows=61)
    engine.load(book.save(tmp_path / "book.xlsx"))
    assert (read_value(engine, "status"), read_value(engine, "rows_ignored")) == ("OK", 0)
    assert read_value(engine, "coefficients") == pytest.approx(book["coefficients"])
