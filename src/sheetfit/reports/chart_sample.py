"""The rows that charts plot: all of a short table, or a live systematic sample of a long one."""

from collections.abc import Sequence

import numpy as np

from sheetfit.core.guard import Guard
from sheetfit.formula import (
    FIXED,
    IF,
    INDEX,
    MATCH,
    MAX,
    ROUND,
    Cells,
    Expr,
    VStack,
    compute_maximum,
    compute_minimum,
    concatenate_text,
)
from sheetfit.preprocessing.data_rows import TEST, TRAIN, DataRows

# Redrawing dominates the time of an edit, and more points only overplot.
MAX_POINT_COUNT = 300


class ChartSample:
    def __init__(
        self,
        rows: DataRows,
        fit: Guard,
        residuals: Cells,
        extremes: Sequence[Expr],
        test_note: str = " Diamonds are test rows.",
    ) -> None:
        """Samples rows with a residual. The positions in `extremes` are always included."""
        slots = min(rows.capacity, MAX_POINT_COUNT)
        first_train = fit.add_intermediate(
            "Position of the first training row", MATCH(TRAIN, rows.row_status), "first_train"
        )
        first_test = fit.add_intermediate(
            "… of the first test row, if there is one",
            IF(rows.test_row_count > 0, MATCH(TEST, rows.row_status), first_train),
            "first_test",
        )
        first = fit.add_intermediate(
            "… of the first of either", compute_minimum(first_train, first_test), "first_drawn"
        )
        last_row = MAX((residuals != "") * rows.numbers)
        last = fit.add_intermediate(
            "… of the last of either", MATCH(last_row, rows.numbers), "last_drawn"
        )
        stride = fit.add_intermediate(
            "Rows from one point to the next",
            compute_maximum(1, (last - first) / (slots - 1)),
            "sample_stride",
        )

        self.steps = Cells.from_numbers(np.arange(slots))
        evenly = fit.mask_chart_value(compute_minimum(last, first + ROUND(self.steps * stride, 0)))
        extra = map(fit.mask_chart_value, extremes if rows.capacity > slots else [])
        self.positions = VStack([evenly, *extra])
        split = INDEX(rows.row_status, self.positions)
        self.first_train = fit.mask_chart_value(first_train)
        self.train = fit.mask_chart_value(IF(split == TRAIN, self.positions, first_train))
        self.test = fit.mask_chart_value(IF(split == TEST, self.positions, first_test))

        sampled = concatenate_text(
            f"An even sample of up to {slots} of the ",
            FIXED(rows.train_row_count + rows.test_row_count, 0),
            " rows, plus the most extreme.",
        )
        self.caption = fit.add_intermediate(
            "Caption",
            concatenate_text(
                IF(stride > 1, sampled, "Every row in use is drawn."),
                IF(rows.test_row_count > 0, test_note, ""),
            ),
        )
