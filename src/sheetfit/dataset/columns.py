"""Turns a column of raw cells into numbers: as numbers, as dates, or as two categories."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sheetfit.decisions import Decision, DecisionKind
from sheetfit.errors import SheetfitError, quote_text
from sheetfit.readers.cells import (
    Cell,
    MissingValueMarkers,
    find_symbol_levels,
    normalize_text,
    to_text,
)
from sheetfit.readers.date_column import read_dates
from sheetfit.readers.errors import AmbiguousColumnError
from sheetfit.readers.number_column import read_numbers
from sheetfit.readers.numbers import parse_number
from sheetfit.readers.table import Table
from sheetfit.recipe import Recipe

from .booleans import get_truth_value
from .levels import encode_levels
from .sentinels import find_sentinels

_NON_NUMERIC_CHARACTER = re.compile(r"[^0-9eE+.\n-]")
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?([1-9]\d{0,2}\.\d{3}|\d*)")
_MAX_BINARY_VARIANT_COUNT = 50


@dataclass(frozen=True)
class Categories:
    # Each value as Data holds it.
    labels: Sequence[str | float]
    # The level of each label. Rare ones share a level, and level 0 is the reference.
    levels: Sequence[int]
    level_names: Sequence[str]
    # Whether text typed in the workbook must match a label's case too.
    is_case_sensitive: bool = False


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    # NaN where the value is missing or unreadable. A date is its serial date.
    numbers: NDArray[np.float64]
    description: str = "numbers"
    is_date: bool = False
    # Whether two labels were encoded as 0 and 1; `description` gives the mapping.
    is_coded: bool = False
    # The text of the cells that could not be parsed, by row index.
    unreadable: Mapping[int, str] = field(default_factory=dict)
    # With categories, each number is an index into `categories.labels`.
    categories: Categories | None = None
    # Whether the model takes the logarithm. The numbers stay as they were read.
    is_logged: bool = False
    # Whether digits were read as categories automatically.
    is_code: bool = False
    decisions: Sequence[Decision] = ()


def find_complete_rows(columns: Sequence[Column]) -> NDArray[np.bool_]:
    return np.asarray(np.isfinite(np.stack([column.numbers for column in columns])).all(axis=0))


def read_column(table: Table, column_index: int, recipe: Recipe) -> Column:
    if column_index not in table.column_cache:
        column = parse_column(table, column_index, recipe)
        # On Data, a number is what the analyst typed.
        if not (column.is_date or column.is_coded or recipe.reads_saved_data):
            column = _mask_sentinels(column, table)
        table.column_cache[column_index] = column
    cached: Column = table.column_cache[column_index]
    return cached


def parse_column(table: Table, column_index: int, recipe: Recipe) -> Column:
    name, cells = table.headers[column_index], table.columns[column_index]
    missing, is_date = MissingValueMarkers(recipe.missing), table.holds_dates(column_index)
    if not is_date and (bare_numbers := _parse_bare_numbers(cells, recipe.decimal)) is not None:
        return Column(name, _mask_missing(missing, bare_numbers))

    distinct = list(dict.fromkeys(cells))
    present_cells = [cell for cell in distinct if cell not in missing]
    if not is_date and (binary := _read_binary_column(present_cells, table, column_index, recipe)):
        return binary
    if not present_cells and len(symbols := find_symbol_levels(distinct)) > 1:
        present_cells = [cell for cell in distinct if to_text(cell) in symbols]
    try:
        values, description = (
            read_dates(present_cells, recipe.date_order)
            if is_date
            else read_numbers(present_cells, table, recipe.decimal)
        )
    except AmbiguousColumnError as error:
        locations = " and ".join(table.describe_cell(column_index, cell) for cell in error.examples)
        raise SheetfitError(
            f"Column {quote_text(name)} {error.problem}: {locations}. {error.hint}"
        ) from None
    numbers = np.array([values.get(cell, np.nan) for cell in cells], dtype=float)
    unparsed = {cell for cell in present_cells if not abs(values.get(cell, np.inf)) < np.inf}
    unreadable = {index: to_text(cell) for index, cell in enumerate(cells) if cell in unparsed}
    return Column(
        name, _mask_missing(missing, numbers), description, is_date, unreadable=unreadable
    )


def is_usable(column: Column) -> bool:
    readable_count = np.isfinite(column.numbers).sum()
    return bool(readable_count and len(column.unreadable) <= max(1, readable_count / 3))


def require_usable(
    column: Column, table: Table, column_index: int, category_hint: str = ""
) -> None:
    """`category_hint` is the error hint for use if the column holds categories."""
    readable_count, name = int(np.isfinite(column.numbers).sum()), quote_text(column.name)
    if not (readable_count or column.unreadable):
        hint = " If it holds formulas, open the workbook and save it." * (table.separator is None)
        raise SheetfitError(f"Column {name} is empty.{hint}")
    if not is_usable(column):
        example = table.columns[column_index][min(column.unreadable)]
        suggestion = f"If that marks a missing value, add --missing {quote_text(to_text(example))}."
        hints = [suggestion, category_hint]
        if not readable_count:
            hints = [category_hint or "Use a column of numbers, dates or two categories."]
        raise SheetfitError(
            f"Column {name} is not {'dates' if column.is_date else 'numbers'}: "
            f"{table.describe_cell(column_index, example)}.",
            *hints,
        )


def _parse_bare_numbers(cells: Sequence[Cell], decimal: str | None) -> NDArray[np.float64] | None:
    """The fast path for a column of typed numbers or of bare ones such as -12.5."""
    types = set(map(type, cells))
    if types != {float}:
        texts: Sequence[Any] = cells if types == {str} else [c for c in cells if type(c) is str]
        joined = "\n".join(texts)
        if _NON_NUMERIC_CHARACTER.search(joined):
            return None
        if "." in joined and (
            decimal == "comma" or all(map(_THOUSANDS_OR_DECIMAL.fullmatch, texts))
        ):
            return None
        if "" in texts:
            cells = [cell if cell != "" else np.nan for cell in cells]
    try:
        numbers = np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:
        return None
    return None if np.isinf(numbers).any() else numbers


def _mask_missing(
    missing: MissingValueMarkers, numbers: NDArray[np.float64]
) -> NDArray[np.float64]:
    is_missing = np.isinf(numbers)
    for marker in missing.numbers:
        # A frame of 32-bit floats holds only the first seven digits of the marker.
        is_missing |= (numbers == marker) | (numbers == float(np.float32(marker)))
    return np.where(is_missing, np.nan, numbers)


def _mask_sentinels(column: Column, table: Table) -> Column:
    if not (sentinels := find_sentinels(column.numbers)):
        return column
    is_sentinel = np.isin(column.numbers, sentinels)
    source_rows = tuple(table.row_numbers[index] for index in np.flatnonzero(is_sentinel).tolist())
    values = " and ".join(f"{value:.9g}" for value in sentinels)
    decision = Decision(
        DecisionKind.MISSING_VALUES,
        column.name,
        f"{values} in {len(source_rows):,} rows, far from all other values",
        f"If it is real, type it back in {table.format_data_rows(source_rows)}.",
        source_rows,
    )
    return replace(
        column, numbers=np.where(is_sentinel, np.nan, column.numbers), decisions=[decision]
    )


def _read_binary_column(
    present_cells: Sequence[Cell], table: Table, column_index: int, recipe: Recipe
) -> Column | None:
    """Two levels as 0 and 1. `present_cells` are the distinct cells that are not missing."""
    if len(present_cells) > _MAX_BINARY_VARIANT_COUNT:
        return None
    if present_cells and all(parse_number(normalize_text(to_text(cell))) for cell in present_cells):
        return None
    cells = table.columns[column_index]
    counts = Counter(cells)
    # Beside a single other label, None and * are levels and not missing values.
    symbols = {"none", *find_symbol_levels(counts)} - set(map(normalize_text, recipe.missing))
    markers = [cell for cell in counts if normalize_text(to_text(cell)) in symbols]
    levels = encode_levels(
        {cell: counts[cell] for cell in present_cells}, table, column_index, recipe
    )
    if len(levels.names) < 2 and markers:
        level_counts = {cell: counts[cell] for cell in [*present_cells, *markers]}
        levels = encode_levels(level_counts, table, column_index, recipe)
    truth_values = [get_truth_value(name) for name in levels.names]
    if truth_values in ([0], [1], [0, 1]):
        codes = truth_values
    elif len(levels.names) == 2 and not any(map(parse_number, levels.names)):
        codes = [0, 1]
    else:
        return None
    values = {cell: codes[level] for cell, level in levels.codes.items()}
    pairs = zip(levels.names, codes, strict=True)
    return Column(
        table.headers[column_index],
        np.array([values.get(cell, np.nan) for cell in cells], dtype=float),
        ", ".join(f"{quote_text(name, 30)} = {code}" for name, code in pairs),
        is_coded=True,
        decisions=levels.decisions,
    )
