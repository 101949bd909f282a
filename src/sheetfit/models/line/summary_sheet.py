"""The Summary sheet: the fitted equation, the trial line's input cells and the charts."""

from dataclasses import replace

from sheetfit.book import Book, Panel
from sheetfit.book.styles import ANSWER, LABEL, NUMBER
from sheetfit.formula import Cells
from sheetfit.preprocessing import data_sheet
from sheetfit.reports.summary import add_key_statistics, add_legend, add_links, list_lesson_links

from . import tabs
from .grid_sheets import GRID_WIDTHS
from .model import LineModel

_LEFT_COLUMN, _RIGHT_COLUMN = 1, 11
_RIGHT_SPAN = 12


def add_summary_sheet(book: Book, model: LineModel, has_grid: bool) -> Panel:
    """Returns an empty panel below the sheet's content."""
    sheet = book.add_sheet(tabs.SUMMARY, GRID_WIDTHS)
    top = model.status_header.add_to_sheet(sheet, book.title, [1, 21], model.warnings)
    left = Panel(sheet, top, _LEFT_COLUMN, [3, 2, 2, 2])
    right = Panel(sheet, top, _RIGHT_COLUMN, [_RIGHT_SPAN])

    _add_fit_summary(left, model)
    left.add_spacer(8)
    _add_trial_line(left, model)
    left.add_spacer(10)
    add_legend(left)
    right.add_heading("The data and the lines", Cells(model.row_charts.caption))
    right.add_chart(model.row_charts.scatter, last_row=left.row - 1)

    left.add_spacer(8)
    right.add_spacer(8)
    _add_contents(replace(left, spans=[3, 6]), model, has_grid)
    right.add_heading(
        "What the best line misses",
        "Each row's distance above the line. A curve or a funnel means that a line is the wrong "
        "shape.",
    )
    right.add_chart(model.row_charts.residuals, last_row=right.row + 11)
    right.add_spacer(8)
    return Panel(sheet, right.row, _LEFT_COLUMN, [22])


def _add_fit_summary(panel: Panel, model: LineModel) -> None:
    line = model.line
    panel.add_heading("The best line", model.equations.interpretation)
    panel.sheet.set_min_row_height(panel.row, 56)
    panel.add_text(model.equations.original, ANSWER)
    statistics_panel = replace(panel, spans=[3, 2, 4])
    add_key_statistics(
        statistics_panel, model.rows, model.fit.guard, line.r_squared, line.train, line.test
    )
    panel.row = statistics_panel.row


def _add_trial_line(panel: Panel, model: LineModel) -> None:
    trial_line = model.guess
    panel.add_heading(
        "Try a line of your own",
        "Type an intercept and a slope in the yellow cells, and make the mean squared error (MSE) "
        "as small as you can. Both columns are scaled to run from 0 to 1.",
    )
    panel.add_header_row("Normalized units", "Intercept", "Slope", "MSE")
    panel.sheet.set_min_row_height(panel.row, 26)
    panel.add_row(
        ("Your guess", replace(LABEL, bold=True)),
        trial_line.intercept,
        trial_line.slope,
        (trial_line.mse, replace(NUMBER, bold=True)),
    )
    for grid in (model.grid, model.fine_grid):
        panel.add_row(
            f"Best cell of the {grid.title.lower()}",
            *map(Cells, (grid.best_intercept, grid.best_slope, grid.best_mse)),
        )
    best_values = (model.fit.intercept, model.fit.slope, model.line.best_mse)
    panel.add_row(
        ("Best line", LABEL.add_emphasis()),
        *((Cells(value), NUMBER.add_emphasis()) for value in best_values),
    )


def _add_contents(panel: Panel, model: LineModel, has_grid: bool) -> None:
    panel.add_heading("Follow the steps", "Each can be traced cell by cell. Click one to go there.")
    add_links(
        panel,
        (
            ("Your data", data_sheet.SHEET_NAME, "Edit or add rows, and everything refits."),
            ("1  Normalize", tabs.STEPS, "Scale both columns to run from 0 to 1."),
            ("2  Predict", tabs.STEPS, "Apply your intercept and slope to each row."),
            ("3  Score", tabs.STEPS, "Square each error and take the mean."),
            (
                "4  What if",
                None if has_grid else tabs.GRID,
                f"The MSE of 21 × 21 lines{', below' * has_grid}.",
            ),
            ("4  Look closer", tabs.FINE_GRID, "The same for 101 × 101 lines."),
            ("4  See the valley", tabs.SURFACE, "The MSE as a surface and a contour map."),
            ("5  Check and predict", tabs.CHECK, "INTERCEPT and SLOPE, statistics, new cases."),
            *(
                (sheet_name, sheet_name, description)
                for sheet_name, description in list_lesson_links(
                    bool(model.explore), bool(model.truth)
                )
            ),
        ),
    )
