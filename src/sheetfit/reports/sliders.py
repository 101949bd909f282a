"""A trial line or plane in original units, with a scroll bar for each coefficient."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from sheetfit.book import Inputs, NumericConstraint, Panel
from sheetfit.book.styles import NUMBER
from sheetfit.core.guard import MAX_MAGNITUDE, Guard
from sheetfit.formula import AND, AVERAGE, Cells, Expr, VStack
from sheetfit.preprocessing.data_rows import TRAIN, DataRows
from sheetfit.preprocessing.scalers import ValueRange
from sheetfit.solvers.gradient_descent.quadratic import round_below

_MIDDLE, _NOTCHES = 100, 200
_ANY = NumericConstraint(-MAX_MAGNITUDE, MAX_MAGNITUDE)


class Sliders:
    def __init__(
        self,
        rows: DataRows,
        fit: Guard,
        extents: Sequence[ValueRange],
        coefficients: Sequence[float],
        inputs: Inputs,
    ) -> None:
        """`extents` are those of the features and of y. Any intercept is the first coefficient."""
        fit.intermediates.add_section("Explore")
        *features, y = [
            (e.minimum.values.numbers.item(), e.range.values.numbers.item()) for e in extents
        ]
        self._has_intercept = len(coefficients) > len(features)
        slopes = list(coefficients[self._has_intercept :])
        self._rows, self.names = rows, [f"Slope of {v.short_name}" for v in rows.variables[:-1]]
        # Far from 0, a small change of slope would move the line off the chart.
        pivots = [
            _round_to_extent(low + extent / 2, extent)
            if self._has_intercept and abs(low) > 2 * extent
            else 0
            for low, extent in features
        ]
        self._pivots = [
            fit.intermediates.add("The guess turns about", p) if p else None for p in pivots
        ]
        ranges = [
            _choose_slider_range(0, slope, y[1] / (extent or 1))
            for slope, (_, extent) in zip(slopes, features, strict=True)
        ]
        if self._has_intercept:
            height = coefficients[0] + float(np.dot(slopes, pivots))
            ranges.insert(0, _choose_slider_range(y[0] + y[1] / 2, height, y[1] / 2))
            self.names.insert(0, "Height amid the data" if any(pivots) else "Intercept")

        firsts, steps = zip(*ranges, strict=True)
        self.notches = [
            inputs.add(
                f"slider_{index}",
                f"Slider {index} on Explore",
                _MIDDLE,
                NumericConstraint(0, _NOTCHES),
            )
            for index in range(1, len(ranges) + 1)
        ]
        self.firsts = inputs.add_column("slider_lows", "Each slider's lowest value", firsts, _ANY)
        self.steps = inputs.add_column("slider_steps", "Each slider's step", steps, _ANY)
        usable = AND(*(cell.is_valid() for cell in (*self.notches, self.firsts, self.steps)))
        self.guard = guard = fit.add_condition("The sliders can be read", usable, "sliders_exist")
        self.weights = VStack(
            [
                guard.mask_value(self.firsts[index, 0] + n * self.steps[index, 0])
                for index, n in enumerate(self.notches)
            ],
            "slider_weights",
        )
        *columns, observed = (variable.values for variable in rows.variables)
        squares = rows.mask_split(TRAIN, (self.predict_at(columns) - observed) ** 2)
        self.mse = guard.mask_value(AVERAGE(squares), "slider_mse")

    def predict_at(self, features: Sequence[Expr]) -> Expr:
        slopes = self.weights.parts[self._has_intercept :]
        rises = [
            slope * (value if pivot is None else value - pivot)
            for slope, value, pivot in zip(slopes, features, self._pivots, strict=True)
        ]
        return reduce(add, [*self.weights.parts[: self._has_intercept], *rises])

    def add_table(self, panel: Panel) -> None:
        """Fills a panel of four columns: name, scroll bar, step index and value."""
        sheet = panel.sheet
        panel.add_header_row("Weight", " ", f"Notch, 0–{_NOTCHES}", "Value")
        for name, notch, weight in zip(self.names, self.notches, self.weights.parts, strict=True):
            sheet.set_min_row_height(panel.row, 27)
            _, bar, *_ = panel.add_row(name, " ", notch, (weight, replace(NUMBER, bold=True)))
            sheet.sliders.append((replace(bar, width=panel.spans[1]), notch))
        sheet.register_group(self.weights)

    def add_ranges_table(self, panel: Panel) -> None:
        panel.add_heading(
            "How far the sliders reach", "A weight is its lowest value + its notch × its step."
        )
        panel.add_header_row("Weight", "Lowest", "Step")
        panel.add_row(Cells.from_column(self.names), self.firsts, self.steps)


def _round_to_extent(number: float, extent: float) -> float:
    unit = round_below(extent / 4 or abs(number))
    return float(f"{round(number / unit) * unit:.12g}")


def _choose_slider_range(start: float, best: float, margin: float) -> tuple[float, float]:
    """The lowest value and the step of a slider that has `start` in its middle."""
    step = round_below(2.5 * (abs(best - start) + margin / 4) / _MIDDLE)
    return float(f"{(round(start / step) - _MIDDLE) * step:.12g}"), step
