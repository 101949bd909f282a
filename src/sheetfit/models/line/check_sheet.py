"""Step 5: the exact and grid-search solutions, fit statistics and predictions."""

from dataclasses import replace

from sheetfit.book import Book, Panel
from sheetfit.book.number_formats import P_VALUE
from sheetfit.book.styles import HEADER, LABEL, NUMBER, NUMBER_HEADER
from sheetfit.formula import Cells
from sheetfit.inference.metrics import add_metrics_table
from sheetfit.preprocessing.data_sheet import choose_column_style
from sheetfit.preprocessing.prediction_defaults import PredictionFrame

from . import tabs
from .model import LineModel


def add_check_sheet(book: Book, model: LineModel) -> None:
    sheet = book.add_sheet(tabs.CHECK, [16, 78, 202, 104, 104, 84, 28, 140, 110, 110, 110, 122])
    top = model.status_header.add_to_sheet(sheet, "Step 5: check the answer, then use it", [1, 10])
    left, right = Panel(sheet, top, 1, [2, 1, 1, 1]), Panel(sheet, top, 7, [1] * 5)
    for add_left_section, add_right_section in (
        (_add_comparison, _add_coefficients),
        (_add_checks, _add_predictions),
    ):
        add_left_section(left, model)
        add_right_section(right, model)
        left.row = max(left.row, right.row)
        left.add_spacer(8)
        right.row = left.row
    _add_metrics(left, model)


def _add_comparison(panel: Panel, model: LineModel) -> None:
    trial_line, fit = model.guess, model.fit
    panel.add_heading(
        "Four lines compared",
        "A grid only tries its own cells. The two functions find the exact lowest point.",
    )
    panel.add_header_row("Normalized units", "Intercept", "Slope", "MSE")
    panel.add_row(
        "Your guess",
        *map(trial_line.guard.mask_value, (trial_line.intercept, trial_line.slope, trial_line.mse)),
    )
    for grid in (model.grid, model.fine_grid):
        panel.add_row(
            f"Best cell of the {grid.title.lower()}",
            grid.best_intercept,
            grid.best_slope,
            grid.best_mse,
        )
    best_values = (fit.intercept, fit.slope, model.line.best_mse)
    panel.add_row(
        ("INTERCEPT and SLOPE", LABEL.add_emphasis()),
        *((value, NUMBER.add_emphasis()) for value in best_values),
    )


def _add_coefficients(panel: Panel, model: LineModel) -> None:
    line, equations = model.line, model.equations
    panel.add_heading(
        "The equation",
        "Use the one in original units on real values. A small p-value says that a term is not "
        "just noise.",
    )
    panel.add_row("Normalized units", (equations.normalized, LABEL))
    panel.add_row(
        ("Original units", LABEL.add_emphasis()), (Cells(equations.original), LABEL.add_emphasis())
    )
    units = "Original units" if line.period is None else "Days from 1899-12-30"
    panel.add_header_row(units, "Estimate", "Standard error", "t", "p-value")
    panel.add_row(
        line.terms,
        line.coefficients,
        line.standard_errors,
        line.t_values,
        (line.p_values, NUMBER.replace_number_format(P_VALUE)),
    )


def _add_checks(panel: Panel, model: LineModel) -> None:
    model.checks.add_table(panel, "Do the columns, grids and functions agree?", NUMBER)


def _add_predictions(panel: Panel, model: LineModel) -> None:
    predictions, (x, y) = model.predictions, model.rows.variables
    frame = PredictionFrame(predictions.flags)
    panel.add_heading(
        "Predict",
        "Type new values. A new row should fall between the bounds, at the confidence below.",
    )
    panel.add_row(
        (Cells(x.label), NUMBER_HEADER),
        (Cells(y.label), NUMBER_HEADER),
        ("Lower bound", NUMBER_HEADER),
        ("Upper bound", NUMBER_HEADER),
        (frame.header, replace(HEADER, indent=1)),
    )
    panel.add_row(
        (predictions.cases, choose_column_style(x.column) if x.column.is_date else NUMBER),
        (predictions.values, replace(NUMBER, bold=True)),
        predictions.lower,
        predictions.upper,
        (predictions.flags, replace(LABEL, indent=1)),
    )
    frame.close(panel.sheet)
    panel.add_spacer()
    panel.add_row("Confidence level", (predictions.level, NUMBER.replace_number_format("0.0##%")))


def _add_metrics(panel: Panel, model: LineModel) -> None:
    line, rows = model.line, model.rows
    panel.add_heading(
        "How well the best line fits",
        "In original units. Rows marked test on Data are scored, but not fitted.",
        table_span=4,
    )
    add_metrics_table(panel, rows, line.train, line.test)
    panel.add_row("Residual standard error", line.residual_error, " ")
    panel.add_row("R²", (Cells(line.r_squared), NUMBER.replace_number_format("0.0000")), " ")
