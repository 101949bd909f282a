"""The back-test, row by row."""

from dataclasses import replace

from sheetfit.book import Book, Panel
from sheetfit.book.number_formats import choose_date_format, choose_format
from sheetfit.book.styles import DESCRIPTION_STYLE, HEADER, HEADING, LABEL, NUMBER, NUMBER_HEADER

from . import tabs
from .error_table import add_error_table, describe_coverage
from .model import NetworkModel


def add_back_test_sheet(book: Book, model: NetworkModel) -> None:
    back_test = model.test
    widths = [16, 88, 62, 118, *[98] * 4, 24, 150, *[94] * 4]
    sheet = book.add_sheet(tabs.BACK_TEST, widths)
    sheet.pages, sheet.landscape = 0, False
    top = model.status_header.add_to_sheet(sheet, "Actual and predicted, row by row", [1, 12])
    sheet.frozen_rows = top + 3
    left, right = Panel(sheet, top, 1, [1] * 7), Panel(sheet, top, 9, [1] * 5)
    left.add_heading("The rows", describe_coverage(model))
    right.add_heading("Their errors", "The network beside a linear fit.")
    add_error_table(right, model.live, again=model.weights.guard if back_test.is_complete else None)
    if not back_test.is_complete:
        right.add_row("R²", (model.live.r_squared, NUMBER.to_ratio_style(4)))
    right.row += 1
    label_style = replace(LABEL, rule_below=None, wrap=False, shrink=True)
    number_style = replace(NUMBER, rule_below=None).replace_adaptive_format(
        choose_format(back_test.actual.values)
    )
    dates = (
        []
        if back_test.dates is None
        else [
            (
                back_test.dates,
                number_style.replace_number_format(choose_date_format(back_test.dates.values)),
            )
        ]
    )
    if not dates:
        left.spans = [2, 1, 1, 1, 1, 1]
    left.add_row(
        ("Row of Data", HEADER),
        ("Use", HEADER),
        *(
            (header, NUMBER_HEADER)
            for header in (
                *["Date"] * len(dates),
                "Actual",
                "Network",
                "Its residual",
                "Linear fit",
            )
        ),
    )
    left.add_row(
        (back_test.rows, label_style),
        (back_test.uses, label_style),
        *dates,
        (back_test.actual, number_style),
        (back_test.predictions, replace(number_style, bold=True)),
        (back_test.errors, number_style),
        (back_test.linear, number_style),
    )
    # A heading would make a row of the table beside it taller.
    right.add_text("Actual against predicted", replace(HEADING, wrap=False))
    right.add_text(
        "Test rows far from the line show what the network has not learned.", DESCRIPTION_STYLE
    )
    right.add_chart(model.charts.against_predicted, last_row=right.row + 13)
