"""The fit, residual and Q–Q charts."""

import numpy as np

from sheetfit.book import Inputs
from sheetfit.book.charts import Axis, LineStyle, Markers, Scatter, Series
from sheetfit.book.styles import ACCENT, WHITE
from sheetfit.formula import (
    COUNT,
    IF,
    INDEX,
    MATCH,
    MAX,
    MIN,
    NORMSINV,
    ROUND,
    SMALL,
    Cells,
    IndexSequence,
    VStack,
    compute_minimum,
)
from sheetfit.layout.table_sheet import ChartData
from sheetfit.reports.axes import build_number_axis
from sheetfit.reports.chart_sample import MAX_POINT_COUNT, ChartSample
from sheetfit.reports.points import POINT, Points, build_actual_vs_predicted_chart
from sheetfit.reports.true_coefficients import TrueCoefficients

from .estimate import LinearFit
from .fit_charts import Curve, Plane
from .inference import FitStatistics
from .influence import Influence

_LINE_STYLE = LineStyle(ACCENT, 1.5)
# Each point of the Q–Q plot scans all rows, so a long table gets fewer points.
_MIN_QUANTILE_COUNT, _MAX_SCANNED_ROW_COUNT = 41, 150_000


class LinearCharts:
    def __init__(
        self,
        fit: LinearFit,
        influence: Influence,
        truth: TrueCoefficients | None,
        chart_data: ChartData,
        inputs: Inputs,
    ) -> None:
        statistics, rows, guard = influence.statistics, fit.rows, fit.guard
        self.has_band = fit is statistics.fit
        y, features = rows.variables[-1], fit.features
        rows.intermediates.add_section("Rows in the charts")
        extremes = [
            MATCH(aggregate(cells), cells)
            for cells in (fit.residuals, fit.fitted)
            for aggregate in (MIN, MAX)
        ]
        self.sample = sample = ChartSample(
            rows, guard, fit.residuals, [*extremes, *[influence.positions[0, 0]] * self.has_band]
        )
        self.caption = sample.caption
        chart_data.add_table("Most influential", {"Position": influence.positions})
        curve = (
            Curve(fit, statistics if self.has_band else None, truth, chart_data)
            if features.dimensions == 1
            else None
        )
        self.plane = Plane(fit, truth, chart_data, inputs) if features.dimensions == 2 else None

        def build_point_columns(positions: Cells) -> dict[str, Cells]:
            source_columns = {
                "Actual": y.values,
                "Predicted": fit.predictions,
                "Residual": fit.residuals,
            }
            if fit.y.is_logged:
                source_columns["Fitted"] = fit.fitted
            columns = {
                name: guard.mask_chart_value(INDEX(cells, positions))
                for name, cells in source_columns.items()
            }
            if fit_chart := curve or self.plane:
                columns |= fit_chart.build_point_columns(positions)
            return columns

        points = Points(rows, sample, chart_data, build_point_columns)
        lines = {
            name: VStack([guard.mask_chart_value(aggregate(cells)) for aggregate in (MIN, MAX)])
            for name, cells in (("Predicted", fit.predictions), ("Fitted", fit.fitted))
        }
        zero = VStack([0, 0])
        chart_data.add_table("Lines", {**lines, "Zero": zero})

        def build_title(text: str) -> Cells:
            return rows.intermediates.add("Axis title", text)

        predicted_axis = build_number_axis(
            build_title(f"Predicted {y.short_name}"), fit.predictions
        )
        self.against_predicted = build_actual_vs_predicted_chart(
            y, points.build_series("Predicted", "Actual"), lines["Predicted"], predicted_axis
        )
        x_column = "Fitted" if fit.y.is_logged else "Predicted"
        self.residuals = Scatter(
            "Residuals against fitted values.",
            (
                *points.build_series(x_column, "Residual"),
                Series("Zero", lines["Fitted"], zero, _LINE_STYLE, False),
            ),
            (
                build_number_axis(build_title(f"Fitted ln({y.short_name})"), fit.fitted)
                if fit.y.is_logged
                else predicted_axis,
                build_number_axis("Residual", fit.residuals),
            ),
        )
        self.normal = _build_qq_chart(statistics, influence.studentized, chart_data)
        self.curve = curve.build_chart(points) if curve else None
        self.view = self.plane.build_chart(points) if self.plane else None


def _build_qq_chart(statistics: FitStatistics, residuals: Cells, chart_data: ChartData) -> Scatter:
    capacity = statistics.fit.rows.capacity
    quantile_count = min(
        capacity, MAX_POINT_COUNT, max(_MIN_QUANTILE_COUNT, _MAX_SCANNED_ROW_COUNT // capacity)
    )
    residual_count = statistics.variance_guard.add_intermediate(
        "Residuals in the normal plot", COUNT(residuals), "normal_count"
    )
    guard = statistics.variance_guard.add_condition(
        "There are any", residual_count > 0, "normal_plot_exists"
    )
    # When rows exceed the point limit, sample the tails densely: non-normality shows there.
    log_odds = np.linspace(-1, 1, quantile_count) * np.log(capacity)
    probabilities = (np.tanh(log_odds / 2) / np.tanh(log_odds[-1] / 2) + 1) / 2
    quantile_levels = Cells.from_numbers(probabilities.round(7))
    rank = guard.mask_chart_value(
        IF(
            residual_count <= quantile_count,
            compute_minimum(residual_count, IndexSequence(quantile_count)),
            1 + ROUND(quantile_levels * (residual_count - 1), 0),
        )
    )
    normal_quantiles = guard.mask_chart_value(NORMSINV((rank - 0.5) / residual_count))
    sample_quantiles = guard.mask_chart_value(SMALL(residuals, rank))
    bounds = VStack(
        [guard.mask_chart_value(aggregate(normal_quantiles)) for aggregate in (MIN, MAX)]
    )
    chart_data.add_table(
        "Normal plot",
        {
            "Share": quantile_levels,
            "Rank": rank,
            "Normal score": normal_quantiles,
            "Residual": sample_quantiles,
            "Ends": bounds,
        },
    )
    markers = Markers("circle", 8 if capacity <= 150 else 5, POINT, WHITE)
    return Scatter(
        "Normal quantile plot of the standardized residuals of the training rows.",
        (
            Series("Residuals", normal_quantiles, sample_quantiles, markers, False),
            Series("Normal", bounds, bounds, _LINE_STYLE, False),
        ),
        (Axis("Normal score"), Axis("Standardized residual")),
    )
