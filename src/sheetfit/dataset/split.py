"""Assigns each row to a split: train, test or skip."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sheetfit.errors import SheetfitError, format_list, quote_text
from sheetfit.readers.cells import Cell, normalize_text, to_text
from sheetfit.readers.names import find_name, normalize_name
from sheetfit.readers.table import Table
from sheetfit.recipe import FeaturesRecipe, Recipe

from .columns import Column, find_complete_rows
from .time_order import TimeOrder

SPLIT = "split"
SPLITS = ("train", "test", "skip")

_CODES = {"": 0} | {word: code for code, word in enumerate(SPLITS)}


def find_split_position(table: Table, recipe: Recipe) -> int | None:
    """The column of --split, or else one that is named split and has a value in SPLITS."""
    if recipe.reads_saved_data:
        return find_name(SPLIT, table.headers)
    if recipe.split is not None:
        return find_name(recipe.split, table.headers)
    is_dropped = isinstance(recipe, FeaturesRecipe) and SPLIT in map(normalize_name, recipe.drop)
    for column_index, header in enumerate(table.headers):
        # Ignoring a column with one mistyped value would silently train on its test rows.
        if normalize_name(header) == SPLIT:
            tokens = {normalize_text(to_text(cell)) for cell in set(table.columns[column_index])}
            informative = set(SPLITS[1:] if is_dropped else SPLITS)
            return column_index if tokens <= _CODES.keys() or tokens & informative else None
    return None


def read_splits(table: Table, recipe: Recipe) -> NDArray[np.intp] | None:
    """Each row's index in SPLITS, or None if the table has no split column."""
    if (column_index := find_split_position(table, recipe)) is None:
        return None
    cells = table.columns[column_index]
    codes = {cell: _CODES.get(normalize_text(to_text(cell))) for cell in dict.fromkeys(cells)}
    unknown = [cell for cell, code in codes.items() if code is None]
    if recipe.reads_saved_data:
        # The workbook leaves such a row out, and so will the new one.
        codes |= dict.fromkeys(unknown, _CODES["skip"])
    elif unknown:
        raise SheetfitError(
            f"Column {quote_text(table.headers[column_index])} must say train, test or skip: "
            f"row {table.row_numbers[cells.index(unknown[0])]} has "
            f"{quote_text(to_text(unknown[0]))}."
        )
    return np.array([codes[cell] for cell in cells], dtype=np.intp)


def find_nonstandard_splits(cells: Sequence[Cell]) -> dict[int, str | None]:
    """By row index, the values not in SPLITS: None for an empty cell."""
    nonstandard = {cell for cell in set(cells) if normalize_text(to_text(cell)) not in SPLITS}
    return {index: to_text(cell) or None for index, cell in enumerate(cells) if cell in nonstandard}


def hold_out(
    splits: NDArray[np.intp],
    columns: Sequence[Column],
    time_order: TimeOrder | None,
    recipe: Recipe,
) -> str:
    """Marks the --test fraction of the complete rows as test, and describes the method."""
    if (splits == _CODES["test"]).any():
        raise SheetfitError("Its split column already marks test rows.", "Leave out --test.")
    rows = np.flatnonzero(find_complete_rows(columns) & (splits == _CODES["train"]))
    count = min(len(rows), max(1, round(recipe.test * len(rows))))
    if time_order:
        order = np.argsort(time_order.ranks[rows], kind="stable")[::-1]
        method = f"the latest by {format_list(time_order.column_names)}"
    else:
        order = np.random.default_rng(recipe.seed).permutation(len(rows))
        method = f"drawn with seed {recipe.seed}"
        if columns[-1].categories:
            order, method = (
                reorder_stratified(order, columns[-1].numbers[rows]),
                f"{method} from each class in proportion",
            )
    splits[rows[order[:count]]] = _CODES["test"]
    return f"{count:,} held out, {method}"


def reorder_stratified(order: NDArray[np.intp], classes: NDArray[np.float64]) -> NDArray[np.intp]:
    """Reorders rows so that every prefix is stratified, with one row of each class at the end."""
    sort_keys = np.empty(len(order))
    for label in np.unique(classes):
        is_member = classes[order] == label
        count = is_member.sum()
        sort_keys[is_member] = [*(np.arange(count - 1) + 0.5) / count, 2]
    return order[np.argsort(sort_keys, kind="stable")]
