"""The range of a variable on the training rows, and its scalers."""

from collections.abc import Iterable

from sheetfit.core.guard import MAX_MAGNITUDE, Guard
from sheetfit.core.intermediates import ErrorRule
from sheetfit.formula import (
    ABS,
    AND,
    COUNT,
    EXP,
    IF,
    INT,
    LN,
    MAX,
    MIN,
    NOT,
    OR,
    SMALL,
    SQRT,
    STDEVP,
    SUM,
    SUMPRODUCT,
    Cells,
    Expr,
    VStack,
    compute_maximum,
    compute_minimum,
    concatenate_text,
)

from .data_rows import TEST, DataColumn, DataRows

# Relative tolerance within which values are equal, as 0.1 + 0.2 and 0.3 are.
_CONSTANT_TOLERANCE = 1e-12
# The square of e to this power does not overflow.
_MAX_EXPONENT = 300
_OUTLIER_RATIO = 1e-3


class ValueRange:
    def __init__(self, variable: DataColumn, rows: DataRows, power: int = 1) -> None:
        """`power` is the highest to which the model raises the variable."""
        self.variable, self._rows, self._power = variable, rows, power
        self.limit = min(MAX_MAGNITUDE, 10.0 ** (100 // power))
        key, guard, add = variable.key, rows.all_read, rows.all_read.add_intermediate
        self.minimum = guard.mask_value(rows.aggregate_training(MIN, variable.values), f"{key}_min")
        self.maximum = guard.mask_value(rows.aggregate_training(MAX, variable.values), f"{key}_max")
        self.range = add(f"Range of {key}", self.maximum - self.minimum, f"{key}_range")
        self.size = add(
            f"Largest size of {key}",
            compute_maximum(ABS(self.minimum), ABS(self.maximum)),
            f"{key}_size",
        )
        in_test = IF(rows.test_row_count > 0, MAX(rows.mask_split(TEST, ABS(variable.values))), 0)
        self._test_size = add("… and in the test rows", in_test)
        self.is_constant = self.range <= _CONSTANT_TOLERANCE * self.size

    def list_error_rules(self) -> list[ErrorRule]:
        """The error rules of a variable that must not be constant."""
        return [self._build_constant_rule(), self.build_magnitude_rule()]

    def _build_constant_rule(self) -> ErrorRule:
        hint = ", so there is nothing to fit: add rows in which it differs."
        message = concatenate_text("Every training row has the same ", self.variable.label, hint)
        return f"Problem so far: constant {self.variable.key}", self.is_constant, message

    def build_magnitude_rule(self) -> ErrorRule:
        too_small = AND(NOT(self.is_constant), self.range < 1 / self.limit)
        description = "to square" if self._power == 1 else "for their powers"
        hint = f" are too large or too small {description}: correct them or change their units."
        return (
            f"Problem so far: extreme {self.variable.key}",
            OR(compute_maximum(self.size, self._test_size) > self.limit, too_small),
            concatenate_text("The values of ", self.variable.label, hint),
        )

    def compute_bounds(self) -> tuple[Expr, Expr]:
        """The lowest and the highest value, test rows included."""
        has_tests, tested = (
            self._rows.test_row_count > 0,
            self._rows.mask_split(TEST, self.variable.values),
        )
        return (
            IF(has_tests, compute_minimum(self.minimum, MIN(tested)), self.minimum),
            IF(has_tests, compute_maximum(self.maximum, MAX(tested)), self.maximum),
        )


class MinMaxScaler(ValueRange):
    def scale_value(self, value: Expr) -> Expr:
        return (value - self.minimum) / self.range

    def unscale_value(self, value: Expr) -> Expr:
        return self.minimum + self.range * value

    def build_normalized_column(self, in_fit: Expr) -> Cells:
        scaled = IF(in_fit, self.scale_value(self.variable.values), "")
        return Cells(scaled, f"{self.variable.key}_normalized")


class StandardScaler:
    """Standardizes a variable or its logarithm. Without an intercept, it may be uncentered."""

    def __init__(
        self, extent: ValueRange, rows: DataRows, guard: Guard, weight: Cells, centered: bool
    ) -> None:
        """`weight` is 1 in the training rows."""
        self.extent, self.centered = extent, centered
        variable, key = extent.variable, extent.variable.key
        self.is_logged = variable.column.is_logged
        self.values = variable.values
        if self.is_logged:
            self.values = Cells(IF(variable.parsed.is_read, LN(variable.values), ""), f"{key}_logs")
        self.mean = guard.mask_value(
            SUMPRODUCT(weight, self.values) / rows.train_row_count, f"{key}_mean"
        )
        self.sd = guard.mask_value(rows.aggregate_training(STDEVP, self.values), f"{key}_sd")
        # A constant must scale to 0, not to amplified rounding error.
        unit = IF(extent.is_constant, compute_maximum(1, ABS(self.mean)), self.sd)
        if not centered:
            size = SQRT(self.mean**2 + self.sd**2)
            unit = IF(size > 0, size, 1)
        self.unit = guard.add_intermediate(f"One scaled unit of {key}", unit, f"{key}_unit")
        self.center = self.mean

    def apply_log(self, value: Expr) -> Expr:
        return LN(value) if self.is_logged else value

    def invert_log(self, value: Expr) -> Expr:
        return EXP(compute_minimum(value, _MAX_EXPONENT)) if self.is_logged else value

    def scale_value(self, value: Expr) -> Expr:
        return ((value - self.center) if self.centered else value) / self.unit

    def unscale_value(self, value: Expr) -> Expr:
        return self.center + self.unit * value if self.centered else self.unit * value

    @property
    def offset(self) -> Expr:
        """The mean divided by the scale."""
        return ABS(self.mean) / self.unit


class OutlierSafeScaler(StandardScaler):
    """Centers on the median if a few outliers account for nearly all of the SD.

    A logistic fit gives such rows no weight. About the mean, the other rows would differ only in
    their last digits, and the Hessian would be singular.
    """

    def __init__(self, extent: ValueRange, rows: DataRows, guard: Guard, weight: Cells) -> None:
        super().__init__(extent, rows, guard, weight, centered=True)
        key = extent.variable.key

        def get_quartile(number: int) -> Expr:
            return SMALL(self.values, 1 + INT(number * (COUNT(self.values) - 1) / 4))

        ratio = guard.add_intermediate(
            "… its interquartile range, in those units",
            (get_quartile(3) - get_quartile(1)) / self.unit,
        )
        self.bulk_scale = guard.add_intermediate(
            "… that, if outliers dominate the SD, or else 1",
            IF(AND(ratio > 0, ratio < _OUTLIER_RATIO), ratio, 1),
        )
        self.center = guard.add_intermediate(
            "… its mean, or in that case its median",
            IF(self.bulk_scale < 1, get_quartile(2), self.mean),
            f"{key}_centre",
        )


def estimate_rounding_error(guard: Guard, scales: Iterable[StandardScaler]) -> Cells:
    """Rounding error grows with |mean| / spread, as in timestamps."""
    offsets = [
        guard.add_intermediate(f"Mean ÷ spread of {scale.extent.variable.key}", scale.offset)
        for scale in scales
    ]
    noise = 1e-14 * (3 + SUM(VStack(offsets))) if offsets else 3e-14
    return guard.add_intermediate("Size of a rounding error", noise, "rounding_noise")


class FrozenScaler(StandardScaler):
    """Keeps the statistics from build time, on which the trained weights depend."""

    def __init__(
        self, extent: ValueRange, rows: DataRows, guard: Guard, weight: Cells, scale: str
    ) -> None:
        super().__init__(extent, rows, guard, weight, centered=True)
        center, unit = (cells.values.numbers.item() for cells in (self.mean, self.unit))
        if scale == "minmax" and guard.is_valid.values.to_scalar():
            low, high = (
                self.apply_log(end).evaluate().numbers.item()
                for end in (extent.minimum, extent.maximum)
            )
            center, unit = low, high - low or unit
        elif scale == "none":
            center, unit = 0, 1
        key = extent.variable.key
        self.center = guard.intermediates.add(f"Centre of {key}, at build", center, f"{key}_centre")
        self.unit = guard.intermediates.add("… and its unit, at build", unit, f"{key}_frozen_unit")
