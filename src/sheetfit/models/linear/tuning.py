"""Grid search for alpha, with the same active-set solver as the workbook."""

from collections.abc import Sequence

import numpy as np

from sheetfit.dataset import DesignSpec
from sheetfit.errors import SheetfitError
from sheetfit.formula import Cells
from sheetfit.formula.values import Floats
from sheetfit.recipe import LinearRecipe
from sheetfit.solvers.active_set import ActiveSetSolution, ElasticNetProblem
from sheetfit.training.grid_search import GridSearchResult, SearchSpec, TuningData
from sheetfit.training.validation import Score

from .fit import LeastSquaresFit

_MAX_CANDIDATE_COUNT = 28


def tune_alpha(
    fit: LeastSquaresFit, ratio: float, design: DesignSpec, recipe: LinearRecipe
) -> GridSearchResult:
    has_intercept = fit.features.has_intercept

    def compute_moments(x: Floats, y: Floats) -> tuple[Floats, Floats]:
        x = x - has_intercept * x.mean(axis=0)
        return x.T @ x / len(y), x.T @ (y - has_intercept * y.mean()) / len(y)

    def fit_path(x: Floats, y: Floats, candidates: Sequence[float]) -> list[Floats]:
        """Each fit is warm-started from the previous one."""
        moments, start, path_weights = (
            [Cells.from_numbers(array) for array in compute_moments(x, y)],
            None,
            [],
        )
        means = x.mean(axis=0)
        for alpha in candidates:
            problem = ElasticNetProblem(
                fit.switches.guard,
                moments[0],
                moments[1],
                fit.y.unit,
                Cells(alpha * ratio),
                Cells(alpha * (1 - ratio)),
            )
            solution = ActiveSetSolution(problem, start=start)
            if alpha and solution.has_failed.evaluate().to_scalar():
                raise SheetfitError(
                    f"Tuning found no fit at alpha = {alpha:g}.",
                    "Lower --l1-ratio, or use fewer terms.",
                )
            start = solution.weights
            slopes = start.values.numbers[:, 0]
            path_weights.append(np.r_[has_intercept * (y.mean() - means @ slopes), slopes])
        return path_weights

    def compute_residuals(weights: Floats, x: Floats, y: Floats) -> Floats:
        return np.asarray(y - weights[0] - x @ weights[1:])

    tuning_data = TuningData(fit.features, fit.switches.on, fit.y.values, recipe)
    scorers: dict[str, Score] = {
        "MSE": lambda *arguments: float(np.mean(compute_residuals(*arguments) ** 2)),
        "MAE": lambda *arguments: float(np.mean(np.abs(compute_residuals(*arguments)))),
    }
    candidates = _list_candidates(*compute_moments(*tuning_data.train), ratio)
    return GridSearchResult(
        tuning_data,
        SearchSpec("alpha", candidates, ("No penalty", 0), fit_path, scorers, False),
        design,
        recipe,
    )


def _list_candidates(moments: Floats, targets: Floats, ratio: float) -> list[float]:
    """Round alphas, descending from one that shrinks all weights to about 0 to a negligible one."""
    variances = np.diag(moments)[np.diag(moments) > 0]
    ranges: list[tuple[float, float]] = []
    if ratio > 0 and (max_gradient := np.abs(targets).max()):
        ranges.append((1e-4 * max_gradient / ratio, max_gradient / ratio))
    if ratio < 1 and variances.size:
        ranges.append((1e-5 * variances.min() / (1 - ratio), 100 * variances.max() / (1 - ratio)))
    low, high = np.min(ranges or [(1e-4, 1)], axis=0)
    exponents = range(int(np.log10(low) // 1), int(np.log10(high) // 1) + 2)
    for mantissas in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1,)):
        alphas = [
            float(f"{mantissa}e{exponent}") for exponent in exponents for mantissa in mantissas
        ]
        alphas = [
            alpha
            for alpha in alphas
            if low <= alpha <= min(value for value in alphas if value >= high)
        ]
        if len(alphas) <= _MAX_CANDIDATE_COUNT:
            break
    return alphas[::-1]
