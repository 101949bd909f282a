"""The MSE of any line in normalized units, from moments of the data alone.

It does not read INTERCEPT, SLOPE or the residuals, so it is an independent check on them.
"""

from dataclasses import dataclass

from sheetfit.formula import AVERAGE, IF, SUMPRODUCT, Cells, Expr, compute_maximum
from sheetfit.preprocessing.data_rows import TRAIN

from .fit import NormalizedLineFit


def compute_mse_from_profile(intercept: Expr, optimal_intercept: Expr, profile_mse: Expr) -> Expr:
    return profile_mse + (intercept - optimal_intercept) ** 2


@dataclass(frozen=True, eq=False)
class LossSurface:
    """A perfect fit has slope ±1, so moments of e = y − diagonal_slope·x limit cancellation."""

    fit: NormalizedLineFit
    covariance: Cells
    diagonal_slope: Cells
    variance_e: Cells
    covariance_xe: Cells
    # The minimum of the surface.
    vertex_slope: Cells

    def compute_optimal_intercept(self, slope: Expr) -> Expr:
        """The intercept that minimizes the MSE at `slope`."""
        return self.fit.mean_y - slope * self.fit.mean_x

    def compute_profile_mse(self, slope: Expr) -> Expr:
        """The MSE at `slope` and its optimal intercept."""
        offset = slope - self.diagonal_slope
        change = offset * (offset * self.fit.variance_x - 2 * self.covariance_xe)
        return compute_maximum(0, self.variance_e + change)

    def compute_mse(self, intercept: Expr, slope: Expr) -> Expr:
        return compute_mse_from_profile(
            intercept, self.compute_optimal_intercept(slope), self.compute_profile_mse(slope)
        )


def build_loss_surface(fit: NormalizedLineFit) -> LossSurface:
    x, y, add = fit.x_normalized, fit.y_normalized, fit.guard.add_intermediate
    fit.guard.intermediates.add_section("The MSE of any line, from the data alone")
    mean_product = SUMPRODUCT(x, y) / fit.rows.train_row_count
    covariance = add(
        "Covariance of x and y", mean_product - fit.mean_x * fit.mean_y, "covariance_xy"
    )
    # The tolerance keeps rounding error from choosing the sign of a zero covariance.
    sign = add("Slope s of the nearer diagonal", IF(covariance < -1e-9, -1, 1), "diagonal_slope")
    mean_e = add("Mean of e = y − s × x", fit.mean_y - sign * fit.mean_x, "mean_e")
    variance_e = AVERAGE(fit.rows.mask_split(TRAIN, (y - sign * x - mean_e) ** 2))
    return LossSurface(
        fit,
        covariance,
        sign,
        add("Variance of e", variance_e, "variance_e"),
        add("Covariance of x and e", covariance - sign * fit.variance_x, "covariance_xe"),
        add("Slope at the minimum MSE", covariance / fit.variance_x, "vertex_slope"),
    )
