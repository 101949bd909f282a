"""Least squares on the scaled terms, and the coefficients in original units."""

from collections.abc import Sequence

from sheetfit.book import Inputs
from sheetfit.core.guard import Guard
from sheetfit.dataset import Term
from sheetfit.formula import (
    AND,
    FIXED,
    IF,
    MMULT,
    ROUND,
    SUM,
    SUMPRODUCT,
    Cells,
    Expr,
    HStack,
    IndexSequence,
    concatenate_text,
    map_columns,
    map_rows,
)
from sheetfit.layout.matrix_sheet import MatrixSheet
from sheetfit.preprocessing.coefficient_transform import BasisChange, CoefficientTransform
from sheetfit.preprocessing.data_rows import DataRows
from sheetfit.preprocessing.design_matrix import DesignMatrix
from sheetfit.preprocessing.feature_mask import FeatureMask
from sheetfit.preprocessing.scalers import ValueRange
from sheetfit.solvers.cholesky import CholeskyFactor, compute_gram_matrix

from .estimate import LinearFit


class LeastSquaresFit(LinearFit):
    def __init__(
        self, rows: DataRows, terms: Sequence[Term], has_intercept: bool, inputs: Inputs
    ) -> None:
        intermediates = rows.intermediates
        intermediates.add_section("Can the rows be scaled?")
        target_range = ValueRange(rows.variables[-1], rows)
        features = DesignMatrix(rows, terms, has_intercept, target_range.list_error_rules())
        y = features.create_scaler(target_range)
        self.y_scaled = features.mask_unscored(y.scale_value(y.values))

        intermediates.add_section("Can a model be fitted?")
        self.switches = switches = FeatureMask(features, inputs)
        self.sums = compute_gram_matrix(
            features.guard, HStack([features.columns, self.y_scaled]), features.train_mask
        )
        self.solved = cholesky = CholeskyFactor(switches.guard, self.sums, switches.on)
        term_count = switches.guard.add_intermediate(
            "Terms switched on", SUM(switches.on), "terms_on"
        )
        self.rank = switches.guard.add_intermediate(
            "Terms kept", SUM(cholesky.is_retained), "terms_kept"
        )
        term_count_rule = (
            "Problem so far: more terms than rows",
            AND(term_count > rows.train_row_count, self.rank >= rows.train_row_count),
            concatenate_text(
                "There are more terms (", term_count, ") than training rows (",
                FIXED(rows.train_row_count, 0),
                "), so no single fit is best: add rows, or use fewer features.",
            ),
        )  # fmt: skip
        guard, self.problem = Guard.apply_rules(
            intermediates, [term_count_rule], switches.problem, "fit", "A fit exists"
        )

        # The Gram matrix loses precision on collinear terms; iterative refinement recovers it.
        self.parts = cholesky.factor[:, -1]
        # Spreadsheets flush a last-digit difference to 0, so the first pass is rounded.
        self._first = guard.mask_value(ROUND(cholesky.solve_backward(self.parts), 11))
        residuals = self.y_scaled - SUMPRODUCT(map_rows(features.columns), self._first)
        self.first_residuals = Cells(
            IF(AND(guard.is_valid, features.train_mask == 1), residuals, "")
        )
        self._missed_sums = guard.mask_value(
            SUMPRODUCT(map_columns(features.columns), self.first_residuals)
        )
        self._missed_parts = cholesky.solve_forward(self._missed_sums, guard)
        weights = guard.mask_value(
            self._first + cholesky.solve_backward(self._missed_parts), "weights"
        )

        self.units = CoefficientTransform(guard, BasisChange(features, guard).cells, cholesky)
        transformed_weights = self.units.transform_weights(weights)
        is_intercept = IndexSequence(len(features.terms)) == 1
        coefficients = guard.mask_value(
            IF(is_intercept, y.unscale_value(transformed_weights), y.unit * transformed_weights)
            if has_intercept
            else y.unit * transformed_weights
        )

        super().__init__(features, y, guard, weights, coefficients)

    def compute_leverage(self, terms: Cells) -> Expr:
        return SUMPRODUCT(MMULT(map_rows(terms), self.solved.inverse), map_rows(terms))

    def add_to_sheet(self, sheet: MatrixSheet, y_label: str) -> None:
        self.solved.add_to_sheet(sheet, [y_label])
        sheet.add_rows(
            "The weights",
            "A first pass, and a second that fits the rounding errors of the first.",
            {
                "First pass": self._first,
                "Sums with its misses": self._missed_sums,
                "Weights on the scaled terms": self.weights,
            },
        )
        sheet.add_columns(
            "The second pass", "W times the sums with the misses.", {"Parts": self._missed_parts}
        )
        self.units.add_to_sheet(sheet)
