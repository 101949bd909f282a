"""Two-feature scatter charts. Decision boundaries are plotted where they cross grid lines."""

from collections.abc import Sequence

import numpy as np

from sheetfit.book.charts import Markers, Scatter, Series
from sheetfit.book.styles import TEXT_COLOR, WHITE
from sheetfit.formula import (
    COUNT,
    IF,
    IFERROR,
    INDEX,
    INT,
    MAX,
    MIN,
    SMALL,
    Cells,
    Expr,
    HStack,
    IndexSequence,
    VStack,
    compute_maximum,
    compute_minimum,
)
from sheetfit.layout.table_sheet import Columns
from sheetfit.preprocessing.data_rows import TEST, TRAIN

from .classifier_charts import ClassifierCharts
from .scores import Scores

_GRID_SIZE, _POINTS_PER_CLASS = 45, 110


class Boundaries(ClassifierCharts):
    def build_charts(self) -> list[Scatter]:
        """Returns the training chart and the test chart."""
        guard = self._predictions.classifier.guard
        columns = Columns()
        variables = self._fit.features.variables
        fractions = np.linspace(0, 1, _GRID_SIZE).round(6)
        grid_x, grid_y = (
            Cells.from_numbers(expand(fractions, _GRID_SIZE)) for expand in (np.repeat, np.tile)
        )
        values, scores = self._score_points(columns, [grid_x, grid_y])
        self._chart_data.add_table("A grid of cases", columns)
        level, point_count = scores.level, _GRID_SIZE**2
        position = IndexSequence(point_count)
        # A crossing's code is 2 * position, plus 1 if its grid edge is horizontal.
        crossings = HStack(
            [
                guard.mask_value(
                    IF(
                        has_next,
                        IF(
                            level == INDEX(level, position + step),
                            "",
                            2 * position + direction,
                        ),
                        "",
                    )
                )
                for direction, (step, has_next) in enumerate(
                    ((1, grid_y < 1), (_GRID_SIZE, grid_x < 1))
                )
            ]
        )
        self._chart_data.add_table(
            "Where the class changes", dict(zip(("Up", "Across"), crossings.parts, strict=True))
        )
        crossing_count = guard.add_intermediate("Crossings of the grid", COUNT(crossings))
        crossing_guard = guard.add_condition(
            "There are any", crossing_count > 0, "boundary_is_in_view"
        )
        dots, slot_count = Columns(), _POINTS_PER_CLASS * min(3, self._fit.setup.count - 1)
        rank = compute_minimum(
            crossing_count,
            1
            + INT(
                (IndexSequence(slot_count) - 1) * compute_maximum(1, crossing_count / slot_count)
                + 1e-6
            ),
        )
        code = dots.add("Crossing", crossing_guard.mask_value(SMALL(crossings, rank)))
        start = dots.add("From", crossing_guard.mask_value(INT(code / 2)))
        end = dots.add(
            "To", crossing_guard.mask_value(start + IF(code == 2 * start, 1, _GRID_SIZE))
        )
        margins = [
            dots.add(
                "Lead",
                crossing_guard.mask_value(self._compute_logit_margin(scores, endpoint, start, end)),
            )
            for endpoint in (start, end)
        ]
        fraction = IFERROR(margins[0] / (margins[0] - margins[1]), 0)
        coordinates = [
            dots.add(
                "Dot",
                guard.mask_chart_value(
                    axis.to_axis_position(
                        IF(
                            crossing_guard.is_valid,
                            INDEX(v, start) + fraction * (INDEX(v, end) - INDEX(v, start)),
                            v[0, 0],
                        )
                    )
                ),
            )
            for axis, v in zip(self._axes, values, strict=True)
        ]
        self._chart_data.add_table("The boundaries", dots)
        boundary_series = Series(
            "Boundary", coordinates[0], coordinates[1], Markers("circle", 2, TEXT_COLOR, TEXT_COLOR)
        )

        def get_coordinates(_: int, positions: Cells) -> Sequence[Expr]:
            pairs = zip(self._axes, variables, strict=True)
            return [
                axis.to_axis_position(INDEX(variable.values, positions)) for axis, variable in pairs
            ]

        # A series needs a point: a class with no test row gets one under a white corner marker.
        corner = {
            name: guard.mask_chart_value(axis.to_axis_position(minimum + 1.04 * span))
            for name, axis, (minimum, span) in zip("XY", self._axes, self._spans, strict=True)
        }
        self._chart_data.add_table("A hiding place", corner)
        cover_markers = Markers("square", 12, WHITE, WHITE)
        cover_series = Series(
            "Blot", corner["X"], corner["Y"], cover_markers, in_legend=False, in_front=True
        )
        # Invisible points that give both charts the same axis limits.
        frame = {}
        for name, axis, variable in zip("XY", self._axes, variables, strict=True):
            scored_values = IF(self._fit.features.scored, variable.values, "")
            limits = (
                guard.mask_chart_value(axis.to_axis_position(end(scored_values)))
                for end in (MIN, MAX)
            )
            frame[name] = VStack([*limits, Cells(corner[name])])
        self._chart_data.add_table("The frame", frame)
        frame_series = Series("Frame", frame["X"], frame["Y"], None, in_legend=False)
        return [
            Scatter(
                f"The {split} rows by class, with the boundaries between the classes that are "
                "called.",
                (*series, frame_series),
                (self._axes[0].axis, self._axes[1].axis),
                legend="right",
            )
            for split, series in (
                (
                    "training",
                    (
                        *self._build_point_series(TRAIN, get_coordinates, coordinates),
                        boundary_series,
                    ),
                ),
                (
                    "test",
                    (
                        *self._build_point_series(TEST, get_coordinates, list(corner.values())),
                        boundary_series,
                        cover_series,
                    ),
                ),
            )
        ]

    def _compute_logit_margin(
        self, scores: Scores, position: Cells, start: Cells, end: Cells
    ) -> Expr:
        """The logit difference at `position` between the classes predicted at `start` and `end`."""
        if self._predictions.classifier.is_binary:
            return INDEX(scores.odds, position) - self._compute_cutoff()
        first, second = (
            INDEX(scores.odds, position, INDEX(scores.level, endpoint)) for endpoint in (start, end)
        )
        return first - second
