"""Seeded tables, and a recipe for each workbook variant."""

from functools import cache
from pathlib import Path

import numpy as np

from sheetfit import Workbook, dataset
from sheetfit.models.line.choose import choose_columns
from sheetfit.recipe import LinearRecipe, LineRecipe, LogisticRecipe, NetworkRecipe

CASES = Path(__file__).parents[1] / "cases"


def load_dataset(data, **options):
    """The table as `line` reads it."""
    recipe = LineRecipe(data, **options)
    named = [name for name in (recipe.x, recipe.y) if name]
    return dataset.load_dataset(recipe, named, lambda table: choose_columns(table, recipe))


def make_regression_data(rows=60, seed=1):
    rng = np.random.default_rng(seed)
    size, age = rng.uniform(40, 200, rows).round(1), rng.integers(1, 60, rows)
    town = rng.choice(["Ayr", "Bath", "Cork"], rows)
    garden = rng.choice(["no", "yes"], rows)
    effect = 30 * (town == "Bath") - 15 * (town == "Cork") + 12 * (garden == "yes")
    price = 150 + 2.1 * size - 0.8 * age + effect + rng.normal(0, 14, rows)
    columns = {"size": size, "town": town, "age": age, "garden": garden, "price": price.round(2)}
    return {name: column.tolist() for name, column in columns.items()}


def _make_linear_recipe(**options):
    return LinearRecipe(make_regression_data(), y="price", **options)


def make_classification_data(classes=2, rows=150):
    """Returns the regression features with a categorical target, `outcome`."""
    table = make_regression_data(rows)
    price = np.array(table.pop("price"))
    noisy = (price - price.mean()) / price.std() + np.random.default_rng(2).logistic(0, 0.7, rows)
    cuts = np.quantile(noisy, np.arange(1, classes) / (classes + 0.5))
    names = np.array(["kept", "let", "sold", "swapped", "won"])
    return table | {"outcome": names[np.digitize(noisy, cuts)].tolist()}


def _make_logistic_recipe(classes, **options):
    return LogisticRecipe(make_classification_data(classes), y="outcome", **options)


EVERY_SHAPE = {
    "line": LineRecipe(make_regression_data(), x="size", y="price"),
    "lesson": LineRecipe(
        make_regression_data(), x="size", y="price", test=0.2, truth="150,2", sliders=True
    ),
    "sliding plane": _make_linear_recipe(x=["size", "age"], truth=[150, 2.1, -0.8], sliders=True),
    "linear": _make_linear_recipe(test=0.2),
    "curve": _make_linear_recipe(x=["size"], degree=3, test=0.2, truth="130,2,0,0"),
    "plane": _make_linear_recipe(x=["size", "age"], interact=["size:age"], scale="minmax"),
    "logs": _make_linear_recipe(
        log=["price", "size"], interact=["town:age", "town:garden"], scale="none"
    ),
    "origin": _make_linear_recipe(no_intercept=True, degree=2),
    "one category": _make_linear_recipe(x=["garden"]),
    "ridge": _make_linear_recipe(
        alpha=0.5, test=0.2, x=["size"], degree=2, log=["price"], truth="5,0,0"
    ),
    "lasso": _make_linear_recipe(
        tune=True, l1_ratio=1, test=0.2, scale="minmax", interact=["town:age"]
    ),
    "tuned": _make_logistic_recipe(2, tune=True, test=0.2, scale="none"),
    "network": NetworkRecipe(make_regression_data(), y="price", layers=[6, 5], epochs=20),
    "tanh": NetworkRecipe(
        make_regression_data(),
        y="price",
        layers=[7],
        epochs=9,
        activation="tanh",
        log=["price"],
        scale="minmax",
    ),
    "logistic": _make_logistic_recipe(2, test=0.2, interact=["size:garden"], positive="kept"),
    "sigmoid": _make_logistic_recipe(2, x=["size"], log=["size"], scale="none"),
    "ties": _make_logistic_recipe(2, x=["town"], test=0.3),
    "boundaries": _make_logistic_recipe(3, x=["size", "age"], degree=2, test=0.2, scale="minmax"),
    "softmax": _make_logistic_recipe(4, test=0.2),
}


@cache
def build_sample(name):
    return Workbook(EVERY_SHAPE[name])
