"""The public Python API. NumPy and XlsxWriter are imported lazily."""

import os
from collections.abc import Callable, Mapping
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sheetfit.decisions import Decision
from sheetfit.errors import SheetfitError
from sheetfit.recipe import (
    REFRESH_OPTIONS,
    Frame,
    LinearRecipe,
    LineRecipe,
    LogisticRecipe,
    NetworkRecipe,
    Recipe,
)

if TYPE_CHECKING:
    from sheetfit.book import Book


# These are lists even where they have one item, as with one term and no intercept.
_LISTS = {"terms", "coefficients", "standard_errors", "p_values", "vif", "feature_switches"}


class Workbook:
    """A model, ready to save. `book["coefficients"]` gives what a named range will show."""

    def __init__(self, recipe: Recipe) -> None:
        self._sources = [recipe.path] if recipe.path else []
        # After `refresh`, a message for each discarded change.
        self.not_carried: list[str] = []
        self._book: Book = import_module(f"sheetfit.models.{recipe.model}").build(recipe)

    @property
    def names(self) -> list[str]:
        return sorted(self._book.names)

    @property
    def report(self) -> list[tuple[str, str]]:
        """What was read and how it was understood, as topics and sentences."""
        topics, notes = (
            self._book.names[name].values.to_list() for name in ("read_topics", "read_notes")
        )
        return [(str(topic), str(note)) for topic, note in zip(topics, notes, strict=True)]

    @property
    def decisions(self) -> list[Decision]:
        """Each automatic decision about a row, column, level or value, and how to undo it."""
        return list(self._book.decisions)

    def __getitem__(self, name: str) -> Any:
        """A value for one cell, a list for a row or column, and a list of rows for a grid."""
        values = self._book.names[name].values
        items = [None if item == "" else item for item in values.to_list()]
        height, width = values.shape
        if height > 1 and width > 1:
            return [items[start : start + width] for start in range(0, len(items), width)]
        return items if len(items) > 1 or name in _LISTS else items[0]

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        force: bool = False,
        progress: Callable[[float], None] | None = None,
    ) -> Path:
        """Write the .xlsx file. Only `force` replaces a file that someone has edited.

        `progress` is told from time to time what share has been written.
        """
        from sheetfit.xlsx import save

        save(self._book, Path(path), force, self._sources, progress)
        return Path(path)


def _create_entry_point[**P](recipe: Callable[P, Recipe], summary: str) -> Callable[P, Workbook]:
    @wraps(recipe, assigned=(), updated=())
    def fit(*data: P.args, **options: P.kwargs) -> Workbook:
        return Workbook(recipe(*data, **options))

    fit.__doc__ = summary
    return fit


line = _create_entry_point(
    LineRecipe, "Fit a straight line, in the five steps that an analyst takes."
)
linear = _create_entry_point(LinearRecipe, "Fit a multiple regression.")
logistic = _create_entry_point(
    LogisticRecipe, "Fit a logistic regression, for two or more classes."
)
network = _create_entry_point(
    NetworkRecipe, "Train a small dense network, whose forward pass is formulas."
)


def refresh(
    book: str | os.PathLike[str],
    *,
    data: str | os.PathLike[str] | Mapping[str, Any] | Frame | None = None,
    **options: Any,
) -> Workbook:
    """Build a workbook again, keeping its inputs and, unless `data` replaces them, its rows."""
    from sheetfit.rebuild import RebuildRequest, list_discarded_changes

    if unknown_options := options.keys() - REFRESH_OPTIONS:
        raise TypeError(f"refresh() got an unexpected keyword argument {min(unknown_options)!r}")
    request = RebuildRequest(Path(book), data, options)
    try:
        workbook = Workbook(request.recipe)
    except SheetfitError as error:
        raise request.replace_unusable_hints(error) from error
    workbook._sources.append(Path(book))
    workbook.not_carried = list_discarded_changes(request, workbook._book)
    return workbook
