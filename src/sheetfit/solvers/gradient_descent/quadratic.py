"""The MSE as a function of the weights. Weights and gradients lie in rows."""

from dataclasses import dataclass

import numpy as np

from sheetfit.core.guard import Guard
from sheetfit.formula import (
    IF,
    MAX,
    MMULT,
    SUMPRODUCT,
    Cells,
    Expr,
    build_dot_product,
    compute_maximum,
    map_columns,
    map_rows,
)
from sheetfit.layout.matrix_sheet import MatrixSheet

# Each is the fourth power of the previous, so the final exponent is 32,768.
_POWERS = 7


@dataclass(frozen=True, eq=False)
class TestMoments:
    """The test rows: the means of term × term and of term × residual, and the MSE.

    The residuals are those of the baseline weights.
    """

    exist: Expr
    moments: Cells
    cross_moments: Cells
    mse: Cells


@dataclass(frozen=True, eq=False)
class Quadratic:
    guard: Guard
    # The means of term × term, and of term × y.
    moments: Cells
    targets: Cells
    # Weights that need no fit, such as the mean of y alone. Expanding the MSE about them loses
    # fewer digits than about 0. With them go the mean of term × residual, and the MSE.
    baseline: Cells
    baseline_cross_moments: Cells
    baseline_mse: Expr
    # The least-squares solution and its MSE. Descent is compared with them, and never uses them.
    exact: Cells
    lowest: Expr
    # The MSE attributable to rounding error.
    negligible: Expr

    def compute_gradient(self, weights: Cells) -> Expr:
        return 2 * (build_dot_product(map_rows(weights), map_columns(self.moments)) - self.targets)

    def compute_mse(self, weights: Cells) -> Expr:
        return self._expand_mse(
            weights, self.moments, self.baseline_cross_moments, self.baseline_mse
        )

    def compute_test_mse(self, weights: Cells, test_moments: TestMoments) -> Expr:
        return IF(
            test_moments.exist,
            self._expand_mse(
                weights, test_moments.moments, test_moments.cross_moments, test_moments.mse
            ),
            "",
        )

    def _expand_mse(self, weights: Cells, moments: Cells, cross_moments: Cells, mse: Expr) -> Expr:
        offset = map_rows(weights) - self.baseline
        return compute_maximum(
            0, mse + SUMPRODUCT(MMULT(offset, moments) - 2 * cross_moments, offset)
        )


class LargestEigenvalue:
    """The moments' largest eigenvalue. Descent converges if the rate is below its reciprocal."""

    def __init__(self, quadratic: Quadratic, key: str) -> None:
        moments = self._moments = quadratic.moments
        self.guard = guard = quadratic.guard.add_condition(
            "There is a weight to move", MAX(moments) > 0, f"{key}_has_weights"
        )
        self._powers = [guard.mask_array(moments / MAX(moments))]
        for _ in range(_POWERS):
            last = self._powers[-1]
            square = MMULT(last, last)
            self._powers.append(
                guard.mask_array(MMULT(square, square) / SUMPRODUCT(last, last) ** 2)
            )
        last = self._powers[-1]
        quotient = SUMPRODUCT(last, last) / SUMPRODUCT(MMULT(last, moments), last)
        self.limit = guard.mask_value(quotient, f"{key}_rate_limit")

    def suggest_defaults(self) -> tuple[float, int]:
        """Round defaults: a rate of at most half the limit, and the epochs that it needs."""
        if not self.guard.is_valid.values.to_scalar():
            return 0.1, 100
        sizes = np.linalg.eigvalsh(self._moments.values.numbers)
        rate = min(1e6, round_below(0.5 / sizes[-1]))
        needed = 4 / (rate * sizes[sizes > 1e-13 * sizes[-1]][0])
        return rate, next((epochs for epochs in (20, 50, 100, 200, 500) if epochs >= needed), 1000)

    def add_to_sheet(self, sheet: MatrixSheet) -> None:
        for index, power in enumerate(self._powers):
            message = (
                "Rescaled. Only the steepest direction survives, and it sets the largest rate."
            )
            sheet.add_matrix(f"The moments to the power {4**index:,}", message, power)


def round_below(number: float) -> float:
    """The nearest 1, 2 or 5 times a power of ten that is no larger."""
    digits, power = f"{number:.6e}".split("e")
    return float(f"{max(first for first in (1, 2, 5) if first <= float(digits))}e{power}")
