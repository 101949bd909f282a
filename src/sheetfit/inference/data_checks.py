"""Consistency checks of parsing and scaling."""

from collections.abc import Sequence

from sheetfit.core.guard import Guard
from sheetfit.formula import SUM, SUMPRODUCT, Cells, Expr, VStack, compute_maximum
from sheetfit.preprocessing.design_matrix import DesignMatrix, is_main_effect
from sheetfit.preprocessing.scalers import StandardScaler

from .checks import Checks


def check_rows(
    checks: Checks,
    features: DesignMatrix,
    guard: Guard,
    others: Sequence[tuple[StandardScaler, Cells]],
) -> None:
    """`others` are scaled columns that are not terms."""
    count, weight = features.rows.train_row_count, features.train_mask
    main_effects = [
        (term[0], cells)
        for term, cells in zip(features.terms[1:], features.columns.parts[1:], strict=True)
        if is_main_effect(term)
    ]
    scaled = [(features.scales[f.feature], cells) for f, cells in main_effects if f.level is None]
    scaled += others

    def sum_values(label: str, values: Sequence[Expr]) -> Expr:
        return SUM(
            VStack(
                [
                    guard.add_intermediate(f"{label} {index}", value)
                    for index, value in enumerate(values, 1)
                ]
            )
        )

    def scale_total(scale: StandardScaler, value: Expr) -> Expr:
        return value / count / compute_maximum(scale.extent.size, 1e-50)

    variables = [(scale, scale.extent.variable) for scale, _ in scaled]
    if variables:
        totals = [[scale_total(s, item) for item in v.compute_totals()] for s, v in variables]
        on_data, as_read = zip(*totals, strict=True)
        checks.add(
            "Column totals, scaled: Data, and Rows",
            guard,
            sum_values("Scaled total on Data of column", on_data),
            sum_values("Scaled total on Rows of column", as_read),
        )
    means = [SUMPRODUCT(weight, cells) / count for _, cells in scaled]
    expected = [scale.scale_value(scale.mean) for scale, _ in scaled]
    for factor, cells in main_effects:
        if factor.level is not None:
            means.append(SUMPRODUCT(weight, cells))
            expected.append(features.level_counts[factor.feature][factor.level, 0])
    actual = sum_values("Scaled mean, or count, of term", means)
    expected_total = sum_values("What is due for term", expected)
    checks.add("Term means and counts: Rows, and expected", guard, actual, expected_total)
