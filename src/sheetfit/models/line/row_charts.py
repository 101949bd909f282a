"""The scatter plot with its fitted lines, and the residual plot."""

from sheetfit.book.charts import LineStyle, Scatter, Series
from sheetfit.book.styles import ACCENT, AMBER
from sheetfit.formula import IF, INDEX, MATCH, MAX, MIN, VStack
from sheetfit.layout.table_sheet import ChartData
from sheetfit.reports.axes import ChartAxis, build_number_axis
from sheetfit.reports.chart_sample import ChartSample
from sheetfit.reports.points import Points
from sheetfit.reports.true_coefficients import TRUE_LINE_STYLE, TrueCoefficients

from .fit import TrialLine
from .regression import SimpleRegression

_RESIDUAL = "Residual"


class RowCharts:
    def __init__(
        self,
        line: SimpleRegression,
        trial_line: TrialLine,
        truth: TrueCoefficients | None,
        chart_data: ChartData,
    ) -> None:
        fit, rows, guard = line.fit, line.fit.rows, line.fit.guard
        x, y = rows.variables
        rows.intermediates.add_section("Rows in the charts")
        normalized_columns = (fit.x_normalized, fit.y_normalized)
        extremes = [MATCH(bound, column) for column in normalized_columns for bound in (0, 1)]
        extremes += [MATCH(aggregate(line.residuals), line.residuals) for aggregate in (MIN, MAX)]
        self.sample = sample = ChartSample(rows, guard, line.residuals, extremes)
        self.caption = sample.caption
        x_axis = ChartAxis.from_column(x)
        points = Points(
            rows,
            sample,
            chart_data,
            lambda positions: {
                "x": guard.mask_chart_value(x_axis.to_axis_position(INDEX(x.values, positions))),
                "y": guard.mask_chart_value(INDEX(y.values, positions)),
                _RESIDUAL: guard.mask_chart_value(INDEX(line.residuals, positions)),
            },
        )

        x_bounds = VStack(list(map(guard.mask_chart_value, fit.x.compute_bounds())))
        lines = {
            "Ends": x_bounds,
            "Best x": guard.mask_chart_value(x_axis.to_axis_position(x_bounds)),
            "Best y": guard.mask_chart_value(line.predict(x_bounds)),
            "Guess x": trial_line.guard.mask_chart_value(x_axis.to_axis_position(x_bounds)),
            "Guess y": trial_line.guard.mask_chart_value(
                fit.y.unscale_value(trial_line.predict(fit.x.scale_value(x_bounds)))
            ),
            "Zero": VStack([0, 0]),
        }
        true_series = []
        if truth:
            lines["True y"] = guard.mask_chart_value(
                IF(truth.guard.is_valid, truth.predict_at([x_bounds]), lines["Best y"])
            )
            true_series = [Series("Truth", lines["Best x"], lines["True y"], TRUE_LINE_STYLE)]
        chart_data.add_table("Lines", lines)

        self.scatter = Scatter(
            f"{y.short_name} against {x.short_name}, with the best line and your guessed line.",
            (
                *points.build_series("x", "y", in_legend=True),
                Series(
                    "Best line",
                    lines["Best x"],
                    lines["Best y"],
                    LineStyle(ACCENT, 2.25),
                    in_front=True,
                ),
                *true_series,
                Series(
                    "Your guess", lines["Guess x"], lines["Guess y"], LineStyle(AMBER, 1.75, "dash")
                ),
            ),
            (x_axis.axis, build_number_axis(y.label, y.values)),
        )
        self.residuals = Scatter(
            f"Residuals of the best line against {x.short_name}.",
            (
                *points.build_series("x", _RESIDUAL),
                Series("Best line", lines["Best x"], lines["Zero"], LineStyle(ACCENT, 1.5), False),
            ),
            (x_axis.axis, build_number_axis(_RESIDUAL, line.residuals)),
        )
