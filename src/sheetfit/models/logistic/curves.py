"""The one-feature chart: probability curves over the training rows."""

from dataclasses import replace

import numpy as np

from sheetfit.book.charts import Axis, LineStyle, Scatter, Series
from sheetfit.book.styles import GREEN, TEXT_COLOR
from sheetfit.formula import (
    AND,
    EXP,
    IF,
    IFERROR,
    INDEX,
    INTERCEPT,
    ISNUMBER,
    SLOPE,
    Cells,
    Expr,
    VStack,
)
from sheetfit.layout.table_sheet import Columns
from sheetfit.preprocessing.data_rows import TRAIN
from sheetfit.reports.points import get_line_style

from .classifier_charts import ClassifierCharts

_CURVE_POINT_COUNT = 101


class Curves(ClassifierCharts):
    boundary: Cells | None = None

    def build_charts(self) -> list[Scatter]:
        fit, guard, setup = self._fit, self._fit.guard, self._fit.setup
        (x_axis,), (x,), columns = self._axes, fit.features.variables, Columns()
        (values,), scores = self._score_points(
            columns, [Cells.from_numbers(np.linspace(0, 1, _CURVE_POINT_COUNT).round(6))]
        )
        xs = columns.add("X", guard.mask_chart_value(x_axis.to_axis_position(values)))
        is_binary = self._predictions.classifier.is_binary
        lines = [
            Series(
                "Logistic" if is_binary else self._names[index],
                xs,
                columns.add("Curve", guard.mask_chart_value(scores.probabilities[:, index])),
                get_line_style(0 if is_binary else index),
                in_front=True,
            )
            for index in self._predictions.rankings
        ]
        self._chart_data.add_table("The curves", columns)

        def compute_y(index: int, positions: Cells) -> Expr:
            if is_binary:
                return 0 * positions + int(index == setup.positive)
            return INDEX(self._predictions.scores.probabilities, positions, index + 1)

        points = self._build_point_series(
            TRAIN,
            lambda index, positions: (
                x_axis.to_axis_position(INDEX(x.values, positions)),
                compute_y(index, positions),
            ),
        )
        title = f"Probability of {setup.names[setup.positive]}" if is_binary else "Probability"
        chart = Scatter(
            f"The probability of each class against {x.short_name}, with the training rows.",
            (
                *(replace(point, in_legend=False) for point in points),
                *lines,
                *(self._build_linear_series(values, xs) if is_binary else ()),
            ),
            (
                x_axis.axis,
                Axis(guard.intermediates.add("Axis title", title), is_share=not is_binary),
            ),
        )
        return [chart]

    def _build_linear_series(self, values: Cells, xs: Cells) -> list[Series]:
        """The least-squares line of the 0/1 target, and the decision boundary if it is unique."""
        fit = self._fit
        guard = self._fit.guard
        setup = self._fit.setup
        (x,) = self._fit.features.variables
        regression_data = (
            fit.rows.mask_split(TRAIN, 1 * (setup.y.values == setup.positive + 1)),
            x.values,
        )
        intercept, slope = (
            guard.add_intermediate(
                f"The straight line's {name}",
                IFERROR(function(*regression_data), 0),
                f"straight_{name}",
            )
            for name, function in (("intercept", INTERCEPT), ("slope", SLOPE))
        )
        line_x = VStack([Cells(xs[index, 0]) for index in (0, -1)])
        line_y = VStack(
            [guard.mask_chart_value(intercept + slope * values[index, 0]) for index in (0, -1)]
        )
        self._chart_data.add_table("The straight line", {"X": line_x, "Y": line_y})
        series = [Series("Least squares", line_x, line_y, LineStyle(GREEN, 1.5, "dash"))]
        if len(fit.features.terms) == 2:
            boundary = (self._compute_cutoff() - fit.coefficients[0, 0]) / fit.coefficients[1, 0]
            boundary = EXP(boundary) if x.column.is_logged else boundary
            self.boundary = self._predictions.classifier.guard.mask_value(
                IFERROR(boundary, ""), "boundary"
            )
            is_in_view = guard.intermediates.add(
                "The boundary is in view",
                IF(
                    ISNUMBER(self.boundary),
                    AND(self.boundary >= values[0, 0], self.boundary <= values[-1, 0]),
                    False,
                ),
            )
            boundary_x = VStack(
                [
                    Cells(IF(is_in_view, self._axes[0].to_axis_position(self.boundary), xs[0, 0]))
                    for _ in range(2)
                ]
            )
            boundary_y = VStack([0, 1 * is_in_view])
            self._chart_data.add_table("The boundary", {"X": boundary_x, "Y": boundary_y})
            series.append(
                Series("Boundary", boundary_x, boundary_y, LineStyle(TEXT_COLOR, 1, "square_dot"))
            )
        return series
