"""The loss and the weights against the epoch."""

from sheetfit.book.charts import Axis, LineStyle, Scatter, Series
from sheetfit.book.styles import MUTED
from sheetfit.core.guard import Guard
from sheetfit.core.value_formatting import shorten_legend_name
from sheetfit.formula import (
    IF,
    INDEX,
    INT,
    LN,
    MATCH,
    ROUND,
    SUMPRODUCT,
    Cells,
    Expr,
    IndexSequence,
    VStack,
    compute_maximum,
    compute_minimum,
)
from sheetfit.layout.table_sheet import ChartData, Columns
from sheetfit.solvers.gradient_descent.log import ComparisonRun, Descent
from sheetfit.solvers.gradient_descent.powers import count_epochs_to_grow

from .axes import build_log_axis, build_number_axis
from .points import get_line_style

_POINTS = 90
# Beyond this growth factor, the initial oscillation of a divergent run would plot flat.
_GROWTH_DRAWN = 30
_LINE_STYLES = [get_line_style(at) for at in range(5)]
_EXACT = LineStyle(MUTED, 0.5)


class DescentCharts:
    """`weights` has the first few terms, at every early epoch and at sparser later ones."""

    def __init__(
        self,
        descent: Descent,
        chart_data: ChartData,
        has_tests: bool,
        comparison_run: ComparisonRun | None = None,
    ) -> None:
        self._descent, guard, run, columns = descent, descent.guard, descent.run, Columns()
        is_long = descent.epochs.values.numbers.item() > 2 * descent.logged
        drawn = compute_maximum(
            count_epochs_to_grow(_GROWTH_DRAWN, run.growth, run.last), compute_minimum(run.last, 4)
        )
        last = guard.add_intermediate("The last epoch that is drawn", drawn)
        step = IndexSequence(_POINTS + 1) - 1
        spread = ROUND(compute_maximum(1, last) ** (step / _POINTS), 0)
        if not is_long:
            spread = IF(step == 0, 0, spread)
        target_epoch = columns.add(
            "Wanted", guard.mask_chart_value(compute_minimum(last, compute_maximum(step, spread)))
        )
        checkpoint = compute_maximum(
            descent.logged, 2 ** INT(ROUND(LN(compute_maximum(1, target_epoch)) / LN(2), 9))
        )
        is_kept = IF(target_epoch <= descent.logged, True, target_epoch == run.last)
        self._epochs = columns.add(
            "Epoch", guard.mask_chart_value(IF(is_kept, target_epoch, checkpoint))
        )
        beyond = IF(self._epochs > descent.logged, MATCH(self._epochs, run.epochs), 0)
        self._checkpoints = columns.add("Checkpoint", guard.mask_chart_value(beyond))
        # A logarithmic axis cannot show 0.
        floor = guard.add_intermediate(
            "The lowest MSE that is drawn", compute_maximum(descent.quadratic.negligible, 1e-200)
        )
        x = columns.add("X", Cells(compute_maximum(self._epochs, int(is_long))))

        def add_loss_column(header: str, value: Expr) -> Cells:
            return columns.add(header, guard.mask_chart_value(compute_maximum(floor, value), 1))

        train = add_loss_column("Training MSE", self._look_up_epoch(descent.log_mse, run.mse))
        tested = self._look_up_epoch(descent.log_test_mse, descent.checkpoint_test_mse)
        test = add_loss_column("Test MSE", IF(descent.log_test_mse[0, 0] == "", train, tested))
        term_indices = range(min(len(descent.terms), len(_LINE_STYLES)))
        self.weights = [
            columns.add(
                descent.terms[index],
                guard.mask_chart_value(
                    self._look_up_epoch(descent.log_weights[:, index], run.checkpoints[:, index])
                ),
            )
            for index in term_indices
        ]
        chart_data.add_table("Descent", columns)

        ends = Columns()
        x_limits = ends.add("X", VStack([Cells(x[0, 0]), Cells(compute_maximum(x[-1, 0], 1))]))

        def add_constant_line(header: str, value: Expr, otherwise: float = 0) -> Cells:
            return ends.add(
                header, VStack([guard.mask_chart_value(value, otherwise) for _ in range(2)])
            )

        lowest = add_constant_line(
            "Lowest MSE", compute_maximum(floor, descent.quadratic.lowest), 1
        )
        exact = [
            add_constant_line(f"Exact weight {index + 1}", descent.quadratic.exact[0, index])
            for index in term_indices
        ]
        chart_data.add_table("Where it should end", ends)

        epoch = Axis("Epoch", "#,##0", is_logarithmic=is_long)
        # With no test row the test curve lies under the training curve.
        curves = [
            Series("Test", x, test, _LINE_STYLES[1], has_tests),
            Series("Training", x, train, _LINE_STYLES[0], in_front=True),
            Series("Lowest", x_limits, lowest, _EXACT),
        ]
        if comparison_run:
            curves.append(
                _build_comparison_series(
                    comparison_run, guard, (int(is_long), last), floor, chart_data
                )
            )
        self.loss = Scatter(
            "The mean squared error against the epoch.",
            tuple(curves),
            (epoch, build_log_axis("MSE", train)),
        )
        names = [
            guard.intermediates.add("Name of a weight", shorten_legend_name(descent.terms[index]))
            for index in term_indices
        ]
        paths = [
            Series(names[index], x, self.weights[index], _LINE_STYLES[index])
            for index in term_indices
        ]
        goals = [Series("Exact", x_limits, exact[index], _EXACT, False) for index in term_indices]
        self.approach = Scatter(
            "The weights against the epoch, each with its exact value.",
            (*paths, *goals),
            (epoch, build_number_axis("Weight", VStack(self.weights))),
        )

    def _look_up_epoch(self, logged: Cells, checkpoints: Cells) -> Expr:
        in_log = INDEX(logged, self._epochs + 1)
        return IF(self._checkpoints == 0, in_log, INDEX(checkpoints, self._checkpoints))


def _build_comparison_series(
    comparison_run: ComparisonRun,
    guard: Guard,
    drawn: tuple[int, Cells],
    floor: Cells,
    chart_data: ChartData,
) -> Series:
    """`drawn` are the first and the last epoch on the chart."""
    run, (first, last) = comparison_run.run, drawn
    count = guard.add_intermediate(
        "Its checkpoints that are drawn", SUMPRODUCT(1 * (run.epochs <= last))
    )
    index = guard.mask_chart_value(
        compute_minimum(IndexSequence(run.epochs.values.shape[0]) + first, count)
    )
    x = guard.mask_chart_value(compute_maximum(first, INDEX(run.epochs, index)), 1)
    y = guard.mask_chart_value(compute_maximum(floor, INDEX(run.mse, index)), 1)
    chart_data.add_table(comparison_run.name, {"Checkpoint": index, "Epoch": x, "MSE": y})
    return Series(comparison_run.name, x, y, _LINE_STYLES[2])
