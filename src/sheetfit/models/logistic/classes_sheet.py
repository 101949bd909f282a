"""With three or more classes, the coefficients of all of them side by side."""

from sheetfit.book import Book, Panel
from sheetfit.book.number_formats import P_VALUE
from sheetfit.book.styles import HEADER, LABEL, NUMBER, NUMBER_HEADER
from sheetfit.formula import Cells, HStack

from . import tabs
from .likelihood import split_by_class
from .model import LogisticModel


def add_classes_sheet(book: Book, model: LogisticModel) -> None:
    fit, tests, term_names = model.fit, model.inference.centered, model.fit.features.names
    if tests is None:
        return
    column_count = max(8, fit.setup.count)
    sheet = book.add_sheet(
        tabs.CLASSES, [16, 78, 172, *[min(116, 950 // column_count)] * column_count]
    )
    sheet.pages = 0
    panel = Panel(
        sheet,
        model.status_header.add_to_sheet(sheet, "Every class, side by side", [1, column_count + 1]),
        1,
        [2, column_count],
    )

    def to_class_columns(column: Cells, name: str) -> Cells:
        return HStack(
            [
                fit.guard.mask_value(class_column)
                for class_column in split_by_class(column, len(term_names))
            ],
            name,
        )

    for title, message, cells, style in (
        (
            "Coefficients",
            "A class's score is its column times the terms, and the highest score is called. "
            "Each row sums to zero.",
            fit.coefficients,
            NUMBER,
        ),
        ("Scaled coefficients", "The same in the units that the penalty sees.", fit.scaled, NUMBER),
        (
            "Standard errors",
            "Only without a penalty.",
            to_class_columns(tests.standard_errors, "standard_errors"),
            NUMBER,
        ),
        (
            "p-values",
            "Whether a class differs from the average class. Only without a penalty.",
            to_class_columns(tests.p, "p_values"),
            NUMBER.replace_number_format(P_VALUE),
        ),
    ):
        panel.add_heading(title, message, table_span=2 + fit.setup.count)
        sheet.add_cells("Term", panel.row, 1, HEADER, span=2)
        sheet.add_cells(Cells.from_row(fit.setup.names), panel.row, 3, NUMBER_HEADER)
        terms = Cells.from_column(term_names, "terms" if cells is fit.coefficients else None)
        sheet.add_cells(terms, panel.row + 1, 1, LABEL, span=2)
        sheet.add_cells(cells, panel.row + 1, 3, style)
        panel.row += len(term_names) + 1
        panel.add_spacer(10)
