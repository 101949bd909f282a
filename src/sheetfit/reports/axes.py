"""Chart axes that suit a column. Their limits stay automatic, so that no edit hides a point."""

import numpy as np

from sheetfit.book.charts import Axis
from sheetfit.book.number_formats import (
    DATE,
    INTEGER_FORMAT,
    SHORT_SCIENTIFIC,
    compute_interdecile_range,
)
from sheetfit.formula import Cells, Expr
from sheetfit.preprocessing.data_rows import DataColumn
from sheetfit.serial_dates import YEAR_DAYS

# The format of a date axis that spans at least so many days.
_DATE_FORMATS = ((400, "mmm yyyy"), (8, DATE), (0, "d mmm hh:mm"))


def build_number_axis(title: str | Cells, cells: Cells) -> Axis:
    numbers = cells.values.select_numbers()
    # Outliers must not set the display unit, because users tend to correct them.
    spread = compute_interdecile_range(numbers)
    for unit, ending in ((1e9, ',,," bn"'), (1e12, ',,,," tn"')):
        if 0.5 <= spread / unit < 500:
            return Axis(title, ("0" if spread / unit >= 8 else "0.0#") + ending)
    if numbers.any() and not 1e-4 <= np.abs(numbers).max() < 1e11:
        return Axis(title, SHORT_SCIENTIFIC)
    return Axis(title, INTEGER_FORMAT if numbers.size and np.ptp(numbers) >= 5_000 else "General")


def build_log_axis(title: str, cells: Cells) -> Axis:
    numbers = cells.values.select_numbers()
    code = "General" if numbers.min() >= 1e-4 and numbers.max() < 1e6 else "0E+00"
    return Axis(f"{title}, on a log scale", code, is_logarithmic=True)


class ChartAxis:
    """A variable's axis, whether it holds numbers or dates."""

    def __init__(self, title: str | Cells, values: Cells, is_date: bool) -> None:
        self.axis = build_number_axis(title, values)
        self._in_years = False
        if is_date:
            days = np.ptp(values.values.select_numbers())
            # Excel starts an axis at 0 when the values span over a sixth of the highest. For day
            # numbers that is 1900, so long spans are drawn in years, which also gives round ticks.
            self._in_years = bool(days > 6 * YEAR_DAYS)
            code = next(code for span, code in _DATE_FORMATS if days >= span)
            self.axis = Axis(title, "0" if self._in_years else code)

    @classmethod
    def from_column(cls, variable: DataColumn) -> ChartAxis:
        return cls(variable.label, variable.values, variable.column.is_date)

    def to_axis_position(self, value: Expr) -> Expr:
        return 1900 + (value - 1) / YEAR_DAYS if self._in_years else value
