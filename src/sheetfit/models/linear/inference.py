"""Goodness-of-fit statistics and coefficient inference."""

from sheetfit.book import Inputs
from sheetfit.formula import (
    ABS,
    AND,
    FDIST,
    IF,
    INDEX,
    LN,
    MATCH,
    PI,
    SQRT,
    SUMPRODUCT,
    TDIST,
    TINV,
    Cells,
    Expr,
    ForwardFill,
    VStack,
    create_blank_cells,
)
from sheetfit.inference.metrics import compute_metrics
from sheetfit.preprocessing.data_rows import TEST, TRAIN
from sheetfit.preprocessing.prediction_defaults import add_confidence_level
from sheetfit.preprocessing.scalers import estimate_rounding_error
from sheetfit.preprocessing.term_statistics import TermStatistics

from .fit import LeastSquaresFit


class FitStatistics:
    """If y is log-transformed, all statistics except `train` and `test` are in log units."""

    def __init__(self, fit: LeastSquaresFit, inputs: Inputs) -> None:
        self.fit = fit
        rows, guard, y, features = fit.rows, fit.guard, fit.y, fit.features
        row_count, intercept_count = rows.train_row_count, int(features.has_intercept)
        rows.intermediates.add_section("How well it fits")
        self.train = compute_metrics(TRAIN, row_count, fit.errors, rows.row_status, guard)
        self.test = compute_metrics(TEST, rows.test_row_count, fit.errors, rows.row_status, guard)

        effects = fit.parts[1:, 0]
        self.regression_ss = guard.mask_value(
            y.unit**2 * SUMPRODUCT(effects, effects), "regression_ss"
        )
        self.residual_ss = guard.mask_value(
            SUMPRODUCT(features.train_mask, fit.residuals, fit.residuals), "residual_ss"
        )
        self.total = guard.mask_value(self.regression_ss + self.residual_ss, "total_ss")
        self.model_df = guard.mask_value(fit.rank - intercept_count, "regression_df")
        self.residual_df = guard.mask_value(row_count - fit.rank, "degrees_of_freedom")
        self.total_df = guard.mask_value(row_count - intercept_count)
        self.r_squared = guard.mask_value(self.regression_ss / self.total, "r_squared")

        self.residual_df_guard = residual_df_guard = guard.add_condition(
            "There are more rows than terms", self.residual_df > 0, "rows_are_spare"
        )
        self.variance = residual_df_guard.mask_value(
            self.residual_ss / self.residual_df, "residual_variance"
        )
        self.residual_error = residual_df_guard.mask_value(
            SQRT(self.variance), "residual_standard_error"
        )
        self.adjusted = residual_df_guard.mask_value(
            1 - self.variance / (self.total / self.total_df), "adjusted_r_squared"
        )
        self.noise = estimate_rounding_error(guard, (y, *features.scales.values()))
        self.variance_guard = variance_guard = residual_df_guard.add_condition(
            "The rows scatter about the fit",
            self.residual_error > self.noise * y.unit,
            "rows_scatter",
        )

        has_terms = self.model_df > 0
        self.mean_explained = guard.mask_value(
            IF(has_terms, self.regression_ss / self.model_df, "")
        )
        self.f = variance_guard.mask_value(
            IF(has_terms, self.mean_explained / self.variance, ""), "f_statistic"
        )
        self.f_p_value = variance_guard.mask_value(
            IF(has_terms, FDIST(self.f, self.model_df, self.residual_df), ""), "f_p_value"
        )
        log_likelihood = 0 - row_count / 2 * (LN(2 * PI() * self.residual_ss / row_count) + 1)
        self.likelihood = variance_guard.mask_value(log_likelihood, "log_likelihood")
        self.aic = variance_guard.mask_value(2 * fit.rank - 2 * self.likelihood, "aic")
        self.bic = variance_guard.mask_value(LN(row_count) * fit.rank - 2 * self.likelihood, "bic")
        self.durbin_watson = self._compute_durbin_watson()

        self.level = add_confidence_level(inputs, "Summary")
        self.interval_guard = residual_df_guard.add_condition(
            "Intervals can be given", self.level.is_valid(), "intervals_exist"
        )
        self.critical = self.interval_guard.add_intermediate(
            "Critical t", TINV(1 - self.level, self.residual_df), "critical_t"
        )

    def compute_margin(self, leverage: Expr) -> Expr:
        """Half the width of a prediction interval."""
        return self.critical * self.residual_error * SQRT(1 + leverage)

    def _compute_durbin_watson(self) -> Cells:
        """Uses differences between consecutive training rows, skipping all other rows."""
        fit, guard = self.fit, self.variance_guard
        is_fitted = AND(fit.guard.is_valid, fit.features.train_mask == 1)
        self.latest = last_residuals = Cells(ForwardFill(is_fitted, fit.residuals))
        first_residual = INDEX(last_residuals, MATCH(1, fit.features.train_mask))
        # The forward fill starts at 0, so exclude the difference from 0 to the first residual.
        difference_ss = (
            SUMPRODUCT((last_residuals[1:, 0] - last_residuals[:-1, 0]) ** 2)
            + last_residuals[0, 0] ** 2
            - first_residual**2
        )
        return guard.mask_value(difference_ss / self.residual_ss, "durbin_watson")


class CoefficientTable:
    """The table on Summary. A term that is not in the model has a coefficient of 0."""

    def __init__(self, statistics: FitStatistics, term_stats: TermStatistics) -> None:
        fit, guard, features = statistics.fit, statistics.fit.guard, statistics.fit.features
        self.reported_terms = reported_terms = features.reported_terms
        is_retained = fit.solved.is_retained[reported_terms, 0] == 1
        self.terms = Cells.from_column(features.names[reported_terms], "terms")
        self.estimates = guard.mask_value(fit.coefficients[reported_terms, 0], "coefficients")
        standard_errors = statistics.residual_error * SQRT(fit.units.variances[reported_terms, 0])
        self.standard_errors = statistics.residual_df_guard.mask_value(
            IF(is_retained, standard_errors, ""), "standard_errors"
        )
        self.t = statistics.variance_guard.mask_value(
            IF(is_retained, self.estimates / self.standard_errors, ""), "t_values"
        )
        p_values = TDIST(ABS(self.t), statistics.residual_df)
        self.p = statistics.variance_guard.mask_value(IF(is_retained, p_values, ""), "p_values")
        margin = statistics.critical * self.standard_errors
        self.lower = statistics.interval_guard.mask_value(
            IF(is_retained, self.estimates - margin, ""), "coefficient_lower_bounds"
        )
        self.upper = statistics.interval_guard.mask_value(
            IF(is_retained, self.estimates + margin, ""), "coefficient_upper_bounds"
        )

        def align_with_slopes(value: Expr, name: str) -> VStack:
            slopes = guard.mask_value(IF(fit.solved.is_retained[1:, 0] == 1, value, ""))
            return VStack([create_blank_cells(1, 1), slopes][reported_terms], name)

        mean_squares = (
            term_stats.sds**2 if features.has_intercept else term_stats.sds**2 + term_stats.means**2
        )
        self.vif = align_with_slopes(
            fit.rows.train_row_count * mean_squares * fit.units.variances[1:, 0], "vif"
        )
        standardized = fit.coefficients[1:, 0] * term_stats.sds / fit.y.sd
        self.standardized = align_with_slopes(standardized, "standardized_coefficients")
