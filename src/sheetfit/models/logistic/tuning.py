"""The grid search for C. It uses the sheet's own Newton steps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sheetfit.dataset import DesignSpec
from sheetfit.errors import SheetfitError, quote_text
from sheetfit.formula import Cells
from sheetfit.formula.values import Floats
from sheetfit.recipe import LogisticRecipe
from sheetfit.training.grid_search import GridSearchResult, SearchSpec, TuningData

from .likelihood import TrainingData
from .newton import HessianRegularizer, NewtonSolution, build_contrast_matrix
from .problem import ClassificationProblem

_C_CANDIDATES = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
# The final update is also applied, so the remaining error is about the tolerance squared.
_TOLERANCE = 1e-3


class LogisticGridSearch:
    def __init__(
        self, setup: ClassificationProblem, design: DesignSpec, recipe: LogisticRecipe
    ) -> None:
        self.setup = setup
        self._weights_by_c: dict[float, Cells] = {}
        terms = TuningData(setup.features, setup.switches.on, setup.y.values, recipe)
        metrics = {"log loss": self._compute_log_loss, "accuracy": self._compute_accuracy}
        uses_accuracy = recipe.scoring == "accuracy"
        if uses_accuracy:
            metrics = dict(reversed(metrics.items()))
        search = SearchSpec(
            "C", _C_CANDIDATES, ("C = 1", 1), self._fit_path, metrics, uses_accuracy
        )
        self.tuning = GridSearchResult(terms, search, design, recipe)

    def build_training_data(self, x: Floats, y: Floats) -> TrainingData:
        ones = np.ones(len(y))
        return replace(
            self.setup.observed,
            terms=Cells.from_numbers(np.vstack([ones, x.T]).T),
            weight=Cells.from_numbers(ones),
            classes=Cells.from_numbers(y),
        )

    def build_regularizer(
        self, term_count: int, c: float, with_intercept: bool = False
    ) -> HessianRegularizer:
        penalty_matrix = Cells.from_numbers(np.diag([float(with_intercept), *[1.0] * term_count]))
        return HessianRegularizer(
            self.setup.guard,
            self.setup.count,
            Cells.from_numbers(np.ones(term_count + 1)),
            penalty_matrix,
            Cells(1 / c),
        )

    def to_class_weights(self, parameters: Floats) -> Floats:
        class_count = self.setup.count
        return np.asarray(
            parameters.reshape(class_count - 1, -1).T @ build_contrast_matrix(class_count).T
        )

    def _fit_path(self, x: Floats, y: Floats, candidates: Sequence[float]) -> list[Floats]:
        """Warm-starts each fit from the last fit at the same C, or else from the previous C."""
        for level in set(self.setup.observed.order) - set(np.unique(y)):
            name = quote_text(self.setup.class_labels[level - 1])
            raise SheetfitError(
                f"Tuning needs training rows of the class {name} in two or more folds."
            )
        training_data, start, path = self.build_training_data(x, y), None, []
        for c in candidates:
            start = self._weights_by_c.get(c, start)
            newton = NewtonSolution(
                training_data, self.build_regularizer(x.shape[1], c), _TOLERANCE, start=start
            )
            if not newton.has_converged.evaluate().to_scalar():
                raise SheetfitError(f"Tuning found no fit at C = {c:g}.", "Choose one with --c.")
            start = self._weights_by_c[c] = Cells(newton.weights)
            path.append(self.to_class_weights(start.values.numbers))
        return path

    def _compute_logits(
        self, weights: Floats, x: Floats, y: Floats
    ) -> tuple[Floats, NDArray[np.intp]]:
        """Returns logits (one column per class, reference first) and each row's class index."""
        scores = weights[0] + x @ weights[1:]
        class_indices = np.argsort(self.setup.observed.order)[y.astype(int) - 1]
        return (np.c_[np.zeros(len(y)), scores] if scores.shape[1] == 1 else scores), class_indices

    def _compute_accuracy(self, weights: Floats, x: Floats, y: Floats) -> float:
        scores, actual = self._compute_logits(weights, x, y)
        return float(np.mean(scores.argmax(axis=1) == actual))

    def _compute_log_loss(self, weights: Floats, x: Floats, y: Floats) -> float:
        scores, actual = self._compute_logits(weights, x, y)
        return float(
            np.mean(np.logaddexp.reduce(scores, axis=1) - scores[np.arange(len(y)), actual])
        )
