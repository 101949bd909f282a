"""Reads a column as categories, and pools the rare ones."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sheetfit.decisions import Decision, DecisionKind
from sheetfit.errors import format_list, quote_text
from sheetfit.readers.cells import Cell, MissingValueMarkers, find_symbol_levels, to_text
from sheetfit.readers.names import deduplicate_names
from sheetfit.readers.table import Table
from sheetfit.recipe import Recipe

from .columns import Categories, Column
from .levels import encode_levels

_MAX_LEVEL_COUNT = 30
_MAX_UNPOOLED_COUNT = 5
# Numbers that every application converts to the same text.
_PORTABLE_NUMBER = re.compile(r"-?(0|[1-9]\d{0,4})(\.\d{1,4})?|[1-9]\d{0,8}")
_SHORT_CODE = re.compile(r"[A-Z]{2,5}")


def read_categories(table: Table, column_index: int, recipe: Recipe) -> Column:
    name, cells = table.headers[column_index], table.columns[column_index]
    counts = Counter(cells)
    missing, user_markers = (
        MissingValueMarkers(recipe.missing),
        {marker.casefold() for marker in recipe.missing},
    )
    level_markers = {"none", "nil"} | ({"na"} if _is_na_level(table, counts) else set())
    level_markers |= find_symbol_levels(counts)
    if recipe.saved_state:
        level_markers |= {text.casefold() for text in recipe.saved_state.categories.get(name, ())}
    level_markers -= user_markers
    level_counts = {
        c: n
        for c, n in counts.items()
        if c not in missing or to_text(c).casefold() in level_markers
    }
    levels = encode_levels(level_counts, table, column_index, recipe)
    labels = _to_labels(levels.names)
    numbers = np.array([levels.codes.get(cell, np.nan) for cell in cells], dtype=float)
    categories = Categories(
        labels, range(len(labels)), list(map(to_text, labels)), levels.is_case_sensitive
    )
    return Column(
        name,
        numbers,
        _describe_categories(categories),
        categories=categories,
        decisions=levels.decisions,
    )


def _to_labels(names: Sequence[str]) -> list[str | float]:
    """Numbers, unless that would lose a digit that matters, as in 3.10 beside 3.9."""
    if not all(map(_PORTABLE_NUMBER.fullmatch, names)):
        return list(names)
    numbers: list[str | float] = [float(name) for name in names]
    fractions = [fraction for name in names if (fraction := name.partition(".")[2]).strip("0")]
    has_uniform_padding = len(set(map(len, fractions))) == 1
    is_lossless = has_uniform_padding or not any(fraction.endswith("0") for fraction in fractions)
    return numbers if is_lossless and len(set(numbers)) == len(names) else list(names)


def drop_unused_levels(column: Column, row_mask: NDArray[np.bool_]) -> Column:
    """Drops the levels absent from `row_mask`. Their text is kept in `unreadable`."""
    assert column.categories is not None
    has_value, original = np.isfinite(column.numbers), column.categories
    retained = np.unique(column.numbers[has_value & row_mask]).astype(int).tolist()
    if len(retained) in (0, len(original.labels)):
        return column
    new_indices = {float(index): new_index for new_index, index in enumerate(retained)}
    numbers = np.array([new_indices.get(number, np.nan) for number in column.numbers.tolist()])
    dropped_rows = np.flatnonzero(has_value & np.isnan(numbers)).tolist()
    texts = {row: original.level_names[int(column.numbers[row])] for row in dropped_rows}
    categories = replace(
        original,
        labels=[original.labels[index] for index in retained],
        levels=range(len(retained)),
        level_names=[original.level_names[index] for index in retained],
    )
    return replace(
        column,
        numbers=numbers,
        description=_describe_categories(categories),
        categories=categories,
        unreadable=texts,
    )


def pool_rare_levels(column: Column, undo: str | None = None) -> Column:
    """Categories too rare to estimate share one last level. `undo` records that as automatic."""
    assert column.categories is not None
    names = column.categories.level_names
    counts = np.bincount(column.numbers[np.isfinite(column.numbers)].astype(int))
    min_count = np.clip(counts.sum() / 100, 3, 10)
    retained = sorted(
        int(index)
        for index in np.argsort(-counts, kind="stable")[:_MAX_LEVEL_COUNT]
        if counts[index] >= min_count
    )
    rare = len(names) - len(retained)
    if rare < 2 or len(names) <= _MAX_UNPOOLED_COUNT:
        return column
    levels = np.full(len(names), len(retained))
    levels[retained] = range(len(retained))
    retained_names = [names[index] for index in retained]
    level_names = [*retained_names, *deduplicate_names(["other"], retained_names)]
    categories = replace(column.categories, levels=levels.tolist(), level_names=level_names)
    row_count = counts.sum() - counts[retained].sum()
    reason = f"the {rare:,} rarest ({row_count:,} rows) are pooled as {quote_text(level_names[-1])}"
    decisions = [Decision(DecisionKind.POOLED_LEVELS, column.name, reason, undo)] if undo else []
    return replace(
        column,
        categories=categories,
        description=f"{_describe_categories(categories)}; {reason}",
        decisions=[*column.decisions, *decisions],
    )


def _describe_categories(categories: Categories) -> str:
    names: Sequence[str] = categories.level_names
    if len(names) < 2:
        return "one category"
    return f"categories: {format_list(names[1:], max_count=6)} against {quote_text(names[0], 40)}"


def _is_na_level(table: Table, counts: Counter[Cell]) -> bool:
    """As for North America, or "no garage" in a file that leaves missing values empty."""
    others = [to_text(cell) for cell in counts if to_text(cell) not in ("NA", "")]
    if not counts["NA"] or any("NA" in table.columns[index] for index in table.quantities):
        return False
    if len(others) > 1 and all(map(_SHORT_CODE.fullmatch, others)):
        return 3 * counts["NA"] >= counts.total() / (len(others) + 1)
    return counts["NA"] >= 20 and any("" in table.columns[index] for index in table.quantities)
