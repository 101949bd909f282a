"""The network's training, and its forward pass against NumPy on recalculated results."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_friedman1
from sklearn.neural_network import MLPRegressor

import sheetfit
from sheetfit.recipe import NetworkRecipe
from sheetfit.training.network import Network, Optimizer, train_network
from support.recalculation import find_cache_mismatches, read_value
from support.samples import EVERY_SHAPE, build_sample, make_regression_data
from support.sheet_table import (
    SheetTable,
    assert_status_ok,
    build_design_matrix,
    compute_scaling,
    get_cell_address,
    read_column,
)


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_gradients_agree_with_finite_differences(activation):
    rng = np.random.default_rng(0)
    network = Network([3, 5, 4, 1], activation, rng, np.float64)
    x, y = rng.normal(size=(9, 3)), rng.normal(size=(9, 1))
    network.compute_gradient(x, y)
    gradient, start, differences = network.gradient.copy(), network.parameters.copy(), []
    for perturbation in 1e-6 * np.eye(len(start)):
        losses = []
        for parameters in (start + perturbation, start - perturbation):
            network.parameters[:] = parameters
            losses.append(network.compute_gradient(x, y))
        differences.append((losses[0] - losses[1]) / 2e-6)
    assert gradient == pytest.approx(differences, abs=1e-8)


@pytest.mark.parametrize("kind", ["sgd", "rmsprop", "adam"])
def test_optimizers_follow_their_textbook_rules(kind):
    gradients = np.random.default_rng(0).normal(size=(20, 4))
    actual, expected, mean, squares = np.zeros((4, 4))
    optimizer, decay_rate = Optimizer(kind, 0.01, actual), 0.999 if kind == "adam" else 0.9
    for step, gradient in enumerate(gradients, 1):
        optimizer.update_parameters(gradient.copy())
        mean, squares = (
            0.9 * mean + 0.1 * gradient,
            decay_rate * squares + (1 - decay_rate) * gradient**2,
        )
        adam = mean / (1 - 0.9**step) / np.sqrt(squares / (1 - decay_rate**step))
        expected -= (
            0.01 * {"sgd": gradient, "rmsprop": gradient / np.sqrt(squares), "adam": adam}[kind]
        )
    assert actual == pytest.approx(expected, rel=1e-4)


def compute_forward_pass(engine, x, layers, activation):
    for depth in range(1, layers + 1):
        if depth > 1:
            x = np.tanh(x) if activation == "tanh" else np.maximum(x, 0)
        x = x @ np.array(engine.read(f"weights_{depth}")).T + read_column(engine, f"biases_{depth}")
    return x[:, 0]


@pytest.mark.parametrize("recipe_name", ["network", "tanh"])
def test_predictions_equal_numpy_after_edits(recipe_name, libreoffice, tmp_path):
    recipe = EVERY_SHAPE[recipe_name]
    path = sheetfit.Workbook(recipe).save(tmp_path / "book.xlsx")
    assert find_cache_mismatches(path, libreoffice) == []
    table, y = SheetTable(libreoffice, path, 6, 60), "ln(price)" if recipe.log else "price"
    terms = ["size", "town: Bath", "town: Cork", "age", "garden: yes"]
    center, scale_factor = compute_scaling(
        build_design_matrix(table.select_rows("train"), [*terms, y]), recipe.scale
    )
    center[[1, 2, 4]], scale_factor[[1, 2, 4]] = 0, 1

    def predict_rows(frame):
        x = (build_design_matrix(frame, terms) - center[:-1]) / scale_factor[:-1]
        fitted = center[-1] + scale_factor[-1] * compute_forward_pass(
            libreoffice, x, len(recipe.layers) + 1, recipe.activation
        )
        return np.exp(fitted) if recipe.log else fitted

    case = {"size": 77.5, "town": "Cork", "age": 31, "garden": "yes"}
    for index, content in enumerate(case.values()):
        libreoffice.write(get_cell_address(path, "predict_inputs", 2, index), content)
    libreoffice.write(get_cell_address(path, "weights_1", 1, 0), 0.75)
    libreoffice.write(get_cell_address(path, "biases_2", 0), -0.4)
    libreoffice.write("traced_case", 3)
    assert_status_ok(libreoffice)
    assert "Weights have been edited" in read_column(libreoffice, "warnings")[0]
    (expected,) = predict_rows(pd.DataFrame([case]))
    assert read_column(libreoffice, "predictions")[1:3] == ["", pytest.approx(expected, rel=1e-9)]
    assert read_value(libreoffice, "traced_prediction") == pytest.approx(expected, rel=1e-9)

    table.write_cells(4, size=250.0)
    table.write_cells(62, **case, price=300.0)
    assert "Data has changed since the network was trained" in read_value(libreoffice, "status")
    train = table.select_rows("train")
    line = np.linalg.lstsq(
        build_design_matrix(train, ["Intercept", *terms]), build_design_matrix(train, [y])
    )[0]
    for split in ("train", "test"):
        rows = table.select_rows(split)
        linear_predictions = (build_design_matrix(rows, ["Intercept", *terms]) @ line)[:, 0]
        for name, fitted in (
            ("", predict_rows(rows)),
            ("linear_", np.exp(linear_predictions) if recipe.log else linear_predictions),
        ):
            assert read_value(libreoffice, f"{name}{split}_mse") == pytest.approx(
                np.mean((rows["price"] - fitted) ** 2), rel=1e-9
            )


@pytest.mark.parametrize(
    ("cell", "content"),
    [("weights_2", None), ("biases_1", "x"), ("weights_1", 1e9), ("Data!A1", "x")],
)
def test_a_bad_edit_blanks_the_results(cell, content, libreoffice, tmp_path):
    libreoffice.load(build_sample("network").save(tmp_path / "book.xlsx"))
    libreoffice.write(cell, content)
    assert read_value(libreoffice, "status") != "OK"
    assert set(read_column(libreoffice, "predictions") + read_column(libreoffice, "test_mse")) == {
        ""
    }
    assert libreoffice.find_errors() == []


def test_the_template(load_template, engine):
    load_template("network")
    assert read_column(engine, "layer_parameters") == [256, 8320, 8256, 65]
    assert read_value(engine, "parameter_count") == 16_897
    assert read_value(engine, "test_mse") < read_value(engine, "linear_test_mse") / 4
    assert "earns its size" in read_value(engine, "equation")
    assert [split for (split,) in engine.read("Data!E2:E451")] == ["train"] * 360 + ["test"] * 90


def test_the_back_test_follows_the_dates(libreoffice, tmp_path):
    days = np.random.default_rng(0).permutation(60)
    data = make_regression_data() | {"sold": np.datetime64("2024-01-01") + days}
    book = sheetfit.network(data, y="price", layers=[4], epochs=3)
    libreoffice.load(book.save(tmp_path / "book.xlsx"))
    assert read_column(libreoffice, "back_test_data_rows")[:60] == list(np.argsort(days) + 2)
    libreoffice.write("Data!G2", 60_000)
    assert read_column(libreoffice, "back_test_data_rows")[59] == 2


def test_wide_layers_test_a_sample_and_label_the_rest(libreoffice, tmp_path):
    x, y = make_friedman1(300, 5, random_state=0)
    data = {f"x{index}": array for index, array in enumerate(x.T)} | {"y": y}
    book = sheetfit.network(data, y="y", layers="500,500,500", epochs=2)
    table = SheetTable(libreoffice, book.save(tmp_path / "book.xlsx"), 7, 300)
    assert_status_ok(libreoffice)
    assert 20 <= read_value(libreoffice, "back_test_rows") < 100
    assert "at build" in read_value(libreoffice, "equation")
    train, test = (
        build_design_matrix(table.select_rows(split), list(data)) for split in ("train", "test")
    )
    scaled = (test - train.mean(axis=0)) / train.std(axis=0)
    residuals = (
        scaled[:, -1] - compute_forward_pass(libreoffice, scaled[:, :-1], 4, "relu")
    ) * train[:, -1].std()
    assert read_value(libreoffice, "test_mse") == pytest.approx(np.mean(residuals**2))


def test_best_epoch_is_selected_without_test_rows():
    data = make_regression_data() | {"split": ["train"] * 50 + ["test"] * 10}
    book = sheetfit.network(data, y="price", epochs=150)
    assert book["best_epoch"] == np.argmin(book["validation_losses"]) + 1 < 150
    data["price"][50:] = [0] * 10
    retrained = sheetfit.network(data, y="price", epochs=int(book["best_epoch"]))
    assert retrained["weights_2"] == book["weights_2"]
    assert sheetfit.network(data, y="price", epochs=1, seed=1)["weights_2"] != book["weights_2"]


@pytest.mark.parametrize("source", ["friedman", "concrete"])
def test_as_accurate_as_scikit_learn(source, request):
    if source == "friedman":
        x, y = make_friedman1(1000, noise=1, random_state=0)
    else:
        rows = pd.read_excel(
            request.getfixturevalue("reference_directory") / "tables/messy_concrete.xls",
            engine="calamine",
        )
        *x, y = rows.sample(frac=1, random_state=0).to_numpy().T
        x = np.transpose(x)
    x, y = ((array - array[:800].mean(axis=0)) / array[:800].std(axis=0) for array in (x, y))
    sheetfit_result = train_network(x[:800], y[:800], NetworkRecipe({}))
    reference_result = MLPRegressor(
        hidden_layer_sizes=(64, 128, 64), max_iter=500, random_state=0
    ).fit(x[:800], y[:800])
    errors = [
        np.mean((array - y[800:]) ** 2)
        for array in (
            sheetfit_result.network.predict(x[800:], sheetfit_result.layers)[:, 0],
            reference_result.predict(x[800:]),
        )
    ]
    assert errors[0] <= 1.1 * errors[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"optimizer": "sgd", "learning_rate": 5}, "Training diverged.*--learning-rate 0.5"),
        ({"learning_rate": 50}, "Training diverged"),
        ({"layers": "64,0"}, "--layers must be a whole number, 1 or more"),
        ({"layers": [1000] * 3}, "up to a million weights"),
        ({"test": 0.9}, "at least 10 complete training rows"),
    ],
)
def test_invalid_input_is_rejected(options, message):
    with pytest.raises(sheetfit.SheetfitError, match=message):
        sheetfit.network(make_regression_data(), y="price", epochs=20, **options)
