"""Summary rows and comments are marked skip, and no observation is taken for one."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import sheetfit
from sheetfit import DecisionKind
from support.recalculation import read_value
from support.samples import load_dataset


def make_rows(row_count=14, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(5, 60, row_count).round(1)
    y = (20 + 2 * x + rng.normal(0, 9, row_count)).round(1)
    return [[f"S{index}", *pair] for index, pair in enumerate(np.c_[x, y].tolist())]


ROWS = make_rows()
VALUES = np.array([row[1:] for row in ROWS])
STATISTICS = {
    "sum": VALUES.sum(axis=0),
    "mean": VALUES.mean(axis=0),
    "sd": VALUES.std(axis=0, ddof=1),
    "population sd": VALUES.std(axis=0),
    "se": VALUES.std(axis=0, ddof=1) / np.sqrt(len(VALUES)),
    "median": np.median(VALUES, axis=0),
    "cv": 100 * VALUES.std(axis=0) / VALUES.mean(axis=0),
}


def make_summary(label, statistic, decimal_count=2):
    return [label, *STATISTICS[statistic].round(decimal_count).tolist()]


def to_columns(rows):
    return dict(zip(("name", "x", "y"), zip(*rows, strict=True), strict=True))


def find_skipped_indices(data):
    dataset = load_dataset(data, x="x", y="y")
    return np.flatnonzero(dataset.splits == 2).tolist()


@pytest.mark.parametrize(
    "footer",
    [
        [("Total", "sum")],
        [("Mean", "mean", 0)],
        [("Average:", "mean", 1), ("St. dev.", "sd", 1), ("SEM", "se")],
        [("SD", "population sd")],
        [("S.E.", "se")],
        [("Median", "median")],
        [("ค่าเฉลี่ย", "mean"), ("S.D.", "sd")],
        [("میانگین", "mean"), ("انحراف معیار", "sd")],
        [("Mean", "mean"), ("SD", "sd"), ("CV %", "cv")],
        [("Průměr", "mean"), ("Odchylka", "sd")],
        [("", "mean", 1)],
        [("", "mean", 12)],
        [("", "sd")],
        [("", "mean", 0), ("", "sd", 0)],
        [("", "sum"), ("", "mean", 0)],
    ],
    ids=str,
)
def test_footer_of_statistics_is_skipped(footer):
    rows = ROWS + [make_summary(*summary) for summary in footer]
    assert find_skipped_indices(to_columns(rows)) == list(range(len(ROWS), len(rows)))


@pytest.mark.parametrize("label", ["Total", "Whole country"])
@pytest.mark.parametrize("index", [0, 6, 14])
def test_total_is_skipped_in_any_position(label, index):
    rows = [*ROWS[:index], make_summary(label, "sum"), *ROWS[index:]]
    assert find_skipped_indices(to_columns(rows)) == [index]


def test_statistics_below_each_group_are_skipped():
    rows = []
    for seed in range(3):
        group = make_rows(6, seed)
        values = np.array([row[1:] for row in group])
        rows += [
            *group,
            ["Mean", *values.mean(0).round(2)],
            ["SD", *values.std(0, ddof=1).round(2)],
        ]
    assert find_skipped_indices(to_columns(rows)) == [6, 7, 14, 15, 22, 23]


def test_long_table_has_its_unlabeled_footer_skipped():
    rows = make_rows(5000)
    values = np.array([row[1:] for row in rows])
    rows += [["", *values.mean(axis=0).round(2)], ["", *values.std(axis=0, ddof=1).round(2)]]
    assert find_skipped_indices(to_columns(rows)) == [5000, 5001]


def test_stale_total_is_skipped_and_stale_mean_is_reported():
    total = ["Total", *(1.3 * STATISTICS["sum"])]
    assert find_skipped_indices(to_columns([*ROWS, total])) == [14]
    book = sheetfit.line(to_columns([*ROWS, ["Average", 20.5, 70.1]]), x="x", y="y")
    assert book["rows_used"] == 15
    assert [(decision.kind, decision.source_rows) for decision in book.decisions] == [
        ("suspect_rows", (16,))
    ]


@pytest.mark.parametrize("label", ["SD", "SE", "Max", "Total Wine", "Average", "N", "#3 Oak Court"])
@pytest.mark.parametrize("index", [0, 13])
def test_observation_with_a_summary_word_is_fitted(label, index, write_csv):
    rows = [list(row) for row in ROWS]
    rows[index][0] = label
    book = sheetfit.line(write_csv(rows, ("name", "x", "y")), x="x", y="y")
    assert book["coefficients"] == pytest.approx(np.polyfit(*VALUES.T, 1)[::-1])
    assert book["rows_used"] == 14


def test_level_named_average_is_fitted_even_where_it_equals_the_mean():
    rows = [["Average", *row[1:]] if index % 3 == 0 else row for index, row in enumerate(ROWS)]
    assert find_skipped_indices(to_columns([*rows, make_summary("Average", "mean", 0)])) == []


def test_center_point_of_a_design_is_fitted():
    x = np.array([0.125, 0.25, 0.375, 0.625, 0.75, 0.875, 0.5])
    assert find_skipped_indices({"x": x, "y": 1.234 * x}) == []


@pytest.mark.parametrize("decimal_count", [0, 1])
def test_no_random_observation_is_skipped(decimal_count):
    rng = np.random.default_rng(5)
    for row_count in rng.integers(5, 40, 150):
        x = rng.exponential(5, row_count).round(decimal_count)
        y = (x + rng.normal(0, 1, row_count)).round(decimal_count)
        assert find_skipped_indices({"x": x, "y": y}) == []


def test_explicit_split_takes_precedence():
    data = to_columns([*ROWS, make_summary("Total", "sum")])
    assert find_skipped_indices(data | {"split": ["train"] * 15}) == []
    assert find_skipped_indices(data | {"split": ["train"] * 14 + [""]}) == [14]


def test_commented_out_row_is_skipped_with_its_values(write_csv):
    book = sheetfit.line(write_csv([[1.5, 2], [2.5, 5], ["# 3.5", 99], [4.5, 8], [5.5, 12]]))
    assert book["row_use"][:5] == ["train", "train", "skip", "train", "train"]
    assert book["x_values"][2] == 3.5


def test_rows_that_start_with_a_number_sign_are_kept_in_a_table_of_text(write_csv):
    rows = [[f"#{index % 3}", "ab"[index % 2]] for index in range(12)]
    assert sheetfit.logistic(write_csv(rows, ("team", "y")), y="y")["rows_used"] == 12


def test_label_of_a_skipped_row_is_no_level_and_survives_refresh(tmp_path):
    rows = [["pq"[index % 2], *row[1:]] for index, row in enumerate(ROWS)]
    expected = sheetfit.linear(to_columns(rows), y="y")
    book = sheetfit.linear(to_columns([*rows, make_summary("All", "sum")]), y="y")
    refreshed = sheetfit.refresh(book.save(tmp_path / "book.xlsx"))
    for workbook in (book, refreshed):
        assert workbook["terms"] == expected["terms"]
        assert workbook["coefficients"] == pytest.approx(expected["coefficients"])
    last_row = list(openpyxl.load_workbook(refreshed.save(tmp_path / "new.xlsx"))["Data"].values)[
        -1
    ]
    assert last_row == (*make_summary("All", "sum"), "skip")


def test_undo_instruction_brings_a_skipped_row_back(engine, tmp_path):
    rows = [*ROWS, make_summary("Mean", "mean")]
    book = sheetfit.line(to_columns(rows), x="x", y="y")
    (decision,) = book.decisions
    assert decision.kind is DecisionKind.SKIPPED_ROWS
    assert decision.undo.endswith("set split to train in Data row 16.")
    assert decision.undo in book["warnings"][0]
    engine.load(book.save(tmp_path / "book.xlsx"))
    engine.write("Data!C16", "train")
    assert [read_value(engine, name) for name in ("status", "rows_used")] == ["OK", 15]
    assert set(read_value(engine, "warnings")) == {""}


def test_statistics_typed_below_data_are_flagged_until_each_is_skipped(engine, tmp_path):
    book = sheetfit.line(to_columns(ROWS), x="x", y="y")
    engine.load(book.save(tmp_path / "book.xlsx"))
    for row, statistic in enumerate(("mean", "sd", "se", "sum"), 16):
        for letter, number in zip("AB", make_summary("", statistic)[1:], strict=True):
            engine.write(f"Data!{letter}{row}", number)
    for row in range(16, 20):
        assert "or their standard deviation" in read_value(engine, "status")
        engine.write(f"Data!C{row}", "skip")
    assert read_value(engine, "coefficients") == pytest.approx(book["coefficients"])
    engine.write("Data!A20", 33)
    engine.write("Data!B20", 90)
    assert [read_value(engine, name) for name in ("status", "rows_used")] == ["OK", 15]


@pytest.mark.parametrize("function", [np.sum, np.mean])
def test_subtotals_with_an_empty_label_are_skipped(function):
    rows = []
    for seed in range(3):
        group = make_rows(6, seed)
        rows += [*group, ["", *function([row[1:] for row in group], axis=0).round(2)]]
    assert find_skipped_indices(to_columns(rows)) == [6, 13, 20]


def test_observations_with_an_empty_label_are_fitted():
    rows = [["" if index % 4 == 3 else row[0], *row[1:]] for index, row in enumerate(ROWS)]
    assert find_skipped_indices(to_columns(rows)) == []


def test_footer_from_pandas_describe_is_skipped():
    footer = pd.DataFrame(VALUES).describe().round(3).reset_index().to_numpy().tolist()
    footer += [["IQR", 20.5, 41.5], ["95% CI", 9.1, 18.3], ["Skewness", 0.1, 0.2]]
    assert find_skipped_indices(to_columns(ROWS + footer)) == list(range(14, 25))


def test_top_point_of_a_calibration_is_fitted_though_it_equals_the_sum():
    assert find_skipped_indices({"x": [50, 100, 150, 200, 500], "y": [4, 8, 13, 16, 41]}) == []


@pytest.mark.parametrize("seed", range(5))
def test_rating_of_average_is_fitted_though_its_score_is_always_the_mean(seed):
    scores = np.random.default_rng(seed).integers(1, 6, 40)
    ratings = np.array(["", "Poor", "Fair", "Average", "Good", "Excellent"])[scores]
    assert sheetfit.linear({"rating": ratings, "y": scores}, y="y")["rows_used"] == 40
