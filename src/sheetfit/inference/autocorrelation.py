"""The warning that the residuals of time-ordered rows are autocorrelated."""

import numpy as np
from numpy.typing import NDArray

from sheetfit.core.guard import Guard
from sheetfit.dataset.time_order import TimeOrder
from sheetfit.formula import (
    ABS,
    AND,
    FIXED,
    IF,
    IFERROR,
    SIGN,
    SQRT,
    SUM,
    SUMPRODUCT,
    Cells,
    Expr,
    compute_maximum,
    compute_minimum,
    concatenate_text,
)
from sheetfit.preprocessing.data_rows import TRAIN, DataRows

_STRONG_CORRELATION = 0.5
# Rows are in time order if this share of the steps between them goes one way. A panel that is
# sorted by unit steps back once for each unit.
_ORDERED_SHARE = 0.8


def build_autocorrelation_warning(
    rows: DataRows, guard: Guard, residuals: Cells, residual_ss: Expr, time_order: TimeOrder | None
) -> list[Cells]:
    """No cell if no feature orders time. `guard` is valid while any residual is not 0."""
    if time_order is None or time_order.feature_index is None:
        return []
    is_training = (rows.row_status == TRAIN).evaluate().numbers[: len(time_order.ranks), 0] == 1
    ranks = time_order.ranks[is_training]
    values = residuals.values.addends[: len(is_training), 0][is_training]
    guard.intermediates.add_section("Are the residuals autocorrelated?")
    built_correlation, period_count = _compute_lag_correlation(ranks, values)
    correlation: Expr = guard.intermediates.add(
        "Lag-1 autocorrelation in time order, computed at build", built_correlation
    )
    suffix: Expr | str = " at build"
    steps = np.sign(np.diff(ranks))
    # Formulas cannot sort a long table cheaply, so only adjacent rows give a live value.
    if max(np.mean(steps == 1), np.mean(steps == -1)) >= _ORDERED_SHARE:
        time = rows.variables[time_order.feature_index].values
        is_ordered, live = _build_live_correlation(rows, guard, time, residuals, residual_ss)
        correlation = IF(is_ordered, live, correlation)
        suffix = IF(is_ordered, "", suffix)
    correlation = guard.add_intermediate(
        "The one that applies", correlation, "residual_autocorrelation"
    )
    limit = compute_maximum(_STRONG_CORRELATION, 2 / SQRT(period_count))
    message = concatenate_text(
        "The residuals are autocorrelated in time (lag 1: ",
        FIXED(correlation, 2),
        suffix,
        "), so the intervals are too narrow and the p-values too small. Judge the fit on the "
        "latest rows, marked test.",
    )
    return [guard.add_intermediate("Warning", IF(correlation > limit, message, ""))]


def _compute_lag_correlation(
    ranks: NDArray[np.intp], residuals: NDArray[np.float64]
) -> tuple[float, int]:
    """The autocorrelation of the periods' mean residuals, and the period count."""
    _, periods, counts = np.unique(ranks, return_inverse=True, return_counts=True)
    means = np.bincount(periods, residuals) / counts
    if len(means) < 2 or not (mean_square := np.mean(means**2)) > 0:
        return 0, 1
    return float(np.clip(np.mean(means[1:] * means[:-1]) / mean_square, -1, 1)), len(means)


def _build_live_correlation(
    rows: DataRows, guard: Guard, time: Cells, residuals: Cells, residual_ss: Expr
) -> tuple[Expr, Cells]:
    """Whether Data is in time order, and the correlation of adjacent training rows."""
    is_pair = (rows.row_status[1:, 0] == TRAIN) * (rows.row_status[:-1, 0] == TRAIN)
    direction = IFERROR(SIGN(time[1:, 0] - time[:-1, 0]), 0)
    net_steps = guard.add_intermediate("Steps forward in time, less steps back", SUM(direction))
    step_count = guard.add_intermediate("Steps either way", SUM(ABS(direction)))
    mean_product = SUMPRODUCT(is_pair, residuals[1:, 0], residuals[:-1, 0]) / SUMPRODUCT(is_pair)
    correlation = compute_maximum(
        -1, compute_minimum(1, mean_product * rows.train_row_count / residual_ss)
    )
    is_ordered = AND(step_count > 0, ABS(net_steps) + step_count >= 2 * _ORDERED_SHARE * step_count)
    return is_ordered, guard.add_intermediate("… and of adjacent rows now", IFERROR(correlation, 0))
