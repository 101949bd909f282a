"""Values in LibreOffice as a user sees them: on open and after one edit, with no recalculation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import sheetfit
from support.recalculation import read_value
from support.samples import CASES
from support.sheet_table import build_design_matrix


def assert_lasso_is_optimal(engine, frame, alpha):
    """The Karush-Kuhn-Tucker conditions, from the displayed coefficients."""
    coefficients = np.array(read_value(engine, "coefficients"))
    x = build_design_matrix(frame, read_value(engine, "terms"))
    residuals = frame["y"].to_numpy() - x @ coefficients
    terms, slopes = x[:, 1:], coefficients[1:]
    gradient = (terms / terms.std(axis=0)).T @ residuals / len(frame)
    assert read_value(engine, "status") == "OK"
    assert residuals.mean() == pytest.approx(0, abs=1e-8)
    assert gradient[slopes != 0] == pytest.approx(alpha * np.sign(slopes[slopes != 0]))
    assert np.abs(gradient).max() <= alpha + 1e-8
    assert read_value(engine, "fitted_values")[: len(frame)] == pytest.approx(x @ coefficients)


def make_wide_frame(seed):
    """With an odd seed the terms are binary, so some are equal and the solution is not unique."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(9, 16)).round(2)
    if seed % 2:
        x = rng.permuted(np.tile(np.arange(9.0)[:, None] < 2, 16), axis=0) * 1.0
    frame = pd.DataFrame(x).add_prefix("v")
    return frame.assign(y=(x[:, :3] @ [2, -1, 1] + rng.normal(0, 0.3, 9)).round(2))


@pytest.mark.parametrize(
    ("source", "alpha"),
    [("lasso_on_open", 0.2), ("lasso_on_open_4", 0.05), *((seed, 0.02) for seed in range(4))],
)
def test_wide_lasso_is_optimal_on_open_and_after_an_edit(source, alpha, libreoffice, tmp_path):
    frame = (
        pd.read_csv(CASES / f"{source}.csv") if isinstance(source, str) else make_wide_frame(source)
    )
    features = frame.columns.drop("y")
    book = sheetfit.linear(frame, y="y", x=features, alpha=alpha, l1_ratio=1)
    libreoffice.open(path := book.save(tmp_path / "book.xlsx"))
    assert_lasso_is_optimal(libreoffice, frame, alpha)
    assert read_value(libreoffice, "coefficients") == pytest.approx(book["coefficients"], abs=1e-6)
    libreoffice.open(path)
    libreoffice.write("penalty_alpha", 2 * alpha)
    assert_lasso_is_optimal(libreoffice, frame, 2 * alpha)
    libreoffice.open(path)
    frame.loc[0, "y"] = 1.5
    libreoffice.write(f"Data!{chr(ord('A') + len(features))}2", 1.5)
    assert_lasso_is_optimal(libreoffice, frame, alpha)


def make_classes():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(40, 2)), columns=["a", "b"])
    frame["y"] = 1 * (rng.logistic(size=40) < frame["a"] + frame["b"])
    frame.loc[0, "y"] = 1
    return frame


def fit_without_first_row(frame, columns):
    return sm.Logit(frame["y"][1:], sm.add_constant(frame[columns][1:])).fit(disp=0)


@pytest.mark.parametrize("outlier", [1e5, 1e10, 1e16])
def test_huge_value_is_not_separation(outlier, libreoffice, tmp_path):
    frame = make_classes()
    frame.loc[0, "a"] = outlier
    book, expected = sheetfit.logistic(frame, y="y"), fit_without_first_row(frame, ["a", "b"])
    libreoffice.load(book.save(tmp_path / "book.xlsx"))
    for read in (book.__getitem__, lambda name: read_value(libreoffice, name)):
        assert (read("status"), read("penalty_c") or None) == ("OK", None)
        assert read("coefficients") == pytest.approx(expected.params.tolist())
        assert read("standard_errors") == pytest.approx(expected.bse.tolist())


@pytest.mark.parametrize(("outlier", "columns"), [(1e10, ["a", "b"]), (-1e10, ["b"])])
def test_huge_value_typed_on_data_is_fitted(outlier, columns, libreoffice, tmp_path):
    """On the wrong side of the boundary, it forces its own coefficient to 0."""
    frame = make_classes()
    libreoffice.open(sheetfit.logistic(frame, y="y").save(tmp_path / "book.xlsx"))
    libreoffice.write("Data!A2", outlier)
    expected = fit_without_first_row(frame, columns).params.reindex(["const", "a", "b"]).fillna(0)
    assert read_value(libreoffice, "status") == "OK"
    assert read_value(libreoffice, "coefficients") == pytest.approx(expected.tolist(), abs=1e-6)


def test_false_separation_case_is_unpenalized():
    book = sheetfit.logistic(CASES / "false_separation.csv", y="y")
    assert (book["penalty_c"], round(book["coefficients"][1], 3)) == (None, 0.976)


def test_separation_beside_a_huge_value_is_still_found():
    frame = make_classes()
    frame.loc[0, "a"] = 1e10
    assert sheetfit.logistic(frame.assign(y=frame["b"] > 0), y="y")["penalty_c"] == 1
    quasi = frame.assign(g=np.where((frame["y"] == 1) & (frame["b"] > 0.5), "rare", "usual"))
    assert sheetfit.logistic(quasi, y="y")["penalty_c"] == 1
