"""The least-squares baseline for the network, fitted by formulas on every training row."""

from sheetfit.formula import SUMPRODUCT, Cells, HStack, map_rows
from sheetfit.layout.matrix_sheet import MatrixSheet
from sheetfit.preprocessing.design_matrix import DesignMatrix
from sheetfit.preprocessing.scalers import StandardScaler
from sheetfit.solvers.cholesky import CholeskyFactor, compute_gram_matrix


class Baseline:
    def __init__(self, features: DesignMatrix, y: StandardScaler) -> None:
        guard = features.guard
        self.y_scaled = features.mask_unscored(y.scale_value(y.values))
        gram_matrix = compute_gram_matrix(
            guard, HStack([features.columns, self.y_scaled]), features.train_mask
        )
        self._cholesky = CholeskyFactor(
            guard, gram_matrix, Cells.from_column([1] * len(features.terms))
        )
        self._weights = guard.mask_value(
            self._cholesky.solve_backward(self._cholesky.factor[:, -1])
        )
        fitted = y.unscale_value(SUMPRODUCT(map_rows(features.columns), self._weights))
        self.predictions = features.mask_unscored(y.invert_log(fitted))
        self.errors = features.mask_unscored(y.extent.variable.values - self.predictions)

    def add_to_sheet(self, sheet: MatrixSheet) -> None:
        self._cholesky.add_to_sheet(sheet, ["y"])
        sheet.add_rows("The weights", "Of the linear fit.", {"On the scaled terms": self._weights})
