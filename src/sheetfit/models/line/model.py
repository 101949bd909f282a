"""The workbook's computations, in dependency order."""

from sheetfit.book import Book, Inputs
from sheetfit.core.intermediates import IntermediateSheet
from sheetfit.dataset import Dataset, Factor
from sheetfit.inference.autocorrelation import build_autocorrelation_warning
from sheetfit.layout.table_sheet import ChartData
from sheetfit.preprocessing.data_rows import DataRows
from sheetfit.recipe import LineRecipe
from sheetfit.reports.manual_fit import ManualFit
from sheetfit.reports.projection import Projection
from sheetfit.reports.sliders import Sliders
from sheetfit.reports.status import build_status, require_fit
from sheetfit.reports.true_coefficients import TrueCoefficients
from sheetfit.reports.warning_list import build_warnings

from .checks import build_line_checks
from .contours import build_contour_chart
from .descent import LineDescent
from .equations import Equations
from .fit import NormalizedLineFit, TrialLine
from .grid import LossGrid
from .influence import build_influence_warning
from .loss import build_loss_surface
from .predict import LinePredictions
from .regression import SimpleRegression
from .row_charts import RowCharts
from .wireframe import build_wireframe_chart


class LineModel:
    def __init__(self, book: Book, dataset: Dataset, recipe: LineRecipe) -> None:
        intermediates, chart_data, inputs = IntermediateSheet(book), ChartData(book), Inputs(recipe)
        self.rows = DataRows(book, intermediates, dataset, ["x", "y"], recipe.spare_rows)
        self.fit = NormalizedLineFit(self.rows)
        require_fit(self.fit.problem, self.rows, recipe)
        self.guess = TrialLine(self.fit, inputs)
        self.line = SimpleRegression(self.fit)
        self.equations = Equations(self.line)
        influence_warning = build_influence_warning(self.line)
        surface = build_loss_surface(self.fit)
        self.grid = LossGrid(surface, inputs, "grid", "Grid", size=21, step=0.05)
        self.fine_grid = LossGrid(surface, inputs, "fine", "Fine grid", size=101, step=0.01)
        self.predictions = LinePredictions(self.line, inputs)
        self.checks = build_line_checks(self.line, surface, self.guess, [self.grid, self.fine_grid])
        self.truth: TrueCoefficients | None = None
        if isinstance(recipe.truth, tuple):
            terms = {"Intercept": (), "Slope": (Factor(0),)}
            self.truth = TrueCoefficients(recipe.truth, terms, self.rows, self.fit.guard, inputs)
        self.row_charts = RowCharts(self.line, self.guess, self.truth, chart_data)
        sample = self.row_charts.sample
        if self.truth:
            self.truth.compare(
                self.rows.variables[1].values, self.line.residuals, sample, chart_data
            )
        self.explore: ManualFit | None = None
        if recipe.sliders:
            coefficients = self.line.coefficients.values.numbers[:, 0].tolist()
            sliders = Sliders(
                self.rows, self.fit.guard, [self.fit.x, self.fit.y], coefficients, inputs
            )
            self.explore = ManualFit(sliders, self.rows, sample, self.truth, chart_data, inputs)
        self.descent = LineDescent(self.line, surface, chart_data, inputs)
        self.view = Projection(self.grid.guard, inputs, chart_data)
        self.wireframe = build_wireframe_chart(self.grid, self.view)
        self.contour_map = build_contour_chart(surface, self.guess, self.grid, chart_data)

        residual_ss = self.line.train.mse * self.rows.train_row_count
        autocorrelation_warnings = build_autocorrelation_warning(
            self.rows,
            self.line.variance_guard,
            self.line.residuals,
            residual_ss,
            dataset.time_order,
        )
        intermediates.add_section("Status and warnings")
        messages = [
            self.rows.build_invalid_rows_warning(),
            influence_warning,
            *autocorrelation_warnings,
        ]
        self.warnings = build_warnings(self.rows, messages, dataset.decisions)
        check_rule = self.checks.build_error_rule("Step 5")
        self.status_header = build_status(
            intermediates, inputs, [check_rule], self.fit.problem, recipe
        )
