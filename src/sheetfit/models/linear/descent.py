"""Gradient descent on the terms of `linear`."""

from sheetfit.book import Book, Inputs
from sheetfit.layout.matrix_sheet import MatrixSheet
from sheetfit.layout.status_header import StatusHeader
from sheetfit.layout.table_sheet import ChartData
from sheetfit.preprocessing.term_statistics import TermStatistics
from sheetfit.recipe import LinearRecipe
from sheetfit.reports.descent_charts import DescentCharts
from sheetfit.reports.descent_sheets import add_descent_sheets
from sheetfit.solvers.gradient_descent.log import ComparisonRun, Descent

from .moments import GramMatrices, ScaledMoments

_UNITS = {
    "standard": "Each term is standardized: less its mean, over its standard deviation.",
    "minmax": "Each term is scaled to run from 0 to 1.",
    "none": "The terms are in their own units.",
}
_MAX_COMPARED_TERM_COUNT = 20


class LinearDescent:
    def __init__(
        self,
        grams: GramMatrices,
        moments: ScaledMoments,
        term_stats: TermStatistics,
        recipe: LinearRecipe,
        chart_data: ChartData,
        inputs: Inputs,
    ) -> None:
        fit, features = grams.statistics.fit, grams.statistics.fit.features
        scale = recipe.scale
        self._units = _UNITS[scale]
        if scale != "none" and not features.has_intercept:
            self._units = (
                "Each term is divided by its spread, and with no intercept is not shifted."
            )
        self._units += f" The MSE is that of {'ln(y)' if fit.y.is_logged else 'y, unscaled'}."
        self._units += " Descent takes no penalty." * recipe.is_penalized
        self._descent = descent = Descent(
            moments.quadratic,
            moments.build_test_moments(),
            features.names[features.reported_terms],
            inputs,
            fit.switches.on[features.reported_terms, 0],
        )
        self._comparison_run: ComparisonRun | None = None
        if (
            scale == "none"
            and features.has_intercept
            and len(features.terms) <= _MAX_COMPARED_TERM_COUNT
        ):
            self._spreads = term_stats.guard_unit(term_stats.sds)
            self._standard = ScaledMoments(grams, term_stats.means, self._spreads)
            self._comparison_run = ComparisonRun("Standardized", self._standard.quadratic, descent)
        self._charts = DescentCharts(
            descent,
            chart_data,
            bool(fit.rows.test_row_count.values.to_scalar()),
            self._comparison_run,
        )

    def add_sheets(self, book: Book, status_header: StatusHeader, solve_sheet: MatrixSheet) -> None:
        add_descent_sheets(
            book,
            status_header,
            self._descent,
            self._charts,
            self._units,
            comparison_run=self._comparison_run,
        )
        if self._comparison_run:
            solve_sheet.add_columns(
                "For comparison", "Descent is also run on these units.", {"Unit": self._spreads}
            )
            self._standard.add_to_sheet(solve_sheet, "standardized")
