"""The Summary sheet: the network compared with the linear baseline."""

from sheetfit.book import Book, Panel
from sheetfit.book.styles import NOTE, NUMBER
from sheetfit.preprocessing import data_sheet, prediction_inputs
from sheetfit.reports import summary
from sheetfit.reports.summary import add_contents, add_equation_box, add_legend, add_row_counts

from . import tabs
from .error_table import AT_BUILD, add_error_table, describe_coverage
from .model import NetworkModel


def add_summary_sheet(book: Book, model: NetworkModel) -> None:
    sheet = book.add_sheet(summary.SHEET_NAME, [16, 78, 82, 116, 102, 106, 96, 24, 604])
    top = model.status_header.add_to_sheet(sheet, book.title, [1, 7], model.warnings)
    left, right = Panel(sheet, top, 1, [2, 1, 1, 1, 1]), Panel(sheet, top, 8, [1])
    sizes = ", ".join(map(str, model.recipe.layers))
    left.add_heading(
        "Did the network earn its size?",
        f"Hidden layers of {sizes} units, trained at build. Edit a weight or a case, and it "
        "predicts anew.",
    )
    add_equation_box(left, model.comparison_message, rows=4)
    left.add_title("Errors on all the rows" + AT_BUILD * (not model.test.is_complete))
    add_error_table(left, model.measures)
    left.add_row(
        "R²",
        (model.measures.r_squared, NUMBER.to_ratio_style(4)),
        ("the share of the variation that it explains", NOTE),
    )
    left.spans = [2, 1, 3]
    add_row_counts(left, model.rows)
    left.add_spacer(8)
    add_legend(left)
    charts = model.charts
    right.add_heading(
        "Actual and predicted, in time order" if charts.in_time else "Actual against predicted",
        describe_coverage(model),
    )
    right.add_chart(charts.in_time or charts.against_predicted, last_row=left.row - 1)
    left.spans = [2, 4]
    sheets = (
        (data_sheet.SHEET_NAME, "Edit rows or add them, then refresh to train again."),
        (prediction_inputs.SHEET_NAME, "New cases."),
        (tabs.TRACE, "One case, layer by layer."),
        (tabs.BACK_TEST, "Actual and predicted, row by row."),
        (tabs.TRAINING, "The layers, and how the loss fell."),
        (tabs.WEIGHTS, "Every weight, yours to change."),
    )
    add_contents(left, sheets)
