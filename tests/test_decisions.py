"""Default choices of columns and values, and the record of each."""

import json
from dataclasses import asdict

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import sheetfit
from sheetfit import cli
from sheetfit.decisions import format_warnings
from support.recalculation import read_value
from support.samples import CASES, make_regression_data

HOMES = make_regression_data()
EXPECTED = sheetfit.linear(HOMES, y="price")


def run_command(*arguments):
    result = CliRunner().invoke(cli.sheetfit, list(map(str, arguments)), catch_exceptions=False)
    return result.stdout


def list_decisions(book):
    return [(decision.kind, decision.column) for decision in book.decisions]


@pytest.mark.parametrize(
    "case", json.loads((CASES / "cases.json").read_text()), ids=lambda case: case["file"]
)
def test_default_options_give_the_expected_fit(case, tmp_path):
    command, name, *options = case["args"]
    output = run_command(command, CASES / name, *options, "--json", "-o", tmp_path / "book.xlsx")
    results = json.loads(output)
    assert {key: results[key] for key in case["expected"]} == pytest.approx(case["expected"])
    assert results["status"] == "OK"


@pytest.mark.parametrize("name", ["Order", "No.", "#", "Unnamed: 0", "Sl No", "ลำดับ", "Respondent"])
@pytest.mark.parametrize("step_count", [1, 2])
def test_row_number_is_excluded_after_sorting_and_filtering(name, step_count):
    numbers = np.random.default_rng(0).permutation(60 * step_count)[:60] + 1
    book = sheetfit.linear(HOMES | {name: numbers}, y="price")
    assert book["coefficients"] == EXPECTED["coefficients"]
    assert list_decisions(book) == [("excluded_column", name)]


@pytest.mark.parametrize("name", ["Period No", "Week #", "month_number", "period_id", "t", "Day"])
def test_time_index_is_a_feature(name):
    assert sheetfit.linear(HOMES | {name: range(1, 61)}, y="price")["terms"][-1] == name


def test_counter_that_explains_the_target_is_a_feature():
    data = {"spots": range(1, 61), "age": HOMES["age"], "y": np.arange(60) + np.sin(np.arange(60))}
    assert sheetfit.linear(data, y="y")["terms"] == ["Intercept", "spots", "age"]


@pytest.mark.parametrize(("name", "scale"), [("Depth", 1), ("Reynolds number", 97), ("NO", 97)])
def test_distinct_integers_that_predict_the_target_are_a_feature(name, scale):
    integers = np.random.default_rng(0).permutation(60) + 1
    data = HOMES | {name: scale * integers, "price": HOMES["price"] + 4 * integers}
    assert sheetfit.linear(data, y="price")["terms"][-1] == name


def test_sentinel_is_found_beside_real_negative_values():
    x = [-9999, -9999, -1376, -20, 400, 5177]
    assert sheetfit.line({"x": x, "y": [1, 5, 2, 4, 3, 9]})["rows_used"] == 4


def test_line_skips_a_shuffled_row_number():
    order = np.random.default_rng(0).permutation(60) + 100
    data = {"Order": order, "size": HOMES["size"], "price": HOMES["price"]}
    assert sheetfit.line(data)["terms"] == ["Intercept", "size"]


@pytest.mark.parametrize(
    "restate",
    [lambda y: y / 1000, lambda y: 1.8 * y + 32, np.log, lambda y: np.round(y * 0.3048, 1)],
)
def test_exact_restatement_of_the_target_is_excluded(restate):
    book = sheetfit.linear(HOMES | {"copy": restate(np.array(HOMES["price"]))}, y="price")
    assert book["coefficients"] == EXPECTED["coefficients"]
    assert list_decisions(book) == [("excluded_column", "copy")]


@pytest.mark.parametrize("noise", [1e-2, 1e-3, 1e-5])
@pytest.mark.parametrize(
    "x", [np.arange(100, 1300, 100), np.array([1, 2, 5, 10, 20, 50, 100, 200]), HOMES["size"]]
)
def test_calibration_keeps_its_predictor_and_warns(x, noise):
    rng = np.random.default_rng(1)
    y = 0.37 * (x + rng.normal(0, noise * np.std(x), len(x)))
    book = sheetfit.linear({"load": x, "room": rng.normal(size=len(x)), "y": y}, y="y")
    assert book["coefficients"][1] == pytest.approx(0.37, rel=0.05)
    assert list_decisions(book) == [("possible_leakage", "load")]


def test_named_feature_is_neither_excluded_nor_reported():
    data = HOMES | {"copy": np.array(HOMES["price"]) / 1000, "Order": range(60)}
    book = sheetfit.linear(data, y="price", x=["copy", "Order"])
    assert (book["terms"], book.decisions) == (["Intercept", "copy", "Order"], [])


@pytest.mark.parametrize("column", ["size", "price"])
@pytest.mark.parametrize(
    "sentinels", [[-999] * 3, [-9999, -999, -999], [-99.9] * 3, [99999] * 3, [-999, -998, -888]]
)
def test_repeated_sentinel_is_missing(sentinels, column):
    book = sheetfit.line(HOMES | {column: [*sentinels, *HOMES[column][3:]]}, x="size", y="price")
    expected = np.polyfit(HOMES["size"][3:], HOMES["price"][3:], 1)[::-1]
    assert book["coefficients"] == pytest.approx(expected)
    assert [(decision.kind, decision.source_rows) for decision in book.decisions] == [
        ("missing_values", (2, 3, 4))
    ]


@pytest.mark.parametrize(
    "x", [[-999, -999, -1200, -800, 300, 50], [999, 999, 499, 199, 299, 99], [99, 99, 1, 2, 3, 4]]
)
def test_run_of_nines_among_similar_values_is_a_number(x):
    assert sheetfit.line({"x": x, "y": [1, 5, 2, 4, 3, 9]})["rows_used"] == 6


def test_sentinel_typed_back_on_data_survives_refresh(tmp_path):
    book = sheetfit.line(HOMES | {"size": [-999, -999, *HOMES["size"][2:]]}, x="size", y="price")
    assert book.decisions[0].undo.endswith("Data rows 2-3.")
    edited = openpyxl.load_workbook(book.save(tmp_path / "book.xlsx"))
    edited["Data"]["A2"] = edited["Data"]["A3"] = -999
    edited.save(tmp_path / "edited.xlsx")
    assert sheetfit.refresh(tmp_path / "edited.xlsx")["rows_used"] == 60


@pytest.fixture
def messy_path(tmp_path):
    frame = pd.DataFrame(make_regression_data(120)).assign(Order=range(120), country="UK")
    frame.loc[:1, "age"], frame.loc[2, "garden"] = -999, "YES"
    frame.loc[3:5, "town"] = ["Hull", "Kew", "Looe"]
    frame.loc[120] = {"town": "Total", "size": frame["size"].sum(), "price": frame["price"].sum()}
    frame.to_csv(tmp_path / "messy.csv", index=False)
    return tmp_path / "messy.csv"


def test_every_decision_reaches_the_terminal_json_about_and_warnings(messy_path, tmp_path):
    book, output = sheetfit.linear(messy_path, y="price"), tmp_path / "book.xlsx"
    assert list_decisions(book) == [
        ("skipped_rows", None),
        ("excluded_column", "Order"),
        ("excluded_column", "country"),
        ("pooled_levels", "town"),
        ("missing_values", "age"),
        ("merged_levels", "garden"),
    ]
    arguments = ("linear", messy_path, "--y", "price", "-o", output)
    stdout, results = run_command(*arguments), json.loads(run_command(*arguments, "--json"))
    assert results["decisions"] == json.loads(json.dumps(list(map(asdict, book.decisions))))
    about = str(list(openpyxl.load_workbook(output)["About"].values))
    warnings = " ".join(results["warnings"])
    for decision in book.decisions:
        for text in (stdout, about):
            assert decision.reason in text
            assert decision.undo in text
        assert decision.reason in warnings


def test_warnings_that_outnumber_their_rows_share_the_last(messy_path, engine, tmp_path):
    book = sheetfit.linear(messy_path, y="price")
    engine.load(book.save(tmp_path / "book.xlsx"))
    engine.write("Data!A10", 1e6)
    for row, garden in enumerate(read_value(engine, "Data!D2:D121"), 2):
        if garden == "yes":
            engine.write(f"Data!D{row}", "no")
    warnings = " ".join(read_value(engine, "warnings"))
    for expected in (
        *format_warnings(book.decisions).values(),
        "left out",
        "dominates the fit",
        "Dropped as redundant",
    ):
        assert expected in warnings


def test_warning_about_many_columns_fits_one_line():
    data = HOMES | {f"constant column {index}": [1] * 60 for index in range(30)}
    (warning,) = filter(None, sheetfit.linear(data, y="price")["warnings"])
    assert len(warning) <= 200
    assert "more (see About). To fit one" in warning


LEVEL_NAMES = ["Total", "Average", "Mean", "SD", "SE", "N", "All", "Max", "#1", "# 2", "//", "*"]
LEVEL_NAMES += ["**", "None", "AA", "Aa", "aa", "Kır", "Kir", "3.1x", "รวม", "Source: x", "yes"]


@settings(max_examples=60)
@given(
    st.integers(0, 10_000),
    st.lists(st.sampled_from(LEVEL_NAMES), min_size=3, max_size=3, unique=True),
    st.integers(12, 40),
)
def test_shuffling_rows_and_renaming_levels_changes_no_fit(
    tmp_path_factory, seed, names, row_count
):
    rng = np.random.default_rng(seed)
    levels, x = np.arange(row_count) % 3, rng.integers(1, 30, row_count)
    y = 2 * x + 5 * levels + rng.integers(-6, 7, row_count)
    design = np.c_[x, np.eye(3)[levels]]
    fitted_values = design @ np.linalg.lstsq(design, y)[0]
    order = rng.permutation(row_count)
    columns = {"g": np.array(names)[levels], "No": range(1, row_count + 1), "x": x, "y": y}
    path = tmp_path_factory.getbasetemp() / "shuffled.csv"
    pd.DataFrame(columns).iloc[order].to_csv(path, index=False)
    book = sheetfit.linear(path, y="y")
    assert book["rows_used"] == row_count
    assert book["fitted_values"][:row_count] == pytest.approx(fitted_values[order])
