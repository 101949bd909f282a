"""Suggests features when a table has too many."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .columns import Column, find_complete_rows

_MAX_FEATURE_COUNT = 12
_MAX_SAMPLE_ROW_COUNT = 3_000


def rank_features(
    features: Sequence[Column], y: Column, max_term_count: int, degree: int
) -> list[Column]:
    """Forward selection: each feature in turn is the one that lowers BIC most."""
    rows = np.flatnonzero(find_complete_rows([y]))
    rows = rows[:: len(rows) // _MAX_SAMPLE_ROW_COUNT + 1]
    target = _encode_column(y, rows)
    blocks = {index: _encode_column(column, rows) for index, column in enumerate(features)}
    selected: list[Column] = []
    while blocks and len(selected) < _MAX_FEATURE_COUNT:
        best, residual_ss = None, np.sum(target**2)
        for index, block in blocks.items():
            term_count = block.shape[1] - 1 if features[index].categories else degree
            basis, singular_values, _ = np.linalg.svd(block, full_matrices=False)
            basis = basis[:, singular_values > 1e-6]
            ss_ratio = 1 - np.sum((basis.T @ target) ** 2) / max(residual_ss, 1e-20)
            score = len(rows) * np.log(max(ss_ratio, 1e-20)) + term_count * np.log(len(rows))
            if term_count <= max_term_count and (best is None or score < best[0]):
                best = score, index, term_count, basis
        if best is None or (selected and best[0] >= 0):
            break
        _, index, term_count, basis = best
        selected.append(features[index])
        max_term_count -= term_count
        target = target - basis @ (basis.T @ target)
        blocks = {key: b - basis @ (basis.T @ b) for key, b in blocks.items() if key != index}
    return selected


def _encode_column(column: Column, rows: NDArray[np.intp]) -> NDArray[np.float64]:
    """Centered and scaled numbers or dummies, with 0 for missing values."""
    numbers = column.numbers[rows, None]
    has_value = np.isfinite(numbers)
    if column.categories:
        levels = np.array(column.categories.levels)[np.where(has_value, numbers, 0).astype(int)]
        numbers = 1.0 * (levels == np.arange(len(column.categories.level_names)))
    elif column.is_logged:
        numbers = np.log(np.where(numbers > 0, numbers, 1))
    centered = np.where(
        has_value, numbers - np.sum(numbers, 0, where=has_value) / max(1, int(has_value.sum())), 0
    )
    return np.asarray(centered / (np.abs(centered).max(initial=0) or 1))
