"""The Rows and Forward sheets."""

from sheetfit.book import Book
from sheetfit.layout.table_sheet import TableSheet
from sheetfit.reports.feature_blocks import (
    add_feature_rows,
    build_feature_blocks,
    compute_header_width,
)
from sheetfit.reports.row_sheet import DECIMAL, RowBlock, build_original_units_column

from . import tabs
from .model import NetworkModel


def add_rows_sheet(book: Book, model: NetworkModel) -> None:
    features, baseline, name = model.features, model.baseline, model.y.extent.variable.short_name
    scales = [*features.scales.values(), model.y]
    blocks = [
        *build_feature_blocks(
            features, scales, [(name, baseline.y_scaled, DECIMAL, compute_header_width(name))]
        ),
        RowBlock(
            "The linear fit",
            "For comparison; actual − prediction",
            [
                build_original_units_column("Prediction", baseline.predictions),
                build_original_units_column("Residual", baseline.errors),
            ],
        ),
    ]
    add_feature_rows(
        book, model.status_header, "Row by row: read and scale", blocks, features, scales
    )


def add_forward_sheet(book: Book, model: NetworkModel) -> None:
    message = (
        "Each layer's sums, before the activation: first for the cases on Predict, then for the "
        "rows of the back-test."
    )
    sheet, back_test = TableSheet(book, tabs.FORWARD, message), model.test
    names = [layer.name for layer in model.weights.layers]
    sheet.add_table("Cases: inputs", {"Scaled terms": model.predictions.inputs}, DECIMAL)
    for name, preactivations in zip(names, model.predictions.layers, strict=True):
        sheet.add_table(f"Cases: {name.lower()}", {"Sum of each unit": preactivations}, DECIMAL)
    sheet.add_table("Rows in the sample", back_test.intermediate_columns)
    sheet.add_table(
        "In order",
        {
            "Which of those": back_test.slot,
            "Position": back_test.positions,
            "Linear residual": back_test.linear_errors,
        },
    )
    sheet.add_table("Rows: inputs", {"Scaled terms": back_test.inputs}, DECIMAL)
    for name, preactivations in zip(names, back_test.layers, strict=True):
        sheet.add_table(f"Rows: {name.lower()}", {"Sum of each unit": preactivations}, DECIMAL)
