"""Ridge, lasso and the elastic net, with scikit-learn's parameterization."""

from sheetfit.book import Book, Inputs, NumericConstraint
from sheetfit.core.guard import MAX_MAGNITUDE, Guard
from sheetfit.core.intermediates import build_input_rule
from sheetfit.dataset import DesignSpec
from sheetfit.formula import (
    AND,
    INDEX,
    SUM,
    SUMPRODUCT,
    Cells,
    IndexSequence,
    Values,
    VStack,
    map_columns,
)
from sheetfit.inference.metrics import compute_metrics
from sheetfit.layout.matrix_sheet import MatrixSheet
from sheetfit.preprocessing.data_rows import TEST, TRAIN
from sheetfit.preprocessing.term_statistics import TermStatistics, rescale_coefficients
from sheetfit.recipe import LinearRecipe
from sheetfit.solvers.active_set import ActiveSetSolution, ElasticNetProblem, KktCheck

from .active_set_sheet import add_rounds_sheet
from .estimate import LinearFit
from .moments import GramMatrices, RescaledTerms
from .tuning import tune_alpha

_EXTRA_ITERATIONS = 25


class ElasticNetFit(LinearFit):
    def __init__(
        self,
        grams: GramMatrices,
        term_stats: TermStatistics,
        design: DesignSpec,
        recipe: LinearRecipe,
        inputs: Inputs,
    ) -> None:
        fit = grams.statistics.fit
        features = fit.features
        y = fit.y
        intermediates = fit.rows.intermediates
        term_count = len(fit.features.terms)
        intermediates.add_section("The penalty")
        self.ratio = inputs.add(
            "l1_ratio", "The L1 ratio on Summary", recipe.l1_ratio or 0, NumericConstraint(0, 1)
        )
        self.tuning = (
            tune_alpha(fit, self.ratio.values.numbers.item(), design, recipe)
            if recipe.tune
            else None
        )
        alpha = self.tuning.best if self.tuning else recipe.alpha
        self.alpha = inputs.add(
            "penalty_alpha",
            "The penalty alpha on Summary",
            alpha,
            NumericConstraint(0, MAX_MAGNITUDE),
        )
        input_rules = [*map(build_input_rule, (self.alpha, self.ratio))]
        input_guard, input_error = Guard.apply_rules(
            intermediates, input_rules, fit.switches.problem, "penalty", "The penalty can be read"
        )
        centers = term_stats.means if features.has_intercept else term_stats.centers
        self._centered = centered = RescaledTerms(grams, centers, term_stats.units)
        # A constant term's centered values are only rounding errors.
        self._varies = varies = input_guard.mask_value(
            1 * term_stats.varies if features.has_intercept else 1 + 0 * term_stats.sds
        )
        row_position, column_position = (
            IndexSequence(term_count - 1),
            IndexSequence(term_count - 1, is_horizontal=True),
        )
        self._net = problem = ElasticNetProblem(
            input_guard,
            centered.moments[1:, 1:] * varies * INDEX(varies, column_position),
            INDEX(centered.targets, row_position + 1) * varies,
            y.unit,
            input_guard.add_intermediate(
                "Strength of its L1 part", self.alpha * self.ratio, "lasso_strength"
            ),
            input_guard.add_intermediate(
                "Strength of its L2 part", self.alpha * (1 - self.ratio), "ridge_strength"
            ),
            # A lasso on collinear terms can have many minima, and rounding would choose among them.
            input_guard.add_intermediate(
                "A lasso on redundant terms: 1 or 0",
                1 * AND(self.ratio == 1, self.alpha > 0, fit.rank < SUM(fit.switches.on)),
                "lasso_breaks_ties",
            ),
        )
        # With few rows per term, weights leave the active set one per iteration.
        is_wide = 2 * term_count > fit.rows.train_row_count.values.numbers.item()
        self._rounds = solution = ActiveSetSolution(
            problem, _EXTRA_ITERATIONS + term_count * (1 + is_wide)
        )
        self._check = KktCheck(problem, solution.weights, input_guard.is_valid)
        convergence_rule = (
            "Problem so far: not optimal",
            self._check.fails == 1,
            f"The penalised fit was not reached in {len(solution.rounds)} rounds: raise alpha, "
            "lower the L1 ratio, or save and run sheetfit refresh for more rounds.",
        )
        guard, self.problem = Guard.apply_rules(
            intermediates,
            [convergence_rule],
            input_error,
            "penalised_fit",
            "A penalised fit exists",
        )
        slopes = guard.mask_value(solution.weights / term_stats.units)
        intercept = guard.mask_value(
            y.mean - SUMPRODUCT(slopes, term_stats.means) if features.has_intercept else 0
        )
        weights = guard.mask_value(
            SUMPRODUCT(map_columns(centered.change[1:, :]), solution.weights) / y.unit, "weights"
        )
        super().__init__(features, y, guard, weights, VStack([intercept, slopes]))
        self.scaled = rescale_coefficients(
            guard, self.coefficients, term_stats.centers, term_stats.units, "scaled_coefficients"
        )
        self.is_used = VStack(
            [guard.mask_value(int(features.has_intercept)), guard.mask_value(1 * (slopes != 0))]
        )
        self.train = compute_metrics(
            TRAIN, fit.rows.train_row_count, self.errors, fit.rows.row_status, guard
        )
        self.test = compute_metrics(
            TEST, fit.rows.test_row_count, self.errors, fit.rows.row_status, guard
        )
        train_mse = (
            SUMPRODUCT(features.train_mask, self.residuals, self.residuals)
            / fit.rows.train_row_count
        )
        self.r_squared = guard.mask_value(1 - train_mse / y.unit**2, "r_squared")
        self.estimates = guard.mask_value(
            self.coefficients[features.reported_terms, 0], "coefficients"
        )
        blank = Values.from_scalars([""] * self.estimates.values.shape[0])
        self._errors = Cells(blank, "standard_errors")
        self._p_values = Cells(blank, "p_values")

    def add_sheet(self, book: Book, solve_sheet: MatrixSheet) -> None:
        self._centered.add_to_sheet(solve_sheet, "centred")
        solve_sheet.add_rows(
            "The penalised weights", "On the scaled terms of Rows.", {"Weight": self.weights}
        )
        solve_sheet.add_columns(
            "The penalised coefficients",
            "They have no standard errors or p-values.",
            {
                "Original": self.coefficients,
                "Scaled": self.scaled,
                "In use": self.is_used,
                "Std. error": self._errors,
                "p-value": self._p_values,
            },
        )
        add_rounds_sheet(
            book, self.features.names[1:], self._net, self._rounds, self._check, self._varies
        )
