"""Separates a table's observations from the rows that are skipped.

Every decision about a column is made on the observations. Skipped rows are then restored, so that
Data holds every row of the source.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sheetfit.decisions import Decision, DecisionKind
from sheetfit.errors import SheetfitError, sanitize_text
from sheetfit.readers.cells import MissingValueMarkers, to_text
from sheetfit.readers.names import match_names
from sheetfit.readers.table import Table, format_row_ranges
from sheetfit.recipe import Recipe

from .columns import Column, parse_column, read_column
from .identifiers import is_named_row_number
from .split import SPLITS, find_split_position, read_splits
from .summary_rows import find_summary_rows

_SKIP = SPLITS.index("skip")
# How many columns of amounts the search for summary rows reads, if fewer are named.
_EVIDENCE_COLUMN_COUNT = 4


@dataclass(frozen=True, eq=False)
class Observations:
    source: Table
    # Each source row's index in SPLITS.
    splits: NDArray[np.intp]
    # The rows of `source` that are not skipped.
    table: Table

    def restore_skipped_rows(self, column: Column, recipe: Recipe) -> Column:
        """`column` of `table`, with a value for every row of `source`."""
        if self.table is self.source:
            return column
        column_index = self.source.headers.index(column.name)
        cells, is_skipped = self.source.columns[column_index], self.splits == _SKIP
        retained = np.flatnonzero(~is_skipped).tolist()
        numbers = np.full(len(cells), np.nan)
        if not (column.categories or column.is_coded):
            # Skipped cells that would make the column ambiguous stay text.
            with suppress(SheetfitError):
                numbers = parse_column(self.source, column_index, recipe).numbers
        numbers[retained] = column.numbers
        unreadable = {retained[index]: text for index, text in column.unreadable.items()}
        observed_values = dict(
            zip(self.table.columns[column_index], column.numbers.tolist(), strict=True)
        )
        missing = MissingValueMarkers(recipe.missing)
        for index in np.flatnonzero(is_skipped & np.isnan(numbers)).tolist():
            numbers[index] = observed_values.get(cells[index], np.nan)
            if np.isnan(numbers[index]) and cells[index] not in missing:
                unreadable[index] = to_text(cells[index])
        return replace(column, numbers=numbers, unreadable=dict(sorted(unreadable.items())))


def find_observations(source: Table, recipe: Recipe, named_columns: Sequence[str]) -> Observations:
    splits = read_splits(source, recipe)
    if splits is None:
        splits = np.zeros(len(source.row_numbers), dtype=np.intp)
    else:
        source.notes.append(("Split", "as the file's own column says"))
    # The workbook's own formulas check Data for totals.
    if not recipe.reads_saved_data:
        splits[_find_automatic_skips(source, recipe, named_columns)] = _SKIP
    retained = np.flatnonzero(splits != _SKIP).tolist()
    if not retained:
        raise SheetfitError("Every row is marked skip. Set the split of some to train.")
    return Observations(
        source, splits, source if len(retained) == len(splits) else source.select_rows(retained)
    )


def _find_automatic_skips(source: Table, recipe: Recipe, named_columns: Sequence[str]) -> list[int]:
    indices = [
        index for index in range(len(source.row_numbers)) if index not in source.suspect_rows
    ]
    table = source.select_rows(indices) if source.suspect_rows else source
    summary = find_summary_rows(table, _read_amounts(table, recipe, named_columns))
    statistics = list(dict.fromkeys(name for _, name in sorted(summary.confirmed.items())))
    reason = f"a summary of other rows ({sanitize_text(', '.join(statistics), 80)})"
    skipped = {**source.suspect_rows, **{indices[index]: reason for index in summary.confirmed}}
    ambiguous = {indices[index]: reason for index, reason in summary.suspected.items()}
    if (column_index := find_split_position(source, recipe)) is not None:
        # A split that the source states takes precedence.
        skipped, ambiguous = (
            {
                index: cause
                for index, cause in row_reasons.items()
                if not to_text(source.columns[column_index][index])
            }
            for row_reasons in (skipped, ambiguous)
        )
    if skipped:
        undo = "If it is data, set split to train in {}."
        _record_rows(source, DecisionKind.SKIPPED_ROWS, skipped, undo)
    if ambiguous:
        undo = "It is fitted. If it is no observation, set split to skip in {}."
        _record_rows(source, DecisionKind.SUSPECT_ROWS, ambiguous, undo)
    return list(skipped)


def _read_amounts(table: Table, recipe: Recipe, named_columns: Sequence[str]) -> list[Column]:
    named = {header for name in named_columns for header in match_names(name, table.headers)}
    columns: list[Column] = []
    for column_index in sorted(
        table.quantities, key=lambda index: table.headers[index] not in named
    ):
        if len(columns) >= _EVIDENCE_COLUMN_COUNT and table.headers[column_index] not in named:
            break
        if table.holds_dates(column_index):
            continue
        # An ambiguous column is rejected later, if the model uses it.
        with suppress(SheetfitError):
            if not is_named_row_number(column := read_column(table, column_index, recipe)):
                columns.append(column)
    return columns


def _record_rows(table: Table, kind: DecisionKind, reasons: Mapping[int, str], undo: str) -> None:
    groups = defaultdict(list)
    for index, reason in sorted(reasons.items()):
        groups[reason].append(table.row_numbers[index])
    rows = tuple(table.row_numbers[index] for index in sorted(reasons))
    parts = (f"source {format_row_ranges(group)}, {reason}" for reason, group in groups.items())
    undo = undo.format(table.format_data_rows(rows))
    table.decisions.append(Decision(kind, None, "; ".join(parts), undo, rows))
