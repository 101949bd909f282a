"""The Rows sheet: scaled terms, predictions and loss per row."""

from dataclasses import replace

from sheetfit.book import Book
from sheetfit.book.conditional_formats import FormulaRule
from sheetfit.book.styles import COLUMN, DifferentialStyle
from sheetfit.formula import Cells
from sheetfit.reports.feature_blocks import add_feature_rows, build_feature_blocks
from sheetfit.reports.row_sheet import ABOVE, DECIMAL, WORD, RowBlock, RowColumn

from .model import LogisticModel
from .scores import TOTAL


def add_rows_sheet(book: Book, model: LogisticModel) -> None:
    fit, predictions, scores = model.fit, model.scored, model.scored.scores
    setup, scales = fit.setup, list(fit.features.scales.values())

    def build_class_columns(description: str, cells: Cells) -> RowColumn:
        headers = [f"{description} of {name}" for name in setup.names]
        if cells.values.shape[1] == 1:
            headers = [headers[setup.positive]]
        return Cells.from_row(headers), cells, DECIMAL, 116

    logit_columns = [build_class_columns("Log-odds" if setup.count == 2 else "Score", scores.odds)]
    probability_columns = [build_class_columns("Probability", scores.probabilities)]
    if setup.count > 2:
        logit_columns.append((TOTAL, scores.total, DECIMAL, 116))
        probability_columns.append(("Highest", predictions.highest, DECIMAL, 96))
    prediction_columns: list[RowColumn] = [
        ("Level called", scores.level, WORD, 72),
        ("Class called", predictions.labels, replace(COLUMN, number="General", shrink=True), 120),
        ("Log loss", predictions.losses, DECIMAL, 96),
        ("Tally code", predictions.outcomes, WORD, 84),
    ]
    blocks = [
        *build_feature_blocks(fit.features, scales, []),
        RowBlock(
            "Predict",
            "Scaled terms × their weights on Solve, and the probabilities that follow",
            [*logit_columns, *probability_columns],
        ),
        RowBlock(
            "Call and score",
            "Levels count the classes from 1. The tally code is what Scores counts: 100 × actual "
            "level + level called, and 10,000 more for a test row.",
            prediction_columns,
        ),
    ]
    title = "Row by row: scale, predict, score"
    sheet = add_feature_rows(book, model.status_header, title, blocks, fit.features, scales)
    sheet.add_statistic(predictions.labels, 0, Cells("Mean in training"), ABOVE.add_emphasis())
    sheet.add_statistic(
        predictions.losses, 0, fit.guard.mask_value(model.train.log_loss), ABOVE.add_emphasis()
    )
    # Matrix functions need zeros in unused rows; the number format hides them.
    is_unused = fit.features.columns.parts[0] == 0
    sheet.sheet.rules.append(
        FormulaRule(
            book.areas[fit.features.columns], lambda _: is_unused, DifferentialStyle(number=";;;")
        )
    )
