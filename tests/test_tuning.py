"""--tune against scikit-learn's GridSearchCV."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import ElasticNet, LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import sheetfit
from sheetfit.recipe import LogisticRecipe
from sheetfit.recipe.file import read_recipe
from sheetfit.template_registry import find_recipe
from sheetfit.training.validation import assign_folds
from support.recalculation import find_cache_mismatches, read_value
from support.samples import build_sample, make_classification_data, make_regression_data
from support.sheet_table import build_design_matrix, read_column


def run_grid_search(book, data, y, scaler, model, parameter, scoring):
    frame = pd.DataFrame(data).query("split == 'train'")
    pipeline = make_pipeline(scaler, model)
    grid = {f"{pipeline.steps[-1][0]}__{parameter}": book["cv_candidates"]}
    search = GridSearchCV(pipeline, grid, scoring=scoring, cv=PredefinedSplit(frame["fold"]))
    return search.fit(build_design_matrix(frame, book["terms"][1:]), frame[y]).cv_results_[
        "mean_test_score"
    ]


def add_fold_columns(data):
    rows = np.arange(len(data["size"]))
    return data | {"fold": rows % 4, "split": np.where(rows % 7, "train", "test")}


@pytest.mark.parametrize(
    ("ratio", "scale"), [(1, "standard"), (0.5, "minmax"), (0.001, "standard")]
)
def test_alpha(ratio, scale):
    data = add_fold_columns(make_regression_data())
    book = sheetfit.linear(
        data, y="price", tune=True, folds="fold", l1_ratio=ratio, scale=scale, degree=2
    )
    scaler = StandardScaler() if scale == "standard" else MinMaxScaler()
    model = ElasticNet(l1_ratio=ratio, tol=1e-13, max_iter=10**6)
    expected = -run_grid_search(
        book, data, "price", scaler, model, "alpha", "neg_mean_squared_error"
    )
    assert book["cv_scores"] == pytest.approx(expected, rel=1e-7)
    assert book["penalty_alpha"] == book["cv_best"] == book["cv_candidates"][np.argmin(expected)]
    assert book["tuned_test_mse"] == pytest.approx(book["test_mse"])
    assert book["base_test_mse"] == pytest.approx(book["unpenalised_test_mse"])


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("options", "scoring"), [({}, "neg_log_loss"), ({"scoring": "accuracy"}, "accuracy")]
)
def test_c(classes, options, scoring):
    data = add_fold_columns(make_classification_data(classes))
    book = sheetfit.logistic(data, y="outcome", tune=True, folds="fold", **options)
    model = LogisticRegression(solver="newton-cholesky", tol=1e-12)
    expected = run_grid_search(book, data, "outcome", StandardScaler(), model, "C", scoring)
    assert book["cv_scores"] == pytest.approx(np.abs(expected), rel=1e-5)
    assert book["penalty_c"] == book["cv_candidates"][np.argmax(expected.round(9))]
    assert book["tuned_test_log_loss"] == pytest.approx(book["test_log_loss"])
    for solver in ("newton", "newton_cg", "lbfgs"):
        assert book[f"solver_{solver}"] == pytest.approx(
            np.ravel(book["scaled_coefficients"]), abs=2e-3
        )


def test_ties_go_to_the_stronger_penalty():
    book = sheetfit.logistic(
        {"x": [*range(20), *range(80, 100)], "y": [0] * 20 + [1] * 20},
        y="y",
        tune=True,
        scoring="accuracy",
    )
    assert (set(book["cv_scores"]), book["cv_best"]) == ({1}, 0.001)


def test_liblinear_gives_a_different_result():
    data = make_classification_data()
    book = sheetfit.logistic(data, y="outcome", x=["size", "age"], tune=True)
    model = LogisticRegression(C=book["cv_best"], solver="liblinear", tol=1e-12)
    model.fit(StandardScaler().fit_transform(np.c_[data["size"], data["age"]]), data["outcome"])
    assert book["solver_liblinear"] == pytest.approx([*model.intercept_, *model.coef_[0]], rel=1e-5)


def test_folds_are_stratified():
    classes = np.repeat([1.0, 2, 3], [50, 10, 5])
    folds, _ = assign_folds(
        LogisticRecipe({}, tune=True), None, np.arange(65.0)[:, None], classes, True
    )
    assert pd.crosstab(classes, folds).to_numpy().tolist() == [[10] * 5, [2] * 5, [1] * 5]


def test_three_classes_tuned(load_template, engine, lessons):
    load_template("three-classes-tuned")
    assert read_column(engine, "cv_scores") == pytest.approx(
        list(lessons["logistic_3class"]["cv_accuracy"].values())
    )
    names = ("cv_best", "penalty_c", "cv_best_score", "base_test_accuracy", "test_accuracy")
    assert [read_value(engine, name) for name in names] == pytest.approx(
        [10, 10, 0.9167, 0.8667, 0.8833], abs=5e-5
    )


def test_the_lasso_template_finds_its_sensors():
    book = sheetfit.Workbook(read_recipe(find_recipe("lasso")))
    assert set(np.argsort(np.abs(book["coefficients"][1:]))[-3:]) == {0, 3, 8}
    assert 0 in book["coefficients"]
    assert book["test_mse"] < book["unpenalised_test_mse"]


@pytest.mark.parametrize("recipe_name", ["lasso", "tuned"])
def test_status_says_when_the_data_has_changed(recipe_name, libreoffice, tmp_path):
    path = build_sample(recipe_name).save(tmp_path / "book.xlsx")
    assert find_cache_mismatches(path, libreoffice) == []
    libreoffice.sort("Data!A2:F151", 2)
    assert read_value(libreoffice, "status") == "OK"
    (first,), (second,) = libreoffice.read("Data!A2:A3")
    split = "train" if libreoffice.read("Data!F2") == [["test"]] else "test"
    for edits in ({"A2": first + 0.001}, {"A2": second, "A3": first}, {"F2": split}):
        before = {cell: libreoffice.read(f"Data!{cell}")[0][0] for cell in edits}
        for cell, content in edits.items():
            libreoffice.write(f"Data!{cell}", content)
        assert "Data has changed since" in read_value(libreoffice, "status")
        assert "" not in read_column(libreoffice, "coefficients")
        for cell, content in before.items():
            libreoffice.write(f"Data!{cell}", content)
        assert read_value(libreoffice, "status") == "OK"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 3}, "--folds is for --tune"),
        ({"tune": True, "alpha": 1}, "--tune chooses --alpha"),
        ({"tune": True, "folds": 1}, "--folds must be from 2 to 20"),
        ({"tune": True, "folds": "size"}, "one of 2 to 20 folds"),
        ({"l1_ratio": 1}, "needs a penalty"),
        ({"alpha": 1, "l1_ratio": 2}, "at most 1"),
    ],
)
def test_invalid_input_is_rejected(options, message):
    with pytest.raises(sheetfit.SheetfitError, match=message):
        sheetfit.linear(make_regression_data(), y="price", **options)


def test_the_order_of_the_rows_makes_no_difference():
    frame = pd.DataFrame(make_regression_data())
    first, second = (
        sheetfit.linear(rows, y="price", tune=True) for rows in (frame, frame.sort_values("age"))
    )
    assert first["cv_scores"] == pytest.approx(second["cv_scores"])


@pytest.mark.parametrize("model", ["linear", "network"])
def test_any_two_values_that_change_rows_are_noticed(model, libreoffice, tmp_path):
    """In a full factorial design, most pairs of rows agree in most of their columns."""
    a, b, c = np.indices((3, 3, 3)).reshape(3, -1) * 1.0
    data = {"time": 1.7e9 + a, "b": b, "c": c, "y": np.random.default_rng(0).normal(5e6, 1, 27)}
    options = (
        {"tune": True} if model == "linear" else {"layers": [3], "epochs": 2, "scale": "minmax"}
    )
    book = getattr(sheetfit, model)(data, y="y", x=["time", "b", "c"], test=0.2, **options)
    libreoffice.load(book.save(tmp_path / "book.xlsx"))
    libreoffice.sort("Data!A2:E28", 3)
    assert read_value(libreoffice, "status") == "OK"
    rows = libreoffice.read("Data!A2:E28")
    for (first_row, first), (second_row, second) in combinations(enumerate(rows, 2), 2):
        if first[0] == second[0] and first[2] == second[2]:
            for letter, one, other in zip(
                "BDE", first[1:2] + first[3:], second[1:2] + second[3:], strict=True
            ):
                if one != other:
                    libreoffice.write(f"Data!{letter}{first_row}", other)
                    libreoffice.write(f"Data!{letter}{second_row}", one)
                    assert "Data has changed since" in read_value(libreoffice, "status")
                    libreoffice.write(f"Data!{letter}{first_row}", one)
                    libreoffice.write(f"Data!{letter}{second_row}", other)
    assert read_value(libreoffice, "status") == "OK"


def test_a_feature_that_is_constant_but_for_rounding_is_no_change(libreoffice, tmp_path):
    data = make_regression_data() | {"rate": [0.3, 0.1 + 0.2, 0.3] * 20}
    book = sheetfit.linear(data, y="price", x=["size", "rate"], tune=True)
    libreoffice.load(book.save(tmp_path / "book.xlsx"))
    libreoffice.sort("Data!A2:D61", 0)
    assert read_value(libreoffice, "status") == "OK"


def test_status_notices_a_row_that_changes_fold(libreoffice, tmp_path):
    data = make_regression_data() | {"fold": ["a", 1, 2] * 20}
    path = sheetfit.linear(data, y="price", tune=True, folds="fold").save(tmp_path / "book.xlsx")
    assert find_cache_mismatches(path, libreoffice) == []
    for cell, new, old in (("G2", 1, "a"), ("G3", 2, 1), ("G4", None, 2), ("G1", "part", "fold")):
        libreoffice.write(f"Data!{cell}", new)
        assert "Data has changed since" in read_value(libreoffice, "status")
        libreoffice.write(f"Data!{cell}", old)
        assert read_value(libreoffice, "status") == "OK"


def test_a_training_row_without_a_fold_is_named():
    with pytest.raises(sheetfit.SheetfitError, match=r"Row 61 has no fold"):
        sheetfit.linear(
            make_regression_data() | {"f": [1, 2] * 29 + [1, None]}, y="price", tune=True, folds="f"
        )


def test_tuning_keeps_the_probabilities_of_a_rare_event_calibrated():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1500, 3))
    probabilities = 1 / (1 + np.exp(3.3 - x[:, 0]))
    data = dict(zip("abc", x.T, strict=True)) | {"y": rng.random(1500) < probabilities}
    book, top = sheetfit.logistic(data, y="y", tune=True), np.argsort(probabilities)[-150:]
    intercept, *slopes = book["coefficients"]
    fitted = 1 / (1 + np.exp(-intercept - x[top] @ slopes))
    assert fitted.mean() == pytest.approx(data["y"][top].mean(), rel=0.15)


def test_scoring_without_tune_is_refused():
    with pytest.raises(sheetfit.SheetfitError, match="--scoring is for --tune"):
        sheetfit.logistic(make_classification_data(), y="outcome", scoring="accuracy")


@pytest.mark.parametrize(
    ("recipe_name", "name", "content", "cause"),
    [
        ("lasso", "l1_ratio", 0.5, "The L1 ratio"),
        ("lasso", "feature_switches", 0, "A switch"),
        ("tuned", "feature_switches", 0, "A switch"),
    ],
)
def test_status_says_when_a_tuned_input_has_changed(
    recipe_name, name, content, cause, libreoffice, tmp_path
):
    libreoffice.open(build_sample(recipe_name).save(tmp_path / "book.xlsx"))
    libreoffice.write(name, content)
    assert read_value(libreoffice, "status").startswith(
        f"{cause} has changed since the penalty was tuned"
    )
    libreoffice.save(tmp_path / "saved.xlsx", "Calc MS Excel 2007 XML")
    assert sheetfit.refresh(tmp_path / "saved.xlsx")["status"] == "OK"
    libreoffice.write(name, 1)
    assert read_value(libreoffice, "status") == "OK"
