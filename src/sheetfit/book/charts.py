"""Descriptions of charts."""

from dataclasses import dataclass
from typing import Literal

from sheetfit.formula import Cells

Shape = Literal["circle", "diamond", "square", "triangle"]
Dash = Literal["solid", "dash", "dash_dot", "long_dash", "square_dot"]


@dataclass(frozen=True)
class Axis:
    # User text enters a chart only through a cell reference.
    title: str | Cells
    number: str = "General"
    is_logarithmic: bool = False
    # Whether the axis range is fixed at 0 to 1.
    is_share: bool = False


@dataclass(frozen=True)
class Markers:
    shape: Shape
    size: int
    fill: str
    outline: str


@dataclass(frozen=True)
class LineStyle:
    color: str
    width: float
    dash: Dash = "solid"
    dots: Markers | None = None


@dataclass(frozen=True)
class Series:
    name: str | Cells
    x: Cells
    y: Cells
    style: Markers | LineStyle | None
    in_legend: bool = True
    # Whether to write the name at each point.
    has_label: bool = False
    in_front: bool = False
    # The lengths of the error bars above and below each point.
    error_bars: tuple[Cells, Cells] | None = None


@dataclass(frozen=True)
class Canvas:
    """Fixed, invisible axes, for a diagram or a chart that draws its own axes."""

    x_range: tuple[float, float]
    y_range: tuple[float, float]


@dataclass(frozen=True)
class Scatter:
    description: str
    series: tuple[Series, ...]
    axes: tuple[Axis, Axis] | Canvas
    legend: Literal["top", "right"] = "top"


@dataclass(frozen=True)
class Surface:
    description: str
    heights: Cells
    row_axis: Cells
    column_axis: Cells
    down_axis: Axis
    across_axis: Axis
    height_axis: Axis


Chart = Scatter | Surface
