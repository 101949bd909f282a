"""`sheetfit line`: the five steps of a regression computed step by step."""

from dataclasses import replace

from sheetfit.book import Book
from sheetfit.dataset import load_dataset
from sheetfit.recipe import LineRecipe
from sheetfit.reports.about import add_about_sheet
from sheetfit.reports.summary import format_title

from . import tabs
from .check_sheet import add_check_sheet
from .choose import choose_columns
from .grid_sheets import add_grid_sheets
from .model import LineModel
from .steps_sheet import add_steps_sheet
from .summary_sheet import add_summary_sheet
from .surface_sheet import add_surface_sheet


def build(recipe: LineRecipe) -> Book:
    requested_columns = [name for name in (recipe.x, recipe.y) if name is not None]
    dataset = load_dataset(recipe, requested_columns, lambda table: choose_columns(table, recipe))
    book = Book(format_title(recipe, dataset), tabs.SHEET_ORDER)
    model = LineModel(book, dataset, recipe)
    is_data_table = recipe.grid == "data-table"
    data_table_panel = add_summary_sheet(book, model, is_data_table)
    add_steps_sheet(book, model)
    add_grid_sheets(book, model, data_table_panel if is_data_table else None)
    add_surface_sheet(book, model)
    add_check_sheet(book, model)
    model.descent.add_sheets(book, model.status_header)
    if model.explore:
        model.explore.add_sheet(book, model.status_header, model.line.train.mse)
    if model.truth:
        model.truth.add_sheet(
            book, model.status_header, model.line.coefficients, model.line.standard_errors
        )
    add_about_sheet(
        book, model.status_header, model.rows, dataset, replace(recipe, x=dataset.columns[0].name)
    )
    return book
