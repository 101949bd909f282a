"""`refresh`, on workbooks that LibreOffice has edited and saved."""

import re
import subprocess
import sys
from datetime import date, datetime, time, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from openpyxl.chart import LineChart
from openpyxl.comments import Comment

import sheetfit
from sheetfit.version import FORMAT_VERSION
from sheetfit.xlsx.formula_map import compute_exact_digest
from support import structure
from support.recalculation import read_cached_sheets, read_value
from support.samples import (
    EVERY_SHAPE,
    build_sample,
    make_classification_data,
    make_regression_data,
)
from support.sheet_table import assert_status_ok, get_cell_address, read_column

FIXTURES = Path(__file__).with_name("formats")


@pytest.fixture
def edit_workbook(libreoffice, tmp_path):
    """Opens a workbook in LibreOffice, writes cells, and saves it."""

    def edit_and_save(book, cells=()):
        libreoffice.load_unmodified(
            book if isinstance(book, Path) else book.save(tmp_path / "book.xlsx", force=True)
        )
        for cell, content in dict(cells).items():
            libreoffice.write(
                cell if isinstance(cell, str) else get_cell_address(tmp_path / "book.xlsx", *cell),
                content,
            )
        libreoffice.save(tmp_path / "saved.xlsx", "Calc MS Excel 2007 XML")
        return tmp_path / "saved.xlsx"

    return edit_and_save


def read_data_sheet(book, tmp_path):
    return next(
        rows
        for name, rows in read_cached_sheets(book.save(tmp_path / "new.xlsx")).items()
        if name.startswith("Data!")
    )


@pytest.mark.parametrize("recipe_name", EVERY_SHAPE)
def test_resaved_workbook_refreshes_unchanged(recipe_name, edit_workbook):
    book = build_sample(recipe_name)
    refreshed = sheetfit.refresh(edit_workbook(book))
    assert refreshed.not_carried == []
    assert refreshed.names == book.names
    for name in ("equation", "rows_used", "rows_tested", "predict_inputs"):
        assert refreshed[name] == book[name]


def test_rows_beyond_the_spare_ones_a_new_category_and_inputs(edit_workbook, libreoffice, tmp_path):
    data, added = (
        make_regression_data(),
        [[80.5, "Deal", 9, "no", 350], [120, "Deal", 40, "yes", 420.5]],
    )
    cells = {
        f"Data!{letter}{62 + index}": item
        for index, row in enumerate(added)
        for letter, item in zip("ABCDE", row, strict=True)
    }
    inputs = {("feature_switches", 2): 0, "confidence_level": 0.9, "epochs": 77}
    inputs |= {("predict_inputs", 3, 0): 55, ("predict_inputs", 3, 1): "Deal"}
    path = edit_workbook(sheetfit.linear(data, y="price", spare_rows=1), cells | inputs)
    assert "sheetfit refresh" in read_value(libreoffice, "status")
    before = path.read_bytes()
    refreshed = sheetfit.refresh(path)
    for name, items in zip(data, zip(*added, strict=True), strict=True):
        data[name] += items
    expected = sheetfit.linear(
        data, y="price", x=list(data)[:4], inputs={"feature_switches": [1, 1, 0, 1]}
    )
    libreoffice.load(refreshed.save(tmp_path / "new.xlsx"))
    assert_status_ok(libreoffice)
    assert "town: Deal" in read_column(libreoffice, "terms")
    assert read_column(libreoffice, "coefficients") == pytest.approx(expected["coefficients"])
    assert (refreshed["confidence_level"], refreshed["epochs"]) == (0.9, 77)
    assert refreshed["predict_inputs"][3] == [55, "Deal", None, None]
    assert len(refreshed["row_numbers"]) == 162
    assert refreshed.not_carried == []
    with pytest.raises(sheetfit.SheetfitError, match="comes from that file"):
        refreshed.save(path, force=True)
    assert path.read_bytes() == before


def test_discarded_changes_are_listed(libreoffice, house_prices_path, tmp_path):
    libreoffice.load_unmodified(house_prices_path)
    libreoffice.add_sheet("My notes")
    typed = {
        "Data!B3": "=250000+1000",
        get_cell_address(house_prices_path, "x_normalized", 4): 0.5,
        get_cell_address(house_prices_path, "residuals", 2): "=0*guess_slope",
        "Summary!B60": "ask Finance",
        "grid_step": "small",
        "guess_slope": 0.25,
    }
    for cell, content in typed.items():
        libreoffice.write(cell, content)
    libreoffice.save(tmp_path / "saved.xlsx", "Calc MS Excel 2007 XML")
    refreshed = sheetfit.refresh(tmp_path / "saved.xlsx")
    steps = sorted((cell.split("!")[1] for cell in list(typed)[1:3]), key=lambda cell: cell[1:])
    assert refreshed.not_carried == [
        'your sheet "My notes"',
        "the formulas on Data (B3); their values are kept",
        "what was typed in grid_step, which does not fit this model",
        "what was typed over, added or moved on Summary (B60)",
        f"what was typed over, added or moved on Steps 1-3 ({', '.join(steps)})",
    ]
    assert (refreshed["y_values"][1], refreshed["guess_slope"], refreshed["grid_step"]) == (
        251_000,
        0.25,
        0.05,
    )


def test_extra_columns_and_every_row_are_kept(house_prices_path, tmp_path):
    book = openpyxl.load_workbook(house_prices_path)
    sheet = book["Data"]
    sheet.insert_cols(1)
    for cell, content in {
        "A1": "Seen",
        "A2": date(2025, 3, 1),
        "F1": "Share",
        "F3": 0.25,
        "G2": "a_x1_b",
        "G14": "note",
        "C4": "n/k",
        "B13": "Total",
        "C13": 9e9,
    }.items():
        sheet[cell] = content
    sheet["F3"].number_format = "0%"
    book.save(tmp_path / "saved.xlsx")
    refreshed = sheetfit.refresh(tmp_path / "saved.xlsx")
    header, *rows = read_data_sheet(refreshed, tmp_path)
    assert header == ("size", "price", "split", "Seen", "Share", "column 7")
    assert (rows[0][3].date(), rows[1][4], rows[2][1], rows[-2][0]) == (
        date(2025, 3, 1),
        0.25,
        "n/k",
        "Total",
    )
    assert rows[-1] == (None, None, "skip", None, None, "note")
    assert openpyxl.load_workbook(tmp_path / "new.xlsx")["Data"]["E3"].number_format == "0%"
    assert read_data_sheet(sheetfit.refresh(tmp_path / "new.xlsx"), tmp_path / "twice") == [
        header,
        *rows,
    ]


def test_pooled_and_na_categories_stay_as_they_were(edit_workbook):
    data = make_regression_data(120)
    data["town"] = ["NA", "EU", "AS", "SA"] * 29 + ["XA", "XB", "XC", "XD"]
    book = sheetfit.linear(data, y="price")
    assert {"town: NA", "town: other"} <= set(book["terms"])
    assert sheetfit.refresh(edit_workbook(book))["coefficients"] == pytest.approx(
        book["coefficients"]
    )


def test_a_new_class_and_a_new_term(edit_workbook):
    cells = {f"Data!E{row}": "sold" for row in range(2, 40, 2)} | {"threshold": 0.6}
    refreshed = sheetfit.refresh(
        edit_workbook(sheetfit.logistic(make_classification_data(), y="outcome", c=2), cells)
    )
    assert (refreshed["classes"], refreshed["threshold"], refreshed["penalty_c"]) == (
        ["kept", "let", "sold"],
        0.6,
        2,
    )
    book = sheetfit.linear(make_regression_data(), y="price", x=["town"], truth="1,2,3")
    refreshed = sheetfit.refresh(
        edit_workbook(book, {f"Data!A{row}": "Deal" for row in (2, 3, 4)} | {"start_weights": 5})
    )
    assert sorted(loss.split()[4] for loss in refreshed.not_carried) == [
        "start_weights,",
        "true_weights,",
    ]


def test_it_retunes_unless_a_penalty_was_typed(edit_workbook):
    book = sheetfit.linear(
        make_regression_data() | {"fold": np.arange(60) % 3}, y="price", tune=True, folds="fold"
    )
    noise = {f"Data!E{row}": 5000 * (-1) ** row for row in range(2, 12)}
    refreshed = sheetfit.refresh(edit_workbook(book, noise))
    assert refreshed["status"] == "OK"
    assert refreshed["penalty_alpha"] == refreshed["cv_best"] != book["cv_best"]


def test_edited_penalty_is_preserved_by_retuning(edit_workbook):
    book = sheetfit.logistic(make_classification_data(), y="outcome", tune=True)
    assert sheetfit.refresh(edit_workbook(book, {"penalty_c": 0.33}))["penalty_c"] == 0.33


def test_it_retrains(edit_workbook):
    book = build_sample("network")
    refreshed = sheetfit.refresh(
        edit_workbook(book, {"Data!E2": 900, "Data!E3": 900, "weights_1": 3})
    )
    assert refreshed["status"] == "OK"
    assert refreshed["weights_2"] != book["weights_2"]
    assert refreshed.not_carried == [
        "your changes to the weights, as the network is trained afresh"
    ]


def test_other_data_with_the_same_inputs(edit_workbook):
    book = sheetfit.linear(make_regression_data(), y="price", test=0.2, alpha=1)
    new_data = make_regression_data(90, seed=5) | {"noise": list(range(90, 0, -1))}
    refreshed = sheetfit.refresh(edit_workbook(book, {"penalty_alpha": 0.25}), data=new_data)
    expected = sheetfit.linear(new_data, y="price", drop="noise", test=0.2, alpha=0.25)
    assert refreshed["coefficients"] == pytest.approx(expected["coefficients"])


def test_the_command_finds_a_new_name_and_restores_the_charts(
    edit_workbook, house_prices_path, tmp_path
):
    path = edit_workbook(house_prices_path, {"Data!A2": 1500})
    for name in ("saved-refreshed.xlsx", "saved-refreshed-2.xlsx"):
        subprocess.run([sys.executable, "-m", "sheetfit", "refresh", path], check=True)
        assert any(
            b"surface3DChart" in part for part in structure.read_parts(tmp_path / name).values()
        )


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_version_opens_whole(version, edit_workbook):
    cells = {"guess_slope": 0.4, "best_mse": 1}
    refreshed = sheetfit.refresh(edit_workbook(FIXTURES / f"{version}.xlsx", cells))
    assert refreshed["coefficients"] == pytest.approx([110530.06681514462, 107.03786191536751])
    assert (refreshed["guess_slope"], refreshed["predict_inputs"][:3]) == (0.4, [2200, 3000, None])
    assert len(refreshed.not_carried) == 1


def test_a_released_workbook_with_categories_opens_whole(edit_workbook):
    """It was made by 0.2.0."""
    refreshed = sheetfit.refresh(edit_workbook(FIXTURES / "1-logistic.xlsx", {"threshold": 0.4}))
    expected = build_sample("logistic")
    assert refreshed["coefficients"] == pytest.approx(expected["coefficients"])
    assert (refreshed["threshold"], refreshed["rows_tested"], refreshed.not_carried) == (
        0.4,
        30,
        [],
    )


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"format_version": FORMAT_VERSION + 1}, "Upgrade sheetfit"),
        ({"recipe": "colour = 3"}, "recipe on its About sheet cannot be used"),
        ({"Data!A1": "area"}, 'exactly one column headed "size"'),
    ],
)
def test_invalid_input_is_rejected(cells, message, edit_workbook, house_prices_path):
    with pytest.raises(sheetfit.SheetfitError, match=message):
        sheetfit.refresh(edit_workbook(house_prices_path, cells))


def test_non_sheetfit_files_and_uncached_formulas(house_prices_path, tmp_path):
    openpyxl.Workbook().save(tmp_path / "other.xlsx")
    (tmp_path / "text.xlsx").write_text("x,y")
    book = openpyxl.load_workbook(house_prices_path)
    book["Data"]["B2"] = "=1+1"
    book.save(tmp_path / "uncomputed.xlsx")
    for name, message in (
        ("other", "no sheetfit recipe"),
        ("text", "cannot be read"),
        ("absent", "No such file"),
        ("uncomputed", "have no values"),
    ):
        with pytest.raises(sheetfit.SheetfitError, match=message):
            sheetfit.refresh(tmp_path / f"{name}.xlsx")


def test_skipping_a_class_drops_it_and_the_penalty_that_it_needed(edit_workbook, tmp_path):
    data = {"x": [-9, -8, -7, 1, 2, 3, 4, 5, 6], "y": list("aaabbcbcc")}
    book = sheetfit.logistic(data, y="y")
    refreshed = sheetfit.refresh(edit_workbook(book, {f"Data!C{row}": "skip" for row in (2, 3, 4)}))
    assert (book["penalty_c"], refreshed["penalty_c"], refreshed["classes"]) == (
        1,
        None,
        ["b", "c"],
    )
    assert read_data_sheet(refreshed, tmp_path)[1] == (-9, "a", "skip")


def test_other_data_may_need_reading_options_and_loses_the_marks(
    edit_workbook, house_prices_path, tmp_path
):
    (new_data := tmp_path / "later.csv").write_text("size;price\n1.200;5\n1.500;7\n1.900;8\n")
    refreshed = sheetfit.refresh(
        edit_workbook(house_prices_path, {"Data!C2": "skip"}), data=new_data, decimal="comma"
    )
    assert refreshed["x_values"][:3] == [1200, 1500, 1900]
    assert refreshed.not_carried == ["which of the old rows were marked test or skip"]


def test_a_row_of_totals_is_not_turned_into_data(edit_workbook, house_prices_path):
    total = {"Data!A13": "=SUM(A2:A11)", "Data!B13": "=SUM(B2:B11)"}
    with pytest.raises(sheetfit.SheetfitError, match="sum or the mean of those above"):
        sheetfit.refresh(edit_workbook(house_prices_path, total))
    assert (
        sheetfit.refresh(edit_workbook(house_prices_path, total | {"Data!C13": "skip"}))[
            "rows_used"
        ]
        == 10
    )


def test_the_report_counts_rows_as_data_does(edit_workbook, house_prices_path):
    refreshed = sheetfit.refresh(
        edit_workbook(house_prices_path, {"Data!A20": 1, "Data!B20": "n/k"})
    )
    assert "row 20" in dict(refreshed.report)['Column "price"']


def test_a_row_with_an_unknown_split_stays_left_out(edit_workbook, house_prices_path, tmp_path):
    refreshed = sheetfit.refresh(
        edit_workbook(house_prices_path, {"Data!C2": "trian", "Data!C3": None})
    )
    assert (refreshed["rows_used"], refreshed["rows_ignored"]) == (9, 1)
    assert [row[2] for row in read_data_sheet(refreshed, tmp_path)[1:4]] == ["trian", None, "train"]


@pytest.mark.parametrize("recipe_name", ["line", "linear", "tuned", "network"])
def test_inserted_rows_and_columns_are_no_loss_but_what_is_typed_in_them_is(
    recipe_name, libreoffice, tmp_path
):
    book = build_sample(recipe_name)
    libreoffice.load_unmodified(path := book.save(tmp_path / "book.xlsx"))
    for sheet in openpyxl.load_workbook(path, read_only=True).sheetnames:
        if sheet != "Data":
            libreoffice.insert(sheet, "Rows", 2, 2)
            libreoffice.insert(sheet, "Columns", 0, 1)
    libreoffice.insert("Summary", "Rows", 16, 1)
    libreoffice.delete("Summary", "Rows", 0, 1)
    libreoffice.write("Summary!G16", "ask Finance")
    libreoffice.save(tmp_path / "saved.xlsx", "Calc MS Excel 2007 XML")
    assert sheetfit.refresh(tmp_path / "saved.xlsx").not_carried == [
        "what was typed over, added or moved on Summary (G16)"
    ]


@pytest.mark.parametrize(
    ("recipe_name", "location"),
    [*product(["line", "network"], ["first", "third", "last"]), ("linear", "third")],
)
def test_a_case_in_an_inserted_row_is_pointed_out_and_then_predicted(
    recipe_name, location, libreoffice, tmp_path
):
    book = build_sample(recipe_name)
    libreoffice.load_unmodified(path := book.save(tmp_path / "book.xlsx"))
    count = len(book["predictions"])
    position = {"first": 0, "third": 2, "last": count}[location]
    case = np.array(book["predict_inputs"], object).reshape(count, -1)[0]
    cells = [
        get_cell_address(path, "predict_inputs", position, index) for index in range(len(case))
    ]
    sheet, row = cells[0].split("!")[0], int(re.search(r"\d+$", cells[0])[0])
    assert "inserted" not in read_value(libreoffice, "case_message")
    libreoffice.insert(sheet, "Rows", row - 1, 1)
    for cell, content in zip(cells, case, strict=True):
        libreoffice.write(cell, content)
    assert "An inserted row has no formulas" in read_value(libreoffice, "case_message")
    libreoffice.save(tmp_path / "saved.xlsx", "Calc MS Excel 2007 XML")
    refreshed = sheetfit.refresh(tmp_path / "saved.xlsx")
    assert refreshed["predictions"][position] == pytest.approx(book["predictions"][0])
    assert (len(refreshed["predictions"]), refreshed.not_carried) == (count + 1, [])


def test_it_lists_a_reworded_label_and_a_changed_number(edit_workbook, house_prices_path):
    squared = get_cell_address(house_prices_path, "squared_errors")
    formula = openpyxl.load_workbook(house_prices_path)["Steps 1-3"][squared.split("!")[1]].value
    cells = {"Summary!B15": "My guess", squared: formula.replace("^2", "^4").replace(",", ";")}
    assert sheetfit.refresh(edit_workbook(house_prices_path, cells)).not_carried == [
        "what was typed over, added or moved on Summary (B15)",
        f"what was typed over, added or moved on Steps 1-3 ({squared.split('!')[1]})",
    ]


def test_escape_like_header_round_trips(edit_workbook):
    data = make_regression_data()
    data = {"x0020": data["size"], "pos_x1000_m": data["age"], "y": data["price"]}
    refreshed = sheetfit.refresh(edit_workbook(sheetfit.linear(data, y="y")))
    assert (refreshed["terms"][1:], refreshed.not_carried) == (["x0020", "pos_x1000_m"], [])


def test_equivalent_number_literals_are_accepted():
    variants = [b"'Steps 1-3'!A1*1E-09", b"'Steps 1-3'!$B$22*1E-009", b"x!C3*0.000000001"]
    assert len(set(map(compute_exact_digest, variants))) == 1
    assert compute_exact_digest(b"A1*1E-08") != compute_exact_digest(b"A1*1E-09")


def test_columns_keep_their_style(edit_workbook, tmp_path):
    data = {"x": [1, 2, 4], "y": [16185.0, 0.1 * 3 + 22210, 40_000.125]}
    book = openpyxl.load_workbook(edit_workbook(sheetfit.line(data, y="y")))
    assert book["Data"]["B2"].number_format == "#,##0.00"
    for row, cell_value in enumerate(["Seen", date(2025, 3, 1), datetime(2025, 3, 2, 14, 30)], 1):
        book["Data"].cell(row, 4, cell_value)
    book.save(tmp_path / "noted.xlsx")
    sheetfit.refresh(tmp_path / "noted.xlsx").save(tmp_path / "new.xlsx")
    formats = [
        cell.number_format for cell in openpyxl.load_workbook(tmp_path / "new.xlsx")["Data"][3]
    ]
    assert formats[1::2] == ["#,##0.00", "yyyy-mm-dd hh:mm"]


def test_the_report_names_the_inputs_that_are_kept(edit_workbook):
    book = sheetfit.logistic(make_classification_data(), y="outcome")
    assert "Inputs kept" not in dict(sheetfit.refresh(edit_workbook(book)).report)
    refreshed = sheetfit.refresh(
        edit_workbook(book, {"threshold": 0.3, ("feature_switches", 1): 0})
    )
    restored_inputs = dict(refreshed.report)["Inputs kept"].split("; ")
    assert sorted(restored_inputs) == ["feature_switches = 1, 0, 1, 1", "threshold = 0.3"]


def test_it_lists_comments_and_charts(edit_workbook, house_prices_path, tmp_path):
    book = openpyxl.load_workbook(house_prices_path)
    book["Data"]["A2"].comment = Comment("measured twice", "me")
    chart = LineChart()
    chart.add_data("Data!B2:B11")
    book["Data"].add_chart(chart, "F2")
    book.save(tmp_path / "noted.xlsx")
    for path in (tmp_path / "noted.xlsx", edit_workbook(tmp_path / "noted.xlsx")):
        assert sheetfit.refresh(path).not_carried == [
            "your comments on Data",
            "your charts on Data",
        ]


def test_inputs_are_preserved_after_insertions(libreoffice, tmp_path):
    book = sheetfit.linear(make_regression_data(), y="price")
    libreoffice.load_unmodified(path := book.save(tmp_path / "book.xlsx"))
    switch = get_cell_address(path, "feature_switches", 2)
    libreoffice.write(switch, 0)
    libreoffice.insert("Summary", "Rows", int(re.search(r"\d+", switch)[0]) - 1, 1)
    libreoffice.insert("Summary", "Rows", 0, 1)
    libreoffice.write("Summary!B1", "Draft")
    libreoffice.insert("Predict", "Columns", 2, 1)
    libreoffice.write("Predict!C6", "Smith")
    libreoffice.save(tmp_path / "saved.xlsx", "Calc MS Excel 2007 XML")
    refreshed = sheetfit.refresh(tmp_path / "saved.xlsx")
    assert refreshed["feature_switches"] == [1, 1, 0, 1]
    assert refreshed["predict_inputs"] == book["predict_inputs"]
    assert [loss.split(" on ")[1] for loss in refreshed.not_carried] == [
        "Summary (B1)",
        "Predict (C6)",
    ]


def test_times_stay_times_and_a_code_keeps_its_zeros(tmp_path):
    data = make_regression_data() | {"town": ["0800", "2010"] * 30}
    book = openpyxl.load_workbook(sheetfit.linear(data, y="price").save(tmp_path / "book.xlsx"))
    typed = {"B2": 800, "G1": "At", "G2": time(9, 30), "H1": "For", "H2": timedelta(hours=27)}
    for cell, content in typed.items():
        book["Data"][cell] = content
    book.save(tmp_path / "saved.xlsx")
    first = read_data_sheet(sheetfit.refresh(tmp_path / "saved.xlsx"), tmp_path)[1]
    assert (first[1], *first[-2:]) == ("0800", typed["G2"], typed["H2"])


def test_cases_are_preserved_after_a_header_edit(edit_workbook):
    book = sheetfit.linear(make_regression_data(), y="price")
    refreshed = sheetfit.refresh(
        edit_workbook(book, {"Predict!B5": "Floor area", "Predict!B6": 99})
    )
    assert refreshed["predict_inputs"][0][0] == 99


def test_workbook_tuned_by_release_0_5_keeps_its_scoring():
    book = sheetfit.refresh(FIXTURES / "1-tuned.xlsx")
    assert 'scoring = "accuracy"' in book["recipe"]
    assert (book["penalty_c"], book["cv_best_score"], book.not_carried) == (0.001, 0.95, [])
