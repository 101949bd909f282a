"""Which columns become features, and how they are read."""

import re
import shlex

import numpy as np
import openpyxl
import pandas as pd
import pytest

import sheetfit
from sheetfit import SheetfitError
from support.recalculation import find_cache_mismatches, read_value
from support.samples import make_regression_data

ROWS = range(60)
HOMES = make_regression_data()


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("n", [row + 1 for row in ROWS], "numbers the rows"),
        ("CustomerID", [7919 * row % 1000 + 5000 for row in ROWS], "ID"),
        ("note", [f"seen by {row // 1.5} people" for row in ROWS], "free text"),
        ("country", ["UK"] * 60, "same value"),
        ("pool", [row if row % 5 == 0 else None for row in ROWS], "mostly empty"),
        ("plot", [row**2 % 17 if row % 5 > 1 else None for row in ROWS], "too many rows"),
        ("euros", [round(1.17 * price) for price in HOMES["price"]], "other units"),
    ],
)
def test_a_column_is_left_out_with_its_reason(name, cells, reason):
    book = sheetfit.linear(HOMES | {name: cells}, y="price")
    assert reason in dict(book.report)[f'Left out "{name}"']
    assert book["coefficients"] == sheetfit.linear(HOMES, y="price")["coefficients"]


def test_named_column_bypasses_screening():
    book = sheetfit.linear(HOMES | {"n": list(ROWS)}, y="price", x=["n", "size"])
    assert book["terms"] == ["Intercept", "n", "size"]


def test_rare_categories_are_pooled_and_stay_known(engine, tmp_path):
    data = HOMES | {"town": ["Hull", "Kew", "Kew", "Looe", *HOMES["town"][4:]]}
    book = sheetfit.linear(data, y="price")
    assert book["terms"][2:5] == ["town: Bath", "town: Cork", "town: other"]
    assert find_cache_mismatches(book.save(tmp_path / "book.xlsx"), engine) == []
    assert read_value(engine, "rows_used") == 60


@pytest.mark.parametrize(
    "names", [("=1+1", "<5", "a*"), ("007", "7a", "TRUE"), ("กรุงเทพ", "تهران", "É"), (10, 2, 0.5)]
)
def test_any_category_is_safe(names, engine, tmp_path):
    renamed = dict(zip(("Ayr", "Bath", "Cork"), names, strict=True))
    data = HOMES | {"town": [renamed[town] for town in HOMES["town"]]}
    book = sheetfit.linear(data, y="price", category="town")
    assert find_cache_mismatches(book.save(tmp_path / "book.xlsx"), engine) == []
    assert read_value(engine, "r_squared") == pytest.approx(
        sheetfit.linear(HOMES, y="price")["r_squared"]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": None}, "Name the column to predict with --y"),
        ({"y": "town"}, 'Column "town" is not numbers'),
        ({"x": "price"}, "--y and --x both name"),
        ({"x": "size,age"}, "--x once for each column"),
        ({"x": "size", "log": "age"}, 'Add --x "age"'),
        ({"log": "town"}, "is not numbers"),
        ({"interact": "size"}, "as in A:B"),
        ({"interact": "size:size"}, "Use --degree 2"),
        ({"drop": ["size", "town", "age", "garden"]}, "No column is left"),
        ({"degree": 11}, "--degree must be"),
        ({"spare_rows": 900_000}, "holds up to 10,000,000 formulas"),
        ({"inputs": {"predict_inputs": [1, "Derby", 3, "no"]}}, 'not ["Derby"]'),
    ],
)
def test_invalid_options_are_rejected(options, message):
    with pytest.raises(SheetfitError, match=re.escape(message)):
        sheetfit.linear(HOMES, **{"y": "price"} | options)


def parse_suggested_columns(error):
    return shlex.split(str(error.value).partition("explain the most:")[2])[1::2]


@pytest.mark.parametrize(("rows", "problem"), [(40, "more terms"), (300, "the limit is 100")])
def test_too_many_terms_get_a_shortlist(rows, problem):
    x = np.random.default_rng(0).normal(size=(rows // 3 + 40, rows))
    data = {f"f{index}": values for index, values in enumerate(x)} | {
        "y": 3 * x[7] - 2 * x[20] + x[0] / 10
    }
    with pytest.raises(SheetfitError, match=problem) as error:
        sheetfit.linear(data, y="y")
    assert parse_suggested_columns(error)[:2] == ["f7", "f20"]


def test_advertising_gives_the_textbook_table(reference_directory, libreoffice, tmp_path):
    book = sheetfit.linear(reference_directory / "tables/advertising.csv", y="Sales")
    libreoffice.load(book.save(tmp_path / "book.xlsx"))
    assert read_value(libreoffice, "terms") == ["Intercept", "TV", "Radio", "Newspaper"]
    assert np.round(read_value(libreoffice, "coefficients"), 3).tolist() == [
        2.939,
        0.046,
        0.189,
        -0.001,
    ]
    assert np.round(read_value(libreoffice, "standard_errors"), 4).tolist() == [
        0.3119,
        0.0014,
        0.0086,
        0.0059,
    ]


def test_penguins_and_tehran(reference_directory, libreoffice, tmp_path):
    penguins = sheetfit.linear(reference_directory / "tables/penguins.csv", y="body_mass_g")
    assert find_cache_mismatches(penguins.save(tmp_path / "book.xlsx"), libreoffice) == []
    assert read_value(libreoffice, "rows_used") == 333
    tehran = sheetfit.linear(reference_directory / "tables/messy_tehran_houses.csv", y="Price")
    assert "other units" in dict(tehran.report)['Left out "Price(USD)"']
    assert "its Area is" in tehran["warnings"][1]


def test_ames_gets_a_shortlist_that_works(reference_directory):
    path = reference_directory / "tables/ames_housing.txt"
    with pytest.raises(SheetfitError, match="the limit is 100") as error:
        sheetfit.linear(path, y="SalePrice")
    book = sheetfit.linear(path, y="SalePrice", x=parse_suggested_columns(error))
    assert book["rows_used"] > 2800
    assert book["r_squared"] > 0.85


def test_minus_is_a_category_beside_plus():
    data = {"heat": list("-+-+-+-+"), "y": [60, 72, 54, 68, 52, 83, 45, 80]}
    assert sheetfit.linear(data, y="y")["terms"] == ["Intercept", "heat: +"]
    assert sheetfit.line(data, x="heat", y="y")["coefficients"] == pytest.approx([52.75, 23])
    assert (
        sheetfit.logistic(data | {"y": [1, 2, 3, 1, 2, 3, 1, 2]}, y="heat")["positive_class"] == "+"
    )


@pytest.mark.parametrize(
    ("labels", "first_terms"),
    [
        (["5mg", "10mg", "20mg", "placebo"] * 5, ["20mg", "5mg", "placebo"]),
        (list("AABBCC"), ["B", "C"]),
        (["120", "020", "030"] * 4, ["030", "120"]),
        (pd.Categorical([1, 2, 3] * 4), ["2", "3"]),
    ],
)
def test_small_tables_of_groups(labels, first_terms):
    book = sheetfit.linear({"g": labels, "y": np.sin(np.arange(len(labels)))}, y="y")
    assert book["terms"][1:] == [f"g: {name}" for name in first_terms]


def test_long_labels_stay_apart():
    book = sheetfit.linear(
        {"g": ["A" * 300 + end for end in "xyxyxy"], "y": [1, 5, 2, 6, 3, 7]}, y="y"
    )
    assert book["coefficients"] == pytest.approx([2, 4])


def test_a_reference_with_no_training_rows_is_named():
    data = {"g": list("ABC") * 4, "y": range(12), "split": ["test", "train", "train"] * 4}
    assert sheetfit.linear(data, y="y")["warnings"][0].startswith("No training row has g: A")


def test_the_equation_can_be_computed_with_or_says_that_it_cannot():
    years = np.arange(1880, 2020)
    data = {"year": years, "y": np.sin(years / 20) + np.cos(years)}
    book = sheetfit.linear(data, y="y", degree=3, inputs={"predict_inputs": [2000]})
    right = (
        book["equation"]
        .split("=")[1]
        .translate({ord("×"): "*", ord("−"): "-", ord("^"): "**", ord(","): ""})
    )
    assert eval(right, {"year": 2000}) == pytest.approx(book["predictions"][0], abs=0.01)
    assert "too rounded to compute with" in sheetfit.linear(data, y="y", degree=8)["equation"]


def test_the_first_case_is_typical_despite_outliers():
    book = sheetfit.linear({"x": [*range(60, 120), 3e9], "y": np.sin(np.arange(61))}, y="y")
    assert book["predict_inputs"][0] == 90


def test_a_word_in_a_row_with_no_target_is_no_category():
    data = {"g": [*"BCBCBC", "A note"], "y": [1, 5, 2, 6, 3, 7, None]}
    assert sheetfit.linear(data, y="y")["coefficients"] == pytest.approx([2, 4])


def test_a_last_full_stop_makes_no_new_category():
    data = make_regression_data()
    expected = sheetfit.linear(data, y="price")
    data["town"][0] += "."
    book = sheetfit.linear(data, y="price")
    assert (book["terms"], book["coefficients"]) == (expected["terms"], expected["coefficients"])


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("zip code", 3),
        ("store_id", 3),
        ("rooms", 2),
        ("zip population", 2),
        ("Stores per zip", 2),
        ("Median income (zip)", 2),
    ],
)
def test_named_code_column_is_not_numeric(name, terms):
    data = {name: [10115, 20095, 80331] * 20, "price": make_regression_data()["price"]}
    assert len(sheetfit.linear(data, y="price", x=[name])["terms"]) == terms


def test_a_line_is_not_fitted_to_codes():
    data = {"zip code": [10115, 20095, 80331] * 20, "size": make_regression_data()["size"]}
    data["price"] = make_regression_data()["price"]
    message = dict(sheetfit.line(data, y="price").report)["Took"]
    assert '"size" as x, passing over the codes in "zip code"' in message
    with pytest.raises(sheetfit.SheetfitError, match="holds codes, and a line needs amounts"):
        sheetfit.line(data, y="price", x="zip code")
    with pytest.raises(sheetfit.SheetfitError, match="Name the columns with --x"):
        sheetfit.line({"postcode": range(10_115, 10_175), "price": data["price"]}, y="price")
    with pytest.raises(sheetfit.SheetfitError, match="Name the columns with --x"):
        sheetfit.line(data | {"Key rate": [1, 2, 5] * 20}, y="price")


def test_the_report_says_why_pooled_digits_are_categories():
    data = make_regression_data(120) | {"zip": [10115, 20095, 80331, 50667] * 29 + [1, 2, 3, 4]}
    message = dict(sheetfit.linear(data, y="price").report)['Column "zip"']
    assert message.startswith("its header or its leading zeros mark it as a code, so categories")
    assert 'pooled as "other"' in message


def test_the_pooled_level_can_be_typed(engine, tmp_path):
    data = make_regression_data(120) | {"town": ["A", "B", "C", "D"] * 29 + ["W", "X", "Y", "Z"]}
    cases = {"predict_inputs": [["other"], ["Z"]]}
    book = sheetfit.linear(data, y="price", x=["town"], pool=True, inputs=cases)
    engine.load(book.save(tmp_path / "book.xlsx"))
    assert read_value(engine, "predictions")[:2] == pytest.approx([np.mean(data["price"][-4:])] * 2)


def test_real_booleans_count_in_a_column_of_true_and_false(libreoffice, tmp_path):
    data = make_regression_data() | {"garden": [True, False, False] * 20}
    book = sheetfit.linear(data, y="price", x=["garden"])
    pasted = openpyxl.load_workbook(book.save(tmp_path / "book.xlsx"))
    pasted["Data"]["A2"], pasted["Data"]["A3"] = True, False
    pasted["Data"]["A2"].number_format = pasted["Data"]["A3"].number_format = "General"
    pasted.save(tmp_path / "pasted.xlsx")
    libreoffice.load(tmp_path / "pasted.xlsx")
    libreoffice.write("Data!A4", 0)
    assert read_value(libreoffice, "coefficients") == pytest.approx(book["coefficients"])


def test_the_warning_says_why_a_row_is_left_out(engine, tmp_path):
    engine.load(
        sheetfit.linear(make_regression_data(), y="price", log=["age"]).save(tmp_path / "book.xlsx")
    )
    for cell, content, reason in (
        ("F9", "trian", "Row 9 of Data is left out: its split is not train, test or skip."),
        ("E8", None, "2 rows of Data are left out. The first is row 8: its price is missing."),
        ("C7", -1, "row 7: its age is not above 0."),
        ("B6", "Deal", "row 6: its town is no category that the model knows."),
        ("A6", "big", "row 6: its size is not a number."),
    ):
        engine.write(f"Data!{cell}", content)
        assert reason in read_value(engine, "warnings")[0]


def test_a_split_column_with_another_word_is_no_feature():
    data = make_regression_data() | {"split": ["train"] * 59 + ["tset"]}
    with pytest.raises(SheetfitError, match='has "tset"'):
        sheetfit.linear(data, y="price")
    assert sheetfit.linear(data, y="price", drop="split")["rows_used"] == 60
    data["split"][-1] = "test"
    assert sheetfit.linear(data, y="price", drop="split")["rows_tested"] == 1
