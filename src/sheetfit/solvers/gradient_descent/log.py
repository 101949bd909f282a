"""Interactive gradient descent: its inputs, its log by epoch, and its status."""

from collections.abc import Sequence

from sheetfit.book import Inputs, NumericConstraint
from sheetfit.formula import (
    AND,
    FIXED,
    IF,
    INDEX,
    Cells,
    Expr,
    IndexSequence,
    Recurrence,
    RecurrenceState,
    VStack,
    concatenate_text,
)

from .powers import MAX_EPOCH_COUNT, DescentTrajectory
from .quadratic import LargestEigenvalue, Quadratic, TestMoments, round_below

CONVERGED, NOT_YET, DIVERGING = "converged", "not yet", "diverging"

_MAX_LOG_LENGTH, _WEIGHTS_LOGGED = 1000, 4000
# Convergence tolerance of the MSE, relative to its minimum.
_CONVERGENCE_TOLERANCE = 1e-6


class Descent:
    def __init__(
        self,
        quadratic: Quadratic,
        test_moments: TestMoments,
        terms: Sequence[str],
        inputs: Inputs,
        on: Expr | None = None,
    ) -> None:
        """`on` is a column with 0 for each term that is switched off."""
        self.quadratic, self.terms, count = quadratic, terms, len(terms)
        quadratic.guard.intermediates.add_section("Gradient descent")
        self.largest_eigenvalue = largest_eigenvalue = LargestEigenvalue(quadratic, "descent")
        rate, epochs = largest_eigenvalue.suggest_defaults()
        self.rate = inputs.add(
            "learning_rate", "The learning rate on Descent", rate, NumericConstraint(0, 1e6)
        )
        self.epochs = inputs.add(
            "epochs",
            "The number of epochs on Descent",
            epochs,
            NumericConstraint(0, MAX_EPOCH_COUNT, is_integer=True),
        )
        self.start = inputs.add_column(
            "start_weights",
            "Each start weight on Descent",
            [0] * count,
            NumericConstraint(-1e12, 1e12),
        )
        usable = AND(*(cell.is_valid() for cell in (self.rate, self.epochs, self.start)))
        self.guard = guard = largest_eigenvalue.guard.add_condition(
            "Descent can run", usable, "descent_exists"
        )

        column_position = IndexSequence(count, is_horizontal=True)
        start = (
            INDEX(self.start, column_position)
            if on is None
            else INDEX(self.start, column_position) * INDEX(on, column_position)
        )
        self.run = run = DescentTrajectory(
            quadratic, guard, start, self.rate, largest_eigenvalue.limit, self.epochs, "descent"
        )
        self._build_log(guard.mask_value(start), test_moments)
        self.checkpoint_test_mse = Cells(
            IF(run.epochs == "", "", quadratic.compute_test_mse(run.checkpoints, test_moments))
        )

        ended = guard.add_condition("It ran to the end", run.last == self.epochs, "descent_ended")
        self.weights = ended.mask_value(self.to_column(run.weights), "descent_weights")
        self.mse = ended.mask_value(quadratic.compute_mse(run.weights), "descent_mse")
        self.test_mse = ended.mask_value(
            quadratic.compute_test_mse(run.weights, test_moments), "descent_test_mse"
        )
        is_close = (
            self.mse - quadratic.lowest
            <= _CONVERGENCE_TOLERANCE * quadratic.lowest + quadratic.negligible
        )
        status = IF(
            self.rate > largest_eigenvalue.limit, DIVERGING, IF(is_close, CONVERGED, NOT_YET)
        )
        self.status = guard.mask_value(status, "descent_status")
        self.hint = guard.mask_value(self._build_hint())

    def to_column(self, row: Cells) -> Expr:
        return INDEX(row, IndexSequence(len(self.terms)))

    def _build_log(self, first: Cells, test_moments: TestMoments) -> None:
        quadratic, guard = self.quadratic, self.guard
        self.logged = min(_MAX_LOG_LENGTH, int(round_below(_WEIGHTS_LOGGED / len(self.terms))))
        self.log_epochs = epoch = Cells.from_column(range(self.logged + 1))
        last = guard.intermediates.add(
            "… or −1 if none is", IF(guard.is_valid, self.run.last, -1), "last_epoch"
        )

        rows = Recurrence(epoch[1:, 0] <= last)
        weights, gradients = (
            RecurrenceState(first),
            RecurrenceState(guard.mask_value(quadratic.compute_gradient(first))),
        )
        rows.fill(
            {
                weights: IF(rows.condition, weights.above - self.rate * gradients.above, ""),
                gradients: IF(rows.condition, quadratic.compute_gradient(weights), ""),
            }
        )
        self.log_weights = VStack([first, weights], "epoch_weights")
        self.log_gradients = VStack([gradients.first, gradients], "epoch_gradients")
        self.log_mse = Cells(
            IF(epoch <= last, quadratic.compute_mse(self.log_weights), ""), "epoch_mse"
        )
        self.log_test_mse = Cells(
            IF(epoch <= last, quadratic.compute_test_mse(self.log_weights, test_moments), "")
        )

    def _build_hint(self) -> Expr:
        stopped = concatenate_text(
            " The numbers grow too large to follow after epoch ", FIXED(self.run.last, 0), "."
        )
        overshoots = concatenate_text(
            "Each step overshoots by more than the last. Lower the rate.",
            IF(self.run.last < self.epochs, stopped, ""),
        )
        slow = IF(
            self.rate > 0.9 * self.largest_eigenvalue.limit,
            "The rate is so near its limit that the weights zigzag. Lower it, or add epochs.",
            "The MSE can still fall. Add epochs, or raise the rate.",
        )
        arrived = "The MSE is within a millionth of the lowest that any weights can give."
        return IF(self.status == DIVERGING, overshoots, IF(self.status == CONVERGED, arrived, slow))


class ComparisonRun:
    """A run on differently scaled terms, from zero, at half its maximum stable learning rate."""

    def __init__(self, name: str, quadratic: Quadratic, descent: Descent) -> None:
        self.name, self.largest_eigenvalue = name, LargestEigenvalue(quadratic, "rival")
        limit = self.largest_eigenvalue.limit
        zeros = 0 * quadratic.targets
        self.run = DescentTrajectory(
            quadratic, descent.guard, zeros, limit / 2, limit, descent.run.last, "rival"
        )
