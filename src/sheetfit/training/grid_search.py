"""Chooses a penalty by cross-validation at build."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from sheetfit.book import Input
from sheetfit.core.intermediates import ErrorRule
from sheetfit.dataset import DesignSpec
from sheetfit.dataset.dataset import add_error_context
from sheetfit.errors import SheetfitError
from sheetfit.formula import SUMPRODUCT, Cells, VStack
from sheetfit.preprocessing.data_checksum import build_data_change_rule
from sheetfit.preprocessing.data_rows import TEST
from sheetfit.preprocessing.design_matrix import DesignMatrix
from sheetfit.recipe import TermsRecipe

from .validation import Fitter, Score, assign_folds, compute_fold_scores, fit_scaler


@dataclass(frozen=True)
class SearchSpec:
    """`candidates` run from the strongest penalty to the weakest. The first metric selects."""

    penalty: str
    candidates: Sequence[float]
    base: tuple[str, float]
    fit: Fitter
    measures: Mapping[str, Score]
    higher_is_better: bool


class TuningData:
    """The terms that are switched on, in original units, and y, for the training and test rows."""

    def __init__(self, features: DesignMatrix, on: Cells, y: Cells, recipe: TermsRecipe) -> None:
        used = [index for index in range(1, len(features.terms)) if on.values.numbers[index, 0]]
        if not used:
            raise SheetfitError("Tuning needs a feature that is switched on.")
        self.names = [features.names[index] for index in used]
        x = np.hstack(
            [
                features.build_unscaled_term(features.terms[index]).evaluate().numbers
                for index in used
            ]
        )
        self.is_trained = features.train_mask.values.numbers[:, 0] == 1
        is_tested = (features.rows.row_status == TEST).evaluate().numbers[:, 0] == 1
        self.x, self.y = x[self.is_trained], y.values.numbers[self.is_trained, 0]
        self.scaling = partial(fit_scaler, scale=recipe.scale, centered=features.has_intercept)
        scaled = self.scaling(self.x)
        self.train = (scaled(self.x), self.y)
        self.test = (scaled(x[is_tested]), y.values.numbers[is_tested, 0])


class GridSearchResult:
    def __init__(
        self, terms: TuningData, search: SearchSpec, design: DesignSpec, recipe: TermsRecipe
    ) -> None:
        self.terms, self.search = terms, search
        written = design.folds and [
            design.folds[index] for index in np.flatnonzero(terms.is_trained).tolist()
        ]
        has_classes = design.dataset.columns[-1].categories is not None
        with add_error_context(recipe):
            folds, self.folds = assign_folds(recipe, written, terms.x, terms.y, has_classes)
            score = next(iter(search.measures.values()))
            self.scores = compute_fold_scores(
                terms.x, terms.y, folds, search.candidates, terms.scaling, search.fit, score
            )
            self.path = search.fit(*terms.train, search.candidates)
        merit = self.scores.mean(axis=1) * (1 if search.higher_is_better else -1)
        # Of those that tie, the first is the strongest.
        self.best_at = int(np.argmax(merit >= merit.max() - 1e-12 * abs(merit.max())))
        self.best = search.candidates[self.best_at]
        self.note = (
            "Tuned",
            f"the best {search.penalty} is {self.best:g}, with a {self.measure} of "
            f"{abs(merit[self.best_at]):.4g} over {len(self.folds)} folds",
        )

    @property
    def measure(self) -> str:
        return f"mean {next(iter(self.search.measures))}"

    def list_staleness_problems(
        self, features: DesignMatrix, inputs: Mapping[str, Input]
    ) -> list[ErrorRule]:
        """`inputs` are the cells, by description, whose values the search depended on."""
        hint = (
            " has changed since the penalty was tuned. The fit is live, but Tuning is not: "
            "save, and run sheetfit refresh on this file."
        )
        problems = [build_data_change_rule(features, f"Data{hint}")]
        for description, cells in inputs.items():
            label = f"{description}, at build"
            values = cells.values.numbers[:, 0].tolist()
            built = VStack([features.guard.intermediates.add(label, value) for value in values])
            has_changed = SUMPRODUCT(1 * (cells != built)) > 0
            problems.append((f"Problem so far: {cells.name}", has_changed, description + hint))
        return problems
