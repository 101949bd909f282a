"""Duan's smearing estimate: the mean of y from a model of ln(y), whose exponential is a median."""

from sheetfit.book.styles import NUMBER, Style
from sheetfit.formula import AVERAGE, EXP, IF, IFERROR, ISNUMBER, Cells, Expr
from sheetfit.preprocessing.data_rows import TRAIN, DataRows

USAGE = "The median is a typical value. For totals and averages use the mean"


def compute_smearing_factor(rows: DataRows, log_residuals: Expr) -> Expr:
    return IFERROR(AVERAGE(rows.mask_split(TRAIN, EXP(log_residuals))), "")


def build_result_columns(
    name: str, predictions: Cells, smearing_factor: Cells | None
) -> list[tuple[str, Cells, Style]]:
    """The headers and cells of the predictions: with `smearing_factor`, medians and means."""
    if smearing_factor is None:
        return [(name, predictions, NUMBER)]
    means = IF(ISNUMBER(predictions), IFERROR(predictions * smearing_factor, ""), "")
    return [
        (f"Median {name}", predictions, NUMBER),
        (f"Mean {name}", Cells(means, "mean_predictions"), NUMBER),
    ]
