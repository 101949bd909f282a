"""The Explore sheet: manual fitting of a line or a plane."""

from collections.abc import Sequence
from dataclasses import replace

from sheetfit.book import Book, Inputs, NumericConstraint, Panel
from sheetfit.book.charts import LineStyle, Markers, Scatter, Series
from sheetfit.book.styles import AMBER, LABEL, NUMBER, WHITE
from sheetfit.formula import IF, INDEX, MAX, MIN, Cells, Expr, VStack, compute_maximum
from sheetfit.layout.status_header import StatusHeader
from sheetfit.layout.table_sheet import ChartData, Columns
from sheetfit.preprocessing.data_rows import DataRows

from .axes import ChartAxis, build_number_axis
from .bounding_box import BoundingBox
from .chart_sample import ChartSample
from .points import POINT
from .sliders import Sliders
from .true_coefficients import TRUE_LINE_STYLE, TrueCoefficients

SHEET_NAME = "Explore"

_TRIAL_STYLE = LineStyle(AMBER, 2)
_SWITCH = NumericConstraint(0, 1, is_integer=True)


class ManualFit:
    def __init__(
        self,
        sliders: Sliders,
        rows: DataRows,
        sample: ChartSample,
        truth: TrueCoefficients | None,
        chart_data: ChartData,
        inputs: Inputs,
        box: BoundingBox | None = None,
    ) -> None:
        """With two features, `box` places the points in three dimensions."""
        self._sliders, guard, self._box = sliders, sliders.guard, box
        *features, y = rows.variables
        self._switches = {
            "Show the errors": inputs.add("show_errors", "The switch for the errors", 1, _SWITCH)
        }
        if truth:
            self._switches["Show the truth"] = inputs.add(
                "show_truth", "The switch for the truth", 0, _SWITCH
            )
        shows_residuals, *truth_on = (switch == 1 for switch in self._switches.values())
        x_axis = ChartAxis.from_column(features[0])

        def add_projected_points(
            columns: Columns, name: str, xs: Sequence[Expr], height: Expr
        ) -> tuple[Cells, Cells]:
            height = columns.add(name, guard.mask_chart_value(height))
            spot = (
                box.project([*xs, height])
                if box
                else (
                    guard.mask_chart_value(x_axis.to_axis_position(xs[0])),
                    guard.mask_chart_value(height),
                )
            )
            return columns.add("X", spot[0]), columns.add("Y", spot[1])

        points = Columns()
        xs = [
            points.add(v.short_name, guard.mask_chart_value(INDEX(v.values, sample.train)))
            for v in features
        ]
        spot = add_projected_points(points, "Observed", xs, INDEX(y.values, sample.train))
        _, guessed = add_projected_points(points, "Guessed", xs, sliders.predict_at(xs))
        above, below = (
            points.add(header, Cells(IF(shows_residuals, compute_maximum(0, gap), 0)))
            for header, gap in (("Stick up", guessed - spot[1]), ("Stick down", spot[1] - guessed))
        )
        chart_data.add_table("Explore: the rows", points)
        series = [
            Series(
                "Training rows",
                *spot,
                Markers("circle", 6, POINT, WHITE),
                error_bars=(above, below),
            )
        ]

        lines = Columns()
        xs = (
            box.add_mesh_values(lines)
            if box
            else [
                lines.add(
                    "Ends", VStack([guard.mask_chart_value(end(xs[0])) for end in (MIN, MAX)])
                )
            ]
        )
        width = 0.75 if box else 2
        guess = add_projected_points(lines, "Guessed", xs, sliders.predict_at(xs))
        series.append(
            Series("Your guess", *guess, replace(_TRIAL_STYLE, width=width), in_front=True)
        )
        if truth:
            # When disabled, the series collapses to one point.
            true = add_projected_points(
                lines, "True", xs, IF(truth.guard.is_valid, truth.predict_at(xs), 0)
            )
            x, height = (
                lines.add("Shown", Cells(IF(truth_on[0], t, g[0, 0])))
                for t, g in zip(true, guess, strict=True)
            )
            series.append(
                Series("Truth, if shown", x, height, replace(TRUE_LINE_STYLE, width=width))
            )
        chart_data.add_table("Explore: the guess", lines)
        description = (
            f"The training rows and a guess at {y.short_name}, with a stick for each error."
        )
        axes = (x_axis.axis, build_number_axis(y.label, y.values))
        self._chart = (
            box.build_chart(description, series)
            if box
            else Scatter(description, tuple(series), axes)
        )

    def add_sheet(self, book: Book, status_header: StatusHeader, lowest: Cells) -> None:
        sliders = self._sliders
        sheet = book.add_sheet(SHEET_NAME, [16, 78, 82, 110, 110, 96, 96, 24, 600])
        top = status_header.add_to_sheet(sheet, "Fit it by eye", [1, 7])
        panel = Panel(sheet, top, 1, [2, 2, 1, 1])
        panel.add_heading(
            "Your guess", "Drag a slider, or type its notch. Make the mean squared error small."
        )
        sliders.add_table(panel)
        panel.add_spacer(8)
        panel.spans = [5, 1]
        panel.add_row(("Your MSE", LABEL.add_emphasis()), (sliders.mse, NUMBER.add_emphasis()))
        panel.add_row("The lowest possible", sliders.guard.mask_value(lowest))
        for label, switch in self._switches.items():
            panel.add_row(f"{label}: 1 or 0", switch)
        panel.add_spacer()
        panel.spans = [2, 1, 1]
        sliders.add_ranges_table(panel)
        right = Panel(sheet, top, 8, [1])
        turning = " Turn it on the sheet 3-D view." * bool(self._box)
        right.add_heading("The rows and your guess", f"Each stick is one row's error.{turning}")
        right.add_chart(self._chart, last_row=right.row + 17)
