"""The input, log and calculation sheets of gradient descent."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import eq

from sheetfit.book import Book, Panel, Sheet
from sheetfit.book.charts import Scatter
from sheetfit.book.conditional_formats import FormulaRule
from sheetfit.book.number_formats import INTEGER_FORMAT, choose_format
from sheetfit.book.styles import (
    AMBER,
    COLUMN,
    COLUMN_HEADER,
    COUNT_STYLE,
    DESCRIPTION_STYLE,
    GREEN,
    LABEL,
    NUMBER,
    NUMBER_HEADER,
    RED,
    TEXT,
    DifferentialStyle,
    Style,
)
from sheetfit.formula import IF, SUMPRODUCT, Cells, Operand, Values, map_rows
from sheetfit.layout.matrix_sheet import MatrixSheet
from sheetfit.layout.status_header import StatusHeader
from sheetfit.solvers.gradient_descent.log import CONVERGED, DIVERGING, ComparisonRun, Descent

from .descent_charts import DescentCharts

SHEET_NAME, LOG, POWERS = "Descent", "Descent log", "Descent powers"

# A title, a description and a chart.
TitledChart = tuple[str, str, Scatter]

_WIDTH, _ON_SCREEN = 100, 12


def add_descent_sheets(
    book: Book,
    status_header: StatusHeader,
    descent: Descent,
    charts: DescentCharts,
    units: str,
    titled_charts: Sequence[TitledChart] = (),
    comparison_run: ComparisonRun | None = None,
) -> MatrixSheet:
    """`units` describes the scaling of the terms. Returns the calculation sheet."""
    count = len(descent.terms)
    sheet = book.add_sheet(SHEET_NAME, [16, *[_WIDTH] * max(_ON_SCREEN, count + 4)])
    sheet.pages, sheet.pages_wide = 0, count // 16 + 1
    top = status_header.add_to_sheet(
        sheet, "Gradient descent: walking down to the best fit", [1, _ON_SCREEN - 1]
    )
    few = f" The first {len(charts.weights)} are drawn." * (count > len(charts.weights))
    pair = [
        ("The loss", "The MSE after each epoch.", charts.loss),
        ("The weights", f"Thin lines are the exact values.{few}", charts.approach),
    ]
    _add_settings(Panel(sheet, top, 1, [2, 2]), descent, units)
    below = Panel(sheet, _add_charts(sheet, top, 5, pair, 12), 1, [2, 1, 2, 1, 1, 1, 2, 2])
    _add_first_update(below, descent)
    below.add_spacer(10)
    if titled_charts:
        below.row = _add_charts(sheet, below.row, 1, titled_charts, 17)
    _add_checkpoints(replace(below, spans=[_ON_SCREEN]), descent, comparison_run)
    _add_log(book, status_header, descent)

    message = "How any epoch is reached without running those before it."
    intermediates = MatrixSheet(book, POWERS, message, descent.terms)
    descent.run.add_to_sheet(intermediates)
    descent.largest_eigenvalue.add_to_sheet(intermediates)
    if comparison_run:
        run = comparison_run.run
        names = [f"Checkpoint {index}" for index in range(run.epochs.values.shape[0])]
        message = "The second run. Its matrices follow."
        intermediates.add_table(
            comparison_run.name, message, names, {"Epoch": run.epochs, "MSE": run.mse}
        )
        intermediates.add_rows(
            "Its weights", message, dict(zip(names, run.checkpoints.parts, strict=True))
        )
        intermediates.add_table(
            "Its largest rate",
            message,
            ["Rate"],
            {"Limit": comparison_run.largest_eigenvalue.limit},
        )
        run.add_to_sheet(intermediates)
        comparison_run.largest_eigenvalue.add_to_sheet(intermediates)
    return intermediates


def _add_charts(
    sheet: Sheet, top: int, left: int, titled_charts: Sequence[TitledChart], rows: int
) -> int:
    for index, (title, message, chart) in enumerate(titled_charts):
        panel = Panel(sheet, top, left + 4 * index, [4], indent=int(left + index > 1))
        panel.add_heading(title, message)
        panel.add_chart(chart, last_row=panel.row + rows - 1)
    return panel.row


def _add_settings(panel: Panel, descent: Descent, units: str) -> None:
    sheet = panel.sheet
    panel.add_heading("Settings", "Type in the yellow cells. The start weights are below.")
    panel.add_row("Learning rate", descent.rate)
    panel.add_row("Largest rate that converges", descent.largest_eigenvalue.limit)
    panel.add_row("Epochs, up to 100,000", (descent.epochs, COUNT_STYLE))
    panel.add_row("MSE after them", (descent.mse, replace(NUMBER, bold=True)))
    panel.add_row(
        "Lowest possible MSE", descent.quadratic.guard.mask_value(descent.quadratic.lowest)
    )
    status_style = replace(NUMBER.add_emphasis(), color=AMBER, number="General")
    _, area = panel.add_row(("Result", LABEL.add_emphasis()), (descent.status, status_style))
    for word, color in ((CONVERGED, GREEN), (DIVERGING, RED)):
        sheet.rules.append(FormulaRule(area, partial(eq, word), DifferentialStyle(color)))
    for text, style in ((descent.hint, replace(TEXT, valign="top")), (units, DESCRIPTION_STYLE)):
        sheet.add_cells(text, panel.row, panel.column, style, span=4, rows=3)
        panel.row += 3


def _add_first_update(panel: Panel, descent: Descent) -> None:
    guard, quadratic = descent.guard, descent.quadratic
    panel.add_heading(
        "One step, worked through",
        "A row's error is its prediction − y. Each weight moves against its gradient, which is "
        "twice the mean of error × term.",
    )
    panel.add_header_row(
        "Term", "Start", "Mean of error × term", "Gradient", "−rate × that", "After a step",
        "After all the epochs", "Exact",
    )  # fmt: skip
    first = descent.log_weights[0, :]
    mean = guard.mask_value(
        SUMPRODUCT(map_rows(quadratic.moments), first) - descent.to_column(quadratic.targets)
    )
    gradient = guard.mask_value(2 * mean, "first_gradient")
    change = guard.mask_value(0 - descent.rate * gradient)
    panel.add_row(
        Cells.from_column(descent.terms),
        descent.start,
        mean,
        gradient,
        change,
        guard.mask_value(descent.to_column(first) + change, "first_step_weights"),
        (descent.weights, replace(NUMBER, bold=True)),
        quadratic.guard.mask_value(descent.to_column(quadratic.exact), "exact_weights"),
    )
    start, stepped = (guard.mask_value(descent.log_mse[epoch, 0]) for epoch in (0, 1))
    lowest = quadratic.guard.mask_value(quadratic.lowest)
    values = (start, " ", " ", " ", stepped, guard.mask_value(descent.mse), lowest)
    panel.add_row(
        ("Training MSE", LABEL.add_emphasis()), *((f, NUMBER.add_emphasis()) for f in values)
    )
    panel.add_row(
        Cells(IF(descent.log_test_mse[0, 0] == "", "Test MSE: none", "Test MSE")),
        guard.mask_value(descent.log_test_mse[0, 0]),
        " ",
        " ",
        " ",
        guard.mask_value(descent.log_test_mse[1, 0]),
        descent.test_mse,
        " ",
    )


def _add_checkpoints(panel: Panel, descent: Descent, comparison_run: ComparisonRun | None) -> None:
    sheet, run = panel.sheet, descent.run
    compared = (
        f" {comparison_run.name} is the MSE of a run from 0 at half its own largest rate."
        if comparison_run
        else ""
    )
    columns: list[tuple[Operand, Cells, Style]] = [
        ("Epoch", run.epochs, COUNT_STYLE),
        ("Training MSE", run.mse, replace(NUMBER, bold=True)),
        ("Test MSE", descent.checkpoint_test_mse, NUMBER),
        *(
            [(comparison_run.name, descent.guard.mask_value(comparison_run.run.mse), NUMBER)]
            if comparison_run
            else []
        ),
        (Cells.from_row(descent.terms), run.checkpoints, NUMBER),
    ]
    panel.add_heading(
        "Checkpoints",
        f"Epochs 1, 2, 4 … and the last. {LOG} has every epoch up to {descent.logged:,}.{compared}",
        table_span=sum(cells.values.shape[1] for _, cells, _ in columns),
    )
    column = 1
    for header, cells, style in columns:
        sheet.add_cells(header, panel.row, column, NUMBER_HEADER)
        column += sheet.add_cells(
            cells, panel.row + 1, column, replace(style, rule_below=None)
        ).width


def _add_log(book: Book, status_header: StatusHeader, descent: Descent) -> None:
    count = len(descent.terms)
    width = max(112, 250 // count)
    widths = [16, 72, 10, *[width] * count, 10, *[width] * count, 10, 124, 124]
    sheet = book.add_sheet(LOG, [*widths, max(10, 1230 - sum(widths))])
    on_screen = sum(sum(sheet.widths[: index + 1]) < 1250 for index in range(2, len(sheet.widths)))
    sheet.frozen_columns = 2 * (sum(widths) > 1300)
    top = status_header.add_to_sheet(sheet, "Gradient descent, epoch by epoch", [1, on_screen])
    sheet.frozen_rows, sheet.pages, sheet.pages_wide = top + 3, 0, sum(widths) // 1500 + 1
    names = Values.from_scalars(descent.terms).transpose()
    # Gradients fall towards 0, and the last would set the decimals of the first.
    gradient = COLUMN.replace_adaptive_format(choose_format(descent.log_gradients.values))
    blocks: list[tuple[str, str, Style, list[tuple[Operand, Cells]]]] = [
        (" ", " ", COLUMN.replace_number_format(INTEGER_FORMAT), [("Epoch", descent.log_epochs)]),
        (
            "Weights",
            "The row above − rate × its gradient",
            COLUMN,
            [(Cells(names), descent.log_weights)],
        ),
        (
            "Gradients",
            "2 × mean of error × term, from the moments",
            gradient,
            [(Cells(names), descent.log_gradients)],
        ),
        (
            "MSE",
            "From the moments of the data",
            COLUMN,
            [("Training", descent.log_mse), ("Test", descent.log_test_mse)],
        ),
    ]
    column = 1
    for title, message, style, parts in blocks:
        Panel(sheet, top, column, [sum(c.values.shape[1] for _, c in parts)]).add_heading(
            title, message
        )
        for header, cells in parts:
            sheet.add_cells(header, top + 2, column, COLUMN_HEADER)
            column += sheet.add_cells(cells, top + 3, column, style).width
        column += 1
    unreached = descent.log_mse == ""
    sheet.rules.append(
        FormulaRule(
            sheet.areas[descent.log_epochs], lambda _: unreached, DifferentialStyle(number=";;;")
        )
    )
