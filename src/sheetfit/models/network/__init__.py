"""`sheetfit network`: a dense network, trained at build, whose forward pass is formulas."""

from sheetfit.book import Book
from sheetfit.dataset import load_design
from sheetfit.layout.matrix_sheet import MatrixSheet
from sheetfit.recipe import NetworkRecipe
from sheetfit.reports.about import add_about_sheet
from sheetfit.reports.summary import format_title

from . import tabs
from .back_test_sheet import add_back_test_sheet
from .calculation_sheets import add_forward_sheet, add_rows_sheet
from .model import NetworkModel
from .summary_sheet import add_summary_sheet
from .training_sheet import add_training_sheet
from .weights_sheet import add_weights_sheet


def build(recipe: NetworkRecipe) -> Book:
    design = load_design(recipe, has_intercept=True)
    book = Book(format_title(recipe, design.dataset), tabs.SHEET_ORDER)
    model = NetworkModel(book, design, recipe)
    add_summary_sheet(book, model)
    model.predictions.add_sheets(book, model.status_header)
    add_back_test_sheet(book, model)
    add_training_sheet(book, model)
    add_weights_sheet(book, model)
    add_rows_sheet(book, model)
    add_forward_sheet(book, model)
    model.baseline.add_to_sheet(
        MatrixSheet(
            book,
            tabs.SOLVE,
            "Least squares on the same terms, for comparison.",
            model.features.names,
        )
    )
    trained = model.trained
    training_note = (
        f"kept epoch {trained.best_epoch:,} of {recipe.epochs:,}, the best on "
        f"{trained.validation_rows:,} training rows that were set aside"
    )
    add_about_sheet(
        book,
        model.status_header,
        model.rows,
        design.dataset.add_report_entries(("Trained", training_note)),
        recipe,
    )
    return book
