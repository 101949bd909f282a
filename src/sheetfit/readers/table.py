"""A rectangle of raw cells under named columns."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from sheetfit.decisions import Decision
from sheetfit.errors import quote_text

from . import dates, numbers
from .cells import DEFAULT_MISSING_MARKERS, Cell, to_text
from .names import deduplicate_names

# A topic and a message, for the terminal and the About sheet.
ReportEntry = tuple[str, str]

_SAMPLE_SIZE = 60


def is_quantity(cell: Cell) -> bool:
    """Whether a cell could be a number or a date, in any supported format."""
    if not isinstance(cell, str):
        return True
    return numbers.parse_number(cell) is not None or dates.parse_date(cell) is not None


def sample_cells(cells: Sequence[Cell]) -> list[Cell]:
    """An evenly spaced sample of the non-missing cells."""
    nonempty_cells = [cell for cell in cells[:: len(cells) // (5 * _SAMPLE_SIZE) + 1] if cell != ""]
    sampled_cells = nonempty_cells[:: len(nonempty_cells) // _SAMPLE_SIZE + 1]
    return [cell for cell in sampled_cells if cell not in DEFAULT_MISSING_MARKERS]


def holds_quantities(cells: Sequence[Cell]) -> bool:
    sample = sample_cells(cells)
    return 2 * sum(map(is_quantity, sample)) > len(sample)


@dataclass
class Table:
    written_headers: Sequence[str]
    columns: Sequence[Sequence[Cell]]
    # The one-based source row number of each row.
    row_numbers: Sequence[int]
    separator: str | None = None
    notes: list[ReportEntry] = field(default_factory=list)
    # The indices of the columns that a frame declares to be categories.
    categorical: Sequence[int] = ()
    # By index, why the layout marks a row that has values as no observation.
    suspect_rows: Mapping[int, str] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)
    # The source number of every row of Data, if this table holds only some of them.
    all_row_numbers: Sequence[int] | None = None
    # The parsed columns by index.
    column_cache: dict[int, Any] = field(default_factory=dict, init=False)

    @cached_property
    def headers(self) -> list[str]:
        """A unique, non-empty name for every column."""
        cleaned = (" ".join(header.split()) for header in self.written_headers)
        return deduplicate_names(
            [header or f"column {index}" for index, header in enumerate(cleaned, 1)], key=str
        )

    @cached_property
    def quantities(self) -> list[int]:
        """The indices of the columns that mostly hold numbers or dates."""
        return [index for index, cells in enumerate(self.columns) if holds_quantities(cells)]

    def holds_dates(self, column_index: int) -> bool:
        sample = sample_cells(self.columns[column_index])
        texts = list(map(to_text, sample))
        number_tokens = map(numbers.parse_number, texts)
        if all(token and token.unit == numbers.YEAR_SPANS for token in number_tokens):
            return False
        return 2 * sum(dates.parse_date(text) is not None for text in texts) > len(texts)

    def describe_cell(self, column_index: int, cell: Cell) -> str:
        row = self.row_numbers[self.columns[column_index].index(cell)]
        return f"row {row} has {quote_text(to_text(cell))}"

    def format_data_rows(self, source_rows: Sequence[int]) -> str:
        """The row numbers of `source_rows` on Data, as in "Data rows 3, 7-9"."""
        numbers = self.all_row_numbers or self.row_numbers
        return "Data " + format_row_ranges([bisect_left(numbers, row) + 2 for row in source_rows])

    def select_rows(self, indices: Sequence[int]) -> Table:
        """The result shares `notes` and `decisions` with this table."""
        return replace(
            self,
            columns=[[cells[index] for index in indices] for cells in self.columns],
            row_numbers=[self.row_numbers[index] for index in indices],
            suspect_rows={},
            all_row_numbers=self.all_row_numbers or self.row_numbers,
        )


def format_row_ranges(numbers: Sequence[int], max_count: int = 12) -> str:
    """As in "rows 3, 7-9 and 40 more"."""
    runs: list[list[int]] = []
    for index, number in enumerate(numbers):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        elif len(runs) < max_count:
            runs.append([number, number])
        else:
            return (
                f"{format_row_ranges(numbers[:index], max_count)} and {len(numbers) - index:,} more"
            )
    formatted = (f"{first}-{last}" if last > first else f"{first}" for first, last in runs)
    return f"row{'s' * (len(numbers) > 1)} {', '.join(formatted)}"
