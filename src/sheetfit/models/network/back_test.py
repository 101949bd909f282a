"""The forward pass on the rows of Data, or on an evenly spaced sample, in time order."""

from sheetfit.dataset.columns import Column
from sheetfit.formula import (
    COUNT,
    IF,
    INDEX,
    ISNUMBER,
    MATCH,
    MAX,
    ROUND,
    SMALL,
    Cells,
    Expr,
    IndexSequence,
    compute_maximum,
)
from sheetfit.preprocessing.design_matrix import DesignMatrix
from sheetfit.preprocessing.scalers import StandardScaler

from .baseline import Baseline
from .weights import Weights

# Limits on the recalculation cost of an edit: forward-pass cells and multiplications.
_MAX_CELL_COUNT, _MAX_PRODUCT_COUNT = 150_000, 25_000_000
_MIN_ROW_COUNT, _MAX_ROW_COUNT = 20, 1_000


class BackTest:
    """Every column has one cell per evaluated row, followed by blanks."""

    def __init__(
        self,
        features: DesignMatrix,
        y: StandardScaler,
        weights: Weights,
        baseline: Baseline,
        timeline: Column | None,
    ) -> None:
        rows, guard = features.rows, weights.guard
        shapes = [layer.weights.values.shape for layer in weights.layers]
        row_limit = min(
            _MAX_CELL_COUNT // sum(unit_count for unit_count, _ in shapes),
            _MAX_PRODUCT_COUNT // sum(a * b for a, b in shapes),
        )
        self.slots = slot_count = min(rows.capacity, _MAX_ROW_COUNT, max(_MIN_ROW_COUNT, row_limit))
        self.is_complete = slot_count == rows.capacity
        guard.intermediates.add_section("The back-test")
        last_row = MAX(IF(features.columns.parts[0] == 1, rows.numbers, ""))
        last_position = guard.add_intermediate(
            "Position of the last row in use", MATCH(last_row, rows.numbers)
        )
        stride = guard.add_intermediate(
            "Rows from one to the next", compute_maximum(1, (last_position - 1) / (slot_count - 1))
        )
        slot = IndexSequence(slot_count)
        sampled_position = 1 + ROUND((slot - 1) * stride, 0)
        sampled = guard.mask_value(
            IF(
                sampled_position > last_position,
                "",
                IF(INDEX(features.columns.parts[0], sampled_position) == 1, sampled_position, ""),
            )
        )
        self.intermediate_columns = {"Position": sampled}
        sort_key: Expr = sampled
        if timeline:
            _, position = rows.find_column(timeline.name, "timeline")
            date = INDEX(rows.data, INDEX(rows.numbers, sampled), position)
            dates = self.intermediate_columns["Date"] = Cells(
                IF(sampled == "", "", IF(ISNUMBER(date), date, ""))
            )
            # A row with no date sorts last, and its slot breaks ties.
            sort_key = Cells(IF(sampled == "", "", IF(dates == "", 1e6, dates) + slot * 1e-8))
            self.intermediate_columns["Order"] = sort_key
        self.count = guard.add_intermediate(
            "Rows in the back-test", COUNT(sort_key), "back_test_rows"
        )
        self.slot = guard.mask_value(
            IF(slot <= self.count, MATCH(SMALL(sort_key, slot), sort_key), "")
        )
        self.positions = self._mask_unused(INDEX(sampled, self.slot))
        self.dates = self._mask_unused(INDEX(dates, self.slot)) if timeline else None
        self.rows = self._mask_unused(rows.format_row_label(self.positions), "back_test_data_rows")
        self.uses = self._mask_unused(INDEX(rows.row_status, self.positions))
        self.actual = self._mask_unused(
            INDEX(y.extent.variable.values, self.positions), "back_test_actual"
        )
        term = IndexSequence(len(features.terms) - 1, is_horizontal=True) + 1
        self.inputs = Cells(IF(self.slot == "", 0, INDEX(features.columns, self.positions, term)))
        self.layers = weights.build_forward_pass(self.inputs)
        self.predictions = self._mask_unused(
            y.invert_log(y.unscale_value(self.layers[-1])), "back_test_predictions"
        )
        self.errors = self._mask_unused(self.actual - self.predictions)
        self.linear = self._mask_unused(INDEX(baseline.predictions, self.positions))
        self.linear_errors = self._mask_unused(self.actual - self.linear)

    def _mask_unused(self, value: Expr, name: str | None = None) -> Cells:
        return Cells(IF(self.slot == "", "", value), name)
