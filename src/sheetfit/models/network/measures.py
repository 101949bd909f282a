"""Error metrics of the network and the baseline, as formulas or computed at build."""

from collections.abc import Sequence

from sheetfit.core.guard import Guard
from sheetfit.core.value_formatting import format_number
from sheetfit.formula import COUNTIF, IF, IFERROR, VARP, Cells, Expr, concatenate_text
from sheetfit.inference.metrics import compute_metrics
from sheetfit.preprocessing.data_rows import TEST, TRAIN
from sheetfit.preprocessing.design_matrix import DesignMatrix
from sheetfit.preprocessing.scalers import StandardScaler
from sheetfit.training.network import Trained

from .back_test import BackTest
from .baseline import Baseline


class ModelComparison:
    """`columns` has the network's training and test metrics, then the baseline's."""

    def __init__(
        self,
        guard: Guard,
        row_status: Cells,
        actual: Cells,
        prediction_errors: Sequence[Cells],
        prefix: str,
        is_live: bool = True,
    ) -> None:
        """Unless `is_live`, the cells hold their values without formulas."""
        self.counts = [guard.mask_value(COUNTIF(row_status, split)) for split in (TRAIN, TEST)]
        self.columns = [
            compute_metrics(split, count, residuals, row_status, guard, f"{prefix}{model}", is_live)
            for model, residuals in zip(("", "linear_"), prediction_errors, strict=True)
            for split, count in zip((TRAIN, TEST), self.counts, strict=True)
        ]
        variance = IFERROR(VARP(IF(row_status == TRAIN, actual, "")), "")
        if is_live:
            variance = guard.add_intermediate(
                "Variance of y in the back-test's training rows", variance
            )
        self.r_squared = guard.mask_value(
            IFERROR(1 - self.columns[0].mse / variance, ""), f"{prefix}r_squared"
        )
        if not is_live:
            metrics = (
                cells for column in self.columns for cells in (column.mse, column.rmse, column.mae)
            )
            for cells in (*metrics, *self.counts, self.r_squared):
                cells.formula = None


def build_live_metrics(guard: Guard, back_test: BackTest) -> ModelComparison:
    prefix = "" if back_test.is_complete else "sample_"
    return ModelComparison(
        guard, back_test.uses, back_test.actual, (back_test.errors, back_test.linear_errors), prefix
    )


def predict_at_build(features: DesignMatrix, y: StandardScaler, trained: Trained) -> Expr:
    """y or its logarithm for every row, computed in NumPy. It cannot be placed on a sheet."""
    outputs = trained.network.predict(features.columns.values.addends[:, 1:], trained.layers)
    return y.unscale_value(Cells.from_numbers(outputs))


def compute_metrics_at_build(
    features: DesignMatrix, y: StandardScaler, trained: Trained, baseline: Baseline
) -> ModelComparison:
    actual = y.extent.variable.values
    prediction_errors = features.mask_unscored(
        actual - y.invert_log(predict_at_build(features, y, trained))
    )
    residuals = (prediction_errors, baseline.errors)
    return ModelComparison(
        features.guard, features.rows.row_status, actual, residuals, "", is_live=False
    )


def build_comparison_message(
    comparison: ModelComparison, guard: Guard, time_qualifier: str
) -> Cells:
    """States whether the network's test RMSE is more than 5% below the baseline's."""
    guard.intermediates.add_section("The verdict")
    has_test_rows = comparison.counts[1] > 0
    network_rmse, linear_rmse = (
        guard.add_intermediate(
            f"RMSE of {name}",
            IF(has_test_rows, comparison.columns[index + 1].rmse, comparison.columns[index].rmse),
        )
        for name, index in (("the network", 0), ("the linear fit", 2))
    )
    formatted = [
        format_number(guard, "To three digits", rmse, 3) for rmse in (network_rmse, linear_rmse)
    ]
    conclusion = IF(
        network_rmse < 0.95 * linear_rmse,
        "The network earns its size.",
        "The linear fit is about as good, or better.",
    )
    message = concatenate_text(
        "On the ",
        IF(has_test_rows, "test", "training"),
        f" rows{time_qualifier} the network's RMSE is ",
        formatted[0],
        ", against ",
        formatted[1],
        " for a linear fit. ",
        IF(has_test_rows, conclusion, "Only test rows would be a fair trial."),
    )
    return guard.mask_value(message, "equation")
