"""Finds the cells in which a saved sheet differs from its formula map."""

from collections.abc import Container, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

import numpy as np
from numpy.typing import NDArray

from sheetfit.formula import CellRange

from .formula_map import ANYTHING, CONSTANT, LABEL, compute_label_digest
from .reader import PREDICTION_INPUTS_NAME, WorkbookReader

# For each cell, the digest of its formula, CONSTANT, ANYTHING, LABEL, or 0 if it is empty.
Kinds = NDArray[np.int16]
# The maximum numbers of inserted rows and columns for which a sheet can still be aligned.
_MAX_INSERTED_SHAPE = (1000, 10)


def find_changed_cells(
    saved: WorkbookReader, sheet: str, rectangles: Sequence[Sequence[int]], labels: Container[int]
) -> list[str]:
    """`labels` are the digests of the strings that sheetfit wrote to the sheet."""
    used_shape = np.max([np.add(r[:2], r[2:4]) for r in rectangles], axis=0)
    expected = np.zeros(used_shape + _MAX_INSERTED_SHAPE, np.int16)
    for row, column, height, width, kind in rectangles:
        expected[row : row + height, column : column + width] = kind
    actual, out_of_bounds = np.zeros_like(expected), []
    for row, column, kind in saved.iter_cell_digests(sheet):
        try:
            actual[row, column] = kind
        except IndexError:
            out_of_bounds.append([row, column])
    # Prediction inputs are preserved, including those in inserted rows.
    if (input_range := saved.get_range(PREDICTION_INPUTS_NAME)) and input_range.sheet == sheet:
        for column in (input_range.column + index for index in saved.find_feature_columns()):
            input_kinds = actual[input_range.row : input_range.last_row + 1, column : column + 1]
            input_kinds[input_kinds == CONSTANT] = 0

    if saved.map is None:
        # The rectangles then mark only some formulas.
        return _to_addresses(sheet, np.argwhere((expected > 0) & (actual <= 0)).tolist())
    is_user_text = _find_user_texts(saved, sheet, actual, labels)
    if (is_changed := _find_differences(expected, actual, is_user_text)).any():
        # User notes could be mistaken for generated labels, so rows are also aligned without them.
        for alignment_target in (actual * ~is_user_text, actual):
            candidate_masks = (
                _find_differences(layout, actual, is_user_text)
                for layout in _generate_layouts(expected, alignment_target)
            )
            is_changed = min([is_changed, *candidate_masks], key=lambda cells: int(cells.sum()))
    return _to_addresses(sheet, np.argwhere(is_changed).tolist() + out_of_bounds)


def _to_addresses(sheet: str, positions: list[list[int]]) -> list[str]:
    return [CellRange(sheet, *position).format_first_cell() for position in positions]


def _find_user_texts(
    saved: WorkbookReader, sheet: str, actual: Kinds, labels: Container[int]
) -> NDArray[np.bool_]:
    """A mask of the cells that hold user notes or edited labels."""
    is_user_text, rows = np.zeros_like(actual, bool), saved.read_rows(sheet)
    for row, column in np.argwhere(actual == CONSTANT).tolist():
        if row < len(rows) and column < len(rows[row]):
            text = rows[row][column]
            is_user_text[row, column] = (
                isinstance(text, str) and compute_label_digest(text) not in labels
            )
    return is_user_text


def _find_differences(
    expected: Kinds, actual: Kinds, foreign: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    # An input cell may have been emptied.
    is_changed = np.where(
        expected < 0, (actual > 0) | ((expected == LABEL) & foreign), actual != expected
    )
    return np.asarray(is_changed & (expected != ANYTHING))


def _generate_layouts(expected: Kinds, actual: Kinds) -> Iterator[Kinds]:
    """`expected`, realigned for inserted rows, for inserted columns, and for both."""
    yield (row_aligned := _align_rows(expected, actual))
    for layout in (expected, row_aligned):
        yield _align_rows(layout.T, actual.T).T


def _align_rows(expected: Kinds, actual: Kinds) -> Kinds:
    """`expected`, with each row moved to the index of its best match in `actual`."""
    (old_indices, old), (new_indices, new) = (
        _compute_row_signatures(expected),
        _compute_row_signatures(actual),
    )
    # Among identical rows, SequenceMatcher would not anchor its match at either end.
    prefix_length = _count_common_prefix(old, new)
    suffix_length = _count_common_prefix(old[prefix_length:][::-1], new[prefix_length:][::-1])
    runs = [
        (0, 0, prefix_length),
        (len(old) - suffix_length, len(new) - suffix_length, suffix_length),
    ]
    matcher = SequenceMatcher(
        None,
        old[prefix_length : len(old) - suffix_length],
        new[prefix_length : len(new) - suffix_length],
    )
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        runs.append(
            (
                prefix_length + old_start,
                prefix_length + new_start,
                min(old_end - old_start, new_end - new_start),
            )
        )
    aligned = np.zeros_like(expected)
    for old_start, new_start, count in runs:
        aligned[new_indices[new_start : new_start + count]] = expected[
            old_indices[old_start : old_start + count]
        ]
    return aligned


def _count_common_prefix(old: list[int], new: list[int]) -> int:
    return sum(takewhile(bool, map(eq, old, new, strict=False)))


def _compute_row_signatures(kinds: Kinds) -> tuple[NDArray[np.intp], list[int]]:
    """Indices and signatures of non-empty rows: the digest sum, else the negated cell count."""
    row_indices = np.flatnonzero(kinds.any(axis=1))
    digest_sums = kinds.clip(0).sum(axis=1, dtype=np.int64)
    return row_indices, np.where(digest_sums, digest_sums, -np.count_nonzero(kinds, axis=1))[
        row_indices
    ].tolist()
