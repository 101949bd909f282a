"""Blocks that the first sheet of every model has."""

from collections.abc import Sequence
from dataclasses import replace

from sheetfit.book import Book, Panel, text_metrics
from sheetfit.book.number_formats import FOUR_DECIMALS
from sheetfit.book.panel import Entry
from sheetfit.book.styles import (
    ANSWER,
    COUNT_STYLE,
    DESCRIPTION_STYLE,
    INPUT,
    LABEL,
    LINK,
    NOTE,
    NUMBER,
)
from sheetfit.core.guard import Guard
from sheetfit.core.value_formatting import format_number, shorten_name
from sheetfit.dataset import Dataset
from sheetfit.errors import sanitize_text
from sheetfit.formula import IF, Cells, Expr, Operand, VStack, concatenate_text
from sheetfit.inference.metrics import RegressionMetrics
from sheetfit.layout.status_header import StatusHeader
from sheetfit.preprocessing.data_rows import DataRows
from sheetfit.preprocessing.design_matrix import DesignMatrix
from sheetfit.preprocessing.feature_mask import FeatureMask
from sheetfit.recipe import Recipe
from sheetfit.reports import descent_sheets

from . import manual_fit, true_coefficients

SHEET_NAME = "Summary"


def add_key_statistics(
    panel: Panel,
    rows: DataRows,
    guard: Guard,
    r_squared: Cells,
    train: RegressionMetrics,
    test: RegressionMetrics,
    explained: str = "share of the variation explained",
) -> None:
    guard.intermediates.add_section("Summary")
    tested = guard.add_condition("Test rows are scored", rows.test_row_count > 0, "test_mae_exists")
    label = Cells(IF(tested.is_valid, "Training R²", "R²"))
    panel.add_row(
        label, (r_squared, NUMBER.replace_number_format(FOUR_DECIMALS)), (explained, NOTE)
    )
    usual = "a typical miss, in original units"
    note = build_test_note(
        tested, format_number(tested, "Their mean absolute error", test.mae, 4), usual
    )
    panel.add_row("Mean absolute error", guard.mask_value(train.mae), note)
    add_row_counts(panel, rows)


def build_test_note(tested: Guard, value: Expr, otherwise: Operand) -> Entry:
    """The note beside a training metric, which gives the test metric if there is one."""
    both = concatenate_text("in training; ", value, " on the test rows")
    return Cells(IF(tested.is_valid, both, otherwise)), replace(NOTE, wrap=False, shrink=True)


def add_row_counts(panel: Panel, rows: DataRows) -> None:
    fitted = (Cells(rows.train_row_count), COUNT_STYLE)
    panel.add_row("Rows fitted", fitted, (rows.describe_unfitted_rows(), NOTE))


def add_legend(panel: Panel) -> None:
    panel.add_row(
        ("Input cell", replace(INPUT, align="left")),
        (
            "Cells in this style are yours to change.",
            replace(DESCRIPTION_STYLE, valign="vcenter", indent=1),
        ),
    )


def add_links(panel: Panel, links: Sequence[tuple[str, str | None, str]]) -> None:
    """Each link's title, target sheet if any, and description."""
    for title, sheet_name, description in links:
        area, _ = panel.add_row((title, LINK if sheet_name else LABEL), (description, LABEL))
        if sheet_name:
            panel.sheet.links.append((area, sheet_name))


def add_contents(panel: Panel, sheets: Sequence[tuple[str, str]]) -> None:
    """Adds each sheet's name and description."""
    panel.add_heading("The other sheets", "Click one to go there.")
    add_links(panel, [(sheet_name, sheet_name, description) for sheet_name, description in sheets])


def add_equation_box(panel: Panel, text: Cells, rows: int) -> None:
    """Uses the largest font size that leaves a margin for a longer equation."""
    sheet, span = panel.sheet, sum(panel.spans)
    width = sum(sheet.widths[panel.column : panel.column + span])
    height = sum(
        sheet.heights.get(panel.row + index, text_metrics.ROW_HEIGHT) for index in range(rows)
    )
    for size in (16, 14, 12, 11, 10, 9, 8):
        style = replace(ANSWER, size=size)
        lines = text_metrics.count_lines(f"{text.values.to_scalar()} 00000000", style, width)
        if text_metrics.compute_row_height(lines, style) <= height:
            break
    sheet.add_cells(text, panel.row, panel.column, style, span=span, rows=rows)
    panel.row += rows


def _compute_switch_widths(features: DesignMatrix) -> list[int]:
    longest = max(
        text_metrics.measure_cell_width(variable.short_name, LABEL)
        for variable in features.variables
    )
    return [min(140, max(110, longest)), 40]


def _add_switches(panel: Panel, features: DesignMatrix, switches: FeatureMask) -> None:
    panel.add_heading("Features", "Type 0 to leave one out.")
    names = Cells.from_column([variable.short_name for variable in features.variables])
    panel.add_row(names, (switches.cells, replace(NUMBER, align="center")))
    panel.row += 1
    panel.add_text("Yellow: yours to change", replace(INPUT, align="center", size=9, bold=False))


def list_lesson_links(has_sliders: bool, has_truth: bool) -> list[tuple[str, str]]:
    return [
        *[(manual_fit.SHEET_NAME, "Fit it by eye, with sliders.")] * has_sliders,
        *[(true_coefficients.SHEET_NAME, "The estimates beside the true weights.")] * has_truth,
        (descent_sheets.SHEET_NAME, "Gradient descent, at a rate that you type."),
    ]


def create_summary_sheet(
    book: Book,
    status_header: StatusHeader,
    warnings: VStack,
    features: DesignMatrix,
    switches: FeatureMask,
    terms: Sequence[str],
) -> tuple[Panel, Panel]:
    """Creates Summary with the feature mask. Returns panels for the fit and for a chart."""
    term = min(210, max(150, *(text_metrics.measure_cell_width(name, LABEL) for name in terms)))
    # The narrow column in the table is the gap between the blocks above it.
    widths = [16, *_compute_switch_widths(features), 14, term, 92, 92, 56, 66, 16, 76, 92, 56, 52]
    sheet = book.add_sheet(SHEET_NAME, [*widths, 1225 - sum(widths)])
    sheet.pages = 0
    top = status_header.add_to_sheet(sheet, book.title, [1, len(widths) - 1], warnings)
    _add_switches(Panel(sheet, top, 1, [1, 1]), features, switches)
    return Panel(sheet, top, 4, [1, 1, 3]), Panel(sheet, top, 10, [5])


def format_title(recipe: Recipe, dataset: Dataset) -> str:
    *features, y = (shorten_name(column.name) for column in dataset.columns)
    names = " and ".join(features) if len(features) < 3 else f"{len(features)} features"
    return sanitize_text(recipe.title or f"{y} against {names}", 200)
