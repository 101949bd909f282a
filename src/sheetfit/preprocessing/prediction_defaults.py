"""Defaults, and the header and footer, of a table of prediction inputs."""

from dataclasses import replace
from typing import Literal

import numpy as np

from sheetfit.book import Input, Inputs, NumericConstraint, Sheet
from sheetfit.book.conditional_formats import FormulaRule
from sheetfit.book.styles import AMBER, DESCRIPTION_STYLE, RED, DifferentialStyle
from sheetfit.core.guard import MAX_MAGNITUDE
from sheetfit.dataset import Column
from sheetfit.formula import COUNTA, IF, Cells, RowsBetween, VStack

IN_RANGE_FLAG = "Within the data"


def add_confidence_level(inputs: Inputs, where: str) -> Input:
    label = f"The confidence level on {where}"
    return inputs.add("confidence_level", label, 0.95, NumericConstraint(0.01, 0.99999))


_INSERTED = "An inserted row has no formulas. To give it some, save and run sheetfit refresh."
_MORE_ROWS = "For more cases, insert rows, save, and run sheetfit refresh."


class PredictionFrame:
    """The flags between a header and a footer. A row inserted anywhere in the table widens it.

    The flags read whole input columns, so the message about them stands outside those columns.
    """

    def __init__(self, flags: Cells) -> None:
        self.header = Cells("Range")
        has_inserted_rows = RowsBetween(self.header, flags.values.shape[0]) > COUNTA(flags)
        self._footer = Cells(IF(has_inserted_rows, _INSERTED, _MORE_ROWS), "case_message")
        self._cells = VStack([self.header, flags, self._footer], "case_frame")

    def close(self, sheet: Sheet, align: Literal["left", "right"] = "right") -> None:
        """The header and flags must have addresses. The footer overflows away from `align`."""
        flags = sheet.areas[self._cells.parts[1]]
        style = replace(DESCRIPTION_STYLE, align=align, wrap=False, number="General")
        footer = sheet.add_cells(self._footer, flags.last_row + 1, flags.column, style)
        sheet.register_group(self._cells)
        sheet.rules += [
            FormulaRule(
                flags, lambda flag: flag != IN_RANGE_FLAG, DifferentialStyle(AMBER, bold=True)
            ),
            FormulaRule(
                footer, lambda message: message == _INSERTED, DifferentialStyle(RED, bold=True)
            ),
        ]


def get_default_value(column: Column) -> float | str:
    """The modal level, or the median rounded to about a thousandth of the spread."""
    valid_values = np.sort(column.numbers[np.isfinite(column.numbers)])
    if column.categories:
        return column.categories.labels[int(np.bincount(valid_values.astype(int)).argmax())]
    low, middle, high = (
        float(valid_values[len(valid_values) * share // 20]) for share in (1, 10, 19)
    )
    extent = high - low
    if column.is_date or column.is_logged or not 0 < extent < MAX_MAGNITUDE:
        return middle
    return round(middle, 3 - int(np.floor(np.log10(extent))))
