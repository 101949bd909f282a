"""Finds an influential row by its leverage, its DFBETA for the slope, or its residual."""

from sheetfit.core.guard import Guard
from sheetfit.core.value_formatting import format_date, format_number
from sheetfit.formula import (
    ABS,
    IF,
    INDEX,
    MATCH,
    MAX,
    SQRT,
    SUM,
    Cells,
    Expr,
    compute_maximum,
    compute_minimum,
    concatenate_text,
)
from sheetfit.inference.influential_rows import (
    InfluentialRow,
    compute_max_magnitude,
    describe_influential_row,
    find_largest_residual,
    select_first_influential_row,
)
from sheetfit.preprocessing.data_rows import TRAIN

from .regression import SimpleRegression


def build_influence_warning(line: SimpleRegression) -> Cells:
    guard = line.fit.guard
    guard.intermediates.add_section("Does one row dominate?")
    by_leverage = _find_high_leverage_row(line)
    # DFBETA divides by zero for a row with leverage 1, so leverage is checked first.
    low_leverage_guard = line.variance_guard.add_condition(
        "No x is that far", by_leverage.message == "", "leverage_is_spread"
    )
    rows = line.fit.rows
    by_dfbeta = _find_largest_dfbeta(line, low_leverage_guard)
    by_residual = find_largest_residual(
        rows, low_leverage_guard, line.residuals, rows.train_row_count * line.train.mse
    )
    message = select_first_influential_row(guard, [by_leverage, by_dfbeta, by_residual]).message
    perfect_fit_message = (
        "Every training row lies on the line, so there is no t or p-value. "
        "Is one column computed from the other?"
    )
    return guard.add_intermediate(
        "Warning", IF(line.variance_guard.is_valid, message, perfect_fit_message)
    )


def _find_high_leverage_row(line: SimpleRegression) -> InfluentialRow:
    fit, guard = line.fit, line.fit.guard
    # Leverage grows with the distance from the mean, so it peaks at one end of x.
    farthest_position = MATCH(IF(fit.mean_x > 0.500001, 0, 1), fit.x_normalized)
    position = guard.add_intermediate("Position of the x farthest from the mean", farthest_position)
    x = INDEX(fit.x.variable.values, position)
    leverage = guard.add_intermediate("Its leverage", line.compute_leverage(x))
    limit = guard.add_intermediate(
        "Leverage that dominates",
        compute_minimum(0.99, compute_maximum(0.2, 6 / fit.rows.train_row_count)),
    )
    warning_guard = guard.add_condition("It is that far", leverage > limit, "x_is_far")
    is_outlier = 1 * (ABS(fit.x_normalized - fit.mean_x) > 5 * SQRT(fit.variance_x))
    outlier_count = warning_guard.add_intermediate(
        "Rows over 5 standard deviations out", SUM(fit.rows.mask_split(TRAIN, is_outlier))
    )
    suffix = IF(
        outlier_count > 1,
        concatenate_text(", and ", outlier_count, " rows in all are far out."),
        ".",
    )
    format_value = format_date if fit.x.variable.column.is_date else format_number
    value = format_value(warning_guard, "Its x", x)
    reason = concatenate_text(
        "its ", fit.x.variable.label, ", ", value, ", is far from the rest", suffix
    )
    return describe_influential_row(warning_guard, "By its x", fit.rows, position, reason)


def _find_largest_dfbeta(line: SimpleRegression, guard: Guard) -> InfluentialRow:
    rows, x = line.fit.rows, line.fit.x.variable.values
    adjusted_ss = guard.add_intermediate(
        "Sum of squares of x × (1 − 1/n)", line.spread_x * (1 - 1 / rows.train_row_count)
    )

    def compute_dfbeta(residual: Expr, x: Expr) -> Expr:
        """The slope with the row minus the slope without it."""
        return residual * (x - line.center_x) / (adjusted_ss - (x - line.center_x) ** 2)

    dfbetas = rows.mask_split(TRAIN, ABS(compute_dfbeta(line.residuals, x)))
    standard_error_multiple = compute_maximum(1, 8 / rows.train_row_count)
    threshold = compute_maximum(
        standard_error_multiple * line.residual_error / SQRT(line.spread_x), ABS(line.slope) / 10
    )
    limit = guard.add_intermediate("Change that dominates: a standard error, and 10%", threshold)
    farthest_x = line.fit.x.unscale_value(IF(line.fit.mean_x > 0.5, 0, 1))
    bound = ABS(compute_dfbeta(compute_max_magnitude(line.residuals), farthest_x))
    guard = guard.add_condition(
        "A row could pull that hard", bound > 0.99 * limit, "slope_may_be_pulled"
    )
    max_dfbeta = guard.add_intermediate("Largest change in slope from one row", MAX(dfbetas))
    warning_guard = guard.add_condition(
        "One row pulls that hard", max_dfbeta > limit, "slope_is_pulled"
    )
    position = warning_guard.add_intermediate("Its position", MATCH(max_dfbeta, dfbetas))
    unit = "" if line.period is None else concatenate_text(" a ", line.period)
    leave_one_out_slope = line.slope - compute_dfbeta(
        INDEX(line.residuals, position), INDEX(x, position)
    )
    reason = concatenate_text(
        "without it the slope would be ",
        format_number(warning_guard, "Slope without it", line.scale_to_period(leave_one_out_slope)),
        unit,
        ".",
    )
    return describe_influential_row(warning_guard, "By its pull", rows, position, reason)
