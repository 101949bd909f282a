"""Expected results of `line` from NumPy and SciPy, by algorithms other than the workbook's."""

import numpy as np
import pytest
from scipy import stats

from .recalculation import read_value


def select_numeric_rows(rows, splits):
    selected = [
        (x, y)
        for x, y, split in rows
        if (split or "").strip().lower() in splits
        and all(isinstance(cell, int | float) for cell in (x, y))
    ]
    return np.array(selected, dtype=float).reshape(-1, 2).T


def compute_expected(rows, guess=(1, 1), steps=(0.05, 0.01), cases=(), level=0.95):
    """`rows` are the (x, y, split) values on the Data sheet."""
    x, y = select_numeric_rows(rows, ("train", ""))
    fit = stats.linregress(x, y)
    xn, yn = ((column - column.min()) / np.ptp(column) for column in (x, y))
    slope, intercept = np.polyfit(xn, yn, 1)

    def compute_mse(b, m):
        return np.mean((np.expand_dims(b, -1) + np.expand_dims(m, -1) * xn - yn) ** 2, axis=-1)

    coefficients = np.array([fit.intercept, fit.slope])
    standard_errors = np.array([fit.intercept_stderr, fit.stderr])
    expected_values = {
        "rows_used": len(x),
        "coefficients": coefficients,
        "standard_errors": standard_errors,
        "p_values": 2 * stats.t.sf(np.abs(coefficients / standard_errors), len(x) - 2),
        "r_squared": fit.rvalue**2,
        "guess_mse": compute_mse(*guess),
        "best_intercept": intercept,
        "best_slope": slope,
        "best_mse": compute_mse(intercept, slope),
    }
    for split, (xs, ys) in {"train": (x, y), "test": select_numeric_rows(rows, ("test",))}.items():
        residuals = ys - y.mean() - fit.slope * (xs - x.mean())
        expected_values[f"{split}_mse"] = np.mean(residuals**2) if len(xs) else ""
        expected_values[f"{split}_mae"] = np.mean(np.abs(residuals)) if len(xs) else ""

    for key, size, step in zip(("grid", "fine"), (21, 101), steps, strict=True):
        is_in_range = all(0 <= best <= (size - 1) * step for best in (intercept, slope))
        intercepts, slopes = (
            (np.arange(size) + (0 if is_in_range else round(best / step) - size // 2)) * step
            for best in (intercept, slope)
        )
        grid = np.array([compute_mse(b, slopes) for b in intercepts])
        column, row = np.argwhere(grid.T <= grid.min() * (1 + 1e-12))[0]
        parts = {"intercepts": intercepts, "slopes": slopes, "mse": grid, "best_mse": grid.min()}
        parts |= {"best_intercept": intercepts[row], "best_slope": slopes[column]}
        expected_values |= {
            f"{key}_{name}": expected_value for name, expected_value in parts.items()
        }

    if len(cases):
        design, new = (np.c_[np.ones(len(v)), np.subtract(v, x.mean())] for v in (x, cases))
        leverage = np.einsum("ij,jk,ik->i", new, np.linalg.inv(design.T @ design), new)
        variance = expected_values["train_mse"] * len(x) / (len(x) - 2) * (1 + leverage)
        center = fit.intercept + fit.slope * np.array(cases)
        bounds = stats.t.interval(level, len(x) - 2, center, np.sqrt(variance))
        expected_values |= {
            "predictions": center,
            "lower_bounds": bounds[0],
            "upper_bounds": bounds[1],
        }
    return expected_values


def assert_matches_oracle(engine, rows, **inputs):
    assert read_value(engine, "status") == "OK"
    assert set(read_value(engine, "checks")) == {"Pass"}
    for name, expected_value in compute_expected(rows, **inputs).items():
        actual = read_value(engine, name)
        if name in ("predictions", "lower_bounds", "upper_bounds"):
            assert set(actual[len(expected_value) :]) <= {""}
            actual = actual[: len(expected_value)]
        if isinstance(expected_value, str):
            assert actual == expected_value, name
        else:
            absolute_tolerance = 1e-12 if name.startswith(("grid", "fine", "p_")) else 0
            assert np.array(actual) == pytest.approx(
                expected_value, rel=1e-8, abs=absolute_tolerance
            ), name
    assert engine.find_errors() == []
