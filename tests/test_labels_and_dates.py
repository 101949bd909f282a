"""Text and date values from the user keep their types."""

import datetime as dt
import re
import tomllib

import numpy as np
import openpyxl
import pytest
from openpyxl.utils.escape import unescape

import sheetfit
from sheetfit.book.number_formats import MAGNITUDE_FORMATS, count_characters
from sheetfit.formula import Values
from support import structure
from support.oracle import assert_matches_oracle
from support.package import read_parts
from support.recalculation import find_cache_mismatches, read_value


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ("=cmd()", "+1 more"),
        ("@x", 'say "a*?~" <&>'),
        ("2019", "=Data!$A$1"),
        ("bell\x07 and escape\x1b[31m", "_x0041_"),
        ("ขนาด", "قیمت 🏠"),
        ("long " * 80 + "x", "long " * 80 + "y"),
    ],
)
def test_headers_and_labels_stay_text(x, y, house_rows, libreoffice, tmp_path):
    sizes, prices, _ = zip(*house_rows, strict=True)
    labels = ["007", *[x] * 8, "=1+1"]
    book = sheetfit.line({x: sizes, y: prices, "who": labels}, x=x, y=y, id="who", title=x)
    path = book.save(tmp_path / "book.xlsx")
    assert find_cache_mismatches(path, libreoffice) == []
    assert_matches_oracle(libreoffice, house_rows)
    assert libreoffice.read("Data!A1:D2") == [
        [x, y, "split", "who"],
        [1100, 199_000, "train", "007"],
    ]
    assert read_value(libreoffice, "warnings")[0].startswith("Row 11 (=1+1) of Data")
    cells = [cell for row in openpyxl.load_workbook(path)["Data"] for cell in row]
    assert {cell.data_type for cell in cells} == {"n", "s"}
    recipe = tomllib.loads("\n".join(map(unescape, read_value(libreoffice, "recipe"))))
    assert recipe["x"] == x


def test_a_label_follows_its_row_and_may_be_deleted(house_rows, libreoffice, tmp_path):
    sizes, prices, _ = zip(*house_rows, strict=True)
    book = sheetfit.line({"x": sizes, "y": prices, "who": list("abcdefghij")}, id="who")
    libreoffice.load(book.save(tmp_path / "book.xlsx"))
    libreoffice.sort("Data!A2:D11", 0)
    assert read_value(libreoffice, "warnings")[0].startswith("Row 2 (j) of Data")
    libreoffice.delete("Data", "Columns", 3, 1)
    assert read_value(libreoffice, "warnings")[0].startswith("Row 2 of Data")
    assert_matches_oracle(libreoffice, house_rows)


def test_unparsable_rows_stay_on_data_for_correction(write_csv, house_rows, engine, tmp_path):
    typed = [list(row) for row in house_rows]
    typed[1][0], typed[4][1] = "14OO?", "NA"
    path = sheetfit.line(write_csv(typed)).save(tmp_path / "book.xlsx")
    assert find_cache_mismatches(path, engine) == []
    assert engine.read("Data!A3:B3") == [["14OO?", 245_000]]
    assert read_value(engine, "rows_ignored") == 2
    engine.write("Data!A3", 1400)
    engine.write("Data!B6", 312_000)
    assert_matches_oracle(engine, house_rows)


@pytest.mark.parametrize(
    ("days_apart", "equation"),
    [
        (1, "y = 1.2 + 1.9 × days since 2020-03-05"),
        (1461, "y = 1.2 + 0.475 × years since 2020-03-05"),
    ],
)
def test_a_date_as_x(days_apart, equation, engine, tmp_path):
    dates = [dt.date(2020, 3, 5) + dt.timedelta(days_apart * step) for step in range(5)]
    heights = [1, 3, 6, 6, 9]
    path = sheetfit.line({"when": dates, "y": heights}, inputs={"predict_inputs": dates[2]}).save(
        tmp_path / "book.xlsx"
    )
    assert find_cache_mismatches(path, engine) == []
    assert read_value(engine, "equation") == equation
    serials = [(date - dt.date(1899, 12, 30)).days for date in dates]
    assert_matches_oracle(
        engine, list(zip(serials, heights, ["train"] * 5, strict=True)), cases=[serials[2]]
    )

    book = openpyxl.load_workbook(path, data_only=True)
    assert book["Data"]["A2"].value.date() == dates[0]
    for name in ("predict_inputs", "x_values"):
        sheet, cells = next(book.defined_names[name].destinations)
        assert book[sheet][cells][0][0].is_date
    chart = read_parts(path)["xl/charts/chart1.xml"]
    assert (b"d mmm" if days_apart == 1 else b"<c:v>2020.17") in chart


@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_long_names_are_shortened_in_legends(model, tmp_path):
    long = "a very long name that would crowd out the chart "
    data = {long + "x": np.arange(30) % 7, "y": np.arange(30) % 3}
    data["y"] = [long + str(y) for y in data["y"]] if model == "logistic" else data["y"]
    path = getattr(sheetfit, model)(data, y="y", tune=True).save(tmp_path / "book.xlsx")
    charts = b"".join(
        part for name, part in structure.read_parts(path).items() if "charts/" in name
    )
    names = re.findall(r"<c:order [^>]*><c:tx>.*?<c:v>(.*?)</c:v>", charts.decode())
    assert "…" in "".join(names)
    assert max(map(len, names)) <= 20


def test_no_number_format_is_too_wide_for_a_column():
    for band in MAGNITUDE_FORMATS[1:]:
        assert count_characters(Values.from_scalars([0.999 * band.max_magnitude]), band.code) <= 12
