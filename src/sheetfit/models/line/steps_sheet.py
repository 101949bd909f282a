"""Steps 1 to 3, a row for each row of Data."""

from dataclasses import replace

from sheetfit.book import Book
from sheetfit.book.styles import ACCENT, CAPTION
from sheetfit.formula import ABS, FIXED, IF, Cells, concatenate_text
from sheetfit.preprocessing.data_sheet import choose_column_style, compute_column_width
from sheetfit.reports.row_sheet import (
    ABOVE,
    DECIMAL,
    RowBlock,
    RowSheet,
    build_original_units_column,
    read_block,
)

from . import tabs
from .model import LineModel


def add_steps_sheet(book: Book, model: LineModel) -> None:
    rows, fit, trial_line, line = model.rows, model.fit, model.guess, model.line
    parsed_columns = [
        (
            Cells(concatenate_text(f"{variable.key}: ", variable.label)),
            variable.values,
            replace(choose_column_style(variable.column), is_adaptive=True),
            compute_column_width(variable.column),
        )
        for variable in rows.variables
    ]
    blocks = [
        read_block(rows, parsed_columns),
        RowBlock(
            "1  Normalize",
            "(value − lowest) ÷ (highest − lowest)",
            [
                ("x normalized", fit.x_normalized, DECIMAL, 124),
                ("y normalized", fit.y_normalized, DECIMAL, 124),
            ],
        ),
        RowBlock(
            "2  Predict",
            "intercept + slope × x",
            [("Prediction", trial_line.predictions, DECIMAL, 136)],
        ),
        RowBlock(
            "3  Score", "(prediction − y)²", [("Error²", trial_line.squared_errors, DECIMAL, 128)]
        ),
        RowBlock(
            "The best line",
            "y − its prediction",
            [build_original_units_column("Residual", line.residuals, 136)],
        ),
    ]
    title = "Steps 1 to 3: normalize, predict, score"
    captions = ["Lowest in training", "Highest in training"]
    sheet = RowSheet(book, tabs.STEPS, title, model.status_header, rows, blocks, captions)
    for scale in (fit.x, fit.y):
        style = ABOVE.replace_adaptive_format(
            choose_column_style(scale.variable.column).number or "General"
        )
        for index, bound in enumerate((scale.minimum, scale.maximum)):
            sheet.add_statistic(scale.variable.values, index, bound, style)
    # Text, not numbers, so that nothing here is mistaken for the input cells on Summary.
    intercept, slope = (FIXED(value, 4) for value in (trial_line.intercept, ABS(trial_line.slope)))
    equation = concatenate_text(intercept, IF(trial_line.slope < 0, " − ", " + "), slope, " × x")
    caption = replace(CAPTION, align="right", valign="vcenter", number="General")
    link = Cells("Change it on Summary")
    sheet.add_statistic(trial_line.predictions, 0, trial_line.guard.mask_value(equation), caption)
    sheet.add_statistic(
        trial_line.predictions, 1, link, replace(caption, color=ACCENT, underline=True)
    )
    sheet.sheet.links.append((book.areas[link], tabs.SUMMARY))
    sheet.add_statistic(
        trial_line.squared_errors,
        1,
        Cells(trial_line.mse),
        ABOVE.add_emphasis().replace_number_format('"MSE "0.0000'),
    )
