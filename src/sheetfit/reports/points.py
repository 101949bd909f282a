"""The sampled rows as separate training and test series."""

from collections.abc import Callable, Iterable, Mapping

from sheetfit.book.charts import Axis, Dash, LineStyle, Markers, Scatter, Series, Shape
from sheetfit.book.styles import ACCENT, AMBER, GREEN, MUTED, RED, TEXT_COLOR, WHITE
from sheetfit.formula import Cells
from sheetfit.layout.table_sheet import ChartData
from sheetfit.preprocessing.data_rows import DataColumn, DataRows

from .axes import build_number_axis
from .chart_sample import ChartSample

POINT = "#7FA9D4"


class Points:
    def __init__(
        self,
        rows: DataRows,
        sample: ChartSample,
        chart_data: ChartData,
        columns_at: Callable[[Cells], Mapping[str, Cells]],
    ) -> None:
        """`columns_at` gives the coordinates, by header, of the rows at some positions."""
        size = 8 if rows.capacity <= 150 else 5
        circles = Markers("circle", size, POINT, WHITE)
        diamonds = Markers("diamond", size, TEXT_COLOR, WHITE)
        chart_data.add_table("Sample", {"Step": sample.steps, "Position": sample.positions})
        # With no test row the diamond sits on the first training row. Applications differ in which
        # series they draw on top, so that row is drawn both before and after it.
        self._groups = []
        for title, positions, style, listed in (
            ("Training rows", sample.train, circles, True),
            ("Test rows", sample.test, diamonds, bool(rows.test_row_count.values.to_scalar())),
            ("First row", sample.first_train, circles, False),
        ):
            columns = {"Position": positions, **columns_at(positions)}
            chart_data.add_table(title, columns)
            self._groups.append((title, columns, style, listed))

    def build_series(self, x: str, y: str, in_legend: bool = False) -> list[Series]:
        return [
            Series(title, columns[x], columns[y], style, listed and in_legend)
            for title, columns, style, listed in self._groups
        ]


# Line and marker styles for up to ten series, distinguishable without color.
_COLORS = (ACCENT, AMBER, GREEN, TEXT_COLOR, POINT, RED, MUTED)
_DASHES: tuple[Dash, ...] = ("solid", "dash", "dash_dot", "square_dot", "long_dash")
_SHAPES: tuple[Shape, ...] = ("circle", "diamond", "triangle", "square")


def get_line_style(index: int) -> LineStyle:
    return LineStyle(_COLORS[index % len(_COLORS)], 2, _DASHES[index % len(_DASHES)])


def get_markers(index: int, size: int) -> Markers:
    return Markers(_SHAPES[index % len(_SHAPES)], size, _COLORS[index % len(_COLORS)], WHITE)


def build_actual_vs_predicted_chart(
    y: DataColumn, points: Iterable[Series], ends: Cells, predicted: Axis
) -> Scatter:
    """`ends` are the lowest and the highest prediction."""
    return Scatter(
        f"Actual against predicted {y.short_name}, with the line on which they would be equal.",
        (*points, Series("Equal", ends, ends, LineStyle(ACCENT, 1.5), False, in_front=True)),
        (predicted, build_number_axis(y.label, y.values)),
    )
