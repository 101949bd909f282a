"""The teaching templates, sliders and true coefficients, on recalculated results."""

import numpy as np
import pytest

import sheetfit
from support import structure
from support.recalculation import read_value
from support.samples import EVERY_SHAPE, make_regression_data
from support.sheet_table import assert_status_ok, get_cell_address, read_column


def test_noisy_line(load_template, engine, lessons):
    expected = lessons["linear_simple"]
    load_template("noisy-line")
    assert read_column(engine, "coefficients") == pytest.approx(
        [expected["intercept"], *expected["coefficients"]]
    )
    assert read_value(engine, "fit_truth_mse") == pytest.approx(expected["mse_fit_vs_true_line"])
    assert read_value(engine, "observed_truth_mse") == pytest.approx(
        expected["mse_observed_vs_true_line"]
    )


@pytest.mark.parametrize(
    ("name", "key"), [("contrast", "linear_contrast"), ("firing-rate", "linear_multi")]
)
def test_firing_rates(name, key, load_template, engine, lessons):
    expected = lessons[key]
    load_template(name)
    assert read_column(engine, "coefficients") == pytest.approx(
        [expected["intercept"], *expected["coefficients"]]
    )
    assert read_column(engine, "standard_errors") == pytest.approx(expected["standard_errors"])
    assert read_value(engine, "train_mse") == pytest.approx(expected["mse"])


def test_gradient_descent(load_template, engine, lessons):
    load_template("gradient-descent")
    for epochs, expected in lessons["gradient_descent"]["after_epochs"].items():
        engine.write("epochs", int(epochs))
        actual = [read_value(engine, name) for name in ("descent_mse", "descent_test_mse")]
        assert [*read_column(engine, "descent_weights"), *actual] == pytest.approx(
            list(expected.values())
        )


def test_the_rates_that_gradient_descent_suggests(load_template, engine):
    load_template("gradient-descent")
    for rate, status in ((0.01, "not yet"), (0.7, "converged"), (0.9, "diverging")):
        engine.write("learning_rate", rate)
        assert read_value(engine, "descent_status") == status
        first, second = np.diff([row[0] for row in read_value(engine, "epoch_weights")[:3]])
        assert (first * second < 0) == (rate > 0.01)


def test_three_features_converges_slowly_without_scaling(load_template, engine):
    load_template("three-features")
    assert (read_value(engine, "epochs"), read_value(engine, "descent_status")) == (
        100_000,
        "not yet",
    )
    assert read_value(engine, "descent_mse") > 2 * read_value(engine, "train_mse")
    load_template("three-features", scale="standard", inputs={"epochs": 500})
    assert read_value(engine, "descent_status") == "converged"


@pytest.mark.parametrize("x", [["size"], ["size", "age"]])
def test_sliders_score_the_guess(x, engine, tmp_path):
    data = make_regression_data()
    path = sheetfit.linear(data, y="price", x=x, sliders=True).save(tmp_path / "book.xlsx")
    engine.load(path)
    ticks = [40, 131, 77.5][: len(x) + 1]
    for index, tick in enumerate(ticks, 1):
        engine.write(f"slider_{index}", tick)
    minimums, steps = (
        np.array(read_column(engine, name)) for name in ("slider_lows", "slider_steps")
    )
    weights = minimums + steps * ticks
    guess = np.c_[np.ones(60), *(data[name] for name in x)] @ weights
    assert read_value(engine, "slider_mse") == pytest.approx(np.mean((guess - data["price"]) ** 2))
    best = (read_column(engine, "coefficients") - minimums) / steps
    assert ((best > 0) & (best < 200)).all()
    assert_status_ok(engine)


def test_each_scroll_bar_sets_its_own_cell(libreoffice, tmp_path):
    path = sheetfit.Workbook(EVERY_SHAPE["sliding plane"]).save(tmp_path / "book.xlsx")
    libreoffice.open(path)
    linked = [
        f"{sheet}!{chr(65 + column)}{row + 1}"
        for sheet, row, column in libreoffice.get_linked_cells("Explore")
    ]
    assert linked == [get_cell_address(path, f"slider_{index}") for index in (1, 2, 3)]


def test_without_sliders_there_is_no_form_control(house_prices_path):
    parts = structure.read_parts(house_prices_path)
    assert not any(b"legacyDrawing" in part or b"ClientData " in part for part in parts.values())


def test_true_coefficients_are_recalculated(engine, tmp_path):
    data = make_regression_data()
    book = sheetfit.linear(data, y="price", x=["size", "garden"], truth="130,2,12")
    engine.load(path := book.save(tmp_path / "book.xlsx"))
    engine.write(get_cell_address(path, "true_weights", 1), 2.2)
    x = np.c_[np.ones(60), data["size"], np.array(data["garden"]) == "yes"]
    true = x @ [130, 2.2, 12]
    for name, values in (("fit", x @ book["coefficients"]), ("observed", data["price"])):
        assert read_value(engine, f"{name}_truth_mse") == pytest.approx(
            np.mean((values - true) ** 2)
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": "1,2"}, "--truth needs 6 weights"),
        ({"truth": "1;2"}, "numbers with commas between them"),
        ({"sliders": True}, "one or two numeric features"),
    ],
)
def test_invalid_input_is_rejected(options, message):
    with pytest.raises(sheetfit.SheetfitError, match=message):
        sheetfit.linear(make_regression_data(), y="price", **options)


def assert_classifies_as(engine, expected, key="coefficients", name="coefficients"):
    assert np.array(engine.read(name)) == pytest.approx(
        np.c_[expected["intercept"], expected[key]].T, rel=1e-7
    )


@pytest.mark.parametrize(("name", "key"), [("one-feature", "1d"), ("two-features", "2d")])
def test_two_classes(name, key, load_template, engine, lessons):
    expected = lessons[f"logistic_{key}"]["C1"]
    load_template(f"logistic-{name}")
    assert_classifies_as(engine, expected)
    assert read_value(engine, "train_confusion") == expected["confusion"]
    assert read_value(engine, "train_accuracy") == pytest.approx(expected["accuracy"])
    assert read_value(engine, "train_log_loss") == pytest.approx(expected["log_loss"])


def test_one_feature_has_its_boundary_and_straight_line(load_template, engine, lessons):
    expected = lessons["logistic_1d"]
    load_template("logistic-one-feature")
    names = ("boundary", "train_auc", "straight_intercept", "straight_slope")
    expected_values = [
        expected["C1"]["boundary"],
        expected["C1"]["auc"],
        expected["linear"]["intercept"],
        *expected["linear"]["coefficients"],
    ]
    assert [read_value(engine, name) for name in names] == pytest.approx(expected_values)
    engine.write("penalty_c", None)
    assert read_column(engine, "standard_errors") == pytest.approx(
        expected["unpenalised"]["standard_errors"]
    )


def test_three_classes(load_template, engine, lessons):
    load_template("three-classes")
    for c in (1, 10):
        expected = lessons["logistic_3class"][f"C{c}"]
        engine.write("penalty_c", c)
        assert_classifies_as(engine, expected, "coefficients_standardised", "scaled_coefficients")
        for split in ("train", "test"):
            report = list(expected[split]["report"].values())
            assert read_value(engine, f"{split}_confusion") == expected[split]["confusion"]
            assert read_value(engine, f"{split}_log_loss") == pytest.approx(
                expected[split]["log_loss"]
            )
            by_class = [
                read_column(engine, f"{split}_{name}")
                for name in ("precision", "recall", "f1", "support")
            ]
            assert np.transpose(by_class) == pytest.approx(
                np.array([list(metrics.values()) for metrics in report[:3]])
            )
            for kind, averages in zip(("macro", "weighted"), report[4:], strict=True):
                assert read_column(engine, f"{split}_{kind}_average") == pytest.approx(
                    list(averages.values())[:3]
                )
