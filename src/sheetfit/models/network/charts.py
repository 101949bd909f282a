"""The back-test's charts, and the loss curves."""

import numpy as np

from sheetfit.book.charts import Axis, LineStyle, Markers, Scatter, Series
from sheetfit.book.styles import ACCENT, ACCENT_SOFT, AMBER, RED, TEXT_COLOR, WHITE
from sheetfit.core.guard import Guard
from sheetfit.formula import (
    IF,
    IFERROR,
    INDEX,
    ISNUMBER,
    MATCH,
    MAX,
    MIN,
    Cells,
    Expr,
    IndexSequence,
    VStack,
    compute_minimum,
)
from sheetfit.formula.values import Floats
from sheetfit.layout.table_sheet import ChartData, Columns
from sheetfit.preprocessing.data_rows import TEST, TRAIN, DataColumn
from sheetfit.reports.axes import ChartAxis, build_log_axis, build_number_axis
from sheetfit.reports.points import POINT, build_actual_vs_predicted_chart

from .back_test import BackTest


class NetworkCharts:
    def __init__(
        self, back_test: BackTest, y: DataColumn, guard: Guard, chart_data: ChartData
    ) -> None:
        slot, columns = IndexSequence(back_test.slots), Columns()
        chart_guard = guard.add_condition(
            "There is a row to draw", back_test.count > 0, "back_test_is_drawn"
        )
        all_positions = columns.add(
            "Row", chart_guard.mask_chart_value(compute_minimum(slot, back_test.count))
        )
        split_rows = {}
        for split in (TRAIN, TEST):
            first_position = chart_guard.add_intermediate(
                f"First {split} row drawn", IFERROR(MATCH(split, back_test.uses), 1)
            )
            split_rows[split] = columns.add(
                split,
                chart_guard.mask_chart_value(IF(back_test.uses == split, slot, first_position)),
            )
        marker_size = 6 if back_test.slots <= 150 else 4
        styles = (
            ("Training rows", Markers("circle", marker_size, POINT, WHITE)),
            ("Test rows", Markers("diamond", marker_size + 1, TEXT_COLOR, WHITE)),
        )

        def add_column(header: str, value: Expr) -> Cells:
            return columns.add(header, chart_guard.mask_chart_value(value))

        actual = [
            add_column("Actual", INDEX(back_test.actual, positions))
            for positions in split_rows.values()
        ]
        has_test_rows = bool((back_test.uses == TEST).evaluate().numbers.any())

        predicted = [
            add_column("Predicted", INDEX(back_test.predictions, positions))
            for positions in split_rows.values()
        ]
        endpoints = VStack(
            [
                chart_guard.mask_chart_value(extremum(back_test.predictions))
                for extremum in (MIN, MAX)
            ]
        )
        points = (
            Series(name, x, y_values, style, in_legend)
            for (name, style), x, y_values, in_legend in zip(
                styles, predicted, actual, (True, has_test_rows), strict=True
            )
        )
        title = guard.intermediates.add("Axis title", f"Predicted {y.short_name}")
        self.against_predicted = build_actual_vs_predicted_chart(
            y, points, endpoints, build_number_axis(title, back_test.predictions)
        )
        self.in_time: Scatter | None = None
        if back_test.dates is not None and back_test.dates.values.select_numbers().size:
            x_axis, dates = ChartAxis("Date", back_test.dates, is_date=True), back_test.dates
            latest_date = chart_guard.add_intermediate(
                "The latest date, as a day number", MAX(dates)
            )
            x, test_x = (
                add_column(
                    "Date",
                    x_axis.to_axis_position(
                        IF(ISNUMBER(INDEX(dates, positions)), INDEX(dates, positions), latest_date)
                    ),
                )
                for positions in (all_positions, split_rows[TEST])
            )
            lines = (
                Series(
                    "Actual",
                    x,
                    add_column("Actual", INDEX(back_test.actual, all_positions)),
                    LineStyle(ACCENT_SOFT, 2.25),
                ),
                Series(
                    "Network",
                    x,
                    add_column("Network", INDEX(back_test.predictions, all_positions)),
                    LineStyle(ACCENT, 0.5),
                    in_front=True,
                ),
                Series(
                    "Actual, in test rows",
                    test_x,
                    actual[1],
                    Markers("diamond", 4, AMBER, AMBER),
                    has_test_rows,
                    in_front=True,
                ),
            )
            self.in_time = Scatter(
                f"Actual and predicted {y.short_name} in time order.",
                lines,
                (x_axis.axis, build_number_axis(y.label, y.values)),
            )
        chart_data.add_table("The back-test", columns)
        chart_data.add_table("Its line", {"Ends": endpoints})


def build_loss_chart(losses: Floats, best_epoch: int, chart_data: ChartData) -> Scatter:
    """`losses` has a row for each epoch."""
    epoch_indices = np.unique(
        np.r_[np.linspace(0, len(losses) - 1, 500).round(), best_epoch - 1]
    ).astype(int)
    epochs = Cells.from_numbers(epoch_indices + 1, "loss_epochs")
    training, validation = (
        Cells.from_numbers(np.maximum(split_losses[epoch_indices], 1e-300), name)
        for split_losses, name in zip(
            losses.T, ("training_losses", "validation_losses"), strict=True
        )
    )
    best = {"Epoch": Cells(best_epoch), "MSE": Cells(float(max(losses[best_epoch - 1, 1], 1e-300)))}
    chart_data.add_table(
        "Losses, computed at build",
        {"Epoch": epochs, "Training": training, "Validation": validation},
    )
    chart_data.add_table("The best", best)
    return Scatter(
        "The training and validation MSE against the epoch.",
        (
            Series("Training batches", epochs, training, LineStyle(ACCENT, 1.25)),
            Series("Validation rows", epochs, validation, LineStyle(AMBER, 2)),
            Series(
                "Kept",
                best["Epoch"],
                best["MSE"],
                Markers("diamond", 10, RED, WHITE),
                in_front=True,
            ),
        ),
        (Axis("Epoch", "#,##0"), build_log_axis("MSE", training)),
    )
