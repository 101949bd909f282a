"""Gradient descent on the normalized line, with its path on the contour map."""

from dataclasses import dataclass, replace

import numpy as np

from sheetfit.book import Book, Inputs
from sheetfit.book.charts import Axis, LineStyle, Markers, Scatter, Series
from sheetfit.book.styles import ACCENT, AMBER, RED, WHITE
from sheetfit.core.guard import Guard
from sheetfit.formula import (
    ABS,
    AVERAGE,
    MAX,
    MIN,
    SQRT,
    Cells,
    Expr,
    HStack,
    VStack,
    compute_maximum,
)
from sheetfit.layout.status_header import StatusHeader
from sheetfit.layout.table_sheet import ChartData
from sheetfit.preprocessing.data_rows import TEST
from sheetfit.reports.descent_charts import DescentCharts
from sheetfit.reports.descent_sheets import add_descent_sheets
from sheetfit.solvers.gradient_descent import Descent, Quadratic, TestMoments

from .contours import build_contour_series
from .loss import LossSurface
from .regression import SimpleRegression

_TERMS = ("Intercept", "Slope")
_UNITS = "x and y are min-max normalized, as on Steps 1-3. The MSE is in normalized units."
_END_MARKERS = Markers("square", 8, AMBER, WHITE)


def _build_moment_matrix(guard: Guard, mean: Expr, mean_square: Expr) -> VStack:
    return VStack(
        [
            HStack([1, guard.mask_value(mean)]),
            HStack([guard.mask_value(mean), guard.mask_value(mean_square)]),
        ]
    )


@dataclass(frozen=True, eq=False)
class _LineQuadratic(Quadratic):
    surface: LossSurface

    def compute_mse(self, weights: Cells) -> Expr:
        """Uses the closed form of `LossSurface`, which needs no matrix product."""
        return self.surface.compute_mse(weights[:, 0], weights[:, 1])


class LineDescent:
    def __init__(
        self, line: SimpleRegression, surface: LossSurface, chart_data: ChartData, inputs: Inputs
    ) -> None:
        self._surface, fit, guard, rows = surface, line.fit, line.fit.guard, line.fit.rows
        mean_xy = fit.mean_x * fit.mean_y + surface.covariance
        slope = surface.diagonal_slope
        baseline = HStack(
            [guard.mask_value(surface.compute_optimal_intercept(slope)), guard.mask_value(slope)]
        )
        self._quadratic = quadratic = _LineQuadratic(
            guard,
            _build_moment_matrix(guard, fit.mean_x, fit.variance_x + fit.mean_x**2),
            HStack([guard.mask_value(fit.mean_y), guard.mask_value(mean_xy)], "mean_term_times_y"),
            baseline,
            HStack([guard.mask_value(0), guard.mask_value(surface.covariance_xe)]),
            surface.variance_e,
            HStack([guard.mask_value(fit.intercept), guard.mask_value(fit.slope)]),
            line.best_mse,
            1e-12 * fit.variance_y,
            surface,
        )
        guard.intermediates.add_section("The test rows, in normalized units")
        test_guard = guard.add_condition("There are any", rows.test_row_count > 0, "tests_exist")
        x, y = (scale.scale_value(scale.variable.values) for scale in (fit.x, fit.y))
        residual = y - baseline[0, 0] - slope * x
        mean, mean_square, *cross_moments, mse = (
            test_guard.add_intermediate(f"Mean of {name}", AVERAGE(rows.mask_split(TEST, value)))
            for name, value in (
                ("x", x),
                ("x²", x**2),
                ("the baseline's residual", residual),
                ("x × that residual", x * residual),
                ("its square", residual**2),
            )
        )
        self._test_moments = TestMoments(
            test_guard.is_valid,
            _build_moment_matrix(test_guard, mean, mean_square),
            HStack(list(map(test_guard.mask_value, cross_moments))),
            mse,
        )
        self._descent = Descent(quadratic, self._test_moments, _TERMS, inputs)
        self._charts = DescentCharts(
            self._descent, chart_data, bool(rows.test_row_count.values.to_scalar())
        )
        message = "The other weight is held where descent ends."
        self._titled_charts = [
            (
                "The path",
                "Each ring is one MSE. Each dot is an epoch.",
                self._build_path_chart(chart_data),
            ),
            ("The loss against the intercept", message, self._build_section_chart(0, chart_data)),
            ("The loss against the slope", message, self._build_section_chart(1, chart_data)),
        ]

    def add_sheets(self, book: Book, status_header: StatusHeader) -> None:
        sheet = add_descent_sheets(
            book, status_header, self._descent, self._charts, _UNITS, self._titled_charts
        )
        quadratic, test_moments = self._quadratic, self._test_moments
        sheet.add_matrix(
            "The moments", "The mean of term × term in the training rows.", quadratic.moments
        )
        sheet.add_matrix(
            "The moments in the test rows", "Only if there are any.", test_moments.moments
        )
        rows = {
            "Mean of term × y": quadratic.targets,
            "Exact weight": quadratic.exact,
            "Baseline weight": quadratic.baseline,
            "Mean of term × its residual": quadratic.baseline_cross_moments,
            "… in the test rows": test_moments.cross_moments,
        }
        sheet.add_rows("Across", "Descent works on rows.", rows)

    def _build_path_chart(self, chart_data: ChartData) -> Scatter:
        surface, guard = self._surface, self._descent.guard
        intercepts, slopes = self._charts.weights
        fit = surface.fit

        def get_extent(weights: Cells, best: Cells) -> Expr:
            return compute_maximum(MAX(weights) - best, best - MIN(weights))

        # A contour through the initial point would be several times as long as the path.
        slope_extent = guard.add_intermediate(
            "The path's reach in slope", get_extent(slopes, fit.slope)
        )
        intercept_extent = guard.add_intermediate(
            "… and in intercept", get_extent(intercepts, fit.intercept)
        )
        max_radius = SQRT(fit.variance_x) * compute_maximum(
            slope_extent, intercept_extent / SQRT(fit.variance_x + fit.mean_x**2)
        )
        contours = build_contour_series(
            surface, guard, [max_radius * fraction for fraction in (0.25, 0.5, 0.75, 1)], chart_data
        )
        best = {
            "Slope": guard.mask_chart_value(fit.slope),
            "Intercept": guard.mask_chart_value(fit.intercept),
        }
        chart_data.add_table("The end of the path", best)
        path = LineStyle(AMBER, 1.25, dots=Markers("circle", 4, AMBER, AMBER))
        return Scatter(
            "The path of descent over the contours of the MSE.",
            (
                *(replace(contour, in_legend=False) for contour in contours),
                Series("Descent", slopes, intercepts, path),
                Series(
                    "Best fit",
                    best["Slope"],
                    best["Intercept"],
                    Markers("diamond", 9, RED, WHITE),
                    in_front=True,
                ),
            ),
            (Axis("Slope"), Axis("Intercept")),
        )

    def _build_section_chart(self, index: int, chart_data: ChartData) -> Scatter:
        guard, name = self._descent.guard, _TERMS[index]
        final_weights = [weights[-1, 0] for weights in self._charts.weights]

        def compute_loss(weight: Expr) -> Cells:
            intercept, slope = (
                weight if term_index == index else final_weights[term_index]
                for term_index in (0, 1)
            )
            return guard.mask_chart_value(self._surface.compute_mse(intercept, slope))

        exact = self._quadratic.exact[0, index]
        half_width = compute_maximum(1, 1.2 * ABS(final_weights[index] - exact))
        fractions = Cells.from_numbers(np.linspace(-1, 1, 21).round(1))
        weights, final_weight = (
            guard.mask_chart_value(exact + fractions * half_width),
            guard.mask_chart_value(final_weights[index]),
        )
        curve, final_loss = compute_loss(weights), compute_loss(final_weight)
        chart_data.add_table(
            f"Loss against {name.lower()}", {"Share": fractions, name: weights, "MSE": curve}
        )
        chart_data.add_table("Where descent ends", {name: final_weight, "MSE": final_loss})
        return Scatter(
            f"The MSE against the {name.lower()} alone.",
            (
                Series("MSE", weights, curve, LineStyle(ACCENT, 2), False),
                Series("Where descent ends", final_weight, final_loss, _END_MARKERS, in_front=True),
            ),
            (Axis(name), Axis("MSE")),
        )
