"""Finds rows that summarize other rows.

No single indicator is sufficient. A label counts only if the numbers or column type confirm it, and
unlabeled numbers only if they match too well for chance.
"""

import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise

import numpy as np

from sheetfit.errors import quote_text
from sheetfit.readers.cells import Cell, to_text
from sheetfit.readers.table import Table

from .columns import Column
from .precision import find_rounding_unit
from .summary_statistics import (
    MEAN,
    STANDARD_DEVIATION,
    STANDARD_ERROR,
    SUM,
    Comparison,
    Floats,
    find_named_statistics,
    is_bare_label,
)

_LABEL_COLUMN_COUNT = 5
_MAX_FOOTER_LENGTH = 12
# How many rows of unknown statistics, such as skewness, may follow two known ones.
_MAX_UNKNOWN_COUNT = 2
_MIN_SUMMARIZED_COUNT = 3
_MAX_COINCIDENCE = 1e-4
# Below the square root of that, so that two such subtotals are enough and one is not.
_SUBTOTAL_COINCIDENCE = 5e-3
_MIN_SCREENED_COUNT = 2_000
# Other statistics could be the values of a real row, so they need a label.
_UNLABELED = (MEAN, STANDARD_DEVIATION, STANDARD_ERROR)
# After this many labels that the numbers refute, the labels are assumed to be parts of names.
_MAX_REJECTED_COUNT = 100


@dataclass(frozen=True)
class _Label:
    text: str
    # Whether it is in a column of numbers or dates.
    replaces_number: bool


@dataclass
class SummaryRows:
    """By row index: the label or statistic of each summary row, and a suspect row's reason."""

    confirmed: dict[int, str] = field(default_factory=dict)
    # Rows with only one indicator. They are fitted.
    suspected: dict[int, str] = field(default_factory=dict)


def find_summary_rows(table: Table, columns: Sequence[Column]) -> SummaryRows:
    """`columns` hold amounts."""
    empty = np.full(len(table.row_numbers), np.nan)
    values = np.column_stack([column.numbers for column in columns] or [empty])
    values[np.abs(values) > 1e100] = np.nan
    labels = _find_labels(table, columns)
    rows = SummaryRows(_verify_labeled_rows(values, labels))
    _add_unlabeled_subtotals(rows, values, table)
    frequencies = Counter(label.text for label in labels.values())
    labels = {index: label for index, label in labels.items() if frequencies[label.text] == 1}
    _add_footer(rows, values, labels)
    _add_unlabeled_total(rows, values)
    _add_unmatched_labels(rows, values, labels)
    return rows


def _find_labels(table: Table, columns: Sequence[Column]) -> dict[int, _Label]:
    labels = {
        index: _Label(text, True)
        for column in columns
        for index, text in column.unreadable.items()
        if find_named_statistics(text)
    }
    parsed_names = {column.name for column in columns}
    for column_index, cells in enumerate(table.columns[:_LABEL_COLUMN_COUNT]):
        if table.headers[column_index] in parsed_names:
            continue
        if label_cells := set(filter(find_named_statistics, _list_text_cells(cells))):
            is_numeric = column_index in table.quantities
            counts = Counter(cells)
            for index, cell in enumerate(cells):
                # A row may have two labels, such as the level Average and Total. Use a unique one.
                if cell in label_cells and (index not in labels or counts[cell] == 1):
                    labels[index] = _Label(to_text(cell), is_numeric)
    return dict(sorted(labels.items()))


def _list_text_cells(cells: Sequence[Cell]) -> list[str]:
    """The distinct cells that could be labels. One scan rules out a column of bare numbers."""
    texts = [cell for cell in cells if type(cell) is str]
    if not "".join(texts).encode(errors="replace").translate(None, b"0123456789 .,:/+-"):
        return []
    return [text for text in set(texts) if not (text[:1].isdigit() and text[-1].isdigit())]


def _find_level_labels(values: Floats, labels: Mapping[int, _Label]) -> set[str]:
    """The recurring labels that are levels, whatever statistics their rows happen to equal."""
    indices_by_text = defaultdict(list)
    for index, label in labels.items():
        indices_by_text[label.text].append(index)
    levels = set()
    for text, indices in indices_by_text.items():
        if len(indices) == 1:
            continue
        statistics = find_named_statistics(text)
        # Only a last subtotal and the grand total share a label in adjacent rows.
        has_grand_total = SUM in statistics and indices[-1] == len(values) - 1
        has_adjacent_rows = 1 in np.diff(indices[:-1] if has_grand_total else indices)
        # Groups differ in their means, whereas a rating of Average may always have one score.
        is_constant = MEAN in statistics and (values[indices] == values[indices[0]]).all()
        if has_adjacent_rows or is_constant:
            levels.add(text)
    return levels


def _verify_labeled_rows(values: Floats, labels: Mapping[int, _Label]) -> dict[int, str]:
    """A label that recurs is a level, unless its first two rows and most others are summaries."""
    rejected = _find_level_labels(values, labels)
    confirmed: dict[int, str] = {}
    match_counts, failure_counts = Counter[str](), Counter[str]()
    group = slice(0, 0)
    pending = list(labels)[::-1]
    while pending and len(rejected) < _MAX_REJECTED_COUNT:
        index = pending.pop()
        if (text := labels[index].text) in rejected:
            continue
        if index - 1 not in confirmed:
            group = slice(next(reversed(confirmed), -1) + 1, index)
        is_match = _holds_named_statistic(text, values[index], values[group])
        if not is_match:
            # A grand total covers every row but the other summaries.
            candidates = {row for row, label in labels.items() if label.text not in rejected}
            end = next(row for row in count(index) if row not in candidates)
            is_match = any(
                _holds_named_statistic(text, values[index], np.delete(values, excluded, axis=0))
                for excluded in ([*confirmed, *range(index, end)], list(candidates))
            )
        (match_counts if is_match else failure_counts)[text] += 1
        if 2 * failure_counts[text] <= match_counts[text]:
            confirmed[index] = quote_text(text, 30)
            continue
        rejected.add(text)
        if match_counts[text]:
            # Its rows are observations after all, which changes the groups.
            confirmed, match_counts, failure_counts = {}, Counter(), Counter()
            pending = list(labels)[::-1]
    return confirmed


def _holds_named_statistic(label: str, row: Floats, others: Floats) -> bool:
    return any(map(Comparison(row, others).holds, find_named_statistics(label)))


def _add_unlabeled_subtotals(rows: SummaryRows, values: Floats, table: Table) -> None:
    """Rows whose label is empty, if most of them are the sum or the mean of the group above."""
    for column_index, cells in enumerate(table.columns[:_LABEL_COLUMN_COUNT]):
        if column_index in table.quantities or not 2 <= cells.count("") <= len(cells) / 3:
            continue
        blanks = [index for index, cell in enumerate(cells) if cell == ""]
        boundaries = sorted({-1, *blanks, *rows.confirmed})
        names, coincidence, failure_count = dict[int, str](), 1.0, 0
        for previous, index in pairwise(boundaries):
            if index in rows.confirmed or index - previous <= 2:
                continue
            comparison = Comparison(values[index], values[previous + 1 : index])
            is_sum = comparison.match_sums() & comparison.is_beyond_range(1)
            if is_sum.sum() >= min(2, max(1, len(is_sum))):
                names[index], coincidence = SUM.name, coincidence * _SUBTOTAL_COINCIDENCE
            elif comparison.holds(MEAN):
                names[index] = MEAN.name
                coincidence *= comparison.estimate_coincidence(MEAN)
            elif (failure_count := failure_count + 1) > len(names):
                break
        if coincidence < _MAX_COINCIDENCE and 2 * len(names) > len(blanks):
            rows.confirmed |= names


def _add_footer(rows: SummaryRows, values: Floats, labels: Mapping[int, _Label]) -> None:
    """The block of statistics that ends the table, whose labels may be unknown or absent."""
    for start in _list_footer_starts(values, rows):
        others = np.delete(
            values[:start], [item for item in rows.confirmed if item < start], axis=0
        )
        names, coincidence = dict[int, str](), 1.0
        for index in range(start, len(values)):
            comparison = Comparison(values[index], others)
            unused = [item for item in _UNLABELED if item.name not in names.values()]
            if index in rows.confirmed or comparison.is_total():
                name, chance = SUM.name, float(index > start)
            elif coincidence < _MAX_COINCIDENCE:
                name = next((item.name for item in unused if comparison.holds(item)), "")
                if index in labels or (
                    len(names) > 1 and len(values) - index <= _MAX_UNKNOWN_COUNT
                ):
                    name = name or "another statistic"
                chance = 1
            else:
                matches = [item for item in unused if comparison.holds(item)]
                chances = [(comparison.estimate_coincidence(item), item.name) for item in matches]
                chance, name = min(chances, default=(1, ""))
            if not name:
                break
            coincidence *= chance
            names[index] = name
        else:
            if coincidence < _MAX_COINCIDENCE:
                rows.confirmed = names | rows.confirmed
                return


def _list_footer_starts(values: Floats, rows: SummaryRows) -> list[int]:
    """In a long table, only the last rows that are near a statistic of the rows above them."""
    first = max(_MIN_SUMMARIZED_COUNT, len(values) - _MAX_FOOTER_LENGTH)
    starts = list(range(first, len(values)))
    if first < _MIN_SCREENED_COUNT:
        return starts
    body = np.delete(values[:first], [index for index in rows.confirmed if index < first], axis=0)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        means, spreads = np.nanmean(body, axis=0), np.nanstd(body, axis=0)

    def is_plausible(row: Floats) -> bool:
        tolerances = 0.05 * spreads + [find_rounding_unit(value) / 2 for value in row[:, None]]
        is_far = (np.abs(row - target) > tolerances for target in (means, spreads, 0))
        return not all(map(np.any, is_far)) or bool((np.abs(row - means) > 10 * spreads).any())

    return [start for start in starts if start in rows.confirmed or is_plausible(values[start])]


def _add_unlabeled_total(rows: SummaryRows, values: Floats) -> None:
    """A total is half of its column's sum, wherever sorting has put it."""
    indices = np.delete(np.arange(len(values)), list(rows.confirmed))
    if len(indices) <= _MIN_SUMMARIZED_COUNT:
        return
    values = values[indices]
    amounts = np.nan_to_num(values)
    is_half = np.abs(amounts).max(axis=0) > 0.45 * np.abs(amounts.sum(axis=0))
    for offset in sorted(set(np.abs(amounts).argmax(axis=0)[is_half].tolist())):
        comparison = Comparison(values[offset], np.delete(values, offset, axis=0))
        if comparison.is_total():
            rows.confirmed[int(indices[offset])] = SUM.name
        elif (comparison.match_sums() & comparison.is_beyond_range(2)).any():
            rows.suspected[int(indices[offset])] = (
                "equal to a sum of the other rows, perhaps by chance"
            )


def _add_unmatched_labels(rows: SummaryRows, values: Floats, labels: Mapping[int, _Label]) -> None:
    """A unique Total or Mean at either end that the numbers do not reproduce, as after a filter."""
    start = len(values)
    while start > 1 and (start - 1 in labels or start - 1 in rows.confirmed):
        start -= 1
    for index in sorted(labels.keys() & {0, *range(start, len(values))} - rows.confirmed.keys()):
        label = labels[index]
        if not is_bare_label(label.text):
            continue
        statistics = find_named_statistics(label.text)
        excluded = [index, *rows.confirmed, *range(start, len(values))]
        comparison = Comparison(values[index], np.delete(values, excluded, axis=0))
        is_out_of_range = SUM in statistics and comparison.is_beyond_range(2).any()
        if label.replaces_number or is_out_of_range:
            rows.confirmed[index] = quote_text(label.text, 30)
            rows.suspected.pop(index, None)
        elif MEAN in statistics or index - 1 in rows.suspected:
            rows.suspected[index] = f"labelled {quote_text(label.text, 30)}, but with other numbers"
