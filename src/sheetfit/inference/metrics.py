"""Regression metrics."""

from dataclasses import dataclass

from sheetfit.book import Panel
from sheetfit.book.styles import COUNT_STYLE
from sheetfit.core.guard import Guard
from sheetfit.formula import ABS, AVERAGE, IF, SQRT, SUMPRODUCT, Cells, Expr
from sheetfit.preprocessing.data_rows import DataRows


@dataclass(frozen=True, eq=False)
class RegressionMetrics:
    mse: Cells
    rmse: Cells
    mae: Cells


def compute_metrics(
    split: str,
    count: Cells,
    residuals: Cells,
    uses: Cells,
    fit: Guard,
    prefix: str = "",
    is_live: bool = True,
) -> RegressionMetrics:
    """The error measures of the training or the test rows; blank if there are none."""

    def measure(name: str, value: Expr) -> Cells:
        return fit.mask_value(IF(count > 0, value, ""), f"{prefix}{split}_{name}")

    mse = measure("mse", SUMPRODUCT(1 * (uses == split), residuals, residuals) / count)
    # An array formula, so it cannot stand in a report's merged cell.
    mean_absolute = IF(count > 0, AVERAGE(IF(uses == split, ABS(residuals), "")), "")
    if is_live:
        label = f"Mean absolute error: {prefix.replace('_', ' ')}{split}"
        mean_absolute = fit.add_intermediate(label, mean_absolute)
    mae = fit.mask_value(mean_absolute, f"{prefix}{split}_mae")
    return RegressionMetrics(mse, measure("rmse", SQRT(mse)), mae)


def add_metrics_table(
    panel: Panel, rows: DataRows, train: RegressionMetrics, test: RegressionMetrics
) -> None:
    panel.add_header_row("Measure", "Training rows", "Test rows")
    panel.add_row(
        "Rows", *((Cells(n), COUNT_STYLE) for n in (rows.train_row_count, rows.test_row_count))
    )
    panel.add_row("Mean squared error", train.mse, test.mse)
    panel.add_row("Its root, RMSE", train.rmse, test.rmse)
    panel.add_row("Mean absolute error", train.mae, test.mae)
