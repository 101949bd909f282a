"""The elastic net, by an active-set method.

A zero weight whose gradient exceeds the L1 penalty enters the active set, and leaves if it then
moves against its sign. A step stops where a weight reaches zero, so the objective never increases.

Every cell of an iteration is an array formula. On open, LibreOffice recomputes array formulas and
cached zeros but keeps other cached values. A singular system's path depends on rounding, so a mix
of both kinds would combine two paths.
"""

from functools import partial

from sheetfit.core.guard import Guard
from sheetfit.formula import (
    ABS,
    AND,
    COUNT,
    IF,
    INDEX,
    MAX,
    MIN,
    MMULT,
    SIGN,
    SQRT,
    SUMPRODUCT,
    TRANSPOSE,
    ArrayFormula,
    Cells,
    Expr,
    IndexSequence,
    Values,
    compute_maximum,
    compute_minimum,
)

from .inverse import solve_system

_MAX_ITERATIONS = 300
# Relative tolerance of the KKT conditions.
TOLERANCE = 1e-12
# Keeps a rank-deficient system solvable. The next iteration corrects the error.
_DAMPING = 2e-10


class ElasticNetProblem:
    """Half the MSE, from centered moments, plus `l1` × Σ|w| + `l2` × Σw² / 2."""

    def __init__(
        self,
        guard: Guard,
        moments: Expr,
        targets: Expr,
        y_size: Expr,
        l1: Expr,
        l2: Expr,
        breaks_ties: Expr | int = 0,
    ) -> None:
        """With `breaks_ties` 1 the damping joins the objective, so that its minimum is unique."""
        self.guard, self.y_size, self.l1 = guard, y_size, l1
        self.targets = guard.mask_value(targets)
        row_position, column_position = (
            IndexSequence(self.targets.values.shape[0], column_position)
            for column_position in (False, True)
        )
        self.identity = Cells(1 * (row_position == column_position))
        hessian = moments + l2 * self.identity
        self.hessian = guard.mask_value(hessian * (1 + _DAMPING * breaks_ties * self.identity))
        self.sizes = guard.mask_value(
            SQRT(compute_maximum(1e-200, INDEX(self.hessian, row_position, row_position)))
        )
        self.damped = guard.mask_value(hessian * (1 + _DAMPING * self.identity))

    def select_block(self, signs: Cells, rows: slice, columns: slice) -> Expr:
        """A block of the linear system, in which inactive weights stay 0."""
        row_position, column_position = ABS(signs[rows, 0]), TRANSPOSE(ABS(signs[columns, 0]))
        return self.damped[rows, columns] * row_position * column_position + self.identity[
            rows, columns
        ] * (1 - row_position)


class KktCheck:
    """The violation of the KKT conditions at some weights."""

    def __init__(self, net: ElasticNetProblem, weights: Cells, is_needed: Expr) -> None:
        shape = weights.values.shape
        self.negative_gradient = negative_gradient = Cells(
            ArrayFormula(net.targets - MMULT(net.hessian, weights), is_needed, "", shape)
        )
        excess = ABS(negative_gradient - net.l1 * SIGN(weights)) - net.l1 * (weights == 0)
        size = net.sizes * (net.y_size + SUMPRODUCT(net.sizes, ABS(weights)))
        self.gaps = Cells(ArrayFormula(excess / size, is_needed, "", shape))
        self.fails = Cells(ArrayFormula(1 * (MAX(self.gaps) > TOLERANCE), is_needed, 0, (1, 1)))


class ActiveSetIteration:
    def __init__(
        self, net: ElasticNetProblem, weights: Cells, check: KktCheck, may_join: Expr
    ) -> None:
        runs, shape = check.fails == 1, weights.values.shape
        joins = (weights == 0) * (check.gaps > TOLERANCE) * may_join
        self.signs = signs = Cells(
            ArrayFormula(SIGN(weights) + joins * SIGN(check.negative_gradient), runs, "", shape)
        )
        self.penalized_negative_gradient = Cells(
            ArrayFormula(ABS(signs) * (check.negative_gradient - net.l1 * signs), runs, "", shape)
        )
        self.move = move = solve_system(
            partial(net.select_block, signs), self.penalized_negative_gradient, runs
        )
        # The step size at which a weight would change sign, or 2.
        has_move = AND(runs, COUNT(move) == shape[0])
        turns = (net.l1 > 0) * (move * signs < 0) * (ABS(weights) < 2 * ABS(move))
        self.max_step_sizes = Cells(
            ArrayFormula(IF(turns, ABS(weights / move), 2), has_move, "", shape)
        )
        self.step_size = Cells(
            ArrayFormula(
                compute_minimum(1, MIN(self.max_step_sizes)), has_move, IF(runs, 0, ""), (1, 1)
            )
        )
        moved = IF(
            self.max_step_sizes <= self.step_size, 0, weights + self.step_size * move * ABS(signs)
        )
        self.weights = Cells(ArrayFormula(moved, has_move, weights, shape))
        self.check = KktCheck(net, self.weights, runs)
        self.may_join = SIGN(
            (self.step_size == 1) + ABS(signs) * (self.max_step_sizes > self.step_size)
        )


class ActiveSetSolution:
    def __init__(
        self, net: ElasticNetProblem, spare_rounds: int = 0, start: Cells | None = None
    ) -> None:
        """Runs to convergence on the current data, then adds spare iterations for edits."""
        zeros = Values.from_scalars([0] * net.targets.values.shape[0])
        self.start = self.weights = Cells(zeros) if start is None else start
        self.first = check = KktCheck(net, self.start, net.guard.is_valid)
        self.rounds: list[ActiveSetIteration] = []
        may_join: Expr = net.guard.is_valid
        while len(self.rounds) < _MAX_ITERATIONS and (
            check.fails.values.to_scalar() or spare_rounds > 0
        ):
            spare_rounds -= not check.fails.values.to_scalar()
            self.rounds.append(last := ActiveSetIteration(net, self.weights, check, may_join))
            self.weights, check, may_join = last.weights, last.check, last.may_join
        self.has_failed = check.fails == 1
