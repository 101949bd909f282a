"""Step 5's checks."""

from collections.abc import Sequence

from sheetfit.formula import AVERAGE
from sheetfit.inference.checks import Checks

from .fit import TrialLine
from .grid import LossGrid
from .loss import LossSurface
from .regression import SimpleRegression


def build_line_checks(
    line: SimpleRegression, surface: LossSurface, trial_line: TrialLine, grids: Sequence[LossGrid]
) -> Checks:
    fit, rows, guard = line.fit, line.fit.rows, line.fit.guard
    checks = Checks(guard, fit.noise)
    for scale in (fit.x, fit.y):
        variable = scale.variable
        label = f"Total of {variable.key}: Data, and Steps 1-3"
        checks.add(label, guard, *variable.compute_totals(), scale.size)
    for scale, mean in ((fit.x, fit.mean_x), (fit.y, fit.mean_y)):
        label = f"Mean {scale.variable.key}: normalized, and from raw"
        raw_mean = rows.aggregate_training(AVERAGE, scale.variable.values)
        checks.add(
            label, guard, mean, scale.scale_value(raw_mean), 1 + 1e-5 * scale.size / scale.range
        )
    slope = surface.vertex_slope
    checks.add("Slope: SLOPE, and the moments", guard, fit.slope, slope)
    intercept = surface.compute_optimal_intercept(slope)
    checks.add("Intercept: INTERCEPT, and the moments", guard, fit.intercept, intercept)
    surface_mse = surface.compute_mse(trial_line.intercept, trial_line.slope)
    checks.add(
        "Your MSE: Error², and the grids' formula", trial_line.guard, trial_line.mse, surface_mse
    )
    for grid in grids:
        b, m = grid.best_intercept, grid.best_slope
        slope_error = m - fit.slope
        squared_mean_error = (b - fit.intercept + slope_error * fit.mean_x) ** 2
        expected = line.best_mse + squared_mean_error + fit.variance_x * slope_error**2
        label = f"Best MSE: {grid.title.lower()}, and from the best line"
        checks.add(label, grid.guard, grid.best_mse, expected, 1 + b**2 + m**2)
    residual_r_squared = 1 - line.best_mse / fit.variance_y
    checks.add("R²: RSQ, and the residuals", guard, line.r_squared, residual_r_squared)
    return checks
