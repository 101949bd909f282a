"""Times sheetfit: uv run benchmarks/run.py [start] [models] [writers] [read] [refit] [fitting]"""

import json
import os
import statistics
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import baselines
import fitting
from timing import (
    LibreOffice,
    build_command,
    convert_to_xlsx,
    make_random_table,
    measure_edit,
    measure_process,
    measure_seconds,
)

import sheetfit

_CROSS = [
    (row_count, term_count)
    for row_count in (100, 10_000, 100_000)
    for term_count in (2, 10, 60)
    # This size would exceed the workbook's formula limit.
    if (row_count, term_count) != (100_000, 60)
]
SIZES = {
    "line": [(100, 1), (10_000, 1), (100_000, 1), (1_000_000, 1)],
    **dict.fromkeys(("linear", "logistic", "network"), _CROSS),
}
# The range that a data edit changes, an input cell, and the range that this input changes.
WATCHED = {
    "line": ("fine_best_mse", "guess_slope", "guess_mse"),
    "linear": ("coefficients", "learning_rate", "epoch_mse"),
    "logistic": ("coefficients", "penalty_c", "coefficients"),
    "network": ("x_x1_values", "biases_4", "predictions"),
}
# `fitting` times training per epoch. Here it would dominate the total time.
OPTIONS = {"network": {"epochs": 5}}


def make_model_table(output_directory, model, row_count, term_count):
    return make_random_table(output_directory, row_count, term_count, 2 * (model == "logistic"))[0]


def build_fit_command(model, data, output):
    options = [f"--{name}={value}" for name, value in OPTIONS.get(model, {}).items()]
    return build_command(model, data, "--y", "y", *options, "-o", output, "--force")


def benchmark_start(output_directory):
    import_seconds, _ = measure_process([sys.executable, "-c", "import numpy, xlsxwriter"], 15)
    print(f"\nImporting NumPy and XlsxWriter: {import_seconds:.3f} s")
    for arguments in (["--help"], ["build", "house-prices", "-o", output_directory]):
        elapsed, _ = measure_process(build_command(*arguments), 15)
        print(f"sheetfit {arguments[0]}: {elapsed:.3f} s, {elapsed / import_seconds:.1f}× that")


def benchmark_models(output_directory):
    print(
        "\n| Model | Rows × terms | Command | Memory | Python | From .xlsx | File | Refresh | "
        "Open | Data edit | Input edit |"
    )
    output = output_directory / "built.xlsx"
    for model, sizes in SIZES.items():
        for row_count, term_count in sizes:
            data = make_model_table(output_directory, model, row_count, term_count)
            from_workbook, _ = measure_process(
                build_fit_command(model, convert_to_xlsx(data), output)
            )
            elapsed, memory = measure_process(build_fit_command(model, data, output))

            def build_in_process(model=model, data=data):
                book = getattr(sheetfit, model)(data, y="y", **OPTIONS.get(model, {}))
                book.save(output_directory / "python.xlsx")

            refresh_seconds, _ = measure_process(
                build_command("refresh", output, "-o", output_directory / "again.xlsx")
            )
            cells = [
                model,
                f"{row_count:,} × {term_count}",
                f"{elapsed:.2f}",
                f"{memory:.0f} MB",
                f"{measure_seconds(build_in_process):.2f}",
                f"{from_workbook:.2f}",
            ]
            cells += [f"{output.stat().st_size / 1e6:.1f} MB", f"{refresh_seconds:.2f}"]
            timings = measure_libreoffice(output, *WATCHED[model])
            print(
                "|", " | ".join([*cells, *(f"{timing:.2f}" for timing in timings)]), "|", flush=True
            )


def measure_libreoffice(path, data_watch_range, cell, input_watch_range):
    with LibreOffice() as libreoffice:
        libreoffice.open(Path(__file__).parents[1] / "output/house-prices.xlsx")
        open_seconds = measure_seconds(lambda: libreoffice.open(path), 1)
        libreoffice.recalculate()
        data_edit = measure_edit(libreoffice, "Data!A2", data_watch_range)
        return open_seconds, data_edit, measure_edit(libreoffice, cell, input_watch_range)


def benchmark_writers(output_directory):
    print("\n| Model | Rows × terms | sheetfit | Plain XlsxWriter | Ratio |")
    output = output_directory / "built.xlsx"
    sizes = [("line", row_count, 1) for row_count in (100, 100_000, 10_000)]
    for model, row_count, term_count in [
        *((model, 10_000, 10) for model in list(SIZES)[1:]),
        *sizes,
    ]:
        data = make_model_table(output_directory, model, row_count, term_count)
        sheetfit_result, memory = measure_process(build_fit_command(model, data, output))
        layout = json.dumps(baselines.read_row_formulas(output))
        baseline_seconds, baseline_memory = measure_process(
            [sys.executable, baselines.__file__, data, layout, output_directory / "plain.xlsx"]
        )
        print(
            f"| {model} | {row_count:,} × {term_count} | {sheetfit_result:.2f} s, "
            f"{memory:.0f} MB | {baseline_seconds:.2f} s, "
            f"{baseline_memory:.0f} MB | {baseline_seconds / sheetfit_result:.1f}× |",
            flush=True,
        )
    if python := os.environ.get("MODELEON_PYTHON"):
        script = Path(__file__).with_name("with_modeleon.py")
        modeleon_seconds, _ = measure_process(
            [python, script, data, output_directory / "modeleon.xlsx"]
        )
        print(
            f"modeleon on the last table: {modeleon_seconds:.2f} s, "
            f"{modeleon_seconds / sheetfit_result:.1f}× sheetfit's time"
        )


def benchmark_read(output_directory):
    row_count = 100_000
    clean, x, y = make_random_table(output_directory, row_count)
    formatted, dated = output_directory / "money.csv", output_directory / "dated.csv"
    swap_separators = str.maketrans(",.", ".,")
    money = (
        f"{a:,.3f};{1000 * b:,.2f} €\n".translate(swap_separators)
        for (a,), b in zip(x, y, strict=True)
    )
    formatted.write_text("Report\n\nx;y\n" + "".join(money), encoding="cp1252")
    hours = (datetime(2010, 1, 1) + timedelta(hours=hour) for hour in range(row_count))
    dated.write_text(
        "x,y\n" + "".join(f"{t:%d/%m/%Y %H:%M},{b:.3f}\n" for t, b in zip(hours, y, strict=True))
    )
    print(f"\n| Source of {row_count:,} rows | sheetfit line |")
    sources = {
        "Clean CSV": clean,
        "Money with decimal commas": formatted,
        "Dates with times": dated,
    }
    for name, path in sources.items():
        command = build_fit_command("line", path, output_directory / "read.xlsx")
        print(f"| {name} | {measure_process(command)[0]:.2f} s |")
    with LibreOffice() as libreoffice:
        libreoffice.open(output_directory / "read.xlsx")
        libreoffice.save(output_directory / "saved.xlsx", "Calc MS Excel 2007 XML")
    elapsed, _ = measure_process(
        build_command(
            "refresh", output_directory / "saved.xlsx", "-o", output_directory / "again.xlsx"
        )
    )
    print(f"Refreshing the last once LibreOffice has saved it: {elapsed:.2f} s")


def benchmark_refit(output_directory):
    print("\n| Rows | Data edit | Hand-built Data Table | Ratio |")
    sheetfit_result, baseline_path = (
        output_directory / "ours.xlsx",
        output_directory / "by-hand.xlsx",
    )
    for row_count in (1_000, 5_000, 10_000):
        data, x, y = make_random_table(output_directory, row_count)
        sheetfit.line(data, y="y").save(sheetfit_result, force=True)
        baselines.write_data_table_workbook(x[:, 0], y, baseline_path)
        # Separate processes, because LibreOffice is slower on every workbook after its first.
        with LibreOffice() as libreoffice, LibreOffice() as other:
            libreoffice.load_unmodified(sheetfit_result)
            other.load_unmodified(baseline_path)
            # Interleaving makes a temporary slowdown of the machine affect both equally.
            timing_pairs = [
                (
                    measure_edit(libreoffice, "Data!A5", "fine_best_mse", 7),
                    measure_edit(other, "Data!A5", "Data!M2:AG22", 1),
                )
                for _ in range(5)
            ]
        edit, table = map(statistics.median, zip(*timing_pairs, strict=True))
        print(f"| {row_count:,} | {edit:.3f} s | {table:.2f} s | {table / edit:.0f}× |", flush=True)


if __name__ == "__main__":
    parts = {
        part.__name__.removeprefix("benchmark_"): part
        for part in (
            benchmark_start,
            benchmark_models,
            benchmark_writers,
            benchmark_read,
            benchmark_refit,
        )
    }
    parts["fitting"] = fitting.run_comparisons
    with tempfile.TemporaryDirectory() as temporary_directory:
        for name in sys.argv[1:] or parts:
            parts[name](Path(temporary_directory))
