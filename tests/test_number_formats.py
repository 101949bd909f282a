"""Numbers as LibreOffice shows them."""

import re
from dataclasses import replace
from functools import partial
from importlib import import_module

import numpy as np
import pytest
import xlsxwriter

import sheetfit
from sheetfit.book.number_formats import choose_shared_format
from support.samples import EVERY_SHAPE, build_sample, make_regression_data
from support.sheet_table import read_column


def test_no_format_hides_a_minus_sign(libreoffice, tmp_path):
    """A conditional format can drop the sign, so each is tested on the numbers it applies to."""
    wide_grid = replace(EVERY_SHAPE["line"], inputs={"grid_step": 5})
    codes = {
        block.style.number
        for recipe in (*EVERY_SHAPE.values(), wide_grid)
        for sheet in import_module(f"sheetfit.models.{recipe.model}").build(recipe).sheets
        for block in sheet.blocks
        if np.any(block.cells.values.select_numbers() < -1e-9)
    }
    cases = [(code, number) for code in sorted(codes) for number in (-0.75, -12, -345, -6e7)]
    with xlsxwriter.Workbook(tmp_path / "formats.xlsx") as book:
        sheet = book.add_worksheet()
        for row, (code, number) in enumerate(cases):
            sheet.write(row, 0, number, book.add_format({"num_format": code}))
    libreoffice.load(tmp_path / "formats.xlsx")
    displayed = libreoffice.read_formatted_text(f"Sheet1!A1:A{len(cases)}")
    assert len(codes) > 5
    assert [
        pair for pair in zip(cases, displayed, strict=True) if pair[1].split("E")[0].count("-") != 1
    ] == []


def test_billions_are_not_powers_of_ten(libreoffice, tmp_path):
    book = sheetfit.line({"x": [1, 2, 3], "y": [-1e9, 11e9, 23.003e9]}, y="y")
    libreoffice.load(book.save(tmp_path / "book.xlsx"))
    assert libreoffice.read_formatted_text("coefficients") == ["-13.002 bn", "12.002 bn"]
    data = {"x": range(40), "y": [(2.125 + index) * 1e9 for index in range(40)]}
    libreoffice.load(
        sheetfit.network(data, y="y", layers=[2], epochs=2).save(tmp_path / "network.xlsx")
    )
    assert libreoffice.read_formatted_text("back_test_actual")[0] == "2.125 bn"


def get_decimal_counts(displayed):
    return {len(text.partition(".")[2]) for text in displayed if text}


def test_a_column_has_one_format_until_a_number_no_longer_fits_it(libreoffice, tmp_path):
    book = sheetfit.linear(
        make_regression_data(), y="price", x=["size", "age"], inputs={"epochs": 20}
    )
    libreoffice.load(book.save(tmp_path / "book.xlsx"))
    assert np.ptp(np.log10(np.abs(book["coefficients"]))) > 2
    for name in ("coefficients", "standard_errors", "epoch_mse"):
        assert len(get_decimal_counts(libreoffice.get_rendered_numbers(name))) == 1, name
    first_gradients = re.findall(
        r"-?[\d,.]+", " ".join(libreoffice.get_rendered_text("Descent log!H6:J9"))
    )
    assert get_decimal_counts(
        number_text for number_text in first_gradients if "." in number_text
    ) == {2}
    for row, size in enumerate(make_regression_data()["size"], 2):
        libreoffice.write(f"Data!A{row}", size * 1e6)
    displayed = [
        float(text.replace(",", "")) for text in libreoffice.get_rendered_numbers("coefficients")
    ]
    assert displayed == pytest.approx(read_column(libreoffice, "coefficients"), rel=5e-3)


@pytest.mark.parametrize(
    ("numbers", "code"),
    [
        ([110_530, 107.04], "#,##0.00"),
        ([2634.98, 48.0038], "#,##0.00"),
        ([113.84, -5.8572, 0.1262, 0], "#,##0.0000"),
        ([0.92, 0.0028, 1e-9], "0.000000"),
        ([346_013, 431_644], "#,##0"),
    ],
)
def test_the_format_that_a_column_shares(numbers, code):
    assert choose_shared_format(np.array(numbers)).code == code


def test_back_test_column_fits_a_much_larger_value(libreoffice, tmp_path):
    book = build_sample("network")
    libreoffice.load(book.save(tmp_path / "book.xlsx"))
    libreoffice.write("Data!E2", 123_456_789)
    assert "123,456,789" in libreoffice.get_rendered_numbers("back_test_actual")


@pytest.mark.parametrize("size", [0.2, 25, 2000])
def test_no_number_overflows_its_column(size, libreoffice, tmp_path):
    data = make_regression_data()
    data["price"] = [-size * price for price in data["price"]]
    for model, sheets in (
        (partial(sheetfit.line, x="size"), ["Summary", "Step 5 Check"]),
        (sheetfit.linear, ["Summary", "Diagnostics", "Descent", "Descent log"]),
    ):
        libreoffice.load(model(data, y="price").save(tmp_path / "book.xlsx", force=True))
        for sheet in sheets:
            lines = libreoffice.get_rendered_text(f"{sheet}!A1:Z70")
            assert len(lines) > 20
            assert "##" not in str(lines), sheet


@pytest.mark.parametrize("factor", [1e-6, 1e5])
def test_per_row_formats_follow_a_change_of_units(factor, libreoffice, tmp_path):
    data = make_regression_data(12) | {
        "price": [round(1000 * price) for price in make_regression_data(12)["price"]]
    }
    for model, name in ((sheetfit.line, "residuals"), (sheetfit.linear, "squared_errors")):
        libreoffice.load(model(data, y="price", x="size").save(tmp_path / "book.xlsx", force=True))
        for row, price in enumerate(data["price"], 2):
            libreoffice.write(f"Data!B{row}", price * factor)
        for range_name in (name, "y_values"):
            drawn = " ".join(libreoffice.get_rendered_text(range_name))
            assert "##" not in drawn
            assert not re.search(r"(?<![\d.,])0(\.0+)?(?![\d.])", drawn), drawn


def test_a_matrix_has_one_format(libreoffice, tmp_path):
    libreoffice.load(build_sample("softmax").save(tmp_path / "book.xlsx"))
    number_texts = re.findall(
        r"-?\d+\.\d+", " ".join(libreoffice.get_rendered_text("coefficients"))
    )
    assert (len(number_texts), len(get_decimal_counts(number_texts))) == (24, 1)
