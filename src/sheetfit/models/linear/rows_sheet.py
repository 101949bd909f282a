"""The Rows sheet: scaled terms, predictions and influence measures per row."""

from sheetfit.book import Book
from sheetfit.formula import Cells
from sheetfit.reports.feature_blocks import (
    add_feature_rows,
    build_feature_blocks,
    compute_header_width,
)
from sheetfit.reports.row_sheet import (
    ABOVE,
    DECIMAL,
    RowBlock,
    RowColumn,
    build_original_units_column,
)

from .estimate import LinearFit
from .model import LinearModel


def add_rows_sheet(book: Book, model: LinearModel) -> None:
    fit, influence, label = model.fit, model.influence, model.messages.y_label
    scales = [*fit.features.scales.values(), fit.y]

    def list_fit_columns(linear_fit: LinearFit) -> list[RowColumn]:
        log_columns = [
            build_original_units_column("Fitted logarithm", linear_fit.fitted),
            build_original_units_column("Its residual", linear_fit.residuals),
        ]
        return [
            *log_columns * fit.y.is_logged,
            build_original_units_column("Prediction", linear_fit.predictions),
            build_original_units_column("Residual", linear_fit.errors),
            build_original_units_column("Error²", linear_fit.squared_errors),
        ]

    blocks = [
        *build_feature_blocks(
            fit.features, scales, [(label, fit.y_scaled, DECIMAL, compute_header_width(label))]
        ),
        RowBlock(
            "Predict and score",
            "Scaled terms × their weights on Solve. Residual = actual − prediction",
            list_fit_columns(model.primary_fit),
        ),
        *[RowBlock("Without the penalty", "The same for least squares.", list_fit_columns(fit))]
        * bool(model.penalized),
        RowBlock(
            "Influence",
            "For the training rows only.",
            [
                ("Leverage", influence.leverage, DECIMAL, 96),
                ("Std. residual", influence.studentized, DECIMAL, 104),
                ("Cook's distance", influence.cooks, DECIMAL, 128),
            ],
        ),
        RowBlock("First pass", "For Solve.", [("Scaled miss", fit.first_residuals, DECIMAL, 104)]),
        RowBlock(
            "Workings",
            "For Durbin–Watson, and for Diagnostics.",
            [
                build_original_units_column("Last training residual", model.statistics.latest),
                ("Sort key of influence", influence.order, DECIMAL, 150),
            ],
        ),
    ]
    title = "Row by row: scale, predict, score"
    sheet = add_feature_rows(book, model.status_header, title, blocks, fit.features, scales)
    mse = model.primary_fit.guard.mask_value((model.penalized or model.statistics).train.mse)
    sheet.add_statistic(model.primary_fit.errors, 0, Cells("MSE"), ABOVE.add_emphasis())
    sheet.add_statistic(model.primary_fit.squared_errors, 0, mse, ABOVE.add_emphasis())
