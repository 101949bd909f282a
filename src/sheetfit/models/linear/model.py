"""The workbook's computations, in dependency order."""

from sheetfit.book import Book, Inputs
from sheetfit.core.intermediates import IntermediateSheet
from sheetfit.dataset import DesignSpec
from sheetfit.dataset.design import suggest_feature_options
from sheetfit.inference.autocorrelation import build_autocorrelation_warning
from sheetfit.layout.matrix_sheet import MatrixSheet
from sheetfit.layout.table_sheet import ChartData
from sheetfit.preprocessing.design_matrix import read_rows
from sheetfit.preprocessing.term_statistics import TermStatistics
from sheetfit.recipe import LinearRecipe
from sheetfit.reports.status import build_status, require_fit
from sheetfit.reports.warning_list import build_warnings

from . import tabs
from .charts import LinearCharts
from .checks import build_linear_checks
from .descent import LinearDescent
from .fit import LeastSquaresFit
from .inference import CoefficientTable, FitStatistics
from .influence import Influence
from .lessons import build_manual_fit, build_true_coefficients
from .messages import LinearMessages
from .moments import GramMatrices, ScaledMoments
from .penalty import ElasticNetFit
from .predict import LinearPredictions


class LinearModel:
    """`primary_fit` is the penalized fit if there is one, otherwise `fit`."""

    def __init__(self, book: Book, design: DesignSpec, recipe: LinearRecipe) -> None:
        intermediates, chart_data, inputs = IntermediateSheet(book), ChartData(book), Inputs(recipe)
        self.rows = rows = read_rows(book, intermediates, design.dataset, recipe)
        self.fit = fit = LeastSquaresFit(rows, design.terms, not recipe.no_intercept, inputs)
        require_fit(fit.switches.problem, rows, recipe)
        if not recipe.is_penalized:
            _check_term_count(fit, design, recipe)
        term_stats = TermStatistics(fit.features, recipe.scale)
        self.statistics = statistics = FitStatistics(fit, inputs)
        self.table = CoefficientTable(statistics, term_stats)
        self.influence = Influence(statistics)
        influence_warning = self.influence.build_warning(says_if_perfect=not recipe.is_penalized)
        intermediates.add_section("Moments")
        grams = GramMatrices(statistics)
        self.moments = moments = ScaledMoments(grams, term_stats.centers, term_stats.units)
        moments.scaled.name = "scaled_coefficients"

        self.penalized = penalized = (
            ElasticNetFit(grams, term_stats, design, recipe, inputs)
            if recipe.is_penalized
            else None
        )
        self.primary_fit = primary_fit = penalized or fit
        require_fit(primary_fit.problem, rows, recipe)
        if penalized:
            _prefix_unpenalized_names(statistics, self.table, moments)
        self.messages = LinearMessages(book, statistics, self.table, term_stats, penalized)
        self.predictions = LinearPredictions(primary_fit, self.influence, inputs)
        self.checks = build_linear_checks(
            statistics, self.table, term_stats, self.influence, penalized
        )
        error_rules = [self.checks.build_error_rule(tabs.DIAGNOSTICS)]
        if penalized and penalized.tuning:
            tuned_inputs = {"A switch": fit.switches.cells, "The L1 ratio": penalized.ratio}
            error_rules += penalized.tuning.list_staleness_problems(fit.features, tuned_inputs)

        self.truth = truth = build_true_coefficients(primary_fit, recipe, inputs)
        self.charts = LinearCharts(primary_fit, self.influence, truth, chart_data, inputs)
        if truth:
            truth.compare(fit.y.values, primary_fit.residuals, self.charts.sample, chart_data)
        self.explore = (
            build_manual_fit(primary_fit, self.charts, truth, chart_data, inputs)
            if recipe.sliders
            else None
        )
        self.descent = LinearDescent(grams, moments, term_stats, recipe, chart_data, inputs)

        message = "Least squares, from the scaled terms on Rows to the coefficients on Summary."
        self.solve = solve_sheet = MatrixSheet(book, tabs.SOLVE, message, fit.features.names)
        fit.add_to_sheet(solve_sheet, self.messages.y_label)
        solve_sheet.add_columns(
            "The coefficients",
            "With each term's size in the training rows. Descent sees (value − centre) ÷ unit.",
            {"Coefficient": fit.coefficients, **term_stats.columns},
        )
        grams.add_to_sheet(solve_sheet)
        moments.add_to_sheet(solve_sheet, "rescaled")
        # A penalized fit has no intervals.
        time_order = None if penalized else design.dataset.time_order
        autocorrelation_warnings = build_autocorrelation_warning(
            rows, statistics.variance_guard, fit.residuals, statistics.residual_ss, time_order
        )
        intermediates.add_section("Status and warnings")
        messages = [
            rows.build_invalid_rows_warning(),
            *self.messages.warnings,
            influence_warning,
            *autocorrelation_warnings,
        ]
        self.warnings = build_warnings(rows, messages, design.dataset.decisions)
        self.status_header = build_status(
            intermediates, inputs, error_rules, primary_fit.problem, recipe
        )


def _check_term_count(fit: LeastSquaresFit, design: DesignSpec, recipe: LinearRecipe) -> None:
    if not fit.guard.is_valid.values.to_scalar():
        *features, y = design.dataset.columns
        max_term_count = int(fit.rows.train_row_count.values.numbers.item()) // 3
        hint = "A penalty would also do: add --tune. " + suggest_feature_options(
            features, y, max_term_count, recipe
        )
        require_fit(fit.problem, fit.rows, recipe, hint)


def _prefix_unpenalized_names(
    statistics: FitStatistics, table: CoefficientTable, moments: ScaledMoments
) -> None:
    """Frees the unprefixed defined names for the penalized fit."""
    fit = statistics.fit
    metric_cells = (
        cells
        for metrics in (statistics.train, statistics.test)
        for cells in (metrics.mse, metrics.rmse, metrics.mae)
    )
    result_cells = (
        table.terms,
        table.estimates,
        table.standard_errors,
        table.p,
        statistics.r_squared,
        moments.scaled,
    )
    for cells in (
        *metric_cells,
        *result_cells,
        fit.weights,
        fit.fitted,
        fit.residuals,
        fit.squared_errors,
    ):
        cells.name = f"unpenalised_{cells.name}"
