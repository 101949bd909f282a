"""Predictions for new values of x."""

from sheetfit.book import Inputs
from sheetfit.core.guard import MAX_MAGNITUDE
from sheetfit.formula import (
    ABS,
    AND,
    IF,
    ISBLANK,
    ISLOGICAL,
    ISNUMBER,
    NOT,
    OR,
    SQRT,
    TINV,
    Cells,
    Expr,
    SameRowReference,
)
from sheetfit.preprocessing.cell_parsing import get_constraint
from sheetfit.preprocessing.prediction_defaults import (
    IN_RANGE_FLAG,
    add_confidence_level,
    get_default_value,
)

from .regression import SimpleRegression

_ROW_COUNT = 5


class LinePredictions:
    def __init__(self, line: SimpleRegression, inputs: Inputs) -> None:
        fit, guard = line.fit, line.fit.guard
        guard.intermediates.add_section("Predictions")
        column = fit.x.variable.column
        self.cases = inputs.add_rows(
            "predict_inputs",
            [get_constraint(column, None)],
            [get_default_value(column)],
            _ROW_COUNT,
        )
        self.level = add_confidence_level(inputs, "Step 5")

        x = SameRowReference(self.cases)
        is_valid = IF(ISNUMBER(x), AND(ABS(x) <= MAX_MAGNITUDE, NOT(ISLOGICAL(x))), False)
        self.values = guard.mask_value(IF(is_valid, line.predict(x), ""), "predictions")
        interval_guard = guard.add_condition(
            "Intervals can be given", self.level.is_valid(), "intervals_exist"
        )
        critical_t = interval_guard.add_intermediate(
            "Critical t", TINV(1 - self.level, line.residual_df), "critical_t"
        )
        margin = critical_t * line.residual_error * SQRT(1 + line.compute_leverage(x))

        def mask_bound(value: Expr, name: str) -> Cells:
            return Cells(IF(AND(interval_guard.is_valid, ISNUMBER(self.values)), value, ""), name)

        self.lower = mask_bound(self.values - margin, "lower_bounds")
        self.upper = mask_bound(self.values + margin, "upper_bounds")
        range_flag = IF(OR(x < fit.x.minimum, x > fit.x.maximum), "Extrapolation", IN_RANGE_FLAG)
        invalid_flag = IF(ISBLANK(x), "", "Type a number")
        self.flags = guard.mask_value(
            IF(ISNUMBER(self.values), range_flag, invalid_flag), "prediction_flags"
        )
