"""Finds the feature that orders the rows in time: dates, years, or an index of periods."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sheetfit.readers.cells import Cell, to_text
from sheetfit.readers.dates import get_month_number
from sheetfit.readers.names import tokenize_header
from sheetfit.readers.table import Table

from .columns import Column

_YEAR_TOKENS = frozenset(
    "year yr fy season jahr año ano année annee jaar ปี ปีงบประมาณ سال date".split()
)
# From the longest period to the shortest, each with the largest value that it has within a cycle.
_PERIOD_TOKENS = (
    ("quarter qtr quartal trimestre ไตรมาส فصل".split(), 4),
    ("month mo mon monat mes mês mois maand เดือน ماه".split(), 12),
    ("week wk woche semana semaine สัปดาห์ هفته".split(), 53),
    ("day tag día jour วัน روز".split(), 31),
)
_INDEX_TOKENS = frozenset("period periode período période trend งวด دوره".split())
# These are also headers of durations.
_AMBIGUOUS_TOKENS = frozenset({"t", "time", "zeit", "เวลา", "زمان"})
_TIME_TOKENS = frozenset(
    {*_YEAR_TOKENS, *_INDEX_TOKENS, *_AMBIGUOUS_TOKENS, *(*words for words, _ in _PERIOD_TOKENS)}
)
_QUALIFIERS = frozenset(
    "# no nr num number index idx id code step model fiscal calendar s sec min h".split()
)
# The year in which something was built or born is an attribute, not the time of an observation.
_ATTRIBUTE_TOKENS = frozenset(
    "built build blt construction constructed birth born remod renovated founded established "
    "per".split()
)
_MIN_YEAR, _MAX_YEAR = 1300, 2700
# Up to here a repeated "year" may be a year of study or of service.
_MAX_CYCLIC_YEAR = 12


@dataclass(frozen=True, eq=False)
class TimeOrder:
    # The index of the feature that orders time, or None if a column that is not fitted does.
    feature_index: int | None
    # Each row's rank in time. Rows of one period share a rank, and a row without a time has 0.
    ranks: NDArray[np.intp]
    column_names: Sequence[str]


def has_time_header(name: str) -> bool:
    return not _TIME_TOKENS.isdisjoint(tokenize_header(name))


def find_time_order(
    features: Sequence[Column], table: Table, timeline: Column | None
) -> TimeOrder | None:
    """`timeline` is a column of dates, which need not be a feature."""
    names = [column.name for column in features]
    candidates = [
        *([timeline] if timeline else []),
        *(column for column in features if column.is_date),
        *filter(_holds_years, features),
        *filter(_holds_periods, features),
    ]
    if not candidates:
        return None
    column = candidates[0]
    keys = {column.name: column.numbers}
    if not (column.is_date or _YEAR_TOKENS.isdisjoint(tokenize_header(column.name))):
        keys |= _read_subperiods(table)
    values = np.nan_to_num(np.column_stack(list(keys.values())), nan=-1e300)
    order = np.lexsort(values.T[::-1])
    ranks = np.zeros(len(order), dtype=np.intp)
    ranks[order] = np.cumsum(np.r_[True, np.diff(values[order], axis=0).any(axis=1)])
    ranks[np.isnan(column.numbers)] = 0
    return TimeOrder(names.index(column.name) if column.name in names else None, ranks, list(keys))


def _get_amounts(column: Column) -> NDArray[np.float64]:
    is_amount = not (column.categories or column.is_coded)
    return column.numbers[np.isfinite(column.numbers) & is_amount]


def _holds_years(column: Column) -> bool:
    tokens = tokenize_header(column.name)
    if _YEAR_TOKENS.isdisjoint(tokens) or not _ATTRIBUTE_TOKENS.isdisjoint(tokens):
        return False
    values = _get_amounts(column)
    return bool(values.size and _MIN_YEAR <= values.min() < np.quantile(values, 0.9) <= _MAX_YEAR)


def _holds_periods(column: Column) -> bool:
    """Whether an evenly spaced index, such as Period No or Week, is not cyclic."""
    tokens = set(tokenize_header(column.name)) - _QUALIFIERS
    if not (tokens and tokens <= _TIME_TOKENS):
        return False
    values, counts = np.unique(_get_amounts(column), return_counts=True)
    if len(values) < 3:
        return False
    steps = np.diff(values)
    if np.isclose(steps, np.median(steps), rtol=0.05).mean() < 0.6:
        return False
    if np.median(counts) == 1 and counts.max() <= 2:
        return True
    if tokens <= _AMBIGUOUS_TOKENS:
        return bool(counts.max() == np.median(counts))
    cycles = [*_PERIOD_TOKENS, (_YEAR_TOKENS, _MAX_CYCLIC_YEAR)]
    return all(values[-1] > limit for names, limit in cycles if not tokens.isdisjoint(names))


def _read_subperiods(table: Table) -> dict[str, NDArray[np.float64]]:
    """The columns that divide a year, whether or not they are fitted, the longest period first."""
    subperiods = {}
    for tokens in [*(tokens for tokens, _ in _PERIOD_TOKENS), _INDEX_TOKENS]:
        for name, cells in zip(table.headers, table.columns, strict=True):
            if set(tokenize_header(name)).isdisjoint(tokens) or len(distinct := set(cells)) > 370:
                continue
            numbers = {cell: _parse_subperiod(cell) for cell in distinct}
            values = np.array([numbers[cell] for cell in cells])
            if np.isfinite(values).mean() > 0.8 and np.nanmax(values) <= 366:
                subperiods[name] = values
                break
    return subperiods


def _parse_subperiod(cell: Cell) -> float:
    """A number, a code such as Q3 or W07, or the name of a month."""
    text = to_text(cell).lower()
    if match := re.fullmatch(r"[a-z]? ?(\d{1,3})(\.0)?", text):
        return float(match[1])
    return get_month_number(text) or np.nan
