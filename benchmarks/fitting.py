"""Benchmarks edit latency across models, and tuning and training against scikit-learn."""

import sys
import warnings

import numpy as np
from timing import (
    LibreOffice,
    build_command,
    make_random_table,
    measure_edit,
    measure_process,
    measure_seconds,
)

import sheetfit
from sheetfit.recipe import NetworkRecipe
from sheetfit.training.network import train_network

ROW_COUNT, TERM_COUNT = 10_000, 10
GRID_SEARCH_SCRIPT = """
import numpy as np
from sklearn.linear_model import ElasticNet, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
rows = np.loadtxt({data!r}, delimiter=",", skiprows=1)
steps = Pipeline([("scale", StandardScaler()), ("model", {model})])
GridSearchCV(steps, {grid}, scoring={scoring!r}).fit(rows[:, :-1], rows[:, -1])
"""


def run_comparisons(output_directory):
    benchmark_edits(output_directory)
    benchmark_tuning(output_directory)
    benchmark_training(output_directory)


def benchmark_edits(output_directory):
    cases = {
        "line, data edit": ("line", 1, 0, {}, "Data!A5"),
        "linear, data edit": ("linear", TERM_COUNT, 0, {}, "Data!A5"),
        "lasso, alpha retyped": (
            "linear",
            TERM_COUNT,
            0,
            {"alpha": 1, "l1_ratio": 1},
            "penalty_alpha",
        ),
        "logistic, data edit": ("logistic", TERM_COUNT, 2, {}, "Data!A5"),
        "logistic with 5 classes, data edit": ("logistic", TERM_COUNT, 5, {}, "Data!A5"),
    }
    print(f"\n| At {ROW_COUNT:,} rows | Settles in | Against line |")
    with LibreOffice() as libreoffice:
        baseline_seconds = None
        for index, (name, (model, terms, classes, options, cell)) in enumerate(cases.items()):
            book = getattr(sheetfit, model)(
                make_random_table(output_directory, ROW_COUNT, terms, classes)[0], y="y", **options
            )
            libreoffice.load_unmodified(book.save(output_directory / f"edit{index}.xlsx"))
            elapsed = measure_edit(libreoffice, cell, "coefficients", 9)
            baseline_seconds = baseline_seconds or elapsed
            print(f"| {name} | {elapsed:.2f} s | {elapsed / baseline_seconds:.1f}× |", flush=True)


def benchmark_tuning(output_directory):
    print(
        f"\n| Tuning {ROW_COUNT:,} × {TERM_COUNT} | What --tune adds | GridSearchCV | "
        "Whole command | Its script |"
    )
    for model, classes, options, untuned_options, estimator, parameter, scoring in (
        (
            "linear",
            0,
            {"l1_ratio": 1},
            {"alpha": 1},
            "ElasticNet(l1_ratio=1)",
            "alpha",
            "neg_mean_squared_error",
        ),
        ("logistic", 2, {}, {"c": 1}, "LogisticRegression()", "C", "neg_log_loss"),
    ):
        data, *_ = make_random_table(output_directory, ROW_COUNT, TERM_COUNT, classes)

        def build_workbook(extra, model=model, data=data, options=options):
            return getattr(sheetfit, model)(data, y="y", **options, **extra)

        grid = {f"model__{parameter}": build_workbook({"tune": True})["cv_candidates"]}
        script = GRID_SEARCH_SCRIPT.format(
            data=str(data), model=estimator, grid=grid, scoring=scoring
        )
        tuned, untuned = (
            measure_seconds(lambda extra=extra: build_workbook(extra), 5)
            for extra in ({"tune": True}, untuned_options)
        )
        search_seconds = measure_seconds(lambda script=script: exec(script, {}), 5)
        flags = [f"--l1-ratio={ratio}" for ratio in options.values()]
        command_seconds, _ = measure_process(
            build_command(
                model, data, "--y", "y", "--tune", *flags, "-o", output_directory / "tuned.xlsx"
            )
        )
        reference_result, _ = measure_process([sys.executable, "-c", script])
        print(
            f"| {model} | {tuned - untuned:.2f} s | {search_seconds:.2f} s | "
            f"{command_seconds:.2f} s | {reference_result:.2f} s |"
        )


def benchmark_training(output_directory):
    from sklearn.neural_network import MLPRegressor

    print("\n| An epoch of 64,128,64 | sheetfit | MLPRegressor |")
    epochs = 30
    for rows in (1_000, ROW_COUNT):
        x, y = (
            (array - np.mean(array)) / np.std(array)
            for array in make_random_table(output_directory, rows, TERM_COUNT)[1:]
        )
        reference_result = MLPRegressor(
            hidden_layer_sizes=(64, 128, 64), max_iter=epochs, n_iter_no_change=epochs
        )
        with warnings.catch_warnings(action="ignore"):
            runs = (
                lambda x=x, y=y: train_network(x, y, NetworkRecipe({}, epochs=epochs)),
                lambda x=x, y=y, model=reference_result: model.fit(x, y),
            )
            print(
                f"| {rows:,} rows |",
                *(f"{1000 * measure_seconds(run) / epochs:.1f} ms |" for run in runs),
            )
