"""The heat map of correlations."""

from collections.abc import Sequence
from dataclasses import replace

from sheetfit.book import Book, Panel, text_metrics
from sheetfit.book.conditional_formats import ColorScaleRule
from sheetfit.book.styles import HEADER, LABEL, MUTED, NUMBER, WHITE, Style
from sheetfit.formula import IF, INDEX, SQRT, Cells, Values, compute_maximum, compute_minimum
from sheetfit.layout.status_header import StatusHeader
from sheetfit.preprocessing.design_matrix import DesignMatrix, is_main_effect
from sheetfit.solvers.cholesky import COLLINEARITY_TOLERANCE

_NEGATIVE, _POSITIVE = "#F0B060", "#7FB0E0"
_SCREEN, _NARROWEST = 1200, 44


def add_correlations_sheet(
    book: Book,
    sheet_name: str,
    status_header: StatusHeader,
    features: DesignMatrix,
    sums: Cells,
    others: Sequence[str],
) -> None:
    """`sums` is the upper half of the Gram matrix of the terms, and then of `others`."""
    guard, count = features.guard, features.rows.train_row_count
    names = [*features.names, *others]
    term_indices = [
        index
        for index in range(1, len(names))
        if index >= len(features.terms) or is_main_effect(features.terms[index])
    ]
    labels = Values.from_scalars([names[index] for index in term_indices])
    row_position = Cells.from_column([index + 1 for index in term_indices])
    column_position = Cells(row_position.values.transpose())

    def compute_spread(index: Cells) -> Cells:
        left = INDEX(sums, index, index) - INDEX(sums, 1, index) ** 2 / count
        return guard.mask_value(IF(left > COLLINEARITY_TOLERANCE * count, SQRT(left), 0))

    spread_down, spread_across = compute_spread(row_position), compute_spread(column_position)
    together = INDEX(
        sums,
        compute_minimum(row_position, column_position),
        compute_maximum(row_position, column_position),
    )
    together -= INDEX(sums, 1, row_position) * INDEX(sums, 1, column_position) / count
    spreads = spread_down * spread_across
    grid = guard.mask_value(IF(spreads > 0, together / spreads, ""), "correlations")

    label_width = min(
        300, max(120, *(text_metrics.measure_cell_width(word, LABEL) for word in labels.strings))
    )
    header = replace(HEADER, align="center")
    width = min(110, max(_NARROWEST, (_SCREEN - label_width) // len(term_indices)))
    tokens = (word for name in labels.strings for word in name.split())
    if (
        max(text_metrics.measure_cell_width(word, header) for word in tokens) > width
        and width < 110
    ):
        header, width = replace(header, upright=True, wrap=False, shrink=True), min(width, 72)
    on_screen = min(len(term_indices), (_SCREEN - label_width) // width)
    filler = max(24, _SCREEN + 150 - label_width - width * len(term_indices))
    sheet = book.add_sheet(
        sheet_name, [16, label_width, *[width] * len(term_indices), filler, 90, 90]
    )
    extent = on_screen + (on_screen == len(term_indices))
    top = status_header.add_to_sheet(sheet, "How the columns move together", [1, extent])
    Panel(sheet, top, 1, [1 + on_screen]).add_heading(
        "Correlations in the training rows",
        "From −1 (amber) to 1 (blue). Features that are nearly ±1 with each other blur each "
        "other's coefficients. The grey figures are workings.",
    )
    sheet.add_cells(" ", top + 2, 1, HEADER)
    sheet.add_cells(Cells(labels.transpose()), top + 2, 2, header)
    if header.upright:
        sheet.set_min_row_height(top + 2, min(150, label_width))
    sheet.add_cells(Cells(labels), top + 3, 1, replace(LABEL, wrap=False, shrink=True))
    area = sheet.add_cells(grid, top + 3, 2, Style(align="center", box=WHITE, number="0.00"))
    for row in range(area.row, area.last_row + 1):
        sheet.set_min_row_height(row, min(34, max(20, 300 // len(term_indices))))
    sheet.rules.append(ColorScaleRule(area, _NEGATIVE, WHITE, _POSITIVE, None))
    sheet.printed_columns, sheet.pages_wide = area.last_column + 1, len(term_indices) // 30 + 1
    if len(term_indices) > 12:
        sheet.frozen_rows, sheet.pages = top + 3, 0

    faint = replace(NUMBER, color=MUTED, size=9, rule_below=None, number="General")
    for index, (title, column, line) in enumerate(
        (
            ("Term number", row_position, column_position),
            ("Scaled spread", spread_down, spread_across),
        )
    ):
        faint = faint.replace_number_format("0.0" if index else "0")
        sheet.add_cells(title, top + 2, area.last_column + 2 + index, faint)
        sheet.add_cells(column, area.row, area.last_column + 2 + index, faint)
        sheet.add_cells(title, area.last_row + 2 + index, 1, replace(faint, align="left"))
        sheet.add_cells(line, area.last_row + 2 + index, 2, replace(faint, align="center"))
