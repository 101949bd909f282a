"""Real files, kept outside the project."""

from functools import partial
from string import ascii_uppercase

import numpy as np
import pandas as pd
import pytest

import sheetfit
from support.recalculation import find_cache_mismatches, read_value
from support.sheet_table import read_column


@pytest.fixture
def fit_line(reference_directory):
    return lambda name, **options: sheetfit.line(reference_directory / "tables" / name, **options)


@pytest.mark.parametrize(
    ("name", "x", "y", "read_as"),
    [
        ("ames_housing.txt", "Lot Frontage", "SalePrice", {"sep": "\t"}),
        ("anscombe.csv", "x", "y", {}),
        ("auto.csv", "horsepower", "mpg", {"na_values": "?"}),
        ("default.csv", "income", "balance", {}),
        ("diabetes.tab.txt", "BMI", "Y", {"sep": "\t"}),
        ("iris.csv", "petal_length", "petal_width", {}),
        ("messy_gistemp.csv", "Year", "J-D", {"skiprows": 1, "na_values": "***"}),
        ("messy_thai_population.txt", "2546", "2556", {"sep": "\t", "thousands": ","}),
        ("messy_thai_provinces.csv", "พื้นที่ (ตร.กม.)", "จำนวนประชากร (คน)", {}),
        ("penguins.csv", "flipper_length_mm", "body_mass_g", {}),
        ("titanic.csv", "Age", "Fare", {}),
        ("ucla_admissions.csv", "gpa", "gre", {}),
        ("winequality-red.csv", "alcohol", "quality", {"sep": ";"}),
    ],
)
def test_equals_pandas_with_explicit_options(name, x, y, read_as, fit_line, reference_directory):
    frame = pd.read_csv(reference_directory / "tables" / name, **read_as)[[x, y]]
    frame = frame.apply(pd.to_numeric, errors="coerce")
    complete, book = frame.dropna(), fit_line(name, x=x, y=y)
    assert (book["rows_used"], book["rows_ignored"]) == (len(complete), len(frame) - len(complete))
    assert book["coefficients"] == pytest.approx(np.polyfit(complete[x], complete[y], 1)[::-1])


@pytest.mark.parametrize(
    ("x", "y"), [("Discounts", "Profit"), ("Date", "Sales"), ("Units Sold", "COGS")]
)
def test_the_financial_text_file_equals_its_workbook(x, y, fit_line):
    text = fit_line("messy_financial_us.csv", x=x, y=y, date_order="mdy")
    typed = fit_line("messy_financial.xlsx", x=x, y=y)
    for name in ("x_values", "y_values"):
        assert text[name][:700] == pytest.approx(typed[name][:700], abs=0.005 + 1e-9)


def test_auto_reports_its_five_gaps(fit_line):
    book = fit_line("auto.csv", x="horsepower", y="mpg", id="name")
    assert book["rows_used"] == 392
    assert (
        "5 missing (source rows 34, 128, 332, 338, 356)" in dict(book.report)['Column "horsepower"']
    )
    assert "row 34 (ford pinto)" in book["warnings"][0]


def test_dow_jones_rises_by_the_year(fit_line):
    book = fit_line("dowjones.csv")
    assert book["coefficients"][1] * 365.25 == pytest.approx(13.5, abs=0.05)
    assert " + 13.5" in book["equation"]
    assert book["equation"].endswith("× years since 1914-12-01")


def test_tehran_warns_of_outlier_areas(fit_line, engine, tmp_path):
    book = fit_line("messy_tehran_houses.csv", x="Area", y="Price")
    assert "its Area, 16,160,000,000, is far from the rest, and 4 rows" in book["warnings"][0]
    assert find_cache_mismatches(book.save(tmp_path / "tehran.xlsx"), engine) == []


def test_co2_is_not_shifted(fit_line):
    with pytest.raises(sheetfit.SheetfitError, match="7 fields but the header has 6 names"):
        fit_line("co2_dated.csv", x="Date", y="Average")


def test_concrete_is_read_from_a_real_xls(fit_line):
    assert (
        fit_line("messy_concrete.xls", x="cement", y="Concrete compressive strength")["rows_used"]
        == 1030
    )


def test_nist_norris(reference_directory):
    book = sheetfit.line(reference_directory / "nist" / "Norris.csv", x="x", y="y")
    assert book["coefficients"] == pytest.approx([-0.262323073774029, 1.00211681802045], rel=1e-11)
    assert book["standard_errors"] == pytest.approx(
        [0.232818234301152, 0.429796848199937e-3], rel=1e-11
    )


# Every numeric table, with the minimal options that give a reasonable model.
REFERENCE_MODELS = {
    "advertising.csv": ("linear", {"y": "Sales"}),
    "ames_housing.txt": ("linear", {"y": "SalePrice", "x": ["Gr Liv Area", "Neighborhood"]}),
    "anscombe.csv": ("line", {}),
    "auto.csv": ("linear", {"y": "mpg"}),
    "co2_dated.csv": ("line", {"header_row": 0, "x": "column 1", "y": "column 3"}),
    "default.csv": ("logistic", {"y": "default"}),
    "diabetes.tab.txt": ("linear", {"y": "Y", "tune": True}),
    "dowjones.csv": ("line", {}),
    "iris.csv": ("logistic", {"y": "species"}),
    "messy_concrete.xls": ("network", {"y": "Concrete compressive strength", "epochs": 20}),
    "messy_financial.xlsx": ("linear", {"y": "Profit", "x": ["Segment", "Sales", "Date"]}),
    "messy_financial_us.csv": ("line", {"y": "Profit", "x": "Sales"}),
    "messy_gistemp.csv": ("line", {"x": "Year", "y": "J-D"}),
    "messy_tehran_houses.csv": ("linear", {"y": "Price"}),
    "messy_thai_cars.xls": ("line", {"sheet": "Total", "x": "1,301 ถึง 1,600 ซีซี", "y": "รวม"}),
    "messy_thai_population.txt": ("line", {"x": "2546", "y": "2556"}),
    "messy_thai_provinces.csv": ("line", {"x": "พื้นที่", "y": "จำนวนประชากร"}),
    "penguins.csv": ("logistic", {"y": "sex"}),
    "titanic.csv": ("logistic", {"y": "Survived"}),
    "ucla_admissions.csv": ("logistic", {"y": "admit", "category": ["rank"]}),
    "winequality-red.csv": ("linear", {"y": "quality"}),
}


@pytest.mark.parametrize("name", REFERENCE_MODELS)
def test_edited_saved_reopened_and_refreshed(name, reference_directory, libreoffice, tmp_path):
    model, options = REFERENCE_MODELS[name]
    book = getattr(sheetfit, model)(reference_directory / "tables" / name, **options)
    libreoffice.open(book.save(tmp_path / "book.xlsx"))
    first, second, third, *_ = (
        index for index, split in enumerate(book["row_use"], 2) if split == "train"
    )
    end = len(list(filter(None, book["row_use"]))) + 1
    header, copied = (libreoffice.read(f"Data!A{row}:Z{row}")[0] for row in (1, first))
    for letter, content in zip(ascii_uppercase, copied[: header.index("split")], strict=False):
        libreoffice.write(f"Data!{letter}{end + 1}", content)
    libreoffice.write(f"Data!A{first}", None)
    libreoffice.write(f"Data!{ascii_uppercase[header.index('split')]}{second}", "skip")
    libreoffice.delete("Data", "Rows", third - 1, 1)
    libreoffice.save(tmp_path / "saved.xlsx", "Calc MS Excel 2007 XML")

    libreoffice.load(tmp_path / "saved.xlsx")
    refreshed = sheetfit.refresh(tmp_path / "saved.xlsx")
    assert (refreshed["status"], refreshed.not_carried, libreoffice.find_errors()) == ("OK", [], [])
    counts = [book["rows_used"] - 2, book["rows_ignored"] + 1]
    for source in (refreshed.__getitem__, partial(read_value, libreoffice)):
        assert [source("rows_used"), source("rows_ignored")] == counts
    if model == "network" or "tune" in options:
        assert "Data has changed" in read_value(libreoffice, "status")
    else:
        assert read_value(libreoffice, "status") == "OK"
        assert np.ravel(refreshed["coefficients"]) == pytest.approx(
            read_column(libreoffice, "coefficients")
        )
