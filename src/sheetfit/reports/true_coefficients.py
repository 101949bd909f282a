"""The true weights of simulated data, beside the estimates."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import add

from sheetfit.book import Book, Inputs, NumericConstraint, Panel
from sheetfit.book.charts import LineStyle, Markers, Scatter, Series
from sheetfit.book.styles import ACCENT, GREEN, NOTE, WHITE
from sheetfit.core.guard import MAX_MAGNITUDE, Guard
from sheetfit.dataset import Factor, Term
from sheetfit.errors import SheetfitError, format_list
from sheetfit.formula import AVERAGE, IFERROR, INDEX, LN, MAX, MIN, Cells, Expr, VStack
from sheetfit.layout.status_header import StatusHeader
from sheetfit.layout.table_sheet import ChartData
from sheetfit.preprocessing.data_rows import TRAIN, DataRows
from sheetfit.preprocessing.design_matrix import multiply_factors

from .axes import build_number_axis
from .chart_sample import ChartSample
from .points import POINT

SHEET_NAME = "Truth"
TRUE_LINE_STYLE = LineStyle(GREEN, 1.75, "dash_dot")


class TrueCoefficients:
    """With a logged y, all of this is in the units of its logarithm."""

    def __init__(
        self,
        weights: Sequence[float],
        terms: Mapping[str, Term],
        rows: DataRows,
        fit: Guard,
        inputs: Inputs,
    ) -> None:
        if len(weights) != len(terms):
            raise SheetfitError(
                f"--truth needs {len(terms)} weights, for {format_list(list(terms))}, not "
                f"{len(weights)}."
            )
        fit.intermediates.add_section("The truth")
        self._terms, self._rows = terms, rows
        self.weights = inputs.add_column(
            "true_weights",
            "Each true weight",
            weights,
            NumericConstraint(-MAX_MAGNITUDE, MAX_MAGNITUDE),
        )
        self.guard = fit.add_condition(
            "The truth is known", self.weights.is_valid(), "truth_exists"
        )

    def predict_at(self, features: Sequence[Expr]) -> Expr:
        """The true y for these values, or levels, of the features."""

        def get_factor_value(factor: Factor) -> Expr:
            feature = features[factor.feature]
            if factor.level is not None:
                return 1 * (feature == factor.level + 1)
            return LN(feature) if self._rows.variables[factor.feature].column.is_logged else feature

        weighted = (
            self.weights[index, 0] * multiply_factors(term, get_factor_value)
            if term
            else self.weights[index, 0]
            for index, term in enumerate(self._terms.values())
        )
        return reduce(add, weighted)

    def compare(
        self, observed: Cells, residuals: Cells, sample: ChartSample, chart_data: ChartData
    ) -> None:
        guard, features = self.guard, [variable.values for variable in self._rows.variables[:-1]]
        noise = observed - self.predict_at(features)
        self._errors = [
            guard.mask_value(
                IFERROR(AVERAGE(self._rows.mask_split(TRAIN, miss**2)), ""), f"{key}_truth_mse"
            )
            for key, miss in (("fit", noise - residuals), ("observed", noise))
        ]
        true = guard.mask_chart_value(
            self.predict_at([INDEX(values, sample.train) for values in features])
        )
        seen = guard.mask_chart_value(INDEX(observed, sample.train))
        fitted = guard.mask_chart_value(seen - INDEX(residuals, sample.train))
        ends = VStack([guard.mask_chart_value(end(true)) for end in (MIN, MAX)])
        chart_data.add_table(
            "Against the truth", {"True": true, "Observed": seen, "Fitted": fitted}
        )
        chart_data.add_table("Its line", {"Ends": ends})
        self._chart = Scatter(
            "Observed and fitted values against the true ones.",
            (
                Series("Observed", true, seen, Markers("circle", 6, POINT, WHITE)),
                Series("Fitted", true, fitted, Markers("square", 3, ACCENT, ACCENT), in_front=True),
                Series("True", ends, ends, TRUE_LINE_STYLE),
            ),
            (build_number_axis("True value", true), build_number_axis("Observed or fitted", seen)),
        )

    def add_sheet(
        self, book: Book, status_header: StatusHeader, estimates: Cells, errors: Cells | None
    ) -> None:
        sheet = book.add_sheet(SHEET_NAME, [16, 78, 142, 110, 110, 110, 110, 24, 520])
        top = status_header.add_to_sheet(sheet, "How close is the fit to the truth?", [1, 7])
        panel = Panel(sheet, top, 1, [2, 1, 1, 1, 1])
        panel.add_heading(
            "The weights",
            "A penalty pulls the estimates towards 0."
            if errors is None
            else "An estimate is seldom more than two standard errors from the truth.",
            table_span=5 + (errors is not None),
        )
        panel.add_header_row(
            "Term", "True", "Estimated", "Difference", *["Std. error"] * (errors is not None)
        )
        values = map(
            self.guard.mask_value,
            (estimates, estimates - self.weights, *([] if errors is None else [errors])),
        )
        panel.add_row(Cells.from_column(list(self._terms)), self.weights, *values)
        panel.add_spacer()
        panel.spans = [2, 1, 3]
        panel.add_heading(
            "Mean squared error against the truth",
            "On the training rows. Fitting averages the noise away.",
        )
        panel.add_row("Of the fit", self._errors[0], ("falls towards 0 with more rows", NOTE))
        panel.add_row(
            "Of the observations", self._errors[1], ("the noise itself, which stays", NOTE)
        )
        right = Panel(sheet, top, 8, [1])
        right.add_heading(
            "Against the truth",
            "Observations scatter about the line, and the fit keeps close to it.",
        )
        right.add_chart(self._chart, last_row=right.row + 15)
