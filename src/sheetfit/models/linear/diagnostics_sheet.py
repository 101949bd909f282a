"""The Diagnostics sheet: residual charts, influential rows and consistency checks."""

from dataclasses import replace

from sheetfit.book import Book, Panel
from sheetfit.book.number_formats import FOUR_DECIMALS
from sheetfit.book.styles import LABEL, NUMBER
from sheetfit.formula import IF, INDEX, Cells, Expr

from . import tabs
from .model import LinearModel

_CHART_ROW_COUNT = 14


def add_diagnostics_sheet(book: Book, model: LinearModel) -> None:
    charts = model.charts
    sheet = book.add_sheet(
        tabs.DIAGNOSTICS, [16, 78, 102, 104, 104, 16, 96, 96, 96, 100, 16, 196, 72, 72, 52]
    )
    top = model.status_header.add_to_sheet(sheet, "Can the fit be trusted?", [1, 13])
    for column, span, title, message, chart in (
        (1, 4, "Actual against predicted", Cells(charts.caption), charts.against_predicted),
        (
            6,
            4,
            "Residuals against fitted",
            "A curve calls for another term, and a funnel for a logarithm.",
            charts.residuals,
        ),
        (
            11,
            4,
            "Normal Q–Q" + ", without the penalty" * bool(model.penalized),
            "Points near the line mean that the intervals can be trusted.",
            charts.normal,
        ),
    ):
        panel = Panel(sheet, top, column, [span])
        panel.add_heading(title, message)
        panel.add_chart(chart, last_row=panel.row + _CHART_ROW_COUNT - 1)
    table_panel = Panel(sheet, panel.row, 1, [2, 1, 1, 2, 1, 2])
    _add_influential_rows(table_panel, model)
    table_panel.add_spacer()
    model.checks.add_table(
        replace(table_panel, spans=[5, 1, 1, 2]), "Do the rows and the results agree?"
    )


def _add_influential_rows(panel: Panel, model: LinearModel) -> None:
    fit, influence, rows = model.fit, model.influence, model.rows
    panel.add_heading(
        "The most influential rows" + ", without the penalty" * bool(model.penalized),
        "Leverage is how unusual a row's features are. Cook's distance is how far the fit would "
        "move without it; over 1 is large.",
    )
    panel.add_header_row(
        "Row of Data", "Actual", "Predicted", "Std. residual", "Leverage", "Cook's distance"
    )
    positions = influence.positions

    def mask_empty_rows(value: Expr, name: str | None = None) -> Cells:
        return Cells(IF(positions == "", "", value), name)

    panel.add_row(
        (
            mask_empty_rows(rows.format_row_label(positions), "influential_rows"),
            replace(LABEL, wrap=False, shrink=True),
        ),
        mask_empty_rows(INDEX(rows.variables[-1].values, positions)),
        mask_empty_rows(INDEX(fit.predictions, positions)),
        (mask_empty_rows(INDEX(influence.studentized, positions)), NUMBER.to_ratio_style(2)),
        (
            mask_empty_rows(INDEX(influence.leverage, positions)),
            NUMBER.replace_number_format(FOUR_DECIMALS),
        ),
        (
            mask_empty_rows(INDEX(influence.cooks, positions)),
            replace(NUMBER, bold=True).to_ratio_style(4),
        ),
    )
