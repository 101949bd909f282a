"""The penalty, the Newton steps, and the coefficients in original units."""

from sheetfit.book import Inputs, NumericConstraint
from sheetfit.core.guard import Guard
from sheetfit.core.intermediates import build_input_rule
from sheetfit.formula import (
    IF,
    ISNUMBER,
    NOT,
    SUM,
    Cells,
    HStack,
    build_dot_product,
    map_columns,
    map_rows,
)
from sheetfit.preprocessing.coefficient_transform import CoefficientTransform
from sheetfit.preprocessing.term_statistics import rescale_coefficients

from .likelihood import MultinomialObjective, split_by_class
from .newton import TOLERANCE, HessianRegularizer, NewtonSolution, build_contrast_matrix
from .problem import ClassificationProblem

# Enough for a weak penalty on separable classes.
_EXTRA_ITERATIONS = 15
# Up to this size the extra iterations double: a value of 1e10 on Data needs about 30 steps.
_MAX_SMALL_PARAMETER_COUNT = 30
_C_CONSTRAINT = NumericConstraint(1e-8, 1e8, may_be_empty=True)


class LogisticFit:
    def __init__(self, setup: ClassificationProblem, c: float | None, inputs: Inputs) -> None:
        self.setup, self.rows, self.features = setup, setup.rows, setup.features
        intermediates, class_count = self.rows.intermediates, setup.count
        self.c = inputs.add("penalty_c", "The penalty C on Summary", c, _C_CONSTRAINT)
        self.tolerance = inputs.add(
            "tolerance", "The tolerance on Steps", TOLERANCE, NumericConstraint(1e-10, 0.001)
        )
        solver_guard, solver_error = Guard.apply_rules(
            intermediates,
            [*map(build_input_rule, (self.c, self.tolerance))],
            setup.problem,
            "search",
            "Steps can be taken",
        )
        self.strength = solver_guard.add_intermediate(
            "1 ÷ C", IF(ISNUMBER(self.c), 1 / self.c, 0), "penalty_strength"
        )
        # A penalty distributes the weight among collinear terms, so none is dropped.
        self.free = solver_guard.mask_value(
            IF(self.strength > 0, setup.switches.on, setup.solved.is_retained), "term_is_fitted"
        )
        self.system = HessianRegularizer(
            solver_guard, class_count, self.free, setup.shape, self.strength
        )
        is_small = self.system.free.values.shape[0] <= _MAX_SMALL_PARAMETER_COUNT
        self.newton = newton = NewtonSolution(
            setup.observed,
            self.system,
            self.tolerance,
            _EXTRA_ITERATIONS * (1 + is_small),
            flat_threshold=setup.flat_threshold,
        )
        convergence_message = IF(
            self.strength > 0,
            f"No fit was reached in {len(newton.steps)} steps: type a smaller penalty C on "
            "Summary, or refresh the workbook for more steps.",
            IF(
                newton.has_diverged,
                "The weights keep growing, as they do when the features separate the classes: "
                "type 1 as the penalty C on Summary.",
                f"No fit was reached in {len(newton.steps)} steps. If Data has a huge value, "
                "correct it or run sheetfit refresh. If the features separate the classes, type 1 "
                "as the penalty C on Summary.",
            ),
        )
        convergence_rule = (
            "Problem so far: no fit was reached",
            NOT(newton.has_converged),
            convergence_message,
        )
        self.guard, self.problem = Guard.apply_rules(
            intermediates, [convergence_rule], solver_error, "fit", "A fit exists"
        )
        guard = self.guard
        self.unknowns = guard.mask_value(newton.weights, "newton_weights")
        self.likelihood = MultinomialObjective(setup.observed, self.unknowns)
        self.losses = self.likelihood.compute_losses(guard.is_valid)
        self.loss = guard.add_intermediate(
            "Log loss, summed over the rows", SUM(self.losses), "summed_loss"
        )
        self.units = CoefficientTransform(guard, setup.expansion, setup.solved)
        self.unpenalized = self.units.build_matrix()
        # LibreOffice propagates an empty cell as empty, which MMULT rejects.
        self.to_original = guard.mask_value(
            IF(self.strength > 0, 1 * setup.expansion, self.unpenalized)
        )
        term_count = len(self.features.terms)
        self.against_reference = HStack(
            [
                guard.mask_value(class_weights)
                for class_weights in split_by_class(self.unknowns, term_count)
            ]
        )
        self.contrast_matrix = Cells.from_numbers(build_contrast_matrix(class_count).T)
        self.weights = guard.mask_value(
            build_dot_product(map_rows(self.against_reference), map_columns(self.contrast_matrix)),
            "weights",
        )
        self.coefficients = guard.mask_value(
            build_dot_product(map_rows(self.to_original), map_columns(self.weights)), "coefficients"
        )
        self.scaled = rescale_coefficients(
            guard, self.coefficients, setup.sizes.centers, setup.sizes.units, "scaled_coefficients"
        )
