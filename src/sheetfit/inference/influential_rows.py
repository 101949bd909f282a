"""The warning that one row dominates a fit."""

from collections.abc import Sequence
from dataclasses import dataclass

from sheetfit.core.guard import Guard
from sheetfit.dataset import Factor
from sheetfit.formula import (
    ABS,
    FIXED,
    IF,
    INDEX,
    MATCH,
    MAX,
    MIN,
    SQRT,
    Cells,
    Expr,
    Operand,
    VStack,
    compute_maximum,
    concatenate_text,
    select_column,
)
from sheetfit.preprocessing.data_rows import TRAIN, DataRows
from sheetfit.preprocessing.design_matrix import DesignMatrix


@dataclass(frozen=True)
class InfluentialRow:
    """The position is valid only while `message` is not ""."""

    position: Operand
    message: Cells


def describe_influential_row(
    warning_guard: Guard, label: str, rows: DataRows, position: Expr, reason: Operand
) -> InfluentialRow:
    message = concatenate_text(
        "Row ", rows.format_row_label(position), " of Data dominates the fit: ", reason
    )
    return InfluentialRow(position, warning_guard.add_intermediate(label, message))


def compute_max_magnitude(column: Cells) -> Expr:
    """An upper bound, which lets most edits skip a slow search of the training rows."""
    return compute_maximum(MAX(column), -MIN(column))


def find_largest_residual(
    rows: DataRows, guard: Guard, residuals: Cells, total: Expr
) -> InfluentialRow:
    """`total` is the sum of the squared residuals."""
    squares = rows.mask_split(TRAIN, residuals**2)
    limit = guard.add_intermediate(
        "Share that dominates", compute_maximum(0.5, 8 / rows.train_row_count)
    )
    guard = guard.add_condition(
        "Any row errs that much",
        compute_max_magnitude(residuals) ** 2 > limit * total,
        "error_is_large",
    )
    largest = guard.add_intermediate("Largest squared residual", MAX(squares))
    share = guard.add_intermediate("Its share of the total", largest / total)
    warning_guard = guard.add_condition("A training row does", share > limit, "error_is_lopsided")
    position = warning_guard.add_intermediate("Its position", MATCH(largest, squares))
    reason = concatenate_text("it makes ", FIXED(100 * share, 0), "% of the squared error.")
    return describe_influential_row(warning_guard, "By its error", rows, position, reason)


def select_first_influential_row(
    guard: Guard, candidates: Sequence[InfluentialRow]
) -> InfluentialRow:
    """The first applicable warning, with its remedy. If there is none, the position is ""."""
    position: Operand = ""
    message: Operand = ""
    for candidate in reversed(candidates):
        position = IF(candidate.message == "", position, candidate.position)
        message = IF(candidate.message == "", message, candidate.message)
    warning_guard = guard.add_intermediate("The first of these", message)
    hint = IF(
        warning_guard == "",
        "",
        concatenate_text(warning_guard, " Check it, or set its split to skip."),
    )
    return InfluentialRow(position, guard.add_intermediate("… with what to do", hint))


def find_outlying_feature_value(features: DesignMatrix, guard: Guard) -> InfluentialRow:
    """Detects clustered outliers, which mask each other's leverage."""
    if not (features.scales and features.has_intercept):
        return InfluentialRow("", guard.add_intermediate("By one feature", ""))
    rows, distances = features.rows, []
    for scale in features.scales.values():
        ends = (scale.extent.minimum, scale.extent.maximum)
        farthest = compute_maximum(*(ABS(scale.scale_value(scale.apply_log(end))) for end in ends))
        distances.append(
            guard.add_intermediate(f"Farthest {scale.extent.variable.key}, in SDs", farthest)
        )
    columns = VStack(
        [
            guard.intermediates.add(
                f"Column of feature {index + 1}", features.terms.index((Factor(index),)) + 1
            )
            for index in features.scales
        ]
    )
    names = VStack(
        [
            guard.intermediates.add(f"Name of feature {index + 1}", features.get_label(index))
            for index in features.scales
        ]
    )
    largest = guard.add_intermediate("The farthest of all", MAX(VStack(distances)))
    limit = guard.add_intermediate(
        "Distance that dominates", compute_maximum(4, SQRT(rows.train_row_count / 5))
    )
    warning_guard = guard.add_condition(
        "One value is that far out", largest > limit, "value_is_far"
    )
    which = warning_guard.add_intermediate(
        "Its feature", MATCH(largest, VStack(distances)) if distances[1:] else 1
    )
    column, name = (
        warning_guard.add_intermediate("Its column", INDEX(columns, which)),
        INDEX(names, which),
    )
    sizes = rows.mask_split(TRAIN, ABS(select_column(features.columns, column)))
    position = warning_guard.add_intermediate("Its position", MATCH(MAX(sizes), sizes))
    reason = concatenate_text(
        "its ", name, " is ", FIXED(largest, 0), " standard deviations from the mean."
    )
    return describe_influential_row(warning_guard, "By one feature", rows, position, reason)
