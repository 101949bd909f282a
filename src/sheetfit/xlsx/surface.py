"""Excel's 3-D surface chart, which XlsxWriter lacks. Elements follow the order of the schema."""

from typing import Any

from xlsxwriter.color import Color

from sheetfit.book.styles import ACCENT, ACCENT_TINT

from .chart_cache import TextCaches

# Excel makes one color band for each major unit of the value axis, and seldom more than ten.
_BANDS = 10


def interpolate_colors(count: int, start: str = ACCENT, end: str = ACCENT_TINT) -> list[str]:
    """`count` evenly spaced colors from `start` up to, but excluding, `end`."""
    channels = list(zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True))
    return [
        "#" + bytes(round(a + (b - a) * step / count) for a, b in channels).hex().upper()
        for step in range(count)
    ]


class SurfaceChart(TextCaches):
    def __init__(self, series_axis: dict[str, Any]) -> None:
        super().__init__()
        self._series_axis = self._convert_axis_args({"defaults": {}}, series_axis)
        self.horiz_val_axis = 0

    def _write_plot_area(self) -> None:
        self._xml_start_tag("c:view3D")
        self._write_values(rotX=15, rotY=20, rAngAx=0, perspective=30)
        self._xml_end_tag("c:view3D")

        self._xml_start_tag("c:plotArea")
        self._xml_empty_tag("c:layout")
        self._xml_start_tag("c:surface3DChart")
        self._write_values(wireframe=0)
        for series in self.series:
            self._write_ser(series)
        self._write_bands()
        self._write_axis_ids({"primary_axes": True})
        series_axis_id = int(self.axis_ids[-1]) + 1
        self._write_axis_id(series_axis_id)
        self._xml_end_tag("c:surface3DChart")

        axes = {"x_axis": self.x_axis, "y_axis": self.y_axis, "axis_ids": self.axis_ids}
        self._write_cat_axis(axes)
        self._write_val_axis(axes)
        self._write_series_axis(series_axis_id)
        self._xml_end_tag("c:plotArea")

    def _write_bands(self) -> None:
        self._xml_start_tag("c:bandFmts")
        colors = interpolate_colors(_BANDS)
        for band, color in enumerate(colors + [ACCENT_TINT] * _BANDS):
            self._xml_start_tag("c:bandFmt")
            self._write_idx(band)
            self._write_sp_pr({"fill": {"defined": True, "color": Color(color)}})
            self._xml_end_tag("c:bandFmt")
        self._xml_end_tag("c:bandFmts")

    def _write_series_axis(self, axis_id: int) -> None:
        axis = self._series_axis
        self._xml_start_tag("c:serAx")
        self._write_axis_id(axis_id)
        self._write_scaling(False, None, None, None)
        self._write_values(delete=0, axPos="b")
        self._write_title(axis["title"])
        self._write_values(majorTickMark="none", minorTickMark="none", tickLblPos="nextTo")
        self._write_sp_pr(axis)
        self._write_axis_font(axis["num_font"])
        self._write_values(crossAx=self.axis_ids[1], crosses="autoZero", tickLblSkip=5)
        self._xml_end_tag("c:serAx")

    def _write_values(self, **elements: object) -> None:
        for tag, value in elements.items():
            self._xml_empty_tag(f"c:{tag}", [("val", value)])
