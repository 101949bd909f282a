"""The least-squares line in original units, with its error metrics and inference."""

from sheetfit.formula import ABS, AND, IF, ISNUMBER, RSQ, SQRT, TDIST, Cells, Expr, VStack
from sheetfit.inference.metrics import compute_metrics
from sheetfit.preprocessing.data_rows import TEST, TRAIN
from sheetfit.serial_dates import YEAR_DAYS

from .fit import NormalizedLineFit


class SimpleRegression:
    def __init__(self, fit: NormalizedLineFit) -> None:
        self.fit = fit
        rows, guard, x, y = fit.rows, fit.guard, fit.x, fit.y
        rows.intermediates.add_section("The best line, in original units")
        self.center_x = guard.add_intermediate("Mean of x", x.unscale_value(fit.mean_x), "centre_x")
        self.center_y = guard.add_intermediate("Mean of y", y.unscale_value(fit.mean_y), "centre_y")
        self.slope = guard.mask_value(fit.slope * y.range / x.range, "line_slope")
        self.intercept = guard.mask_value(
            self.center_y - self.slope * self.center_x, "line_intercept"
        )
        # With dates as x the coefficients are per day, but messages may report them per year.
        self.period: Cells | None = None
        if x.variable.column.is_date:
            self._days = guard.add_intermediate(
                "Days in the period that sentences use",
                IF(x.range > 2 * YEAR_DAYS, YEAR_DAYS, 1),
                "period_days",
            )
            self.period = guard.add_intermediate(
                "That period", IF(self._days == 1, "day", "year"), "period"
            )
        self.terms = VStack(["Intercept", Cells(x.variable.header)], "terms")
        self.coefficients = VStack([self.intercept, self.slope], "coefficients")

        is_scored = IF(
            ISNUMBER(fit.x_normalized), True, AND(guard.is_valid, rows.row_status == TEST)
        )
        residual = y.variable.values - self.center_y - self._compute_offset(x.variable.values)
        self.residuals = Cells(IF(is_scored, residual, ""), "residuals")
        self.train = compute_metrics(
            TRAIN, rows.train_row_count, self.residuals, rows.row_status, guard
        )
        self.test = compute_metrics(
            TEST, rows.test_row_count, self.residuals, rows.row_status, guard
        )
        self.best_mse = guard.mask_value(self.train.mse / y.range**2, "best_mse")
        self.r_squared = guard.mask_value(RSQ(fit.y_normalized, fit.x_normalized), "r_squared")

        self.residual_df = guard.add_intermediate(
            "Degrees of freedom", rows.train_row_count - 2, "degrees_of_freedom"
        )
        self.residual_error = guard.mask_value(
            SQRT(self.train.mse * rows.train_row_count / self.residual_df),
            "residual_standard_error",
        )
        sum_of_squares = rows.train_row_count * fit.variance_x * x.range**2
        self.spread_x = guard.add_intermediate(
            "Sum of squares of x about its mean", sum_of_squares, "spread_x"
        )
        error_factors = [SQRT(self.compute_leverage(0)), 1 / SQRT(self.spread_x)]
        self.standard_errors = VStack(
            [guard.mask_value(self.residual_error * factor) for factor in error_factors],
            "standard_errors",
        )

        self.variance_guard = guard.add_condition(
            "The rows scatter about the line", SQRT(self.best_mse) > fit.noise, "rows_scatter"
        )
        self.t_values = self.variance_guard.mask_value(
            self.coefficients / self.standard_errors, "t_values"
        )
        self.p_values = self.variance_guard.mask_value(
            TDIST(ABS(self.t_values), self.residual_df), "p_values"
        )

    def predict(self, x: Expr) -> Expr:
        return self.center_y + self._compute_offset(x)

    def scale_to_period(self, slope: Expr) -> Expr:
        """Converts a per-day `slope` to the period used in messages, if x is a date."""
        return slope if self.period is None else slope * self._days

    def compute_leverage(self, x: Expr | float) -> Expr:
        return 1 / self.fit.rows.train_row_count + (x - self.center_x) ** 2 / self.spread_x

    def _compute_offset(self, x: Expr) -> Expr:
        # Measured from the means, because intercept + slope·x loses precision when x is far from 0.
        return self.slope * (x - self.center_x)
