"""Fitted values and residuals for a weight vector, penalized or not."""

from sheetfit.core.guard import Guard
from sheetfit.formula import AND, IF, ISNUMBER, SUMPRODUCT, Cells, Expr, map_rows
from sheetfit.preprocessing.design_matrix import DesignMatrix
from sheetfit.preprocessing.scalers import StandardScaler


class LinearFit:
    """`weights` is a row on the scaled terms, and `coefficients` a column in original units."""

    def __init__(
        self,
        features: DesignMatrix,
        y: StandardScaler,
        guard: Guard,
        weights: Cells,
        coefficients: Cells,
    ) -> None:
        self.rows, self.features, self.y, self.guard = features.rows, features, y, guard
        self.weights, self.coefficients = weights, coefficients
        is_scored = AND(guard.is_valid, features.scored)
        self.fitted = Cells(IF(is_scored, self.predict(features.columns), ""), "fitted_values")
        self.residuals = Cells(IF(ISNUMBER(self.fitted), y.values - self.fitted, ""), "residuals")
        self.predictions, self.errors = self.fitted, self.residuals
        if y.is_logged:
            self.predictions = Cells(IF(ISNUMBER(self.fitted), y.invert_log(self.fitted), ""))
            errors = y.extent.variable.values - self.predictions
            self.errors = Cells(IF(ISNUMBER(self.fitted), errors, ""))
        self.squared_errors = Cells(IF(ISNUMBER(self.errors), self.errors**2, ""), "squared_errors")

    def predict(self, terms: Cells) -> Expr:
        """Predicts y, or ln(y) if it is log-transformed, for each row of the scaled `terms`."""
        return self.y.unscale_value(SUMPRODUCT(map_rows(terms), self.weights))
