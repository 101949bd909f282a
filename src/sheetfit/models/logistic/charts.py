"""The ROC and loss charts, which every logistic workbook has."""

from collections.abc import Sequence

from sheetfit.book.charts import Axis, LineStyle, Markers, Scatter, Series
from sheetfit.book.styles import ACCENT, MUTED, WHITE
from sheetfit.formula import COUNT, INDEX, Cells, IndexSequence, compute_minimum
from sheetfit.layout.table_sheet import ChartData
from sheetfit.preprocessing.data_rows import TRAIN
from sheetfit.reports.points import get_line_style

from .fit import LogisticFit
from .report import RowPredictions

_CHANCE = LineStyle(MUTED, 0.75, "dash")


def build_roc_chart(
    predictions: RowPredictions, split: str, names: Sequence[Cells], chart_data: ChartData
) -> Scatter:
    is_multiclass = len(predictions.rankings) > 1
    curves = [
        Series(
            names[index],
            *curve.build_curve(split, chart_data),
            get_line_style(index * is_multiclass),
            is_multiclass,
        )
        for index, curve in predictions.rankings.items()
    ]
    endpoints = Cells.from_column([0, 1])
    chart_data.add_table("Chance", {"Ends": endpoints})
    return Scatter(
        f"ROC curve of the {'training' if split == TRAIN else split} rows.",
        (*curves, Series("Chance", endpoints, endpoints, _CHANCE, False)),
        (
            Axis("False positive rate", "0%", is_share=True),
            Axis("True positive rate", "0%", is_share=True),
        ),
        legend="right",
    )


def build_loss_chart(fit: LogisticFit, losses: Cells, chart_data: ChartData) -> Scatter:
    guard = fit.system.guard
    steps = guard.mask_chart_value(
        compute_minimum(IndexSequence(losses.values.shape[0]), COUNT(losses))
    )
    step_losses = guard.mask_chart_value(INDEX(losses, steps))
    chart_data.add_table("Newton's steps", {"Step": steps, "Loss": step_losses})
    line = LineStyle(ACCENT, 2, dots=Markers("circle", 6, ACCENT, WHITE))
    return Scatter(
        "The lowest loss after each Newton step.",
        (Series("Loss", steps, step_losses, line, False),),
        (Axis("Step", "0"), Axis("Mean log loss, with any penalty")),
    )
