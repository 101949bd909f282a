"""Reads the column of classes that a classifier predicts."""

from dataclasses import replace

import numpy as np

from sheetfit.errors import SheetfitError, format_list, quote_text
from sheetfit.readers.table import Table
from sheetfit.recipe import Recipe

from .booleans import get_truth_value
from .categories import read_categories
from .columns import Column

MAX_CLASS_COUNT = 10


def read_classes(table: Table, position: int, recipe: Recipe) -> Column:
    column = read_categories(table, position, recipe)
    assert column.categories is not None
    names, name = column.categories.level_names, quote_text(column.name)
    if len(names) < 2:
        content = f"only the class {quote_text(names[0])}" if names else "no values"
        raise SheetfitError(f"Column {name} has {content}. Name a column with two or more classes.")
    if len(names) > MAX_CLASS_COUNT:
        hint = "For amounts use sheetfit linear." if position in table.quantities else "Merge some."
        raise SheetfitError(
            f"Column {name} has {len(names):,} different values, and the limit is "
            f"{MAX_CLASS_COUNT} "
            f"classes. {hint}"
        )
    counts = np.bincount(column.numbers[np.isfinite(column.numbers)].astype(int))
    class_summaries = (
        f"{quote_text(label, 40)} ({count:,})" for label, count in zip(names, counts, strict=True)
    )
    return replace(column, description=f"classes: {', '.join(class_summaries)}")


def find_positive_class(column: Column, label: str | None) -> int:
    """The index of the class `label`; by default, of the last class."""
    assert column.categories is not None
    names = column.categories.level_names
    if label is None:
        return len(names) - 1
    if len(names) > 2:
        raise SheetfitError(
            f"--positive is for two classes, and {quote_text(column.name)} has "
            f"{len(names)}. Leave it "
            "out."
        )

    def normalize_label(text: str) -> object:
        text = " ".join(text.casefold().split()).removesuffix(".0")
        return text if (truth_value := get_truth_value(text)) is None else truth_value

    if label in names:
        return names.index(label)
    keys = list(map(normalize_label, names))
    if keys.count(normalize_label(label)) != 1:
        raise SheetfitError(
            f"Column {quote_text(column.name)} has no class {quote_text(label)} to take "
            "as positive.",
            f"--positive must be {format_list(names, 'or')}, not {quote_text(label)}.",
        )
    return keys.index(normalize_label(label))
