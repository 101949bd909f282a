"""Normalizes two features and y to the unit cube of a 3-D view."""

from collections.abc import Sequence
from functools import partial

from sheetfit.book.charts import Scatter, Series
from sheetfit.core.guard import Guard
from sheetfit.core.value_formatting import format_date, format_number
from sheetfit.formula import (
    IF,
    MAX,
    MIN,
    Cells,
    Expr,
    compute_maximum,
    compute_minimum,
    concatenate_text,
)
from sheetfit.layout.table_sheet import Columns
from sheetfit.preprocessing.scalers import ValueRange

from .projection import Projection, build_mesh

_MESH_LINES = 9


def compute_span(extent: ValueRange, guard: Guard) -> tuple[Cells, Cells]:
    """The lowest value of a variable, test rows included, and the distance to the highest."""
    low, high = extent.compute_bounds()
    lowest = guard.add_intermediate(f"Lowest {extent.variable.key} drawn", low)
    return lowest, guard.add_intermediate("… and the distance to the highest", high - lowest)


class BoundingBox:
    def __init__(self, view: Projection, extents: Sequence[ValueRange]) -> None:
        """`extents` are those of the two features and of y."""
        self.view, self._extents = view, extents
        self._spans = [compute_span(extent, view.guard) for extent in extents[:2]]

    def add_mesh_values(self, columns: Columns) -> list[Cells]:
        """Adds the features' values along a mesh to a table."""
        shares = [columns.add("Share", item) for item in build_mesh(_MESH_LINES)]
        return [
            columns.add("Value", self.view.guard.mask_chart_value(lowest + share * distance))
            for share, (lowest, distance) in zip(shares, self._spans, strict=False)
        ]

    def set_height_range(self, heights: Cells) -> None:
        """Sets the vertical range to include both the observations and these values."""
        guard, (low, high) = self.view.guard, self._extents[2].compute_bounds()
        floor = guard.add_intermediate("Lowest y drawn", compute_minimum(low, MIN(heights)))
        top = compute_maximum(high, MAX(heights))
        self._spans.append(
            (floor, guard.add_intermediate("… and the distance to the highest", top - floor))
        )
        self._titles: list[Expr] = []
        for extent, (lowest, distance) in zip(self._extents, self._spans, strict=True):
            variable = extent.variable
            format_value = (
                format_date if variable.column.is_date else partial(format_number, digits=3)
            )
            ends = [
                format_value(guard, "End of an axis", end) for end in (lowest, lowest + distance)
            ]
            self._titles.append(concatenate_text(variable.label, ", ", ends[0], " to ", ends[1]))

    def project(self, point: Sequence[Expr]) -> tuple[Cells, Cells]:
        depth, width, height = (
            IF(distance > 0, (value - lowest) / distance, 0.5)
            for value, (lowest, distance) in zip(point, self._spans, strict=True)
        )
        return self.view.project(depth, width, height)

    def build_chart(self, description: str, series: Sequence[Series]) -> Scatter:
        return self.view.build_chart(description, series, self._titles)
