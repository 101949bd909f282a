"""`sheetfit linear`: multiple regression."""

from sheetfit.book import Book
from sheetfit.dataset import load_design
from sheetfit.recipe import LinearRecipe
from sheetfit.reports.about import add_about_sheet
from sheetfit.reports.correlations import add_correlations_sheet
from sheetfit.reports.summary import format_title
from sheetfit.reports.tuning_sheet import add_tuning_sheet

from . import tabs
from .diagnostics_sheet import add_diagnostics_sheet
from .model import LinearModel
from .rows_sheet import add_rows_sheet
from .summary_sheet import add_summary_sheet
from .view_sheet import add_view_sheet


def build(recipe: LinearRecipe) -> Book:
    design = load_design(recipe, has_intercept=not recipe.no_intercept)
    book = Book(format_title(recipe, design.dataset), tabs.SHEET_ORDER)
    model = LinearModel(book, design, recipe)
    add_summary_sheet(book, model)
    model.predictions.add_sheet(book, model.status_header)
    add_diagnostics_sheet(book, model)
    add_view_sheet(book, model)
    fit = model.fit
    add_correlations_sheet(
        book,
        tabs.CORRELATIONS,
        model.status_header,
        fit.features,
        fit.sums,
        [model.messages.y_label],
    )
    add_rows_sheet(book, model)
    model.descent.add_sheets(book, model.status_header, model.solve)
    if model.explore:
        model.explore.add_sheet(book, model.status_header, model.statistics.train.mse)
    dataset, penalized = design.dataset, model.penalized
    if model.truth:
        estimates = (
            (penalized.estimates, None)
            if penalized
            else (model.table.estimates, model.table.standard_errors)
        )
        model.truth.add_sheet(book, model.status_header, *estimates)
    if penalized:
        penalized.add_sheet(book, model.solve)
    if penalized and penalized.tuning:
        add_tuning_sheet(penalized.tuning, book, model.status_header, penalized.tuning.terms.names)
        dataset = dataset.add_report_entries(penalized.tuning.note)
    add_about_sheet(book, model.status_header, model.rows, dataset, recipe)
    return book
