"""The checks on Diagnostics."""

from sheetfit.book.styles import COUNT_STYLE
from sheetfit.formula import IF, MAX, SQRT, SUM, SUMPRODUCT
from sheetfit.inference.checks import Checks
from sheetfit.inference.data_checks import check_rows
from sheetfit.preprocessing.term_statistics import TermStatistics

from .inference import CoefficientTable, FitStatistics
from .influence import Influence
from .penalty import ElasticNetFit


def build_linear_checks(
    statistics: FitStatistics,
    table: CoefficientTable,
    term_stats: TermStatistics,
    influence: Influence,
    penalized: ElasticNetFit | None,
) -> Checks:
    fit, features = statistics.fit, statistics.fit.features
    primary_fit, row_count, y = penalized or fit, fit.rows.train_row_count, fit.y
    guard = primary_fit.guard
    # Nearly collinear terms amplify rounding errors.
    noise = statistics.noise + 1e-13 * row_count * MAX(fit.solved.inverse)
    checks = Checks(guard, IF(fit.guard.is_valid, noise, 1e-7) if penalized else noise)
    check_rows(checks, features, guard, [(y, fit.y_scaled)])
    both_fits_guard = (
        guard.add_condition("Least squares can be checked", fit.guard.is_valid, "both_fits_exist")
        if penalized
        else guard
    )
    checks.add(
        "Total squares, scaled: the analysis of variance, and y",
        both_fits_guard,
        statistics.total / y.unit**2,
        row_count,
    )
    estimates = (penalized or table).estimates
    slopes = estimates[int(features.has_intercept) :, 0]
    prediction_at_means = SUMPRODUCT(slopes, term_stats.means)
    if features.has_intercept:
        prediction_at_means += estimates[0, 0]
    term_norm = SQRT(SUMPRODUCT((slopes * term_stats.means) ** 2))
    magnitude = guard.add_intermediate("Size of the terms of that mean", 1 + term_norm / y.unit)
    mean_prediction = SUMPRODUCT(features.train_mask, primary_fit.fitted) / row_count
    checks.add(
        "Mean prediction, scaled: the coefficients, and Rows",
        guard,
        prediction_at_means / y.unit,
        mean_prediction / y.unit,
        magnitude,
    )
    checks.add(
        "Terms kept: the sum of leverages, and the count",
        both_fits_guard,
        SUM(influence.leverage),
        fit.rank,
        style=COUNT_STYLE,
    )
    mse = SUMPRODUCT(features.train_mask, primary_fit.squared_errors) / row_count
    squared_range = y.extent.range**2
    expected = (penalized or statistics).train.mse
    checks.add(
        "MSE, scaled: Error², and the errors", guard, mse / squared_range, expected / squared_range
    )
    return checks
