"""The header of a table that pandas has grouped or pivoted.

It has a row for each level of the columns, and then one that holds only the names of the index.
"""

from collections.abc import Sequence
from itertools import accumulate

from .cells import Row, to_text
from .multirow_header import are_unique_names, join_header_rows
from .names import match_names
from .table import is_quantity

_MAX_LEVEL_COUNT = 4
_MAX_SEARCH_ROW_COUNT = 1_000


def read_pivot_header(
    rows: Sequence[Row], requested_columns: Sequence[str]
) -> tuple[list[str], int] | None:
    """The names of the columns, and how many rows they take."""
    top = [list(map(to_text, row)) for row in rows[: _MAX_LEVEL_COUNT + 2]]
    level_count = next((i for i in range(2, len(top) - 1) if _get_index_names(top[i])), None)
    if level_count is None:
        return None
    index_names = _get_index_names(top[level_count])
    levels = [row[len(index_names) :] for row in top[:level_count]]
    first, last, values = levels[0], levels[-1], top[level_count + 1][len(index_names) :]
    if not (all(level and level[0] and len(level) == len(last) for level in levels) and all(last)):
        return None
    # These would name the levels. A value there is data, and a requested name is a column's.
    corner = [text for row in top[:level_count] for text in row[: len(index_names)] if text]
    if any(map(is_quantity, corner)) or any(
        match_names(name, corner) for name in requested_columns
    ):
        return None
    # Under an ordinary header there could be a row of data, and then one with only a label.
    is_text_row = not any(map(is_quantity, last)) and all(map(is_quantity, filter(None, values)))
    indicators = (
        not top[0][0],
        not are_unique_names(first),
        is_text_row,
        is_quantity(top[level_count + 1][0]),
    )
    if sum(indicators) < 2:
        return None
    # Headings of sections look the same, but there are more of them.
    later_rows = (list(map(to_text, row)) for row in rows[level_count + 1 : _MAX_SEARCH_ROW_COUNT])
    if is_text_row and top[level_count - 1][0] and any(map(_get_index_names, later_rows)):
        return None
    return [*index_names, *_build_column_names(levels)], level_count + 1


def _get_index_names(row: list[str]) -> list[str]:
    """The row's first cells, if they are text and the other cells are empty."""
    names = list(filter(None, row))
    is_index_row = row[: len(names)] == names != row and not any(map(is_quantity, names))
    return names if is_index_row else []


def _build_column_names(levels: list[list[str]]) -> list[str]:
    if not all(map(is_quantity, levels[-1])):
        if len(levels) == 2 and (joined := join_header_rows(*levels)):
            return joined
        if unique_level := next(filter(are_unique_names, reversed(levels)), None):
            return unique_level
    groups = (accumulate(level, _fill_from_left) for level in levels)
    return [f"{group} ({', '.join(sublevels)})" for group, *sublevels in zip(*groups, strict=False)]


def _fill_from_left(left: str, text: str) -> str:
    """A merged cell holds its text at the left."""
    return text or left
