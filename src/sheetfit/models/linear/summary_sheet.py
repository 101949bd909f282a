"""The Summary sheet: the equation, the switches, a chart, the coefficients and the statistics."""

from collections.abc import Sequence
from dataclasses import replace

from sheetfit.book import Book, Panel
from sheetfit.book.number_formats import FOUR_DECIMALS
from sheetfit.book.styles import CAPTION, HEADER, NOTE, NUMBER, NUMBER_HEADER
from sheetfit.formula import IF, Cells
from sheetfit.preprocessing import data_sheet, prediction_inputs
from sheetfit.reports import tuning_sheet
from sheetfit.reports.summary import (
    add_contents,
    add_equation_box,
    add_key_statistics,
    create_summary_sheet,
    list_lesson_links,
)

from . import tabs
from .model import LinearModel
from .penalty import ElasticNetFit
from .regression_tables import (
    INTERPRETATION_STYLE,
    VALUE_STYLE,
    add_regression_tables,
    build_interpretation_header,
)


def add_summary_sheet(book: Book, model: LinearModel) -> None:
    left, right = create_summary_sheet(
        book,
        model.status_header,
        model.warnings,
        model.fit.features,
        model.fit.switches,
        model.fit.features.names,
    )
    if model.penalized:
        _add_penalized_summary(left, model, model.penalized)
    else:
        _add_fit_summary(left, model)
    charts = model.charts
    title = "The fit" + ", and the band for new rows" * charts.has_band
    right.add_title(title if charts.curve else "Actual against predicted")
    right.add_text(Cells(charts.caption), CAPTION)
    right.add_chart(charts.curve or charts.against_predicted, last_row=left.row - 1)
    if model.penalized:
        right.row = _add_comparison_tables(left, model, model.penalized)
        _add_unpenalized_sheet(book, model, left.sheet.widths[left.column :])
    else:
        right.row = add_regression_tables(left, model)
    _add_contents(replace(right, spans=[2, 3]), model)


def _add_key_statistics(panel: Panel, model: LinearModel, method: str) -> None:
    primary_fit, scores = model.primary_fit, model.penalized or model.statistics
    panel.add_heading("The fitted model", f"{method}, and it refits.")
    add_equation_box(panel, model.messages.equation, rows=6)
    r_squared_note = "share of the variation explained"
    if not primary_fit.features.has_intercept:
        r_squared_note = "uncentred, as there is no intercept"
    elif primary_fit.y.is_logged:
        r_squared_note = "share explained, of the logarithm"
    add_key_statistics(
        panel,
        model.rows,
        primary_fit.guard,
        scores.r_squared,
        scores.train,
        scores.test,
        r_squared_note,
    )


def _add_fit_summary(panel: Panel, model: LinearModel) -> None:
    _add_key_statistics(panel, model, "Least squares. Edit Data or a switch")
    _add_adjusted_r_squared_and_level(panel, model)


def _add_adjusted_r_squared_and_level(panel: Panel, model: LinearModel) -> None:
    statistics = model.statistics
    adjusted = (statistics.adjusted, NUMBER.replace_number_format(FOUR_DECIMALS))
    panel.add_row("Adjusted R²", adjusted, ("R², less a charge for each term", NOTE))
    panel.add_row(
        "Confidence level",
        (statistics.level, NUMBER.replace_number_format("0.0##%")),
        ("for every interval and band", NOTE),
    )
    panel.add_spacer()


def _add_penalized_summary(panel: Panel, model: LinearModel, penalized: ElasticNetFit) -> None:
    _add_key_statistics(panel, model, "With a penalty. Edit Data or a yellow cell")
    panel.add_row("Penalty alpha", penalized.alpha, ("larger shrinks the weights more", NOTE))
    panel.add_row("L1 ratio", penalized.ratio, ("0 is ridge, and 1 is lasso", NOTE))
    panel.add_spacer()


def _add_comparison_tables(left: Panel, model: LinearModel, penalized: ElasticNetFit) -> int:
    """Returns the row at which the narrower table starts."""
    table, statistics = model.table, model.statistics
    table_panel = replace(left, spans=[1, 1, 1, 2, 3, 3])
    table_panel.add_heading(
        "Coefficients",
        "The penalty pulls the scaled ones towards 0. A penalised fit has no standard errors or "
        "p-values.",
    )
    numeric_headers = ("Penalised", "Unpenalised", "Scaled, penalised", "Scaled, unpenalised")
    table_panel.add_row(
        ("Term", HEADER),
        *((header, NUMBER_HEADER) for header in numeric_headers),
        build_interpretation_header(model),
    )
    mask_unpenalized = model.fit.guard.mask_value
    *_, interpretations = table_panel.add_row(
        Cells(table.terms.values, "terms"),
        (penalized.estimates, replace(VALUE_STYLE, bold=True)),
        (mask_unpenalized(table.estimates), VALUE_STYLE),
        (penalized.guard.mask_value(penalized.scaled[table.reported_terms, 0]), VALUE_STYLE),
        (mask_unpenalized(model.moments.scaled[table.reported_terms, 0]), VALUE_STYLE),
        (model.messages.interpretations, INTERPRETATION_STYLE),
    )
    table_panel.sheet.fit_row_heights(
        model.messages.longest[table.reported_terms, 0].values, interpretations, NOTE, span=3
    )
    left.row, left.spans = table_panel.row + 1, [1, 2, 2]
    left.add_heading(
        "Errors, in original units", "A penalty pays if it lowers the error on the test rows."
    )
    left.add_header_row("Measure", "Penalised", "Unpenalised")
    for split_name, penalized_metrics, unpenalized_metrics in (
        ("Training", penalized.train, statistics.train),
        ("Test", penalized.test, statistics.test),
    ):
        left.add_row(
            f"{split_name} MSE", penalized_metrics.mse, mask_unpenalized(unpenalized_metrics.mse)
        )
        left.add_row(
            f"{split_name} RMSE", penalized_metrics.rmse, mask_unpenalized(unpenalized_metrics.rmse)
        )
        left.add_row(
            f"{split_name} MAE", penalized_metrics.mae, mask_unpenalized(unpenalized_metrics.mae)
        )
    return table_panel.row + 1


def _add_unpenalized_sheet(book: Book, model: LinearModel, widths: Sequence[int]) -> None:
    sheet = book.add_sheet(tabs.UNPENALISED, [16, *widths])
    sheet.pages = 0
    panel = Panel(
        sheet,
        model.status_header.add_to_sheet(
            sheet, "The same model without the penalty", [1, len(widths) - 1]
        ),
        1,
        [1, 1, 3],
    )
    no_fit_message = "There are more terms than rows, so it does not exist."
    panel.add_heading(
        "Least squares",
        Cells(
            IF(
                model.fit.guard.is_valid,
                "For comparison.",
                IF(model.fit.switches.guard.is_valid, no_fit_message, ""),
            )
        ),
    )
    panel.add_row(
        "R²",
        (model.statistics.r_squared, NUMBER.replace_number_format(FOUR_DECIMALS)),
        ("on the training rows", NOTE),
    )
    _add_adjusted_r_squared_and_level(panel, model)
    add_regression_tables(panel, model)


def _add_contents(panel: Panel, model: LinearModel) -> None:
    view_links = [(tabs.PLANE, "The rows and the fit, in a view that turns.")] * bool(
        model.charts.view
    )
    sheets = [
        (data_sheet.SHEET_NAME, "Edit rows, add them, or mark them test or skip."),
        (
            prediction_inputs.SHEET_NAME,
            "New cases" + ("." if model.penalized else ", with prediction intervals."),
        ),
        *[(tuning_sheet.SHEET_NAME, "How the penalty was chosen.")]
        * bool(model.penalized and model.penalized.tuning),
        *[(tabs.UNPENALISED, "Least squares, with its statistics.")] * bool(model.penalized),
        (tabs.DIAGNOSTICS, "Residuals, and the most influential rows."),
        *view_links,
        (tabs.CORRELATIONS, "How the columns move together."),
        (tabs.ROWS, "Scaled terms, prediction and error², row by row."),
    ]
    add_contents(panel, sheets + list_lesson_links(bool(model.explore), bool(model.truth)))
