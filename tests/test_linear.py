"""`linear` against statsmodels, on results that an engine has recalculated."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.stattools import durbin_watson

import sheetfit
from sheetfit.models.linear import build
from sheetfit.recipe import LinearRecipe
from sheetfit.recipe.file import read_recipe
from sheetfit.template_registry import find_recipe
from support.recalculation import find_cache_mismatches, read_cached_sheets, read_value
from support.samples import EVERY_SHAPE, build_sample, make_regression_data
from support.sheet_table import (
    SheetTable,
    assert_status_ok,
    build_design_matrix,
    get_cell_address,
    read_column,
)

RECIPES = {
    name: recipe
    for name, recipe in EVERY_SHAPE.items()
    if recipe.model == "linear" and not recipe.is_penalized
}


def assert_equals_statsmodels(table, y="price", absent=(), logged=False, level=0.95, **excluded):
    engine = table.engine
    assert_status_ok(engine)
    terms, train = read_column(engine, "terms"), table.select_rows("train", **excluded)
    is_retained = np.array([not any(substring in term for substring in absent) for term in terms])
    used = np.array(terms)[is_retained]
    x, target = build_design_matrix(train, used), np.log(train[y]) if logged else train[y]
    fit = sm.OLS(np.array(target), x, hasconst="Intercept" in terms).fit(method="qr")
    by_term = {
        "coefficients": fit.params,
        "standard_errors": fit.bse,
        "t_values": fit.tvalues,
        "p_values": fit.pvalues,
        "coefficient_lower_bounds": fit.conf_int(1 - level)[:, 0],
        "coefficient_upper_bounds": fit.conf_int(1 - level)[:, 1],
    }
    for name, expected_values in by_term.items():
        actual = np.array(read_column(engine, name), dtype=object)
        assert list(actual[is_retained]) == pytest.approx(expected_values, rel=1e-8, abs=1e-13), (
            name
        )
        assert set(actual[~is_retained]) <= {0 if name == "coefficients" else ""}, name
    expected_values = {
        "rows_used": len(train),
        "degrees_of_freedom": fit.df_resid,
        "r_squared": fit.rsquared,
        "adjusted_r_squared": fit.rsquared_adj,
        "residual_standard_error": np.sqrt(fit.scale),
        "f_statistic": fit.fvalue,
        "log_likelihood": fit.llf,
        "aic": fit.aic,
        "bic": fit.bic,
        "durbin_watson": durbin_watson(fit.resid),
    }
    for split in ("train", "test"):
        if len(rows := table.select_rows(split, **excluded)):
            predicted = build_design_matrix(rows, used) @ fit.params
            residuals = rows[y] - (np.exp(predicted) if logged else predicted)
            expected_values |= {
                f"{split}_mse": np.mean(residuals**2),
                f"{split}_mae": np.mean(abs(residuals)),
            }
    assert {name: read_value(engine, name) for name in expected_values} == pytest.approx(
        expected_values, rel=1e-8
    )
    influence = fit.get_influence()
    for name, expected in (
        ("leverages", influence.hat_matrix_diag),
        ("cooks_distances", influence.cooks_distance[0]),
    ):
        assert [c for c in read_column(engine, name) if c != ""] == pytest.approx(
            expected, rel=1e-7
        ), name
    return fit, used


@pytest.fixture
def open_workbook(engine, tmp_path):
    def build_and_load(data, y="price", **options):
        book = sheetfit.linear(data, y=y, **options)
        columns = len(book["feature_switches"]) + 2
        table = SheetTable(engine, book.save(tmp_path / "book.xlsx"), columns, len(data[y]))
        table.cell = lambda *location: get_cell_address(tmp_path / "book.xlsx", *location)
        return table

    return build_and_load


@pytest.mark.parametrize("recipe_name", RECIPES)
def test_every_recipe_before_and_after_edits(recipe_name, engine, tmp_path):
    recipe = RECIPES[recipe_name]
    book = sheetfit.Workbook(recipe)
    assert find_cache_mismatches(book.save(tmp_path / "book.xlsx"), engine) == []
    table = SheetTable(engine, tmp_path / "book.xlsx", len(book["feature_switches"]) + 2, 60)
    logged = "price" in recipe.log
    assert_equals_statsmodels(table, logged=logged)
    table.write_cells(3, price=410.5)
    table.write_cells(5, price=None)
    table.write_cells(7, split="skip")
    table.write_cells(8, split="test")
    table.write_cells(62, **{**table.frame.loc[10].drop("split"), "price": 333.0})
    engine.write("confidence_level", 0.8)
    assert_equals_statsmodels(table, logged=logged, level=0.8)
    assert read_value(engine, "rows_ignored") == 1


def test_terms_come_in_the_order_of_the_contract():
    book = sheetfit.linear(
        make_regression_data(), y="price", x=["town", "size"], degree=2, interact="size:town"
    )
    assert book["terms"] == [
        *("Intercept", "town: Bath", "town: Cork", "size", "size^2"),
        *("size × town: Bath", "size × town: Cork"),
    ]


def test_a_switch_takes_out_every_term_of_its_feature(open_workbook, engine):
    table = open_workbook(make_regression_data(), degree=2, interact=["size:town"])
    engine.write(table.cell("feature_switches", 1), 0)
    assert_equals_statsmodels(table, absent=["town"])
    engine.write(table.cell("feature_switches", 1), 1)
    engine.write(table.cell("feature_switches", 0), 0)
    assert_equals_statsmodels(table, absent=["size"])
    assert "Switched off" in read_column(engine, "readings")


def test_disabling_all_features_fits_the_mean(open_workbook, engine):
    table = open_workbook(make_regression_data(), x=["size"])
    engine.write("feature_switches", 0)
    assert_status_ok(engine)
    assert read_column(engine, "coefficients") == pytest.approx([table.frame["price"].mean(), 0])


@pytest.mark.parametrize("content", [2, "yes", None])
def test_a_bad_switch_blanks_the_fit(content, open_workbook, engine):
    engine.write(open_workbook(make_regression_data()).cell("feature_switches", 2), content)
    assert "must be 1 or 0" in read_value(engine, "status")
    assert set(read_column(engine, "coefficients")) == {""}
    assert engine.find_errors() == []


def test_vif_and_standardized_coefficients(open_workbook, engine):
    table = open_workbook(make_regression_data(), degree=2)
    fit, _ = assert_equals_statsmodels(table)
    x = fit.model.exog[:, 1:]
    vif = np.diag(np.linalg.inv(np.corrcoef(x.T)))
    assert read_column(engine, "vif")[1:] == pytest.approx(vif, rel=1e-8)
    standardized = fit.params[1:] * x.std(axis=0) / fit.model.endog.std()
    assert read_column(engine, "standardized_coefficients")[1:] == pytest.approx(standardized)
    raw_columns = np.c_[x[:, [0, 2, 3, 4, 6]], fit.model.endog]
    assert np.array(read_value(engine, "correlations")) == pytest.approx(np.corrcoef(raw_columns.T))


def test_categories_are_matched_as_people_type_them(open_workbook, engine):
    table = open_workbook(make_regression_data())
    engine.write("Data!B2", "  bATH ")
    table.frame.loc[0, "town"] = "Bath"
    for row, unknown in ((3, "Derby"), (4, "B*"), (5, 7)):
        table.write_cells(row, town=unknown)
    assert_equals_statsmodels(table, excluded_rows=[3, 4, 5])
    assert read_value(engine, "rows_ignored") == 3


def test_a_value_with_no_logarithm_is_left_out(open_workbook, engine):
    table = open_workbook(make_regression_data(), log=["price", "size"])
    table.write_cells(2, price=0)
    table.write_cells(3, size=-4)
    assert_equals_statsmodels(table, logged=True, excluded_rows=[2, 3])
    assert "is not above 0" in read_value(engine, "warnings")[0]


def test_redundant_term_is_dropped_and_restored(open_workbook, engine):
    data = make_regression_data()
    data["both"] = [2 * size - age for size, age in zip(data["size"], data["age"], strict=True)]
    table = open_workbook(data, x=["size", "age", "both", "town"], interact="both:town")
    assert "Dropped as redundant: both;" in read_value(engine, "warnings")[0]
    train, terms = (
        table.select_rows("train"),
        [t for t in read_column(engine, "terms") if t != "both"],
    )
    fit = sm.OLS(train["price"], build_design_matrix(train, terms)).fit(method="qr")
    for name, expected in (("coefficients", fit.params), ("standard_errors", fit.bse)):
        assert np.delete(
            np.array(read_column(engine, name), dtype=object), 3
        ).tolist() == pytest.approx(list(expected), rel=1e-8)
    for row in (2, 3, 4):
        table.write_cells(row, both=100.0 + row)
    assert_equals_statsmodels(table)
    assert "Dropped" not in " ".join(read_value(engine, "warnings"))


def test_a_category_that_loses_its_rows_is_dropped(open_workbook, engine):
    table = open_workbook(make_regression_data())
    for row in table.frame.index[table.frame["town"] == "Cork"]:
        table.write_cells(row + 2, split="skip")
    assert_equals_statsmodels(table, absent=["Cork"])
    assert "town: Cork" in read_value(engine, "warnings")[0]


def test_perfect_fit_and_too_few_rows_set_messages(open_workbook, engine):
    data = {"a": [1, 2, 4, 7, 8], "b": [3, 1, 5, 2, 9]}
    table = open_workbook(
        data | {"y": [1 + 2 * a - b for a, b in zip(*data.values(), strict=True)]}, "y"
    )
    assert read_value(engine, "equation") == "y = 1 + 2 × a − 1 × b"
    assert "The fit is perfect" in read_value(engine, "warnings")[0]
    assert set(read_column(engine, "p_values")) == {""}
    table.write_cells(2, y=9)
    for row, name, message in (
        (6, "status", "OK"),
        (5, "warnings", "as many terms"),
        (4, "status", "more terms (3) than"),
    ):
        table.write_cells(row, split="skip")
        assert message in read_column(engine, name)[0]
        assert engine.find_errors() == []
    assert set(read_column(engine, "coefficients")) == {""}


def test_predictions_and_their_flags(open_workbook, engine):
    cases = [[100, "Bath", 20, "no"], [900, "Ayr", 20, "yes"], [80, "Cork", 30, "no"]]
    table = open_workbook(make_regression_data(), log="price", inputs={"predict_inputs": cases})
    engine.write(table.cell("predict_inputs", 2, 1), "Derby")
    engine.write(table.cell("predict_inputs", 3, 0), 120)
    fit, terms = assert_equals_statsmodels(table, logged=True)
    new = build_design_matrix(pd.DataFrame(cases[:2], columns=table.frame.columns[:4]), terms)
    expected = np.exp(
        fit.get_prediction(new).summary_frame()[["mean", "obs_ci_lower", "obs_ci_upper"]]
    )
    for name, expected_values in zip(
        ("predictions", "lower_bounds", "upper_bounds"), expected.T.values, strict=True
    ):
        assert read_value(engine, name)[:2] == pytest.approx(expected_values, rel=1e-8)
        assert set(read_value(engine, name)[2:]) == {""}
    assert read_value(engine, "prediction_flags")[:5] == [
        *("Within the data", "Extrapolation: size", "Needs a valid town", "Needs a valid town", ""),
    ]


@pytest.mark.parametrize(
    ("cells", "reason"),
    [({"size": 9000}, "its size is"), ({"price": 5000}, "Cook's distance|squared error")],
)
def test_influential_row_is_reported(cells, reason, open_workbook, engine):
    table = open_workbook(make_regression_data())
    assert read_value(engine, "warnings")[0] == ""
    table.write_cells(9, **cells)
    warning = read_value(engine, "warnings")[0]
    assert warning.startswith("Row 9 of Data dominates")
    assert any(fragment in warning for fragment in reason.split("|"))
    assert read_value(engine, "influential_rows")[0] == 9


@pytest.mark.parametrize(
    "name",
    [
        "x_size_values",
        "scaled_terms",
        "fitted_values",
        "residuals",
        "squared_errors",
        "coefficients",
    ],
)
def test_typing_over_a_formula_fails_a_check(name, open_workbook, engine):
    engine.write(
        open_workbook(make_regression_data()).cell(name, 2, int(name == "scaled_terms")), 0.5
    )
    assert "A check on Diagnostics fails" in read_value(engine, "status")


def test_sixty_terms(libreoffice, tmp_path):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(90, 60)) + rng.normal(size=(90, 1))
    data = {f"f{index}": values for index, values in enumerate(x.T)} | {
        "y": x.sum(1) + rng.normal(size=90)
    }
    table = SheetTable(
        libreoffice, sheetfit.linear(data, y="y").save(tmp_path / "wide.xlsx"), 62, 90
    )
    table.write_cells(4, f7=2.5)
    assert_equals_statsmodels(table, "y")


def test_the_firing_rate_lesson():
    book = sheetfit.Workbook(read_recipe(find_recipe("firing-rate")))
    assert book["coefficients"] == pytest.approx(
        [1.0663417776147, 1.9882195158759, 0.9956236537352]
    )
    assert book["train_mse"] == pytest.approx(0.01114179275817512)


# The best of NumPy, statsmodels and scikit-learn, less 1.5; on Filip, far more than their 8.1.
NIST_DIGITS = {
    **{
        "Norris": 11.5,
        "Pontius": 12.4,
        "NoInt1": 13.2,
        "NoInt2": 13.5,
        "Filip": 12,
        "Longley": 12.3,
    },
    **{"Wampler1": 8.1, "Wampler2": 12.2, "Wampler3": 8.1, "Wampler4": 7.3, "Wampler5": 5.4},
}


@pytest.mark.parametrize("name", NIST_DIGITS)
def test_nist(name, reference_directory, libreoffice, tmp_path):
    certified = json.loads((reference_directory / "nist/certified.json").read_text())[name]
    book = sheetfit.linear(
        reference_directory / f"nist/{name}.csv",
        y="y",
        degree=certified["degree"],
        no_intercept=not certified["intercept"],
    )
    libreoffice.load(book.save(tmp_path / "nist.xlsx"))
    assert_status_ok(libreoffice)
    residuals = np.array(read_column(libreoffice, "coefficients")) / certified["coefficients"] - 1
    digits = -np.log10(max(1e-15, abs(residuals).max()))
    print(f"{name}: {digits:.1f} digits")
    assert digits >= NIST_DIGITS[name]
    if certified["residual_sd"]:
        assert read_column(libreoffice, "standard_errors") == pytest.approx(
            certified["standard_errors"], rel=1e-8
        )


def test_a_target_that_was_computed_and_rounded_is_pointed_out():
    data = make_regression_data()
    data["price"] = [
        round(1000 * size / 3 - age, 2) for size, age in zip(data["size"], data["age"], strict=True)
    ]
    assert "all but perfect" in sheetfit.linear(data, y="price")["warnings"][0]


def test_the_equation_says_what_a_date_counts():
    data = {"when": [f"2024-03-{day:02}" for day in (1, 4, 9, 20)], "y": [1, 3, 4, 9]}
    assert sheetfit.linear(data, y="y")["equation"].endswith("× when (days since 1899-12-30)")


def test_suggested_codes_stay_categories():
    rng = np.random.default_rng(0)
    codes = rng.choice(["020", "060", "190"], 300)
    data = {f"x{index}": rng.normal(size=300) for index in range(101)}
    data |= {"kind": codes, "y": 9 * (codes == "060") + rng.normal(size=300)}
    with pytest.raises(sheetfit.SheetfitError, match='--x "kind" --category "kind"'):
        sheetfit.linear(data, y="y")


@pytest.mark.parametrize(
    ("recipe_name", "expected_values"),
    [
        ("lesson", ["{test_mae:.4g}"]),
        ("lasso", ["{test_mae:.4g}"]),
        ("logistic", ["{test_accuracy:.1%}", "{test_auc:.4f}"]),
    ],
)
def test_summary_distinguishes_training_and_test_metrics(recipe_name, expected_values, tmp_path):
    book = build_sample(recipe_name)
    summary, *_ = read_cached_sheets(book.save(tmp_path / "book.xlsx")).values()
    notes = [cell for row in summary for cell in row if str(cell).startswith("in training")]
    assert notes == [
        f"in training; {template.format_map(book)} on the test rows" for template in expected_values
    ]


def test_long_names_leave_the_chart_on_the_first_screen():
    data = {
        f"{name}, as the surveyor measured it on site": v
        for name, v in make_regression_data().items()
    }
    summary, *_ = build(LinearRecipe(data, y=list(data)[-1])).sheets
    ((area, _),) = summary.charts
    assert sum(summary.widths[: area.last_column + 1]) <= 1225


def test_the_row_that_a_warning_names_is_listed_on_diagnostics(engine, tmp_path):
    """Clustered extreme values that lie on the line have little influence."""
    rng = np.random.default_rng(0)
    x = np.r_[rng.normal(size=197), 1000, 1000.5, 1001]
    y = 2 * x + np.r_[rng.normal(size=197), 0, 0, 0]
    engine.load(sheetfit.linear({"x": x, "y": y}, y="y").save(tmp_path / "book.xlsx"))
    assert read_value(engine, "warnings")[0].startswith("Row 201 of Data dominates")
    assert read_value(engine, "influential_rows")[-1] == 201
