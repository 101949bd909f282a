"""The Solve sheet: the fitted terms, the penalty matrix and the coefficient transform."""

from sheetfit.book import Book
from sheetfit.layout.matrix_sheet import MatrixSheet

from . import tabs
from .model import LogisticModel


def add_solve_sheet(book: Book, model: LogisticModel) -> None:
    fit, setup, terms = model.fit, model.fit.setup, model.fit.features.names
    sheet = MatrixSheet(
        book,
        tabs.SOLVE,
        "Which terms are fitted, their penalty, and the way back to original units.",
        terms,
    )
    sheet.add_table(
        "Ones",
        "For summing over the classes.",
        setup.names,
        {"One": setup.observed.ones},
    )
    setup.solved.add_to_sheet(sheet)
    sheet.add_columns(
        "The terms",
        "A penalty sees (value − centre) ÷ unit, and keeps redundant terms.",
        {"Fitted": fit.free, **setup.sizes.columns},
    )
    fit.units.add_matrices(sheet)
    sheet.add_matrix(
        "The penalty's shape",
        "Weights × this × weights is the sum of the squared scaled slopes.",
        setup.shape,
    )
    sheet.add_matrix(
        "To original units, with no penalty",
        "A dropped term hands its share on to the others.",
        fit.unpenalized,
    )
    sheet.add_matrix(
        "To original units", "That, or with a penalty the terms multiplied out.", fit.to_original
    )
    reference_class, *other_classes = (setup.names[level - 1] for level in setup.observed.order)
    classes = setup.names if setup.count > 2 else other_classes
    sheet.add_grid(
        f"Weights against {reference_class}",
        "From the sheet Newton.",
        terms,
        other_classes,
        fit.against_reference,
    )
    sheet.add_grid(
        "Centring",
        "With three or more classes, each term's weights are made to sum to zero.",
        other_classes,
        classes,
        fit.contrast_matrix,
    )
    sheet.add_grid("The weights", "On the scaled terms of Rows.", terms, classes, fit.weights)
    if setup.count == 2:
        sheet.add_columns(
            "The coefficients",
            "In original units, and in the penalty's.",
            {"Original": fit.coefficients, "Scaled": fit.scaled},
        )
