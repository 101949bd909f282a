"""Unrolled damped Newton iterations. Those after convergence skip their computation."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from sheetfit.core.guard import Guard
from sheetfit.formula import (
    ABS,
    AND,
    COUNT,
    COUNTIF,
    IF,
    INDEX,
    MAX,
    MMULT,
    OR,
    SUM,
    SUMPRODUCT,
    ArrayFormula,
    Cells,
    Expr,
    HStack,
    IndexSequence,
    Values,
    VStack,
)
from sheetfit.solvers.inverse import solve_system

from .likelihood import MultinomialObjective, TrainingData

ACCEPTED, HALVED, CONVERGED, DIVERGED = "better", "worse", "converged", "runs away"
TOLERANCE = 1e-6
FLAT_THRESHOLD = 1e-10
_MAX_ITERATIONS = 150


def compute_kronecker_product(guard: Guard, factors: NDArray[np.float64], matrix: Expr) -> VStack:
    """A block matrix with one scaled copy of `matrix` per element of `factors`."""
    return VStack(
        [
            HStack([guard.mask_value(matrix if factor == 1 else factor * matrix) for factor in row])
            for row in factors.tolist()
        ]
    )


def build_contrast_matrix(class_count: int) -> NDArray[np.float64]:
    """Maps weights relative to the reference class to weights that sum to zero."""
    return (np.eye(class_count) - 1 / class_count)[:, 1:] if class_count > 2 else np.ones((1, 1))


class HessianRegularizer:
    """The matrix added to the Hessian: the penalty, and a diagonal 1 per weight fixed at 0."""

    def __init__(
        self, guard: Guard, class_count: int, free: Cells, shape: Cells, strength: Expr
    ) -> None:
        """`free` has a 1 for each term that is fitted, and `strength` is 1 / C."""
        self.guard = guard
        self.free = compute_kronecker_product(guard, np.ones((class_count - 1, 1)), free)
        row_position, column_position = (
            IndexSequence(self.free.values.shape[0], is_horizontal)
            for is_horizontal in (False, True)
        )
        self.mask = guard.mask_value(
            INDEX(self.free, row_position) * INDEX(self.free, column_position)
        )
        self.shape = compute_kronecker_product(
            guard, build_contrast_matrix(class_count)[-(class_count - 1) :], shape
        )
        self.added = guard.mask_value(
            IF(self.mask == 1, strength * self.shape, 1 * (row_position == column_position))
        )

    def select_block(
        self, hessian: Cells, rows: slice = slice(None), columns: slice = slice(None)
    ) -> Expr:
        return hessian[rows, columns] * self.mask[rows, columns] + self.added[rows, columns]


@dataclass(frozen=True, eq=False)
class NewtonState:
    """The best weights so far, their loss, and the next update to try (`move`)."""

    weights: Cells
    loss: Cells
    move: Cells
    status: Cells

    def should_continue(self) -> Expr:
        return OR(self.status == ACCEPTED, self.status == HALVED)


class NewtonIteration:
    def __init__(
        self,
        training_data: TrainingData,
        regularizer: HessianRegularizer,
        previous: NewtonState,
        tolerance: Expr | float,
        flat_threshold: Expr | float,
    ) -> None:
        parameter_count = previous.weights.values.shape[0]
        self.runs = Cells(1 * AND(regularizer.guard.is_valid, previous.should_continue()))
        is_active = self.runs == 1
        self.trial = trial = Cells(
            IF(is_active, previous.weights + previous.move, previous.weights)
        )
        self.likelihood = likelihood = MultinomialObjective(training_data, trial)
        self.losses = likelihood.compute_losses(is_active)
        penalty = SUMPRODUCT(MMULT(regularizer.added, trial), trial) / 2
        self.loss = Cells(IF(is_active, SUM(self.losses) + penalty, ""))
        # Near convergence the decrease in loss is smaller than its rounding error.
        self.is_better = Cells(
            IF(is_active, 1 * (self.loss <= previous.loss * (1 + 1e-10) + 1e-11), 0)
        )
        is_accepted = self.is_better == 1
        self.negative_gradient, self.hessian = (
            likelihood.compute_negative_gradient(is_accepted),
            likelihood.compute_hessian(is_accepted),
        )
        right_hand_side = regularizer.free * (
            self.negative_gradient - MMULT(regularizer.added, trial)
        )
        self.net = Cells(ArrayFormula(right_hand_side, is_accepted, "", (parameter_count, 1)))
        move = solve_system(
            partial(regularizer.select_block, self.hessian),
            self.net,
            is_accepted,
            lambda rows: IF(is_active, previous.move[rows, 0] / 2, previous.move[rows, 0]),
        )
        has_move = AND(is_accepted, COUNT(move) == parameter_count)
        self.change = Cells(ArrayFormula(MAX(ABS(move) / (1 + ABS(trial))), has_move, "", (1, 1)))
        # With separable classes the weights diverge although the loss no longer decreases.
        is_flat = AND(SUMPRODUCT(move, self.net) < flat_threshold, self.change > 0.01)
        next_status = IF(is_flat, DIVERGED, IF(self.change <= tolerance, CONVERGED, ACCEPTED))
        status = IF(is_accepted, IF(has_move, next_status, DIVERGED), IF(is_active, HALVED, ""))
        weights, loss = (
            Cells(IF(is_accepted, *pair))
            for pair in ((trial, previous.weights), (self.loss, previous.loss))
        )
        self.point = NewtonState(weights, loss, move, Cells(status))


class NewtonSolution:
    def __init__(
        self,
        training_data: TrainingData,
        regularizer: HessianRegularizer,
        tolerance: Expr | float = TOLERANCE,
        extra_iterations: int = 0,
        start: Cells | None = None,
        flat_threshold: Expr | float = FLAT_THRESHOLD,
    ) -> None:
        """Unrolls the iterations that the current data needs, plus `extra_iterations`."""
        zeros = Values.from_scalars([0] * regularizer.free.values.shape[0])
        self.start = state = NewtonState(
            Cells(zeros) if start is None else start, Cells(1e300), Cells(zeros), Cells(ACCEPTED)
        )
        self.steps: list[NewtonIteration] = []
        while len(self.steps) < _MAX_ITERATIONS and extra_iterations >= 0:
            self.steps.append(
                NewtonIteration(training_data, regularizer, state, tolerance, flat_threshold)
            )
            state = self.steps[-1].point
            extra_iterations -= not state.should_continue().evaluate().to_scalar()
        self.statuses = VStack([step.point.status for step in self.steps])
        self.has_converged = COUNTIF(self.statuses, CONVERGED) > 0
        self.has_diverged = COUNTIF(self.statuses, DIVERGED) > 0
        self.weights = state.weights + state.move
