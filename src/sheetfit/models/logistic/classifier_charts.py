"""The base class of the one-feature and two-feature classifier charts."""

from collections.abc import Callable, Sequence

from sheetfit.book.charts import Series
from sheetfit.formula import AND, IF, INDEX, LN, MATCH, MAX, MIN, Cells, Expr
from sheetfit.layout.table_sheet import ChartData, Columns
from sheetfit.reports.axes import ChartAxis
from sheetfit.reports.bounding_box import compute_span
from sheetfit.reports.chart_sample import ChartSample
from sheetfit.reports.points import get_markers

from .report import RowPredictions
from .scores import Scores


class ClassifierCharts:
    def __init__(
        self, predictions: RowPredictions, names: Sequence[Cells], chart_data: ChartData
    ) -> None:
        self._predictions, self._names, self._chart_data = predictions, names, chart_data
        self._fit = fit = predictions.classifier.fit
        guard, scales = fit.guard, fit.features.scales.values()
        guard.intermediates.add_section("Rows in the charts")
        extremes = [
            MATCH(extremum(predictions.losses), predictions.losses) for extremum in (MIN, MAX)
        ]
        self._sample = sample = ChartSample(
            fit.rows, guard, predictions.losses, extremes, test_note=""
        )
        self.caption = sample.caption
        chart_data.add_table("Sample", {"Step": sample.steps, "Position": sample.positions})
        self._axes = [ChartAxis.from_column(variable) for variable in fit.features.variables]
        self._spans = [compute_span(scale.extent, guard) for scale in scales]
        self._marker_size = 7 if fit.rows.capacity <= 200 else 5

    def _score_points(
        self, columns: Columns, fractions: Sequence[Cells]
    ) -> tuple[list[Cells], Scores]:
        """Adds points at `fractions` of the feature ranges to `columns`, and scores them."""
        guard = self._fit.guard
        fraction_columns = [columns.add("Share", fraction) for fraction in fractions]
        values = [
            columns.add("Value", guard.mask_chart_value(minimum + fraction * span))
            for fraction, (minimum, span) in zip(fraction_columns, self._spans, strict=True)
        ]
        scores = Scores(
            self._predictions.classifier,
            self._fit.features.add_terms_at(values, columns, guard),
            guard.is_valid,
        )
        for header, cells in scores.list_blocks():
            self._chart_data.add_table(header, {header: cells})
        return values, scores

    def _compute_cutoff(self) -> Expr:
        """The log-odds at the threshold. An error value if the threshold is 0 or 1."""
        threshold = self._predictions.classifier.threshold
        return LN(threshold / (1 - threshold))

    def _build_point_series(
        self,
        split: str,
        get_coordinates: Callable[[int, Cells], Sequence[Expr]],
        fallback: Sequence[Cells] = (),
    ) -> list[Series]:
        """A series for each class. An empty one is drawn at the first point of `fallback`."""
        fit, guard, positions, series = self._fit, self._fit.guard, self._sample.positions, []
        for index, name in enumerate(self._names):
            member_mask = (fit.rows.row_status == split) * (fit.setup.y.values == index + 1)
            first_position = guard.add_intermediate(
                "First row of a class, or 0", MIN(IF(member_mask, fit.rows.numbers - 1, ""))
            )
            is_member = AND(
                INDEX(fit.rows.row_status, positions) == split,
                INDEX(fit.setup.y.values, positions) == index + 1,
            )
            rows = guard.mask_chart_value(IF(is_member, positions, first_position))
            x, y = (
                Cells(IF(rows > 0, value, fallback[axis][0, 0] if fallback else 0))
                for axis, value in enumerate(get_coordinates(index, rows))
            )
            self._chart_data.add_table(
                f"{fit.setup.names[index]}: {split}", {"Position": rows, "X": x, "Y": y}
            )
            series.append(Series(name, x, y, get_markers(index, self._marker_size)))
        return series
