"""Cross-validation on the training rows, with the scaling done inside each fold."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from sheetfit.errors import SheetfitError, quote_text
from sheetfit.formula.values import Floats
from sheetfit.recipe import TermsRecipe
from sheetfit.recipe.models import MAX_FOLD_COUNT

_FOLDS = 5

# From scaled terms and y to a matrix of weights for each candidate, the intercept first.
Fitter = Callable[[Floats, Floats, Sequence[float]], list[Floats]]
Score = Callable[[Floats, Floats, Floats], float]


def assign_folds(
    recipe: TermsRecipe, written: Sequence[str] | None, x: Floats, y: Floats, stratified: bool
) -> tuple[NDArray[np.intp], list[str]]:
    """Each training row's fold, and the folds' names."""
    if written is not None:
        names = sorted(set(written), key=lambda name: (len(name), name))
        if not 2 <= len(names) <= MAX_FOLD_COUNT:
            raise SheetfitError(
                f"Column {quote_text(recipe.folds)} must put every training row in one of 2 to "
                f"{MAX_FOLD_COUNT} folds."
            )
        return np.array([names.index(name) for name in written]), names
    count, rows = int(recipe.folds or _FOLDS), len(y)
    if not 2 <= count <= min(rows, MAX_FOLD_COUNT):
        raise SheetfitError(
            f"There cannot be {count:,} folds of {rows:,} training rows.",
            f"--folds must be from 2 to {min(rows, MAX_FOLD_COUNT)}.",
        )
    # Sorted first, so that the order of the rows makes no difference.
    order = np.lexsort([*x.T, y])[np.random.default_rng(recipe.seed).permutation(rows)]
    if stratified:
        order = order[np.argsort(y[order], kind="stable")]
    folds = np.empty(rows, np.intp)
    folds[order] = np.arange(rows) % count
    return folds, [str(index) for index in range(1, count + 1)]


def fit_scaler(x: Floats, scale: str, centered: bool) -> Callable[[Floats], Floats]:
    """A scaler fitted to these rows. A term that is constant in them becomes 0."""
    mean, sd, lowest, highest = x.mean(axis=0), x.std(axis=0), x.min(axis=0), x.max(axis=0)
    varies = sd > 1e-12 * np.abs(mean)
    unit = np.where(varies, {"standard": sd, "minmax": highest - lowest}.get(scale, 1), 1)
    # Centering affects only the intercept.
    center = centered * {"standard": mean, "minmax": lowest}.get(scale, 0 * mean)
    factor = (varies | (not centered)) / unit
    return lambda rows: (rows - center) * factor


def compute_fold_scores(
    x: Floats,
    y: Floats,
    folds: NDArray[np.intp],
    candidates: Sequence[float],
    scaling: Callable[[Floats], Callable[[Floats], Floats]],
    path: Fitter,
    score: Score,
) -> Floats:
    """A row for each candidate, and a column for each fold."""
    columns = []
    for fold in range(folds.max() + 1):
        holdout = folds == fold
        scaled = scaling(fitted := x[~holdout])
        unseen = scaled(x[holdout])
        columns.append(
            [
                score(weights, unseen, y[holdout])
                for weights in path(scaled(fitted), y[~holdout], candidates)
            ]
        )
    return np.array(columns).T
