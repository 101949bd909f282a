"""The moments of the terms in the units of --scale, for gradient descent and penalized fits."""

from sheetfit.formula import (
    INDEX,
    MMULT,
    SUMPRODUCT,
    TRANSPOSE,
    Cells,
    Expr,
    IndexSequence,
    VStack,
    compute_maximum,
    compute_minimum,
    map_columns,
)
from sheetfit.layout.matrix_sheet import MatrixSheet
from sheetfit.preprocessing.coefficient_transform import BasisChange
from sheetfit.preprocessing.term_statistics import rescale_coefficients
from sheetfit.solvers.cholesky import compute_gram_matrix
from sheetfit.solvers.gradient_descent import Quadratic, TestMoments

from .inference import FitStatistics


def _expand_symmetric(upper_triangle: Cells, term_count: int) -> Expr:
    row_position, column_position = (
        IndexSequence(term_count),
        IndexSequence(term_count, is_horizontal=True),
    )
    return INDEX(
        upper_triangle,
        compute_minimum(row_position, column_position),
        compute_maximum(row_position, column_position),
    )


class GramMatrices:
    """The means of products of the scaled terms on Rows, for the training and for the test rows."""

    def __init__(self, statistics: FitStatistics) -> None:
        self.statistics, fit = statistics, statistics.fit
        guard = fit.switches.guard
        features = fit.features
        rows = fit.rows
        term_count = len(fit.features.terms)
        self.originals = BasisChange(features, guard, backwards=True).cells
        self.train = guard.mask_value(
            _expand_symmetric(fit.sums, term_count) / rows.train_row_count
        )
        target_sums = INDEX(fit.sums, IndexSequence(term_count), term_count + 1)
        term_sums = INDEX(fit.sums, 1, IndexSequence(term_count))
        targets = fit.y.unit * target_sums + (fit.y.mean * term_sums if fit.y.centered else 0)
        self.targets = guard.mask_value(targets / rows.train_row_count)
        # Scaled y is the residual of the baseline model: the mean of y, or 0 with no intercept.
        self.baseline_cross_moments = guard.mask_value(
            fit.y.unit
            * INDEX(fit.sums, IndexSequence(term_count, is_horizontal=True), term_count + 1)
            / rows.train_row_count
        )
        self.baseline_mse = guard.add_intermediate(
            "MSE of the baseline model", fit.y.unit**2 * fit.sums[-1, -1] / rows.train_row_count
        )

        self.tested = test_guard = fit.guard.add_condition(
            "There are test rows", rows.test_row_count > 0, "tests_exist"
        )
        # Only scored rows hold numbers, so test sums are the total sums minus the training sums.
        self._all = compute_gram_matrix(test_guard, features.columns)
        self.test = test_guard.mask_value(
            (_expand_symmetric(self._all, term_count) - self.train * rows.train_row_count)
            / rows.test_row_count
        )
        test_y = (1 - features.train_mask, fit.y_scaled)
        self.test_cross_moments = test_guard.mask_value(
            fit.y.unit * SUMPRODUCT(map_columns(features.columns), *test_y) / rows.test_row_count
        )
        self.test_mse = test_guard.add_intermediate(
            "Their MSE under the baseline model",
            fit.y.unit**2 * SUMPRODUCT(*test_y, fit.y_scaled) / rows.test_row_count,
        )

    def add_to_sheet(self, sheet: MatrixSheet) -> None:
        sheet.add_matrix(
            "The original terms", "Each row is one, as a sum of the terms on Rows.", self.originals
        )
        sheet.add_matrix(
            "Means of products: training rows", "The sums above, over the rows.", self.train
        )
        sheet.add_columns("… with y", "In its own units.", {"Mean": self.targets})
        sheet.add_matrix(
            "Sums of products: test rows included", "Only if there are any.", self._all
        )
        sheet.add_matrix(
            "Means of products: test rows", "Those sums, less the training rows'.", self.test
        )
        sheet.add_rows(
            "Means of term × the baseline's residual",
            "The baseline model predicts the mean of y, or 0 if there is no intercept.",
            {"Training rows": self.baseline_cross_moments, "Test rows": self.test_cross_moments},
        )


class RescaledTerms:
    """Each term is (value − center) / unit, or 0 if it is disabled."""

    def __init__(self, grams: GramMatrices, centers: Expr, units: Expr) -> None:
        switches = grams.statistics.fit.switches
        guard, is_enabled = switches.guard, switches.on
        is_first = IndexSequence(is_enabled.values.shape[0], is_horizontal=True) == 1
        slopes = is_enabled[1:, 0] * (grams.originals[1:, :] - is_first * centers) / units
        self.change = basis_change = VStack(
            [guard.mask_value(is_enabled[0, 0] * is_first), guard.mask_value(slopes)]
        )
        self.moments = guard.mask_array(
            MMULT(MMULT(basis_change, grams.train), TRANSPOSE(basis_change))
        )
        self.targets = guard.mask_array(TRANSPOSE(MMULT(basis_change, grams.targets)))

    def add_to_sheet(self, sheet: MatrixSheet, name: str) -> None:
        sheet.add_matrix(
            f"The {name} terms", "Each row is one, as a sum of the terms on Rows.", self.change
        )
        sheet.add_matrix(
            "Their moments", "The mean of term × term in the training rows.", self.moments
        )
        sheet.add_rows("… with y", "In its own units.", {"Mean of term × y": self.targets})


class ScaledMoments(RescaledTerms):
    """Adds the least-squares weights and the quadratic loss for gradient descent."""

    def __init__(self, grams: GramMatrices, centers: Expr, units: Expr) -> None:
        super().__init__(grams, centers, units)
        self._sums, statistics, fit = (grams, grams.statistics, grams.statistics.fit)
        guard, term_count = fit.guard, len(fit.features.terms)
        self._reported_terms = reported_terms = fit.features.reported_terms
        self.scaled = rescale_coefficients(guard, fit.coefficients, centers, units)
        self._exact = guard.mask_value(
            INDEX(self.scaled, IndexSequence(term_count, is_horizontal=True))
        )
        is_first = IndexSequence(term_count, is_horizontal=True) == 1
        self._baseline = guard.mask_value(is_first * (fit.y.mean if fit.y.centered else 0))
        self._baseline_cross_moments = guard.mask_array(
            MMULT(grams.baseline_cross_moments, TRANSPOSE(self.change))
        )
        self.quadratic = Quadratic(
            guard,
            self.moments[reported_terms, reported_terms],
            self.targets[0, reported_terms],
            self._baseline[0, reported_terms],
            self._baseline_cross_moments[0, reported_terms],
            grams.baseline_mse,
            self._exact[0, reported_terms],
            guard.add_intermediate(
                "The lowest MSE", statistics.residual_ss / fit.rows.train_row_count
            ),
            1e-12 * fit.y.unit**2,
        )
        self._test_moments: list[Cells] = []

    def build_test_moments(self) -> TestMoments:
        grams, basis_change, reported_terms = self._sums, self.change, self._reported_terms
        moments = grams.tested.mask_array(
            MMULT(MMULT(basis_change, grams.test), TRANSPOSE(basis_change))
        )
        cross_moments = grams.tested.mask_array(
            MMULT(grams.test_cross_moments, TRANSPOSE(basis_change))
        )
        self._test_moments = [moments, cross_moments]
        return TestMoments(
            grams.tested.is_valid,
            moments[reported_terms, reported_terms],
            cross_moments[0, reported_terms],
            grams.test_mse,
        )

    def add_to_sheet(self, sheet: MatrixSheet, name: str) -> None:
        super().add_to_sheet(sheet, name)
        sheet.add_columns("Their exact weights", "From the coefficients.", {"Weight": self.scaled})
        rows = {
            "Exact weight": self._exact,
            "Baseline weight": self._baseline,
            "Mean of term × its residual": self._baseline_cross_moments,
        }
        if self._test_moments:
            sheet.add_matrix(
                "Their moments in the test rows", "Only if there are any.", self._test_moments[0]
            )
            rows["… in the test rows"] = self._test_moments[1]
        sheet.add_rows("Across", "Descent works on rows.", rows)
