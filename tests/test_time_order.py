"""A feature that orders time sets the test split, and autocorrelated residuals are reported."""

import calendar

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import sheetfit
from support.recalculation import find_cache_mismatches, read_value

STEPS = np.arange(96)
YEARS, MONTHS = 2015 + STEPS // 12, STEPS % 12 + 1
NOISE = np.random.default_rng(3).normal(size=96)
ORDER = np.random.default_rng(4).permutation(96)


def make_series(columns, persistence=0.0, order=STEPS):
    y = 0.1 * STEPS + lfilter([1], [1, -persistence], NOISE)
    return pd.DataFrame(columns | {"y": y}).iloc[order]


def list_test_steps(columns, **options):
    book = sheetfit.linear(make_series(columns, order=ORDER), y="y", test=0.2, **options)
    return sorted(ORDER[np.array(book["row_use"][:96]) == "test"].tolist())


def find_warning(warnings):
    return next((text for text in warnings if text and "intervals are too narrow" in text), None)


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"year": YEARS, "month": MONTHS}, {}),
        ({"Mo Sold": MONTHS, "Yr Sold": YEARS}, {"category": "Mo Sold"}),
        ({"Year": YEARS, "Month": [calendar.month_abbr[month] for month in MONTHS]}, {}),
        ({"year": YEARS, "month": MONTHS}, {"x": "year"}),
        ({"ปี": YEARS + 543, "เดือน": MONTHS}, {}),
        ({"year": 1990 + STEPS // 4, "quarter": [f"Q{step % 4 + 1}" for step in STEPS]}, {}),
        ({"Period No": STEPS + 1}, {}),
        ({"period": 100 * YEARS + MONTHS}, {}),
        ({"week": STEPS + 1}, {}),
        ({"t": STEPS / 10}, {}),
        ({"decimal date": 2015 + STEPS / 12}, {}),
    ],
    ids=lambda item: " ".join(item),
)
def test_latest_rows_are_held_out(columns, options):
    assert list_test_steps(columns, **options) == list(range(77, 96))


@pytest.mark.parametrize(
    "columns",
    [
        {"Year Built": 1900 + STEPS},
        {"month": MONTHS},
        {"years of experience": STEPS},
        {"time": np.sort(np.exp(NOISE))},
    ],
    ids=" ".join,
)
def test_attribute_or_duration_gets_a_random_split(columns):
    assert list_test_steps(columns) == list_test_steps({"x": NOISE**2})


@pytest.mark.parametrize(
    "order", [STEPS, STEPS[::-1], ORDER], ids=["sorted", "reversed", "shuffled"]
)
@pytest.mark.parametrize(
    ("fit", "columns"),
    [
        (sheetfit.line, {"date": pd.date_range("2015-01-01", periods=96, freq="MS")}),
        (sheetfit.linear, {"year": YEARS, "month": MONTHS}),
    ],
    ids=["line", "linear"],
)
def test_autocorrelation_is_reported_in_any_row_order(fit, columns, order):
    book = fit(make_series(columns, 0.9, order), y="y")
    residuals = np.array(book["residuals"][:96])[np.argsort(order)]
    expected = np.mean(residuals[1:] * residuals[:-1]) / np.mean(residuals**2)
    assert book["residual_autocorrelation"] == pytest.approx(expected)
    assert ("at build" in find_warning(book["warnings"])) == (order is ORDER)
    assert find_warning(fit(make_series(columns, 0, order), y="y")["warnings"]) is None


def test_rows_sorted_by_an_ordinary_feature_are_not_reported():
    assert not find_warning(sheetfit.line(make_series({"dose": STEPS}, 0.9))["warnings"])


def test_autocorrelation_warning_follows_edits(engine, tmp_path):
    book = sheetfit.line(make_series({"week": STEPS}), x="week", y="y")
    assert find_cache_mismatches(book.save(tmp_path / "book.xlsx"), engine) == []
    for row in range(2, 22):
        engine.write(f"Data!B{row}", 20)
    assert "at build" not in find_warning(read_value(engine, "warnings"))
