"""The blocks of the Rows sheet that read and scale the features."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sheetfit.book import Book, text_metrics
from sheetfit.book.styles import COLUMN_HEADER
from sheetfit.layout.status_header import StatusHeader
from sheetfit.preprocessing.data_sheet import choose_column_style, compute_column_width
from sheetfit.preprocessing.design_matrix import DesignMatrix, is_main_effect
from sheetfit.preprocessing.scalers import StandardScaler

from .row_sheet import ABOVE, DECIMAL, WORD, RowBlock, RowColumn, RowSheet, read_block

SHEET_NAME = "Rows"
_CAPTIONS = ("Mean in training", "Standard deviation", "Lowest", "Highest")

_INTEGER_STYLE = DECIMAL.replace_number_format("0")


def compute_header_width(header: str) -> int:
    return min(190, max(96, text_metrics.measure_cell_width(header, COLUMN_HEADER)))


def build_feature_blocks(
    features: DesignMatrix, scales: Sequence[StandardScaler], more_scaled: Sequence[RowColumn]
) -> list[RowBlock]:
    """`scales` are those of the features and of the target."""
    read = read_block(
        features.rows,
        [
            *_read_columns(features, scales),
            ("Fitted", features.train_mask, _INTEGER_STYLE.replace_number_format("0;;"), 60),
        ],
    )
    scaled: list[RowColumn] = [
        (
            name,
            cells,
            DECIMAL if any(f.level is None for f in term) else _INTEGER_STYLE,
            compute_header_width(name),
        )
        for name, term, cells in zip(
            features.names, features.terms, features.columns.parts, strict=True
        )
    ]
    method = (
        "(value − mean) ÷ standard deviation"
        if features.has_intercept
        else "value ÷ root mean square"
    )
    if features.frozen_scale:
        method = "(value − centre) ÷ unit, both fixed at build and kept on Workings"
    method += "; a category is 1 or 0" * bool(features.level_counts)
    method += "; powers and products are of these" * (
        not all(map(is_main_effect, features.terms[1:]))
    )
    return [read, RowBlock("Scale", method, [*scaled, *more_scaled])]


def add_feature_rows(
    book: Book,
    status_header: StatusHeader,
    title: str,
    blocks: Sequence[RowBlock],
    features: DesignMatrix,
    scales: Sequence[StandardScaler],
) -> RowSheet:
    """The Rows sheet, with each variable's statistics above its column."""
    sheet = RowSheet(book, SHEET_NAME, title, status_header, features.rows, blocks, _CAPTIONS)
    sheet.sheet.register_group(features.columns)
    for scale in scales:
        variable = scale.extent.variable
        as_read = ABOVE.replace_adaptive_format(
            choose_column_style(variable.column).number or "General"
        )
        sheet.add_statistic(
            scale.values, 0, scale.mean, as_read if variable.column.is_date else ABOVE
        )
        sheet.add_statistic(scale.values, 1, scale.sd)
        sheet.add_statistic(variable.values, 2, scale.extent.minimum, as_read)
        sheet.add_statistic(variable.values, 3, scale.extent.maximum, as_read)
    return sheet


def _read_columns(features: DesignMatrix, scales: Sequence[StandardScaler]) -> Iterator[RowColumn]:
    logs = {scale.extent.variable.key: scale.values for scale in scales if scale.is_logged}
    for variable in features.rows.variables:
        name, style = variable.short_name, choose_column_style(variable.column)
        # A formula in a cell that is formatted as text would turn into text once edited.
        style = (
            style.replace_number_format("General")
            if variable.levels
            else replace(style, is_adaptive=True)
        )
        yield (
            name,
            variable.parsed.display_values,
            style,
            max(104, compute_column_width(variable.column)),
        )
        if variable.levels:
            yield "Level", variable.values, WORD.replace_number_format("0;;"), 56
        if variable.key in logs:
            yield f"ln({name})", logs[variable.key], DECIMAL, compute_header_width(f"ln({name})")
