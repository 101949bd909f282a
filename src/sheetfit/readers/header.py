"""Detects the header row between the titles and the data."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from sheetfit.errors import SheetfitError

from .cells import MissingValueMarkers, Row, to_text
from .names import normalize_name
from .numbers import is_currency
from .table import holds_quantities, is_quantity

_MAX_SEARCH_ROW_COUNT = 1_000
_MAX_NAME_SEARCH_ROW_COUNT = 50
_UNITS = frozenset(
    "% mm cm m km m2 m² m3 ft sqft g kg lb l s h min days years °c °f k n v "
    "seconds minutes hours metres meters grams dollars euros percent".split()
)


class RowSchema:
    """The columns in which a data row has numbers or dates."""

    def __init__(self, rows: Sequence[Row], missing: MissingValueMarkers) -> None:
        self._missing = missing
        # The top of a short file can be mostly titles.
        sample = rows[len(rows) // 4 :] if len(rows) > 3 else rows[-1:]
        columns = zip_longest(*sample, fillvalue="")
        self.columns = [index for index, cells in enumerate(columns) if holds_quantities(cells)]
        self._filled = {index for row in sample for index, cell in enumerate(row) if to_text(cell)}
        self.width = max(self._filled, default=0) + 1

    def _select_cells(self, row: Row) -> Row:
        return [row[index] for index in self.columns if index < len(row) and to_text(row[index])]

    def count_text_cells(self, row: Row) -> int:
        """How many of `columns` hold neither a quantity nor a missing-value marker."""
        return sum(not is_quantity(c) and c not in self._missing for c in self._select_cells(row))

    def has_values(self, row: Row) -> bool:
        return len(self._select_cells(row)) > self.count_text_cells(row)

    def is_record(self, row: Row) -> bool:
        """Whether the row has values or, in a table of text alone, fills its columns."""
        return self.has_values(row) if self.columns else len(_list_texts(row)) >= max(2, self.width)

    def is_data(self, row: Row) -> bool:
        quantities = sum(map(is_quantity, self._select_cells(row)))
        return 2 * quantities > len(self.columns) and 4 * self.count_text_cells(row) <= quantities

    def is_incomplete_data(self, row: Row) -> bool:
        return len(row) > 1 and self.has_values(row) and not self.count_text_cells(row)

    def list_years(self, row: Row) -> list[int]:
        texts = (to_text(cell) for cell in self._select_cells(row))
        return [int(text) for text in texts if re.fullmatch(r"(1[89]|2[0-6])\d\d", text)]

    def is_years_above(self, row: Row, below: Row) -> bool:
        """Whether the row is a heading such as Country, 2019, 2020."""
        years = self.list_years(row)
        return 1 < len(years) == len(self._select_cells(row)) and 2 * len(
            self.list_years(below)
        ) < len(years)

    def score_header(self, row: Row) -> int:
        """The number of columns that `row` names, minus its text cells above empty columns."""
        named = {index for index, cell in enumerate(row) if to_text(cell) and not is_quantity(cell)}
        return len(named & self._filled) - len(named - self._filled) * (not named >= self._filled)


def find_header(
    rows: Sequence[Row],
    nonempty_indices: Sequence[int],
    schema: RowSchema,
    header_row: int | None,
    requested_columns: Sequence[str],
) -> tuple[int | None, int]:
    """The index of the header, if there is one, and of the first row below it."""
    if header_row:
        if header_row - 1 not in nonempty_indices:
            raise SheetfitError(f"Row {header_row} is empty, so it cannot be the header.")
        return header_row - 1, header_row
    top = nonempty_indices[:_MAX_SEARCH_ROW_COUNT]
    data_start = next((n for n, index in enumerate(top) if schema.is_data(rows[index])), 1)
    above = list(top[:data_start])
    header = (
        None if header_row == 0 else _choose_header(rows, top, above, schema, requested_columns)
    )
    if header is None:
        while above and schema.is_incomplete_data(rows[above[-1]]):
            above.pop()
        return None, above[-1] + 1 if above else 0
    below = [index for index in top if index > header]
    for index, following in pairwise(below):
        if not _is_subheading(rows[index], rows[following], schema):
            return header, index
    return header, below[-1] if below else header + 1


def _choose_header(
    rows: Sequence[Row],
    top: Sequence[int],
    above: list[int],
    schema: RowSchema,
    requested_columns: Sequence[str],
) -> int | None:
    # A name such as 2019 is no evidence, because the data may hold it too.
    names = {normalize_name(name) for name in requested_columns if not is_quantity(name)}
    for index in top[:_MAX_NAME_SEARCH_ROW_COUNT] if len(names) > 1 else above:
        if (
            names
            and names <= {normalize_name(to_text(c)) for c in rows[index]}
            and _count_names(rows[index]) > 1
        ):
            return index

    first, second, *_ = [rows[index] for index in top[len(above) :][:2]] + [(), ()]
    has_full_header = any(
        schema.count_text_cells(rows[index]) == len(schema.columns) for index in above
    )
    is_numeric_header = schema.is_years_above(first, second) or _is_column_numbering(first, second)
    if is_numeric_header and not has_full_header:
        return top[len(above)]
    candidates = [
        index
        for index in above
        if 2 * schema.count_text_cells(rows[index]) >= len(schema.columns)
        and _count_names(rows[index]) > 1
    ]
    if (
        not candidates
        and above
        and len(rows[above[-1]]) > 1
        and schema.count_text_cells(rows[above[-1]])
    ):
        candidates = [index for index in above[-1:] if all(map(to_text, rows[index][1:]))]

    def rank_header(index: int) -> tuple[bool, int, bool, int]:
        texts = _list_texts(rows[index])
        return (
            not _is_unit_row(rows[index]),
            schema.score_header(rows[index]),
            len({*texts}) == len(texts),
            index,
        )

    return max(candidates, key=rank_header, default=None)


def _is_column_numbering(row: Row, below: Row) -> bool:
    """Whether the row is the 0, 1, 2 that pandas writes over unnamed columns of decimals."""
    texts = [text for text in row if text != ""]
    is_range = len(texts) > 1 and texts == [str(number) for number in range(len(texts))]
    return is_range and bool(below) and all("." in to_text(cell) for cell in below[-len(texts) :])


def _list_texts(row: Row) -> list[str]:
    return list(filter(None, map(to_text, row)))


def _count_names(row: Row) -> int:
    return sum(bool(to_text(cell)) and not is_quantity(cell) for cell in row)


def _is_unit_row(row: Row) -> bool:
    """A second header row such as (m), [kg], USD, or the rule under a header."""
    texts = _list_texts(row)
    return all(
        (text[0] + text[-1] in ("()", "[]") and not is_quantity(text))
        or not text.strip("-=:")
        or set(text.lower().split("/")) <= _UNITS
        or (is_currency(text) and not is_quantity(text))
        for text in texts
    )


def _is_subheading(row: Row, below: Row, schema: RowSchema) -> bool:
    """Whether a row under the header holds units, years or column numbers."""
    texts = _list_texts(row)
    if texts == [f"({number})" for number in range(1, len(texts) + 1)]:
        return True
    if not to_text(row[0]) and schema.is_years_above(row, below):
        return True
    return not any(map(is_quantity, row)) and (
        texts[0].startswith("---")
        or (schema.count_text_cells(row) > 0 and not _is_record(row, below))
    )


def _is_record(row: Row, below: Row) -> bool:
    """Whether the row has a label where the data has one, as Zoe, absent, absent does."""
    return all(to_text(cells[0]) and not is_quantity(cells[0]) for cells in (row, below))
