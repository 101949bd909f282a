"""The classes and the scaled terms: every input of a fit except the penalty strength."""

from collections.abc import Sequence

from sheetfit.book import Inputs
from sheetfit.core.guard import Guard
from sheetfit.core.value_formatting import shorten_name
from sheetfit.dataset import Term
from sheetfit.dataset.classes import find_positive_class
from sheetfit.formula import (
    INDEX,
    LEFT,
    MATCH,
    MIN,
    TRIM,
    Cells,
    Expr,
    compute_minimum,
    concatenate_text,
)
from sheetfit.preprocessing.coefficient_transform import BasisChange, build_penalty_matrix
from sheetfit.preprocessing.data_rows import DataRows
from sheetfit.preprocessing.design_matrix import DesignMatrix
from sheetfit.preprocessing.feature_mask import FeatureMask
from sheetfit.preprocessing.scalers import OutlierSafeScaler
from sheetfit.preprocessing.term_statistics import TermStatistics
from sheetfit.readers.names import deduplicate_names
from sheetfit.recipe import LogisticRecipe
from sheetfit.solvers.cholesky import CholeskyFactor, compute_gram_matrix

from .likelihood import TrainingData
from .newton import FLAT_THRESHOLD, HessianRegularizer, NewtonSolution


class ClassificationProblem:
    def __init__(
        self, rows: DataRows, terms: Sequence[Term], recipe: LogisticRecipe, inputs: Inputs
    ) -> None:
        self.rows, self.y, intermediates = rows, rows.variables[-1], rows.intermediates
        assert self.y.levels and self.y.column.categories
        self.count = class_count = len(self.y.column.categories.level_names)
        self.positive = find_positive_class(
            self.y.column, None if recipe.saved_state and class_count > 2 else recipe.positive
        )
        intermediates.add_section("Can the rows be scaled?")
        self.features = features = DesignMatrix(
            rows, terms, True, [], unused=0, is_outlier_safe=True
        )
        self.class_labels = deduplicate_names(
            list(map(shorten_name, self.y.column.categories.level_names)), key=str
        )
        has_numeric_labels = not isinstance(self.y.column.categories.labels[0], str)
        self.names = ["class " * has_numeric_labels + name for name in self.class_labels]
        self.labels = Cells(self.y.levels.spellings.values, "classes")
        self.y.levels.sheet.add_table("Classes", {"Label": self.labels})
        self.counts = features.count_levels(self.y)
        intermediates.add_section("Can a model be fitted?")
        self.switches = switches = FeatureMask(features, inputs)
        gram_matrix = compute_gram_matrix(features.guard, features.columns, features.train_mask)
        self.solved = CholeskyFactor(switches.guard, gram_matrix, switches.on)
        self.sizes = TermStatistics(features, recipe.scale)
        self.expansion = BasisChange(features, switches.guard).cells
        self.shape = build_penalty_matrix(switches.guard, self.expansion, self.sizes.units)
        # The levels, the reference first.
        order = sorted(range(1, class_count + 1), key=lambda level: level == self.positive + 1)
        self.observed = TrainingData(
            features.columns,
            features.train_mask,
            self.y.values,
            order,
            Cells.from_column([1] * class_count),
        )
        self.flat_threshold = features.guard.add_intermediate(
            "Fall in loss below which it is flat",
            _compute_flat_threshold(features),
            "flat_threshold",
        )
        rarest = INDEX(self.labels, MATCH(MIN(self.counts), self.counts))
        self.rarest = features.guard.add_intermediate("The rarest class", LEFT(TRIM(rarest), 40))
        absent_class_rule = (
            "Problem so far: a class is absent",
            MIN(self.counts) == 0,
            concatenate_text(
                'No complete training row has the class "',
                self.rarest,
                '": add one, or mark all its rows skip, save, and run sheetfit refresh.',
            ),
        )
        self.guard, self.problem = Guard.apply_rules(
            intermediates,
            [absent_class_rule],
            switches.problem,
            "each_class",
            "Each class has a row",
        )

    def is_separable(self) -> bool:
        regularizer = HessianRegularizer(
            self.guard, self.count, self.solved.is_retained, self.shape, Cells(0)
        )
        newton = NewtonSolution(self.observed, regularizer, flat_threshold=self.flat_threshold)
        return not newton.has_converged.evaluate().to_scalar()


def _compute_flat_threshold(features: DesignMatrix) -> Expr:
    """While an outlier dominates the Hessian, a step lowers the loss by about `bulk_scale`."""
    bulk_scales = (
        scale.bulk_scale ** features.get_highest_power(index)
        for index, scale in features.scales.items()
        if isinstance(scale, OutlierSafeScaler)
    )
    return compute_minimum(FLAT_THRESHOLD, *(1e-3 * scale for scale in bulk_scales))
