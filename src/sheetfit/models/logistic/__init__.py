"""`sheetfit logistic`: classification that refits in the sheet."""

from sheetfit.book import Book
from sheetfit.dataset import load_design
from sheetfit.recipe import LogisticRecipe
from sheetfit.reports.about import add_about_sheet
from sheetfit.reports.summary import format_title

from . import tabs
from .classes_sheet import add_classes_sheet
from .model import LogisticModel
from .newton_sheet import add_newton_sheet
from .rows_sheet import add_rows_sheet
from .scores_sheet import add_boundaries_sheet, add_scores_sheet
from .solve_sheet import add_solve_sheet
from .solvers import add_tuning_and_solvers
from .steps_sheet import add_steps_sheet
from .summary_sheet import add_summary_sheet


def build(recipe: LogisticRecipe) -> Book:
    design = load_design(recipe, has_intercept=True)
    book = Book(format_title(recipe, design.dataset), tabs.SHEET_ORDER)
    model = LogisticModel(book, design, recipe)
    add_summary_sheet(book, model)
    model.predictions.add_sheet(book, model.status_header)
    add_scores_sheet(book, model)
    add_boundaries_sheet(book, model)
    add_classes_sheet(book, model)
    add_steps_sheet(book, model)
    add_rows_sheet(book, model)
    add_solve_sheet(book, model)
    add_newton_sheet(book, model)
    dataset = design.dataset
    if model.tuner:
        add_tuning_and_solvers(book, model.status_header, model.tuner)
        dataset = dataset.add_report_entries(model.tuner.tuning.note)
    add_about_sheet(book, model.status_header, model.rows, dataset, recipe)
    return book
