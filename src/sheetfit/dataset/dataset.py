"""The columns that a model uses, each row's split, and a report of what was read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from sheetfit.decisions import Decision
from sheetfit.errors import SheetfitError, quote_text
from sheetfit.readers.cells import to_text
from sheetfit.readers.names import deduplicate_names, find_name
from sheetfit.readers.source import read_table
from sheetfit.readers.table import ReportEntry, Table, format_row_ranges
from sheetfit.recipe import Recipe

from .columns import Column, find_complete_rows, read_column, require_usable
from .observations import Observations, find_observations
from .split import SPLIT, SPLITS, find_nonstandard_splits, hold_out
from .time_order import TimeOrder, find_time_order

_MAX_LISTED_RUN_COUNT = 100


@dataclass(frozen=True)
class Labels:
    name: str
    texts: Sequence[str]


@dataclass(frozen=True)
class PassthroughColumn:
    name: str
    cells: Sequence[object]
    # None for dates that have had no format yet.
    number_format: str | None = "General"


@dataclass(frozen=True, eq=False)
class Dataset:
    columns: Sequence[Column]
    # Each row's index in SPLITS.
    splits: NDArray[np.intp]
    labels: Labels | None
    notes: Sequence[ReportEntry]
    decisions: Sequence[Decision]
    time_order: TimeOrder | None
    # Columns that Data holds although no formula reads them.
    extras: Sequence[PassthroughColumn] = ()
    # The dates that put the rows in order, if the model uses them.
    timeline: Column | None = None
    # By row index, the split cells on Data that are empty or not in SPLITS.
    typed_splits: Mapping[int, str | None] = field(default_factory=dict)
    # The header of the column on Data that holds each row's fold.
    fold_header: str | None = None

    def add_passthrough_columns(self, *extras: PassthroughColumn) -> Dataset:
        """A copy with the `extras` whose names are not yet in the dataset."""
        existing_names = {item.name for item in (*self.columns, self.labels, *self.extras) if item}
        return replace(
            self, extras=[*self.extras, *(e for e in extras if e.name not in existing_names)]
        )

    def add_report_entries(self, *notes: ReportEntry) -> Dataset:
        return replace(self, notes=[*self.notes, *notes])


@contextmanager
def add_error_context(recipe: Recipe) -> Iterator[None]:
    try:
        yield
    except SheetfitError as error:
        raise error.add_source(recipe.source_name) from error


def read_observations(recipe: Recipe, requested_columns: Sequence[str]) -> Observations:
    """`requested_columns` are the columns that the user named."""
    table = read_table(recipe, requested_columns)
    for name in recipe.case_sensitive:
        find_name(name, table.headers)
    return find_observations(table, recipe, requested_columns)


def load_dataset(
    recipe: Recipe, requested_columns: Sequence[str], choose: Callable[[Table], list[int]]
) -> Dataset:
    """`choose` returns the indices of the columns to use."""
    with add_error_context(recipe):
        observations = read_observations(recipe, requested_columns)
        table = observations.table
        columns = {position: read_column(table, position, recipe) for position in choose(table)}
        for position, column in columns.items():
            require_usable(column, table, position)
        return assemble_dataset(observations, list(columns.values()), recipe)


def assemble_dataset(
    observations: Observations,
    columns: Sequence[Column],
    recipe: Recipe,
    timeline: Column | None = None,
) -> Dataset:
    """`columns` and `timeline` are read from `observations.table`."""
    table, splits = observations.source, observations.splits
    notes = [*table.notes, *_describe_columns(observations, columns)]
    decisions = [*table.decisions, *(*column.decisions for column in columns)]
    columns = [observations.restore_skipped_rows(column, recipe) for column in columns]
    timeline = timeline and observations.restore_skipped_rows(timeline, recipe)
    time_order = find_time_order(columns[:-1], table, timeline)
    # Rows already marked test override the model's default or a stored recipe.
    is_default = recipe.test == type(recipe).test or recipe.saved_state is not None
    is_marked = is_default and (splits == SPLITS.index("test")).any()
    if recipe.test and not (is_marked or recipe.reads_saved_data):
        notes.append(("Test rows", hold_out(splits, columns, time_order, recipe)))

    names = deduplicate_names([column.name for column in columns], [SPLIT])
    columns = [replace(column, name=name) for column, name in zip(columns, names, strict=True)]
    labels = None
    position = None if recipe.id is None else find_name(recipe.id, table.headers)
    if position is not None and not (timeline and timeline.name == table.headers[position]):
        (name,) = deduplicate_names([table.headers[position]], [SPLIT, *names])
        labels = Labels(name, list(map(to_text, table.columns[position])))
    dataset = Dataset(columns, splits, labels, notes, decisions, time_order, timeline=timeline)
    if recipe.saved_state and recipe.saved_state.columns:
        cells = dict(recipe.saved_state.columns)
        typed_splits = find_nonstandard_splits(table.columns[table.headers.index(SPLIT)])
        dataset = replace(dataset, typed_splits=typed_splits).add_passthrough_columns(
            *(
                PassthroughColumn(name, cells[name], number_format)
                for name, number_format in recipe.saved_state.extras.items()
            )
        )
    if timeline:
        serial_dates = timeline.numbers.tolist()
        date_cells = [
            serial_date if serial_date == serial_date else timeline.unreadable.get(index, "")
            for index, serial_date in enumerate(serial_dates)
        ]
        dataset = dataset.add_passthrough_columns(
            PassthroughColumn(timeline.name, date_cells, None)
        )
    return dataset


def _describe_columns(
    observations: Observations, columns: Sequence[Column]
) -> Iterator[ReportEntry]:
    table, complete = observations.table, find_complete_rows(columns)
    counts = f"{len(table.row_numbers):,} kept, {complete.sum():,} of them complete"
    skipped_count = len(observations.splits) - len(table.row_numbers)
    yield "Rows", f"{counts}; {skipped_count:,} more marked skip" if skipped_count else counts

    def format_source_rows(row_indices: Sequence[int]) -> str:
        return "source " + format_row_ranges(
            [table.row_numbers[index] for index in row_indices], _MAX_LISTED_RUN_COUNT
        )

    for column in columns:
        descriptions = [
            "its header or its leading zeros mark it as a code, so " * column.is_code
            + column.description
        ]
        nan_indices = np.flatnonzero(np.isnan(column.numbers)).tolist()
        if missing := [index for index in nan_indices if index not in column.unreadable]:
            descriptions.append(f"{len(missing):,} missing ({format_source_rows(missing)})")
        if texts := column.unreadable:
            example = quote_text(next(iter(texts.values())), 30)
            description = "in no row that can be fitted" if column.categories else "unreadable"
            descriptions.append(
                f"{len(texts):,} {description}, such as {example} "
                f"({format_source_rows(list(texts))})"
            )
        yield f"Column {quote_text(column.name, 40)}", "; ".join(descriptions)
