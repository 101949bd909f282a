"""Converts chart descriptions to XlsxWriter charts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from xlsxwriter.chart_scatter import ChartScatter

from sheetfit.book.charts import Axis, Canvas, Chart, LineStyle, Markers, Scatter, Series, Surface
from sheetfit.book.styles import BORDER_COLOR, FONT, MUTED, RED, TEXT_COLOR, WHITE
from sheetfit.formula import CellRange, Cells, Expr

from .chart_cache import TextCaches
from .surface import SurfaceChart, interpolate_colors

Areas = Mapping[Expr, CellRange]

_SMALL_FONT = {"name": FONT, "size": 9, "color": MUTED}
_TITLE_FONT = {"name": FONT, "size": 10, "color": TEXT_COLOR, "bold": False}
_GRIDLINES = {"visible": True, "line": {"color": "#EDF0F4", "width": 0.75}}


class _ScatterChart(TextCaches, ChartScatter):  # type: ignore[misc]
    pass


def make_chart(workbook: Any, description: Chart, areas: Areas) -> Any:
    if isinstance(description, Scatter):
        chart = _create_scatter_chart(description, areas)
    else:
        chart = _create_surface_chart(description, areas)
    chart.set_title({"none": True})
    chart.set_chartarea({"border": {"none": True}, "fill": {"color": WHITE}})
    chart.set_plotarea({"fill": {"none": True}})
    # What Workbook.add_chart does for its built-in chart types.
    chart.embedded = True
    workbook.charts.append(chart)
    return chart


def _create_scatter_chart(scatter: Scatter, areas: Areas) -> Any:
    chart = _ScatterChart({"subtype": "straight_with_markers"})
    # Filtering or hiding rows must not remove points that the fit still uses.
    chart.show_hidden_data()
    # LibreOffice draws the first series on top, and Excel the last.
    front_series = [
        replace(series, in_legend=False) for series in scatter.series if series.in_front
    ]
    all_series = [*front_series, *scatter.series]
    for series in all_series:
        chart.add_series(_build_series_options(series, areas))
    if isinstance(scatter.axes, Canvas):
        hidden_axis = {"visible": False, "major_gridlines": {"visible": False}}
        ranges = (scatter.axes.x_range, scatter.axes.y_range)
        x_axis, y_axis = (hidden_axis | {"min": low, "max": high} for low, high in ranges)
    else:
        x_axis, y_axis = (_build_axis_options(axis, areas) for axis in scatter.axes)
    chart.set_x_axis(x_axis)
    chart.set_y_axis(y_axis)
    # XlsxWriter would have an axis in its default format follow the format of the cells.
    for axis in (chart.x_axis, chart.y_axis):
        axis["defaults"]["num_format"] = None
    non_legend_indices = [index for index, series in enumerate(all_series) if not series.in_legend]
    legend = {"position": scatter.legend, "font": _TITLE_FONT, "delete_series": non_legend_indices}
    chart.set_legend({"none": True} if len(non_legend_indices) == len(all_series) else legend)
    return chart


def _build_series_options(series: Series, areas: Areas) -> dict[str, Any]:
    options = {
        **_build_text_options("name_data", series.name, areas),
        **_build_source_options("categories", series.x, areas),
        **_build_source_options("values", series.y, areas),
        "line": {"none": True},
        "marker": {"type": "none"},
    }
    markers = series.style
    if isinstance(line_style := series.style, LineStyle):
        options["line"] = {
            "color": line_style.color,
            "width": line_style.width,
            "dash_type": line_style.dash,
        }
        markers = line_style.dots
    if isinstance(markers, Markers):
        options["marker"] = {
            "type": markers.shape,
            "size": markers.size,
            "fill": {"color": markers.fill},
            "border": {"color": markers.outline, "width": 0.75},
        }
    if series.error_bars:
        error_bars = {"type": "custom", "end_style": 0, "line": {"color": RED, "width": 0.5}}
        for side, cells in zip(("plus", "minus"), series.error_bars, strict=True):
            error_bars[f"{side}_values"] = "=" + areas[cells].format_absolute()
            error_bars[f"{side}_data"] = cells.values.to_list()
        options["y_error_bars"] = error_bars
    if series.has_label:
        label = {"series_name": True, "position": "center", "font": _TITLE_FONT}
        options["data_labels"] = label
    return options


def _create_surface_chart(surface: Surface, areas: Areas) -> Any:
    chart = SurfaceChart(_build_axis_options(surface.down_axis, areas))
    heights, row_axis_range = areas[surface.heights], areas[surface.row_axis]
    for row, color in enumerate(interpolate_colors(heights.height)):
        chart.add_series(
            {
                "name": "="
                + replace(row_axis_range, row=row_axis_range.row + row, height=1).format_absolute(),
                "name_data": [f"{surface.row_axis.values[row : row + 1].to_scalar():.6g}"],
                **_build_source_options("categories", surface.column_axis, areas),
                "values": "=" + replace(heights, row=heights.row + row, height=1).format_absolute(),
                "values_data": surface.heights.values[row : row + 1].to_list(),
                # Only LibreOffice uses this, for its columns. Excel colors by height.
                "fill": {"color": color},
            }
        )
    tick_options = {"interval_unit": 5, "interval_tick": 5, "position_axis": "on_tick"}
    chart.set_x_axis(_build_axis_options(surface.across_axis, areas) | tick_options)
    chart.set_y_axis(_build_axis_options(surface.height_axis, areas))
    chart.set_legend({"none": True})
    return chart


def _build_axis_options(axis: Axis, areas: Areas) -> dict[str, Any]:
    return {
        **_build_text_options("data", axis.title, areas),
        "name_font": _TITLE_FONT,
        "num_font": _SMALL_FONT,
        "num_format": axis.number,
        "log_base": 10 if axis.is_logarithmic else None,
        **({"min": 0, "max": 1, "major_unit": 0.25} if axis.is_share else {}),
        "label_position": "low",
        "major_tick_mark": "none",
        "line": {"color": BORDER_COLOR, "width": 1},
        "major_gridlines": _GRIDLINES,
    }


def _build_text_options(cache_key: str, text: str | Cells, areas: Areas) -> dict[str, Any]:
    if isinstance(text, str):
        return {"name": text}
    return {"name": "=" + areas[text].format_absolute(), cache_key: text.values.to_list()}


def _build_source_options(key: str, cells: Cells, areas: Areas) -> dict[str, Any]:
    return {key: "=" + areas[cells].format_absolute(), f"{key}_data": cells.values.to_list()}
