"""The grids and descent are computed from the data, so comparing them with the fit can fail."""

import numpy as np
import pytest

import sheetfit
from support.recalculation import read_value
from support.samples import build_sample
from support.sheet_table import get_cell_address

DESCENT_NAMES = ["epoch_mse", "descent_mse", "descent_test_mse", "descent_weights"]


@pytest.mark.parametrize("name", ["best_slope", "best_intercept", "best_mse"])
def test_overwritten_solution_changes_no_loss_and_fails_a_check(name, engine, tmp_path):
    engine.load(build_sample("lesson").save(tmp_path / "book.xlsx"))
    losses = ["grid_mse", "grid_slopes", "grid_intercepts", "fine_mse", *DESCENT_NAMES]
    before = [read_value(engine, range_name) for range_name in losses]
    engine.write(name, read_value(engine, name) + 0.001)
    assert [read_value(engine, range_name) for range_name in losses] == before
    assert "FAIL" in read_value(engine, "checks")
    assert "check" in read_value(engine, "status")


def test_overwritten_weights_of_linear_change_no_loss(engine, tmp_path):
    engine.load(path := build_sample("linear").save(tmp_path / "book.xlsx"))
    before = [read_value(engine, range_name) for range_name in DESCENT_NAMES]
    coefficients = read_value(engine, "coefficients")
    engine.write(get_cell_address(path, "weights", column=1), 0.5)
    assert read_value(engine, "coefficients") != coefficients
    assert [read_value(engine, range_name) for range_name in DESCENT_NAMES] == before


@pytest.mark.parametrize("slope", [3, -3])
def test_grid_keeps_its_digits_when_the_fit_is_nearly_perfect(slope):
    x = np.linspace(0, 1, 200)
    y = slope * x + np.random.default_rng(0).normal(0, 1e-6, 200)
    book = sheetfit.line({"x": x, "y": y}, inputs={"grid_step": 1e-6})
    normalized = (y - y.min()) / np.ptp(y)
    intercepts, slopes = np.meshgrid(book["grid_intercepts"], book["grid_slopes"], indexing="ij")
    errors = intercepts[..., None] + slopes[..., None] * x - normalized
    assert np.array(book["grid_mse"]) == pytest.approx(np.mean(errors**2, axis=-1), rel=1e-7, abs=0)


def test_steps_sheet_shows_the_trial_line_as_text(engine, house_prices_path):
    engine.load(house_prices_path)
    engine.write("guess_slope", -0.25)
    cells = [cell for row in engine.read("Steps 1-3!A1:P6") for cell in row]
    assert {"1.0000 − 0.2500 × x", "Change it on Summary"} <= set(cells)
    assert -0.25 not in cells


def test_overwritten_one_in_a_binary_column_fails_a_check(engine, tmp_path):
    book = sheetfit.line({"x": [1, 0, 1, 0, 1, 0], "y": [5, 2, 6, 3, 8, 1]})
    engine.load(path := book.save(tmp_path / "book.xlsx"))
    engine.write(get_cell_address(path, "x_values"), 0)
    assert "FAIL" in read_value(engine, "checks")
