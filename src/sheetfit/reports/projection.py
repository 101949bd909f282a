"""A rotatable 3-D view, projected to a scatter chart so that every application renders it."""

from collections.abc import Sequence
from dataclasses import replace

from sheetfit.book import Inputs, NumericConstraint, Panel
from sheetfit.book.charts import Canvas, LineStyle, Scatter, Series
from sheetfit.book.styles import DESCRIPTION_STYLE, MUTED
from sheetfit.core.guard import Guard
from sheetfit.formula import AND, COS, RADIANS, SIN, Cells, Expr
from sheetfit.layout.table_sheet import ChartData

# Each point is (depth, width, height) in a cube from 0 to 1.
_FRAME = [(0, 0, 1), (0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 0)]
_TITLE_SPOTS = [(0.5, 1.3, 0), (-0.25, 0.5, 0), (0, 0, 1.08)]


class Projection:
    def __init__(
        self, guard: Guard, inputs: Inputs, chart_data: ChartData, tilt: float = 25
    ) -> None:
        guard.intermediates.add_section("The 3-D view")
        self._chart_data = chart_data
        self.turn = inputs.add(
            "view_turn", "The 3-D view's turn", -25, NumericConstraint(-360, 360)
        )
        self.tilt = inputs.add("view_tilt", "The 3-D view's tilt", tilt, NumericConstraint(0, 90))
        usable = AND(self.turn.is_valid(), self.tilt.is_valid())
        self.guard = guard.add_condition("The view can be drawn", usable, "view_exists")
        self._turn = self.guard.add_intermediate(
            "Turn in radians", RADIANS(self.turn), "turn_angle"
        )
        self._tilt = self.guard.add_intermediate(
            "Tilt in radians", RADIANS(self.tilt), "tilt_angle"
        )

    def project(self, depth: Expr, width: Expr, height: Expr) -> tuple[Cells, Cells]:
        u, v = width - 0.5, depth - 0.5
        away = u * SIN(self._turn) + v * COS(self._turn)
        return (
            self.guard.mask_chart_value(u * COS(self._turn) - v * SIN(self._turn)),
            self.guard.mask_chart_value(
                away * SIN(self._tilt) + (0.8 * height - 0.2) * COS(self._tilt)
            ),
        )

    def add_points(
        self, title: str, depth: Cells, width: Cells, height: Cells
    ) -> tuple[Cells, Cells]:
        """Adds points to Chart data, and returns their projected coordinates."""
        x, y = self.project(depth, width, height)
        points = {"Depth": depth, "Width": width, "Height": height, "X": x, "Y": y}
        self._chart_data.add_table(title, points)
        return x, y

    def build_chart(
        self, description: str, series: Sequence[Series], titles: Sequence[Expr]
    ) -> Scatter:
        """`titles` are those of the depth, the width and the height."""
        frame = self.add_points("The view's frame", *_to_columns(_FRAME))
        labels = [
            Series(
                self.guard.add_intermediate("Axis title", title),
                *self.add_points("An axis title", *_to_columns([spot])),
                style=None,
                in_legend=False,
                has_label=True,
            )
            for spot, title in zip(_TITLE_SPOTS, titles, strict=True)
        ]
        everything = (Series("Frame", *frame, LineStyle(MUTED, 0.75), False), *series, *labels)
        return Scatter(description, everything, Canvas((-1, 1), (-0.75, 0.95)), legend="right")

    def add_controls(self, panel: Panel) -> None:
        """Fills one row of a panel of five columns."""
        caption = replace(DESCRIPTION_STYLE, align="center", valign="vcenter")
        panel.add_row(
            ("Type two angles to walk around it.", DESCRIPTION_STYLE),
            ("Turn (degrees)", caption),
            self.turn,
            ("Tilt (0 to 90)", caption),
            self.tilt,
        )


def build_mesh(lines: int) -> list[Cells]:
    """The depths and widths of one polyline that covers a grid, turning along its edges."""
    marks = [mark / (lines - 1) for mark in range(lines)]
    along_rows = [
        (row, column)
        for turn, row in enumerate(marks)
        for column in (marks[::-1] if turn % 2 else marks)
    ]
    return _to_columns(along_rows + [(column, row) for row, column in reversed(along_rows)][1:])


def _to_columns(points: Sequence[Sequence[float]]) -> list[Cells]:
    return [Cells.from_column(column) for column in zip(*points, strict=True)]
