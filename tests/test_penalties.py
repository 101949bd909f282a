"""Ridge, lasso and the elastic net against scikit-learn, on recalculated results."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import ElasticNet, Ridge

import sheetfit
from support.recalculation import find_cache_mismatches, read_value
from support.samples import build_sample, make_regression_data
from support.sheet_table import (
    SheetTable,
    assert_status_ok,
    build_design_matrix,
    compute_scaling,
    get_cell_address,
    read_column,
)


def fit_elastic_net(x, y, alpha, ratio, scale="standard", intercept=True):
    center, scale_factor = compute_scaling(x, scale)
    center *= intercept
    model = Ridge(alpha * len(y), fit_intercept=intercept, solver="svd")
    if ratio:
        model = ElasticNet(
            alpha,
            l1_ratio=ratio,
            fit_intercept=intercept,
            tol=1e-13,
            precompute=True,
            max_iter=10**7,
        )
    model.fit((x - center) / scale_factor, y)
    slopes = model.coef_ / scale_factor
    return np.r_[[model.intercept_ - center @ slopes] * intercept, slopes]


def assert_equals_scikit_learn(table, y, alpha, ratio, excluded_terms=(), **options):
    engine = table.engine
    engine.write("penalty_alpha", alpha)
    engine.write("l1_ratio", ratio)
    assert_status_ok(engine)
    terms, actual = (
        np.array(read_column(engine, "terms")),
        np.array(read_column(engine, "coefficients")),
    )
    is_retained = np.array(
        [not any(substring in term for substring in excluded_terms) for term in terms]
    )
    train = table.select_rows("train")
    x = build_design_matrix(train, [term for term in terms[is_retained] if term != "Intercept"])
    expected = fit_elastic_net(x, train[y].to_numpy(float), alpha, ratio, **options)
    assert actual[is_retained] == pytest.approx(expected, rel=1e-6, abs=1e-9)
    assert list(actual[is_retained] == 0) == list(expected == 0)
    assert not actual[~is_retained].any()
    assert set(read_column(engine, "p_values")) == {""}
    for split in ("train", "test"):
        if len(rows := table.select_rows(split)):
            residuals = rows[y] - build_design_matrix(rows, terms[is_retained]) @ expected
            assert read_value(engine, f"{split}_mse") == pytest.approx(
                np.mean(residuals**2), rel=1e-6
            )


@pytest.fixture
def open_workbook(libreoffice, tmp_path):
    def build_and_load(data, y, **options):
        book = sheetfit.linear(data, y=y, **options)
        path = book.save(tmp_path / "book.xlsx")
        table = SheetTable(libreoffice, path, len(book["feature_switches"]) + 2, len(data[y]))
        table.cell = lambda *location: get_cell_address(path, *location)
        return table

    return build_and_load


def make_correlated_data(rows, features, share=0.99, seed=0):
    rng = np.random.default_rng(seed)
    x = np.sqrt(share) * rng.normal(size=(rows, 1))
    x = x + np.sqrt(1 - share) * rng.normal(size=(rows, features))
    y = x @ (3 * rng.normal(size=features)) + rng.normal(size=rows)
    return {f"x{index}": values for index, values in enumerate(x.T)} | {"y": y}


@pytest.mark.parametrize("recipe_name", ["ridge", "lasso"])
def test_stored_values_are_right(recipe_name, engine, tmp_path):
    path = build_sample(recipe_name).save(tmp_path / "book.xlsx")
    assert find_cache_mismatches(path, engine) == []


def test_diabetes(open_workbook, reference_directory):
    table = open_workbook(
        pd.read_csv(reference_directory / "tables/diabetes.tab.txt", sep="\t"), "Y", alpha=1
    )
    for ratio in (0, 0.5, 1):
        for alpha in (0.01, 0.1, 1, 10):
            assert_equals_scikit_learn(table, "Y", alpha, ratio)
    table.write_cells(9, BMI=44.5)
    table.write_cells(12, split="skip")
    assert_equals_scikit_learn(table, "Y", 0.3, 1)


@pytest.mark.parametrize("scale", ["standard", "minmax", "none"])
@pytest.mark.parametrize("intercept", [True, False])
def test_terms_scales_and_switches(scale, intercept, open_workbook, libreoffice):
    options = {"scale": scale, "no_intercept": not intercept, "interact": ["size:garden"]}
    table = open_workbook(make_regression_data(), "price", alpha=1, test=0.2, **options)
    table.write_cells(4, price=300.0)
    assert_equals_scikit_learn(table, "price", 2, 0.9, scale=scale, intercept=intercept)
    least_squares = np.linalg.lstsq(
        build_design_matrix(rows := table.select_rows("train"), read_column(libreoffice, "terms")),
        rows["price"],
    )
    assert read_column(libreoffice, "unpenalised_coefficients") == pytest.approx(least_squares[0])
    libreoffice.write(table.cell("feature_switches", 2), 0)
    assert_equals_scikit_learn(table, "price", 0.2, 0.5, ["age"], scale=scale, intercept=intercept)


@pytest.mark.parametrize(
    ("rows", "features", "share"), [(200, 30, 0.99), (25, 40, 0.5), (150, 60, 0.3)]
)
def test_correlated_features_and_more_terms_than_rows(rows, features, share, open_workbook):
    table = open_workbook(make_correlated_data(rows, features, share), "y", alpha=5)
    for alpha, ratio in ((0.003, 1), (0.1, 1), (0.02, 0.5), (0.001, 0), (1e4, 1)):
        assert_equals_scikit_learn(table, "y", alpha, ratio)


def test_collinear_terms_and_a_constant(open_workbook, libreoffice):
    data = make_regression_data()
    data |= {"months": [12 * age for age in data["age"]], "floors": [0.1] * 60}
    table = open_workbook(data, "price", x=["size", "age", "months", "floors"], alpha=1)
    libreoffice.write(table.cell("feature_switches", 3), 1)
    assert_equals_scikit_learn(table, "price", 1, 0.5, ["floors"])
    libreoffice.write("l1_ratio", 1)
    assert_status_ok(libreoffice)
    intercept, size, age, months, floors = read_column(libreoffice, "coefficients")
    expected = fit_elastic_net(np.c_[data["size"], data["age"]], data["price"], 1, 1)
    assert [intercept, size, age + 12 * months, floors] == pytest.approx([*expected, 0])


def test_unconverged_active_set_gives_no_result(open_workbook, libreoffice, monkeypatch):
    monkeypatch.setattr("sheetfit.models.linear.penalty._EXTRA_ITERATIONS", -28)
    open_workbook(make_correlated_data(200, 30), "y", alpha=5)
    libreoffice.write("l1_ratio", 1)
    libreoffice.write("penalty_alpha", 0.01)
    assert "was not reached" in read_value(libreoffice, "status")
    assert set(read_column(libreoffice, "coefficients")) == {""}
    assert libreoffice.find_errors() == []


@pytest.mark.parametrize(
    ("cell", "content"), [("penalty_alpha", -1), ("l1_ratio", "lasso"), ("Data!A1", "x")]
)
def test_a_bad_edit_blanks_the_fit(cell, content, open_workbook, libreoffice):
    open_workbook(make_regression_data(), "price", x=["size", "age"], alpha=1, sliders=True)
    libreoffice.write(cell, content)
    assert read_value(libreoffice, "status") != "OK"
    assert set(
        read_column(libreoffice, "coefficients") + read_column(libreoffice, "predictions")
    ) == {""}
    assert libreoffice.find_errors() == []


def test_unpenalized_workbook_omits_penalty_cells():
    names = sheetfit.linear(make_regression_data(), y="price").names
    assert not [name for name in names if "penal" in name or name.startswith(("l1", "cv"))]
