"""Standard errors, odds ratios and fit statistics. Most require an unpenalized fit."""

import numpy as np
from numpy.typing import NDArray

from sheetfit.book import Inputs
from sheetfit.core.guard import Guard
from sheetfit.formula import (
    ABS,
    EXP,
    IF,
    IFERROR,
    LN,
    MMULT,
    NORMSDIST,
    NORMSINV,
    SQRT,
    SUM,
    SUMPRODUCT,
    Cells,
    Expr,
    VStack,
    build_dot_product,
    map_rows,
)
from sheetfit.preprocessing.prediction_defaults import add_confidence_level
from sheetfit.solvers.inverse import invert_matrix

from .fit import LogisticFit
from .newton import build_contrast_matrix, compute_kronecker_product


class Inference:
    def __init__(self, fit: LogisticFit, inputs: Inputs) -> None:
        self.fit, guard, rows, class_count = fit, fit.guard, fit.rows, fit.setup.count
        rows.intermediates.add_section("How well it fits")
        self.unpenalized_guard = unpenalized_guard = guard.add_condition(
            "There is no penalty", fit.strength == 0, "fit_is_unpenalised"
        )
        self.level = add_confidence_level(inputs, "Summary")
        self.interval_guard = unpenalized_guard.add_condition(
            "Intervals can be given", self.level.is_valid(), "intervals_exist"
        )
        self.critical = self.interval_guard.add_intermediate(
            "Critical z", NORMSINV((1 + self.level) / 2), "critical_z"
        )
        self.hessian = fit.likelihood.compute_hessian(unpenalized_guard.is_valid)
        self.system = unpenalized_guard.mask_array(fit.system.select_block(self.hessian))
        self.inverse = invert_matrix(self.system, unpenalized_guard.is_valid)
        self.covariance = unpenalized_guard.mask_array(self.inverse * fit.system.mask)
        self.table = WaldTests(
            self,
            np.eye(class_count - 1),
            VStack(
                [
                    guard.mask_value(build_dot_product(map_rows(fit.to_original), part))
                    for part in fit.against_reference.parts
                ]
            ),
        )
        self.centered = (
            WaldTests(
                self,
                build_contrast_matrix(class_count),
                VStack(
                    [guard.mask_value(fit.coefficients[:, index]) for index in range(class_count)]
                ),
            )
            if class_count > 2
            else None
        )
        class_counts = fit.setup.counts
        self.deviance = guard.mask_value(2 * fit.loss, "deviance")
        self.null_deviance = guard.mask_value(
            2 * SUMPRODUCT(class_counts * LN(rows.train_row_count / class_counts)), "null_deviance"
        )
        self.pseudo_r_squared = guard.mask_value(
            1 - self.deviance / self.null_deviance, "pseudo_r_squared"
        )
        self.aic = unpenalized_guard.mask_value(self.deviance + 2 * SUM(fit.system.free), "aic")
        self.bic = unpenalized_guard.mask_value(
            self.deviance + LN(rows.train_row_count) * SUM(fit.system.free), "bic"
        )


class WaldTests:
    """Columns with one cell per term, stacked by class. `contrasts` has one row per class."""

    def __init__(
        self, inference: Inference, contrasts: NDArray[np.float64], estimates: Cells
    ) -> None:
        self._inference, fit, unpenalized_guard = (
            inference,
            inference.fit,
            inference.unpenalized_guard,
        )
        self.estimates = estimates
        self.change = change = compute_kronecker_product(
            unpenalized_guard, contrasts, fit.to_original
        )
        covariance_product = MMULT(map_rows(change), inference.covariance)
        self.variances = unpenalized_guard.mask_value(
            SUMPRODUCT(covariance_product, map_rows(change))
        )
        has_variance = IF(unpenalized_guard.is_valid, self.variances > 0, False)
        self.standard_errors = Cells(IF(has_variance, SQRT(self.variances), ""))
        self.z = Cells(IF(has_variance, estimates / self.standard_errors, ""))
        self.p = Cells(IF(has_variance, 2 * NORMSDIST(-ABS(self.z)), ""))

    def compute_odds_ratios(self) -> tuple[Cells, Cells, Cells]:
        """Returns the odds ratios and their lower and upper confidence bounds."""
        inference = self._inference
        margin = inference.critical * self.standard_errors

        def compute_ratio(guard: Guard, estimate: Expr, name: str) -> Cells:
            return guard.mask_value(IFERROR(IF(self.estimates == 0, "", EXP(estimate)), ""), name)

        return (
            compute_ratio(inference.fit.guard, self.estimates, "odds_ratios"),
            compute_ratio(
                inference.interval_guard, self.estimates - margin, "odds_ratio_lower_bounds"
            ),
            compute_ratio(
                inference.interval_guard, self.estimates + margin, "odds_ratio_upper_bounds"
            ),
        )
