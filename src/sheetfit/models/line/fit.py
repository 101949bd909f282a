"""Steps 1 to 3, and the least-squares line in normalized units."""

from sheetfit.book import Inputs, NumericConstraint
from sheetfit.core.guard import Guard
from sheetfit.formula import AND, AVERAGE, IF, INTERCEPT, ISNUMBER, SLOPE, VARP, Cells, Expr
from sheetfit.preprocessing.data_rows import TRAIN, DataRows
from sheetfit.preprocessing.scalers import MinMaxScaler

_TRIAL_CONSTRAINT = NumericConstraint(-1e6, 1e6)


class NormalizedLineFit:
    """Step 1, and the moments that let later steps avoid reading the rows."""

    def __init__(self, rows: DataRows) -> None:
        self.rows, intermediates = rows, rows.intermediates
        intermediates.add_section("Can a line be fitted?")
        self.x, self.y = (MinMaxScaler(variable, rows) for variable in rows.variables)
        row_count_rule = (
            "Problem so far: too few rows",
            rows.train_row_count < 3,
            "A line needs at least three complete training rows: add rows, or fill in the gaps.",
        )
        error_rules = [row_count_rule, *self.x.list_error_rules(), *self.y.list_error_rules()]
        self.guard, self.problem = Guard.apply_rules(
            intermediates, error_rules, rows.problem, "fit", "A fit exists"
        )
        guard = self.guard

        self.x_normalized = x = self.x.build_normalized_column(
            AND(guard.is_valid, rows.row_status == TRAIN)
        )
        self.y_normalized = y = self.y.build_normalized_column(ISNUMBER(x))
        self.intercept = guard.mask_value(INTERCEPT(y, x), "best_intercept")
        self.slope = guard.mask_value(SLOPE(y, x), "best_slope")

        intermediates.add_section("Moments, in normalized units")
        self.mean_x = guard.add_intermediate("Mean of x", AVERAGE(x), "mean_x")
        self.mean_y = guard.add_intermediate("Mean of y", AVERAGE(y), "mean_y")
        self.variance_x = guard.add_intermediate("Variance of x", VARP(x), "variance_x")
        self.variance_y = guard.add_intermediate("Variance of y", VARP(y), "variance_y")
        # Data with a large offset relative to its range, such as timestamps, loses precision.
        offsets = 1 + self.x.size / self.x.range + self.y.size / self.y.range
        self.noise = guard.add_intermediate(
            "Size of a rounding error", 1e-14 * offsets, "rounding_noise"
        )


class TrialLine:
    """Steps 2 and 3: the line that the user enters, and its MSE."""

    def __init__(self, fit: NormalizedLineFit, inputs: Inputs) -> None:
        self.intercept = inputs.add(
            "guess_intercept", "Your intercept on Summary", 1, _TRIAL_CONSTRAINT
        )
        self.slope = inputs.add("guess_slope", "Your slope on Summary", 1, _TRIAL_CONSTRAINT)
        is_valid = AND(self.intercept.is_valid(), self.slope.is_valid())
        self.guard = fit.guard.add_condition("The guess can be scored", is_valid, "guess_exists")

        x, y = fit.x_normalized, fit.y_normalized
        predicted = IF(AND(self.guard.is_valid, ISNUMBER(x)), self.predict(x), "")
        self.predictions = Cells(predicted, "guess_predictions")
        squared_errors = IF(ISNUMBER(self.predictions), (self.predictions - y) ** 2, "")
        self.squared_errors = Cells(squared_errors, "squared_errors")
        self.mse = self.guard.mask_value(AVERAGE(self.squared_errors), "guess_mse")

    def predict(self, x: Expr) -> Expr:
        return self.intercept + self.slope * x
