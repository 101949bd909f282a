"""Sheet text, read from LibreOffice as it is displayed."""

import math
import re
from dataclasses import replace
from datetime import date, timedelta

import openpyxl
import pytest
from openpyxl.utils import get_column_letter

import sheetfit
from support.samples import EVERY_SHAPE, build_sample, make_regression_data
from support.sheet_table import get_cell_address, read_column


@pytest.fixture
def open_workbook(libreoffice, tmp_path):
    def build_and_load(recipe_name, **changes):
        book = sheetfit.Workbook(replace(EVERY_SHAPE[recipe_name], **changes))
        libreoffice.load(path := book.save(tmp_path / "book.xlsx"))
        return path

    return build_and_load


def read_labeled_row(libreoffice, sheet, label):
    """Returns the displayed text to the right of the first cell that starts with `label`."""
    row, start = next(
        (row, position)
        for row, cells in enumerate(libreoffice.read(f"{sheet}!A1:Z90"), 1)
        for position, cell in enumerate(cells, 1)
        if str(cell).startswith(label)
    )
    cells = (
        f"{sheet}!{get_column_letter(position)}{row}" for position in range(start + 1, start + 12)
    )
    return [text for cell in cells if (text := libreoffice.read_formatted_text(cell)[0].strip())]


@pytest.mark.parametrize(
    ("recipe_name", "sheet", "label", "count"),
    [
        ("linear", "Diagnostics", "Terms kept", "6"),
        ("logistic", "Steps", "Rows: the confusion matrix", "120"),
        ("network", "Training", "Rows: on Back-test", "60"),
    ],
)
def test_a_count_among_the_checks_is_whole(
    recipe_name, sheet, label, count, open_workbook, libreoffice
):
    open_workbook(recipe_name)
    assert read_labeled_row(libreoffice, sheet, label)[:3] == [count, count, "Pass"]


def test_a_change_that_doubles_is_read_as_a_multiple(libreoffice, tmp_path):
    data = make_regression_data()
    steps = zip(data["price"], data["age"], data["town"], data["garden"], strict=True)
    data["price"] = [
        (1000 + price)
        * math.exp(age + 2 * (town == "Bath") + 0.3 * (town == "Cork") - (garden == "yes"))
        for price, age, town, garden in steps
    ]
    book = sheetfit.linear(data, y="price", log=["price"])
    libreoffice.load(book.save(tmp_path / "book.xlsx"))
    _, _, bath, cork, age, garden = map(math.exp, read_column(libreoffice, "coefficients"))
    assert read_column(libreoffice, "readings")[2:] == [
        f"{bath:.4g} times as high as Ayr",
        f"{100 * (cork - 1):.4g}% higher than Ayr",
        f"{age:.4g} times as high for each extra unit",
        f"{100 * (1 - garden):.4g}% lower than no",
    ]


def test_interpretation_explains_digit_levels_and_date_origin():
    days = [date(2020, 1, 1) + timedelta(days=7 * position) for position in range(60)]
    data = make_regression_data() | {"rooms": [1, 2] * 30, "day": days}
    data["price"] = [p * 1e-4**rooms for p, rooms in zip(data["price"], data["rooms"], strict=True)]
    options = {"y": "price", "log": ["price"], "inputs": {"confidence_level": 0.01}}
    book = sheetfit.linear(data, x=["rooms"], category=["rooms"], **options)
    assert re.fullmatch(r"0\.000\d+ times as high as rooms 1", book["readings"][1])
    book = sheetfit.linear(data, x=["size", "day"], interact=["size:day"], **options)
    assert book["readings"][1].endswith("where day is 1899-12-30")


def test_penalized_fit_explains_missing_statistics(open_workbook, libreoffice):
    open_workbook("sigmoid")
    assert read_column(libreoffice, "readings")[0] == "No ratio: the odds where every term is 0"
    assert read_labeled_row(libreoffice, "Summary", "AIC")[1] == "flip a switch: lower is better"
    assert str(libreoffice.read("Scores!A1:Z60")).count("There are no test rows") == 2
    libreoffice.write("penalty_c", 1)
    for label in ("AIC", "BIC"):
        assert read_labeled_row(libreoffice, "Summary", label)[0] == "only without a penalty"


def test_with_three_classes_each_row_names_its_class(open_workbook, libreoffice):
    open_workbook("boundaries")
    assert read_labeled_row(libreoffice, "Summary", "sold · Intercept")[-1].endswith(
        ", where every term is 0"
    )
    assert read_labeled_row(libreoffice, "Summary", "let · age")[-1] == "let against kept"


def test_tuning_gives_accuracy_as_a_percentage(open_workbook, libreoffice):
    open_workbook("tuned", scoring="accuracy")
    assert libreoffice.read_formatted_text("cv_scores") == [
        f"{score:.1%}" for score in read_column(libreoffice, "cv_scores")
    ]


def test_rows_that_are_not_in_use_show_nothing(open_workbook, libreoffice):
    path = open_workbook("linear", inputs={"epochs": 3})
    first = int(
        get_cell_address(path, "epoch_mse").split("!")[1].lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    )
    assert libreoffice.get_rendered_numbers(f"Descent log!B{first}:B{first + 9}") == [
        "0",
        "1",
        "2",
        "3",
    ]
    last = get_column_letter(openpyxl.load_workbook(path, read_only=True)["Predict"].max_column)
    assert len(libreoffice.get_rendered_numbers(f"Predict!{last}6:{last}12")) == 1


def test_the_report_describes_the_network():
    message = dict(build_sample("network").report)["Model"]
    assert message == "5 terms, feeding hidden layers of 6, 5 units"
