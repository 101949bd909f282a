"""`logistic` against statsmodels and scikit-learn, on results that an engine has recalculated."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import softmax
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import sheetfit
from support.recalculation import find_cache_mismatches, read_value
from support.samples import EVERY_SHAPE, make_classification_data
from support.sheet_table import (
    SheetTable,
    assert_status_ok,
    build_design_matrix,
    compute_scaling,
    get_cell_address,
    read_column,
)

RECIPES = {
    name: recipe
    for name, recipe in EVERY_SHAPE.items()
    if recipe.model == "logistic" and not recipe.tune
}


def to_approx(expected, rel=1e-6):
    return pytest.approx(np.asarray(expected, dtype=float), rel=rel, abs=1e-10)


def read_matrix(engine, name):
    return np.array(engine.read(name), dtype=object)


def check_unpenalized_fit(engine, x, y, is_retained):
    """Checks the statistics, and returns a column of coefficients for each class."""
    fit = sm.MNLogit(y, x).fit(method="newton", maxiter=200, tol=1e-12, disp=0)
    baseline_coefficients = np.c_[np.zeros(x.shape[1]), fit.params]
    if baseline_coefficients.shape[1] == 2:
        assert read_matrix(engine, "standard_errors")[is_retained] == to_approx(fit.bse)
        assert read_matrix(engine, "p_values")[is_retained] == to_approx(fit.pvalues)
    else:
        contrast_matrix = (
            np.eye(baseline_coefficients.shape[1])[:, 1:] - 1 / baseline_coefficients.shape[1]
        )
        change = np.kron(contrast_matrix, np.eye(x.shape[1]))
        errors = np.sqrt(np.diag(change @ np.asarray(fit.cov_params()) @ change.T))
        assert read_matrix(engine, "standard_errors")[is_retained].T.ravel() == to_approx(errors)
    parameter_mask = np.tile(is_retained, fit.params.shape[1])
    margin = 1.959963984540054 * fit.bse
    for name, logs in (("s", 0), ("_lower_bounds", -margin), ("_upper_bounds", margin)):
        ratios = read_matrix(engine, f"odds_ratio{name}")[parameter_mask, 0]
        expected = (fit.params + logs).T.ravel()
        assert np.log(ratios[abs(expected) < 700].astype(float)) == to_approx(
            expected[abs(expected) < 700]
        )
    actual = [read_value(engine, name) for name in ("deviance", "aic", "bic", "pseudo_r_squared")]
    assert actual == to_approx([-2 * fit.llf, fit.aic, fit.bic, fit.prsquared])
    return baseline_coefficients


def fit_penalized_reference(engine, x, y, c, scale):
    center, scale_factor = compute_scaling(x[:, 1:], scale)
    fit = LogisticRegression(C=c, solver="newton-cholesky", tol=1e-13, max_iter=500)
    fit.fit((x[:, 1:] - center) / scale_factor, y)
    slopes = (fit.coef_ / scale_factor).T
    weights = np.r_[[fit.intercept_ - center @ slopes], slopes]
    assert set(read_column(engine, "p_values")) == {""}
    return np.c_[0 * weights, weights] if weights.shape[1] == 1 else weights


def assert_matches_oracles(table, y="outcome", c=None, scale="standard", absent=(), threshold=0.5):
    engine = table.engine
    assert_status_ok(engine)
    terms, classes = np.array(read_column(engine, "terms")), read_column(engine, "classes")
    is_retained = np.array([not any(substring in term for substring in absent) for term in terms])
    is_binary = len(classes) == 2
    order = (
        classes[::-1]
        if is_binary and read_value(engine, "positive_class") == classes[0]
        else classes
    )

    def select_split(split):
        frame = table.select_rows(split)
        return build_design_matrix(frame, terms[is_retained]), np.array(
            [order.index(label) for label in frame[y]]
        )

    weights = (
        fit_penalized_reference(engine, *select_split("train"), c, scale)
        if c
        else check_unpenalized_fit(engine, *select_split("train"), is_retained)
    )
    expected = weights[:, 1:] if is_binary else weights - weights.mean(axis=1, keepdims=True)
    assert read_matrix(engine, "coefficients")[is_retained] == to_approx(expected)
    assert not read_matrix(engine, "coefficients")[~is_retained].any()
    for split in ("train", "test"):
        x, actual = select_split(split)
        if not len(actual):
            assert (
                read_value(engine, f"{split}_accuracy") == read_value(engine, f"{split}_auc") == ""
            )
            continue
        scores = x @ weights
        probabilities, labels = softmax(scores, axis=1), [order.index(label) for label in classes]
        predicted_classes = (
            1 * (probabilities[:, 1] >= threshold) if is_binary else probabilities.argmax(axis=1)
        )
        assert (
            read_matrix(engine, f"{split}_confusion").tolist()
            == metrics.confusion_matrix(actual, predicted_classes, labels=labels).tolist()
        )
        report = metrics.precision_recall_fscore_support(
            actual, predicted_classes, labels=labels, zero_division=0
        )
        for name, expected_values in zip(
            ("precision", "recall", "f1", "support"), report, strict=True
        ):
            assert read_column(engine, f"{split}_{name}") == to_approx(expected_values)
        for kind in ("macro", "weighted"):
            averages = metrics.precision_recall_fscore_support(
                actual, predicted_classes, average=kind, zero_division=0
            )
            assert read_column(engine, f"{split}_{kind}_average") == to_approx(averages[:3])
        auc = metrics.roc_auc_score(
            actual, scores[:, 1] if is_binary else probabilities, multi_class="ovr"
        )
        actual_values = [
            read_value(engine, f"{split}_{name}") for name in ("accuracy", "log_loss", "auc")
        ]
        assert actual_values == to_approx(
            [
                np.mean(predicted_classes == actual),
                -np.log(probabilities[range(len(x)), actual]).mean(),
                auc,
            ],
            1e-7,
        )
    return weights


@pytest.fixture
def open_workbook(libreoffice, tmp_path):
    def build_and_load(data, y="outcome", **options):
        book = sheetfit.logistic(data, y=y, **options)
        path = book.save(tmp_path / "book.xlsx")
        rows = len(data[y]) if isinstance(data, dict) else len(pd.read_csv(data))
        table = SheetTable(libreoffice, path, len(book["feature_switches"]) + 2, rows)
        table.cell = lambda *location: get_cell_address(path, *location)
        return table

    return build_and_load


@pytest.mark.parametrize("recipe_name", RECIPES)
def test_every_recipe_before_and_after_edits(recipe_name, libreoffice, tmp_path):
    recipe = RECIPES[recipe_name]
    book = sheetfit.Workbook(recipe)
    assert find_cache_mismatches(book.save(tmp_path / "book.xlsx"), libreoffice) == []
    table = SheetTable(libreoffice, tmp_path / "book.xlsx", len(book["feature_switches"]) + 2, 150)
    assert_matches_oracles(table)
    table.write_cells(3, outcome="kept")
    table.write_cells(4, outcome="let")
    table.write_cells(5, outcome=None)
    table.write_cells(7, split="skip")
    table.write_cells(152, **{**table.frame.loc[10].drop("split"), "outcome": "let"})
    libreoffice.write("threshold", 0.7)
    assert_matches_oracles(table, threshold=0.7)
    assert read_value(libreoffice, "rows_ignored") == 1
    for c in (0.02, 30):
        libreoffice.write("penalty_c", c)
        assert_matches_oracles(table, c=c, scale=recipe.scale, threshold=0.7)


@pytest.mark.parametrize("c", [None, 0.5])
def test_switches_and_a_redundant_term(c, open_workbook, libreoffice):
    data = make_classification_data(3)
    table = open_workbook(data | {"months": [12 * age for age in data["age"]]}, c=c)
    libreoffice.write(table.cell("feature_switches", 1), 0)
    assert_matches_oracles(table, c=c, absent=["town", *["months"] * (not c)])
    assert ("Dropped as redundant: months" in read_column(libreoffice, "warnings")[0]) == (not c)


@pytest.mark.parametrize("seed", range(4))
def test_rare_classes_with_heavy_tails(seed, open_workbook, libreoffice):
    rng = np.random.default_rng(seed)
    x = np.c_[rng.standard_cauchy(1500), rng.lognormal(0, 3, 1500), rng.standard_t(1.5, 1500)]
    y = 1 * (np.clip(x, -8, 8) @ [0.4, 0.3, -0.5] - 6.5 + rng.logistic(0, 1, 1500) > 0)
    table = open_workbook({"a": x[:, 0], "b": x[:, 1], "c": x[:, 2], "outcome": y})
    assert 0 < y.mean() < 0.05
    assert_status_ok(libreoffice)
    # statsmodels' undamped steps may diverge from zero, so start from the sheet's solution.
    actual = np.array(read_column(libreoffice, "coefficients"))
    fit = sm.Logit(y, np.c_[np.ones(1500), x]).fit(actual, tol=1e-13, disp=0)
    assert actual == to_approx(fit.params)
    assert read_column(libreoffice, "standard_errors") == to_approx(fit.bse)
    losses = [loss for loss in read_column(libreoffice, "step_losses") if loss != ""]
    assert (np.diff(losses) < 1e-9).all()
    libreoffice.write("penalty_c", 1000)
    assert_matches_oracles(table, c=1000)


@pytest.mark.parametrize(("classes", "features"), [(5, 10), (2, 55)])
def test_the_largest_models(classes, features, open_workbook):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, features))
    scores = x @ rng.normal(0, 1 / np.sqrt(features), (features, classes))
    y = (scores + rng.gumbel(size=(500, classes))).argmax(axis=1)
    assert_matches_oracles(
        open_workbook({f"x{index}": values for index, values in enumerate(x.T)} | {"outcome": y})
    )


def test_an_edit_that_separates_the_classes_says_what_to_type(open_workbook, libreoffice):
    table = open_workbook({"x": list(range(20)), "outcome": [0] * 9 + [1, 0] + [1] * 9})
    assert_matches_oracles(table)
    table.write_cells(12, outcome=1)
    assert "type 1 as the penalty C" in read_value(libreoffice, "status")
    assert set(read_column(libreoffice, "coefficients")) == {""}
    assert libreoffice.find_errors() == []
    for c in (1, 1e5):
        libreoffice.write("penalty_c", c)
        assert_matches_oracles(table, c=c)


def test_a_category_that_has_only_one_class_is_separation_too():
    data = make_classification_data()
    data["town"] = [
        "Deal" if label == "let" and index < 20 else town
        for index, (town, label) in enumerate(zip(data["town"], data["outcome"], strict=True))
    ]
    book = sheetfit.logistic(data, y="outcome")
    assert book["penalty_c"] == 1
    assert "separate the classes (no row with town: Deal is of kept)" in book["warnings"][0]


@pytest.mark.parametrize(
    ("cell", "content", "status", "blank"),
    [
        ("penalty_c", 0, "penalty C on Summary must be", "coefficients"),
        ("penalty_c", "none", "penalty C on Summary must be", "coefficients"),
        ("tolerance", None, "tolerance on Steps must be", "coefficients"),
        ("threshold", 50, "threshold on Summary must be", "train_confusion"),
        ("Data!A1", "other", "exactly one column", "coefficients"),
        ("Data!A2:A200", None, "fewer than two", "probabilities"),
        ("coefficients", 7, "A check on Steps fails", None),
        ("threshold", 0, "OK", None),
        ("threshold", 1, "OK", None),
        ("feature_switches", 0, "OK", None),
    ],
)
@pytest.mark.parametrize(
    ("classes", "x"), [(2, ["size"]), (2, ["size", "age"]), (3, ["size", "age"])]
)
def test_no_edit_shows_an_error(
    classes, x, cell, content, status, blank, open_workbook, libreoffice
):
    open_workbook(make_classification_data(classes), x=x, test=0.2)
    libreoffice.write(cell, content)
    assert status in read_value(libreoffice, "status")
    assert blank is None or set(read_column(libreoffice, blank)) == {""}
    assert libreoffice.find_errors() == []


def test_a_class_without_training_rows(open_workbook, libreoffice):
    table = open_workbook({"x": [1, 5, 2, 6, 3, 4], "outcome": list("aabbcb")}, c=1)
    assert 'The class "c" has only 1 training row' in " ".join(read_column(libreoffice, "warnings"))
    table.write_cells(6, split="test")
    assert 'No complete training row has the class "c"' in read_value(libreoffice, "status")
    assert libreoffice.find_errors() == []


@pytest.mark.parametrize("classes", [2, 3])
def test_predictions(classes, open_workbook, libreoffice):
    table = open_workbook(make_classification_data(classes), x=["size", "town"])
    weights = assert_matches_oracles(table)
    for row, case in enumerate([(60, "Cork"), (1e9, "Ayr"), (100, "Rome")]):
        for index, content in enumerate(case):
            libreoffice.write(table.cell("predict_inputs", row, index), content)
    expected = softmax(np.array([[1, 60, 0, 1], [1, 1e9, 0, 0]]) @ weights, axis=1)
    assert read_matrix(libreoffice, "probabilities")[:2] == to_approx(expected)
    labels = read_column(libreoffice, "classes")
    assert read_column(libreoffice, "predictions")[:4] == [
        *(labels[index] for index in expected.argmax(axis=1)),
        "",
        "",
    ]
    assert read_column(libreoffice, "prediction_flags")[1:3] == [
        "Extrapolation: size",
        "Needs a valid town",
    ]


@pytest.mark.parametrize(
    ("labels", "positive", "classes"),
    [
        ((True, False), None, ["False", "True"]),
        ((10, 9), "9", [9, 10]),
        (("Yes", "no"), True, ["no", "Yes"]),
        (("a*", "=A1"), "=a1", ["=A1", "a*"]),
    ],
)
def test_labels_may_be_text_numbers_or_booleans(labels, positive, classes, engine, tmp_path):
    data = {"x": [1, 2, 3, 4, 5, 6], "y": [labels[index] for index in (1, 0, 1, 1, 0, 0)]}
    book = sheetfit.logistic(data, y="y", positive=positive)
    assert book["classes"] == classes
    assert (book["coefficients"][1] > 0) == (book["positive_class"] == classes[1])
    assert find_cache_mismatches(book.save(tmp_path / "book.xlsx"), engine) == []


def test_held_out_rows_are_stratified():
    book = sheetfit.logistic(
        {"x": np.arange(200) % 17, "y": ["a"] * 170 + ["b"] * 20 + ["c"] * 10}, y="y", test=0.3
    )
    assert book["test_support"] == [51, 6, 3]


def test_a_copy_of_the_target_is_left_out():
    data = make_classification_data()
    book = sheetfit.logistic(
        data | {"gone": [label == "let" for label in data["outcome"]]}, y="outcome"
    )
    assert ('Left out "gone"', 'it is "outcome" in other words') in book.report


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": "size"}, "the limit is 10 classes. For amounts use sheetfit linear"),
        ({"y": "outcome", "positive": "gone"}, '--positive must be "kept" or "let"'),
        ({"y": "town", "positive": "Ayr"}, "--positive is for two classes"),
        ({"y": "outcome", "log": "outcome"}, "--y and --log both name"),
        ({"y": "outcome", "c": 0}, "--c must be a number"),
    ],
)
def test_invalid_input_is_rejected(options, message):
    with pytest.raises(sheetfit.SheetfitError, match=message):
        sheetfit.logistic(make_classification_data(), **options)


def test_ucla_admissions(open_workbook, libreoffice, reference_directory):
    assert_matches_oracles(
        open_workbook(reference_directory / "tables/ucla_admissions.csv", "admit", category="rank"),
        "admit",
    )
    published = [-3.989979, 0.002264, 0.804038, -0.675443, -1.340204, -1.551464]
    assert read_column(libreoffice, "coefficients") == pytest.approx(published, abs=1e-6)


def test_default(open_workbook, libreoffice, reference_directory):
    table = open_workbook(reference_directory / "tables/default.csv", "default")
    assert_matches_oracles(table, "default")
    assert read_value(libreoffice, "deviance") == pytest.approx(1571.544828)
    for index in (0, 2):
        libreoffice.write(table.cell("feature_switches", index), 0)
    assert read_column(libreoffice, "coefficients") == pytest.approx(
        [-10.651330621, 0, 0.0054989169349, 0]
    )


@pytest.mark.parametrize(
    ("name", "y", "rows", "c"),
    [
        ("titanic", "Survived", 712, None),
        ("iris", "species", 150, 1),
        ("penguins", "species", 333, 1),
    ],
)
def test_tables_with_only_y_named(
    name, y, rows, c, open_workbook, libreoffice, reference_directory
):
    assert_matches_oracles(open_workbook(reference_directory / f"tables/{name}.csv", y), y, c)
    assert (read_value(libreoffice, "rows_used"), read_value(libreoffice, "penalty_c")) == (
        rows,
        c or "",
    )
    excluded = {
        topic for topic in read_column(libreoffice, "read_topics") if topic.startswith("Left out")
    }
    assert len(excluded) == 4 * (name == "titanic")
