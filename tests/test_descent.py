"""Gradient descent against a plain loop over the rows, on recalculated results."""

import numpy as np
import pytest

import sheetfit
from support.recalculation import read_value
from support.samples import make_regression_data
from support.sheet_table import (
    SheetTable,
    assert_status_ok,
    build_design_matrix,
    compute_scaling,
    get_cell_address,
    read_column,
)

MODELS = {
    "line": (sheetfit.line, {"x": "size"}),
    "standard": (sheetfit.linear, {"interact": ["size:garden"]}),
    "minmax": (sheetfit.linear, {"x": ["size", "age"], "degree": 2, "scale": "minmax"}),
    "none": (sheetfit.linear, {"x": ["age", "town"], "scale": "none"}),
    "origin": (sheetfit.linear, {"x": ["size", "age"], "no_intercept": True}),
}


def scale_rows(kind, table, terms):
    """Returns the scaled terms and y of the training rows and of the test rows."""
    (x, y), (x_test, y_test) = (
        (build_design_matrix(rows, terms), rows["price"].to_numpy(float))
        for rows in (table.select_rows("train"), table.select_rows("test"))
    )
    if kind == "line":
        y, y_test = ((target - y.min()) / np.ptp(y) for target in (y, y_test))
    center, scale_factor = compute_scaling(
        x, {"line": "minmax", "origin": "standard"}.get(kind, kind)
    )
    center *= kind != "origin"
    if terms[0] == "Intercept":
        center[0], scale_factor[0] = 0, 1
    return ((x - center) / scale_factor, y), ((x_test - center) / scale_factor, y_test)


def run_reference_descent(x, y, start, rate, epochs):
    path = [np.array(start, dtype=float)]
    for _ in range(epochs):
        path.append(path[-1] - rate * 2 * x.T @ (x @ path[-1] - y) / len(y))
    return np.array(path)


@pytest.fixture
def open_workbook(engine, tmp_path):
    def build_and_load(kind):
        fit, options = MODELS[kind]
        book = fit(make_regression_data(), y="price", test=0.2, **options)
        path = book.save(tmp_path / "book.xlsx")
        features = 1 if kind == "line" else len(book["feature_switches"])
        return SheetTable(engine, path, features + 2, 60), path, book["terms"]

    return build_and_load


@pytest.mark.parametrize("kind", MODELS)
def test_the_weights_equal_a_loop_over_the_rows(kind, open_workbook, engine):
    table, path, terms = open_workbook(kind)
    assert read_value(engine, "learning_rate") <= read_value(engine, "descent_rate_limit") / 2
    table.write_cells(4, price=512.5)
    table.write_cells(6, split="skip")
    start = np.linspace(-2, 3, len(terms))
    for index, weight in enumerate(start):
        engine.write(get_cell_address(path, "start_weights", index), weight)
    (x, y), (x_test, y_test) = scale_rows(kind, table, terms)
    limit = 1 / np.linalg.eigvalsh(x.T @ x / len(y))[-1]
    assert read_value(engine, "descent_rate_limit") == pytest.approx(limit, rel=1e-8)
    # A rate so low that the results at 100,000 and 99,999 epochs differ.
    engine.write("learning_rate", rate := float(f"{limit * 2e-5:.3g}"))
    expected = run_reference_descent(x, y, start, rate, 100_000)
    for epochs in (0, 1, 37, 1000, 100_000):
        engine.write("epochs", epochs)
        assert read_column(engine, "descent_weights") == pytest.approx(expected[epochs], rel=1e-8)
        errors = [np.mean((a @ expected[epochs] - b) ** 2) for a, b in ((x, y), (x_test, y_test))]
        actual = [read_value(engine, name) for name in ("descent_mse", "descent_test_mse")]
        assert actual == pytest.approx(errors, rel=1e-8)
        assert read_value(engine, "descent_status") == "not yet"
    engine.write("learning_rate", rate := float(f"{limit * 0.8:.3g}"))
    expected = run_reference_descent(x, y, start, rate, 100_000)
    assert read_column(engine, "descent_weights") == pytest.approx(expected[-1], rel=1e-8)
    log = np.array(read_value(engine, "epoch_weights"))
    assert len(log) > 200
    assert log == pytest.approx(expected[: len(log)], rel=1e-8)
    mse = np.mean((expected[: len(log)] @ x.T - y) ** 2, axis=1)
    assert read_column(engine, "epoch_mse") == pytest.approx(mse, rel=1e-8)
    assert read_column(engine, "first_step_weights") == pytest.approx(expected[1], rel=1e-8)
    assert read_value(engine, "descent_status") == "converged"
    assert read_column(engine, "exact_weights") == pytest.approx(np.linalg.lstsq(x, y)[0], rel=1e-8)
    assert_status_ok(engine)


@pytest.mark.parametrize("kind", ["line", "none"])
@pytest.mark.parametrize("excess", [1.001, 3, 1e5])
def test_excessive_learning_rate_affects_only_descent(kind, excess, open_workbook, engine):
    open_workbook(kind)
    coefficients = read_column(engine, "coefficients")
    engine.write("learning_rate", excess * read_value(engine, "descent_rate_limit"))
    engine.write("epochs", 100_000)
    assert read_value(engine, "descent_status") == "diverging"
    losses = [loss for loss in read_column(engine, "epoch_mse") if loss != ""]
    assert losses[-1] > 10 * losses[0]
    assert read_column(engine, "coefficients") == coefficients
    assert_status_ok(engine)


@pytest.mark.parametrize(("name", "content"), [("epochs", 2.5), ("learning_rate", "fast")])
def test_a_bad_setting_blanks_only_descent(name, content, open_workbook, engine):
    open_workbook("standard")
    engine.write(name, content)
    assert "on Descent must be" in read_value(engine, "status")
    assert set(read_column(engine, "descent_weights")) == {""}
    assert "" not in read_column(engine, "coefficients")
    assert engine.find_errors() == []


def test_a_feature_that_is_switched_off_does_not_move(open_workbook, engine):
    table, path, terms = open_workbook("none")
    engine.write(get_cell_address(path, "feature_switches", 0), 0)
    engine.write(get_cell_address(path, "start_weights", 1), 5)
    engine.write("learning_rate", 0.3)
    engine.write("epochs", 9)
    (x, y), _ = scale_rows("none", table, terms)
    x[:, 1] = 0
    assert read_column(engine, "descent_weights") == pytest.approx(
        run_reference_descent(x, y, [0] * 4, 0.3, 9)[-1]
    )
