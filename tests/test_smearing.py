"""With a logged target, the mean prediction is corrected for retransformation bias."""

import numpy as np
import pytest

import sheetfit
from support.recalculation import read_value

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(0, 2, 300)
DATA = {"x": X, "y": np.exp(1 + X + RANDOM.normal(0, 0.7, 300))}


def test_mean_prediction_is_duans_estimate_after_an_edit(engine, tmp_path):
    book = sheetfit.linear(DATA, y="y", log="y", inputs={"predict_inputs": [0.5, 1.5]})
    engine.load(book.save(tmp_path / "book.xlsx"))
    engine.write("Data!B2", 99)
    engine.write("Data!C3", "test")
    x, logs = np.delete(X, 1), np.delete(np.log([99, *DATA["y"][1:]]), 1)
    line = np.polyfit(x, logs, 1)
    medians = np.exp(np.polyval(line, [0.5, 1.5]))
    factor = np.mean(np.exp(logs - np.polyval(line, x)))
    assert read_value(engine, "predictions")[:2] == pytest.approx(medians)
    assert read_value(engine, "mean_predictions")[:3] == pytest.approx([*(factor * medians), ""])


@pytest.mark.parametrize(
    ("fit", "options"),
    [
        (sheetfit.linear, {}),
        (sheetfit.linear, {"alpha": 0.01}),
        (sheetfit.network, {"layers": [8], "epochs": 60, "learning_rate": 0.01, "test": 0}),
    ],
)
def test_means_sum_to_the_total_and_medians_do_not(fit, options):
    book = fit(DATA, y="y", log="y", inputs={"predict_inputs": X.tolist()}, **options)
    assert sum(book["mean_predictions"]) == pytest.approx(sum(DATA["y"]), rel=0.06)
    assert sum(book["predictions"]) < 0.85 * sum(DATA["y"])


def test_unlogged_target_has_no_mean_predictions():
    assert "mean_predictions" not in sheetfit.linear(DATA, y="y").names
