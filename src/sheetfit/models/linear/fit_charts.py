"""The fitted model drawn over its rows: a curve for one feature, and a plane for two."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sheetfit.book import Inputs
from sheetfit.book.charts import LineStyle, Scatter, Series
from sheetfit.book.styles import ACCENT, AMBER
from sheetfit.formula import IF, INDEX, Cells, Expr
from sheetfit.layout.table_sheet import ChartData, Columns
from sheetfit.reports.axes import ChartAxis, build_number_axis
from sheetfit.reports.bounding_box import BoundingBox, compute_span
from sheetfit.reports.points import Points
from sheetfit.reports.projection import Projection
from sheetfit.reports.true_coefficients import TRUE_LINE_STYLE, TrueCoefficients

from .estimate import LinearFit
from .inference import FitStatistics

_CURVE_POINT_COUNT = 81


def _select_true_or_fitted(
    fit: LinearFit, truth: TrueCoefficients, values: Sequence[Cells], fitted: Cells
) -> Expr:
    return fit.y.invert_log(IF(truth.guard.is_valid, truth.predict_at(values), fitted))


class Curve:
    def __init__(
        self,
        fit: LinearFit,
        band: FitStatistics | None,
        truth: TrueCoefficients | None,
        chart_data: ChartData,
    ) -> None:
        self._fit = fit
        guard, columns = fit.guard, Columns()
        self._x_axis = ChartAxis.from_column(fit.features.variables[0])
        minimum, span = compute_span(fit.features.scales[0].extent, guard)
        fractions = columns.add("Share", Cells.from_numbers(np.linspace(0, 1, _CURVE_POINT_COUNT)))
        x = columns.add("Value", guard.mask_chart_value(minimum + fractions * span))
        terms = fit.features.add_terms_at([x], columns, guard)
        fitted = columns.add("Fitted", guard.mask_chart_value(fit.predict(terms)))
        self._x = columns.add("X", guard.mask_chart_value(self._x_axis.to_axis_position(x)))
        lines: dict[str, Expr] = {"Curve": fitted}
        if band:
            margin = columns.add(
                "Margin",
                band.interval_guard.mask_chart_value(
                    band.compute_margin(band.fit.compute_leverage(terms))
                ),
            )
            lines |= {"Lower": fitted - margin, "Upper": fitted + margin}
        self._lines = [
            columns.add(header, guard.mask_chart_value(fit.y.invert_log(value)))
            for header, value in lines.items()
        ]
        self._true = []
        if truth:
            true_values = columns.add(
                "True", guard.mask_chart_value(_select_true_or_fitted(fit, truth, [x], fitted))
            )
            self._true = [Series("Truth", self._x, true_values, TRUE_LINE_STYLE)]
        chart_data.add_table("The fitted curve", columns)

    def build_point_columns(self, positions: Cells) -> dict[str, Cells]:
        x = INDEX(self._fit.features.variables[0].values, positions)
        return {"X": self._fit.guard.mask_chart_value(self._x_axis.to_axis_position(x))}

    def build_chart(self, points: Points) -> Scatter:
        x, y = self._fit.rows.variables
        curve, *bounds = self._lines
        band = LineStyle(AMBER, 1, "dash")
        return Scatter(
            f"{y.short_name} against {x.short_name}, with the fitted curve.",
            (
                *points.build_series("X", "Actual"),
                *self._true,
                Series(
                    "Fit", self._x, curve, LineStyle(ACCENT, 2.25), bool(self._true), in_front=True
                ),
                *(Series("Prediction band", self._x, bound, band, False) for bound in bounds),
            ),
            (self._x_axis.axis, build_number_axis(y.label, y.values)),
        )


class Plane:
    def __init__(
        self, fit: LinearFit, truth: TrueCoefficients | None, chart_data: ChartData, inputs: Inputs
    ) -> None:
        self._fit, columns = fit, Columns()
        self.view = Projection(fit.guard, inputs, chart_data, tilt=20)
        extents = [scale.extent for scale in (*fit.features.scales.values(), fit.y)]
        self.box, guard = BoundingBox(self.view, extents), self.view.guard
        values = self.box.add_mesh_values(columns)
        fitted = columns.add(
            "Fitted",
            guard.mask_chart_value(fit.predict(fit.features.add_terms_at(values, columns, guard))),
        )
        heights = columns.add("Height", guard.mask_chart_value(fit.y.invert_log(fitted)))
        chart_data.add_table("The fitted plane", columns)
        self.box.set_height_range(heights)
        surfaces: list[tuple[str, Expr, LineStyle]] = [("Fit", heights, LineStyle(ACCENT, 0.75))]
        if truth:
            surfaces.append(
                (
                    "Truth",
                    _select_true_or_fitted(fit, truth, values, fitted),
                    replace(TRUE_LINE_STYLE, width=0.75),
                )
            )
        self._wires = []
        for name, height, style in surfaces:
            x, y = self.box.project([*values, height])
            chart_data.add_table(f"Mesh: {name}", {"X": x, "Y": y})
            self._wires.append(Series(name, x, y, style))

    def build_point_columns(self, positions: Cells) -> dict[str, Cells]:
        x, y = self.box.project(
            [INDEX(variable.values, positions) for variable in self._fit.rows.variables]
        )
        return {"X": x, "Y": y}

    def build_chart(self, points: Points) -> Scatter:
        x1, x2, y = (variable.short_name for variable in self._fit.rows.variables)
        return self.box.build_chart(
            f"{y} against {x1} and {x2} in three dimensions, with the fitted surface.",
            [*self._wires, *points.build_series("X", "Y", True)],
        )
