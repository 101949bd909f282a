"""The consistency checks on the Steps sheet."""

from sheetfit.book.styles import COUNT_STYLE
from sheetfit.formula import MAX, MIN, SQRT, SUM, SUMPRODUCT
from sheetfit.inference.checks import Checks
from sheetfit.inference.data_checks import check_rows
from sheetfit.preprocessing.scalers import estimate_rounding_error

from .inference import Inference
from .report import ClassificationReport, RowPredictions


def build_logistic_checks(
    predictions: RowPredictions, train: ClassificationReport, inference: Inference
) -> Checks:
    fit = predictions.classifier.fit
    guard, features = fit.guard, fit.features
    train_row_count, means = fit.rows.train_row_count, fit.setup.sizes.means
    checks = Checks(guard, estimate_rounding_error(guard, features.scales.values()))
    check_rows(checks, features, guard, [])
    checks.add(
        "Log loss: Rows, and the steps", train.guard, train.log_loss, fit.loss / train_row_count
    )
    checks.add(
        "Rows: the confusion matrix, and the count",
        train.guard,
        train.total,
        train_row_count,
        style=COUNT_STYLE,
    )
    slopes = fit.coefficients[1:, -1]
    magnitude = guard.add_intermediate(
        "Size of the terms of the mean log-odds", 1 + SQRT(SUMPRODUCT((slopes * means) ** 2))
    )
    checks.add(
        "Mean log-odds: the coefficients, and Rows",
        guard,
        fit.coefficients[0, -1] + SUMPRODUCT(slopes, means),
        SUMPRODUCT(features.train_mask, predictions.scores.odds[:, -1]) / train_row_count,
        magnitude,
    )
    estimates = inference.table.estimates
    expected = SUM(fit.coefficients)
    if fit.setup.count > 2:
        expected -= fit.setup.count * SUM(fit.coefficients[:, 0])
    checks.add(
        "Sum of the estimates: Summary, and the classes",
        guard,
        SUM(estimates),
        expected,
        1 + MAX(estimates) - MIN(estimates),
    )
    return checks
