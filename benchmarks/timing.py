"""Random tables and timing functions shared by the benchmarks."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import xlsxwriter

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.libreoffice import LibreOffice

__all__ = [
    "LibreOffice",
    "build_command",
    "convert_to_xlsx",
    "make_random_table",
    "measure_edit",
    "measure_process",
    "measure_seconds",
]

# Enable bytecode caching, to match an installed package.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def build_command(*arguments):
    return [sys.executable, "-m", "sheetfit", *arguments]


def make_random_table(output_directory, row_count, term_count=1, class_count=0):
    """Writes unseeded random data, so that the code cannot be tuned to one data set."""
    rng = np.random.default_rng()
    x = rng.normal(50, 10, (row_count, term_count))
    scores = (x - 50) @ rng.normal(0, 0.15 / np.sqrt(term_count), (term_count, class_count or 1))
    y = 170 + 15 * (scores[:, 0] + rng.normal(size=row_count))
    if class_count:
        y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    header = ",".join([*(f"x{index}" for index in range(1, term_count + 1)), "y"])
    formats = ["%.6f"] * term_count + ["%d" if class_count else "%.6f"]
    np.savetxt(
        path := output_directory / "table.csv",
        np.c_[x, y],
        formats,
        ",",
        header=header,
        comments="",
    )
    return path, x, y


def convert_to_xlsx(table):
    """Converts the CSV file `table` to .xlsx and returns the new path."""
    header, *lines = table.read_text().splitlines()
    with xlsxwriter.Workbook(path := table.with_suffix(".xlsx"), {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, header.split(","))
        for row, line in enumerate(lines, 1):
            sheet.write_row(row, 0, list(map(float, line.split(","))))
    return path


def measure_seconds(function, repeats=3):
    """Returns the median duration of `function`. A slow function is timed only once."""
    timings = []
    while len(timings) < repeats and sum(timings) < 6:
        start = time.perf_counter()
        function()
        timings.append(time.perf_counter() - start)
    return statistics.median(timings)


def measure_process(arguments, repeats=3):
    """Returns the duration in seconds and the peak memory in megabytes of a process."""
    measurements = []

    def run_process():
        # Use a small parent process: a child's peak RSS starts at its parent's RSS.
        report = "import resource, subprocess, sys, time; start = time.perf_counter(); "
        report += "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True); "
        report += "print(time.perf_counter() - start, resource.getrusage(-1).ru_maxrss / 1024)"
        stdout = subprocess.check_output([sys.executable, "-S", "-c", report, *arguments])
        measurements.append(list(map(float, stdout.split())))

    measure_seconds(run_process, repeats)
    return np.median(measurements, axis=0)


def measure_edit(libreoffice, cell, watched, max_edit_count=5):
    """Returns the median seconds from an edit of `cell` until recalculation completes."""
    timings = []
    while len(timings) < max_edit_count and sum(timings) < 8:
        before, ((content,), *_) = libreoffice.read(watched), libreoffice.read(cell)
        timings.append(libreoffice.measure_recalculation(cell, (content or 1) * 0.93, watched))
        if libreoffice.read(watched) == before:
            raise RuntimeError(f"editing {cell} did not change {watched}")
    return statistics.median(timings)
