"""Computes any epoch by matrix powers. One epoch multiplies the row (weights, 1) by a matrix."""

from sheetfit.core.guard import Guard
from sheetfit.formula import (
    IF,
    INT,
    LN,
    MMULT,
    ArrayFormula,
    Cells,
    Expr,
    HStack,
    IndexSequence,
    VStack,
    build_dot_product,
    compute_minimum,
    map_columns,
)
from sheetfit.layout.matrix_sheet import MatrixSheet

from .quadratic import Quadratic

MAX_EPOCH_COUNT = 100_000

_DOUBLINGS = MAX_EPOCH_COUNT.bit_length()
# A run stops at this growth factor of its weights, well before overflow.
_MAX_GROWTH = 1e30


def count_epochs_to_grow(factor: float, growth: Cells, max_epochs: Expr) -> Expr:
    return IF(
        growth > 1.000001, compute_minimum(max_epochs, INT(LN(factor) / LN(growth))), max_epochs
    )


class DescentTrajectory:
    """`last` is the epoch at which it ends. The checkpoints are 0, 1, 2, 4 … and that epoch."""

    def __init__(
        self,
        quadratic: Quadratic,
        guard: Guard,
        start: Expr,
        rate: Expr,
        limit: Expr,
        epochs: Expr,
        key: str,
    ) -> None:
        count = quadratic.moments.values.shape[0]
        self.growth = guard.add_intermediate(
            "Growth an epoch in the steepest direction, if over 1", 2 * rate / limit - 1
        )
        self.last = last = guard.add_intermediate(
            "The last epoch that is run",
            count_epochs_to_grow(_MAX_GROWTH, self.growth, epochs),
            f"{key}_last_epoch",
        )
        diagonal = 1 * (IndexSequence(count) == IndexSequence(count, is_horizontal=True))
        step = VStack(
            [
                HStack(
                    [
                        guard.mask_value(diagonal - 2 * rate * quadratic.moments),
                        Cells.from_column([0] * count),
                    ]
                ),
                HStack([guard.mask_value(2 * rate * quadratic.targets), 1]),
            ]
        )
        self._sizes = sizes = Cells.from_column([2**index for index in range(_DOUBLINGS)])
        self._needed = guard.mask_value(1 * (sizes <= last))
        self._taken = guard.mask_value(INT(last / sizes) - 2 * INT(last / sizes / 2))
        self._powers: list[Cells] = [step]
        for index in range(1, _DOUBLINGS):
            square = MMULT(self._powers[-1], self._powers[-1])
            self._powers.append(
                Cells(ArrayFormula(square, self._needed[index, 0] == 1, "", step.values.shape))
            )

        self._states: list[Cells] = [HStack([guard.mask_value(start), 1])]
        for index, power in enumerate(self._powers):
            state = self._states[-1]
            moved = IF(
                self._taken[index, 0] == 1, build_dot_product(state, map_columns(power)), state
            )
            self._states.append(guard.mask_value(moved))
        first, self.weights = self._states[0], self._states[-1][0, :count]

        size = 2 ** (IndexSequence(_DOUBLINGS + 1) - 1)
        later = guard.mask_value(IF(size < 2 * last, compute_minimum(size, last), ""))
        self.epochs = VStack([guard.mask_value(0), later])
        rows = [guard.mask_value(first[0, :count])]
        for index, power in enumerate(self._powers):
            between = IF(
                later[index, 0] == "", "", build_dot_product(first, map_columns(power[:, :count]))
            )
            rows.append(guard.mask_value(IF(later[index, 0] == last, self.weights, between)))
        rows.append(guard.mask_value(IF(later[-1, 0] == last, self.weights, "")))
        self.checkpoints = VStack(rows)
        self.mse = Cells(IF(self.epochs == "", "", quadratic.compute_mse(self.checkpoints)))

    def add_to_sheet(self, sheet: MatrixSheet) -> None:
        names = [f"{2**index:,} epoch{'s' * (index > 0)}" for index in range(_DOUBLINGS)]
        sheet.add_table(
            "The epochs as a sum of powers of two",
            "A matrix is worked out only if it is needed.",
            names,
            {"Epochs": self._sizes, "Needed": self._needed, "Taken": self._taken},
        )
        rows = ["At the start", *(f"After {name}, if taken" for name in names)]
        message = "The row above, times the matrix for that many epochs."
        sheet.add_rows("The weights", message, dict(zip(rows, self._states, strict=True)), ["1"])
        for index, (name, power) in enumerate(zip(names, self._powers, strict=True)):
            message = (
                "The matrix above, squared." if index else "(Weights, 1) times this makes one step."
            )
            sheet.add_matrix(f"The matrix for {name}", message, power, ["1"])
