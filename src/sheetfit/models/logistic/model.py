"""The logistic workbook's computations, in dependency order."""

from sheetfit.book import Book, Inputs
from sheetfit.core.intermediates import IntermediateSheet
from sheetfit.core.value_formatting import shorten_legend_name
from sheetfit.dataset import DesignSpec
from sheetfit.layout.table_sheet import ChartData
from sheetfit.preprocessing.data_rows import TEST, TRAIN
from sheetfit.preprocessing.design_matrix import read_rows
from sheetfit.recipe import LogisticRecipe
from sheetfit.reports.status import build_status, require_fit
from sheetfit.reports.warning_list import build_warnings

from . import tabs
from .boundaries import Boundaries
from .charts import build_roc_chart
from .checks import build_logistic_checks
from .curves import Curves
from .fit import LogisticFit
from .inference import Inference
from .messages import LogisticMessages
from .predict import LogisticPredictions
from .problem import ClassificationProblem
from .report import ClassificationReport, RowPredictions
from .scores import Classifier
from .tuning import LogisticGridSearch


class LogisticModel:
    def __init__(self, book: Book, design: DesignSpec, recipe: LogisticRecipe) -> None:
        intermediates, inputs = IntermediateSheet(book), Inputs(recipe)
        self.chart_data = chart_data = ChartData(book)
        self.rows = rows = read_rows(book, intermediates, design.dataset, recipe)
        setup = ClassificationProblem(rows, design.terms, recipe, inputs)
        require_fit(setup.problem, rows, recipe)
        self.tuner = LogisticGridSearch(setup, design, recipe) if recipe.tune else None
        c = self.tuner.tuning.best if self.tuner else recipe.c
        is_separable = c is None and setup.is_separable()
        self.fit = fit = LogisticFit(setup, 1 if is_separable else c, inputs)
        require_fit(fit.problem, rows, recipe)
        self.inference = Inference(fit, inputs)
        self.classifier = Classifier(fit, inputs)
        self.scored = scored = RowPredictions(book, self.classifier)
        self.train, self.test = (
            ClassificationReport(scored, TRAIN),
            ClassificationReport(scored, TEST),
        )
        self.messages = LogisticMessages(book, self.inference, self.train, is_separable)
        self.predictions = LogisticPredictions(self.classifier, inputs)
        self.checks = build_logistic_checks(scored, self.train, self.inference)
        error_rules = [self.checks.build_error_rule(tabs.STEPS)]
        if self.tuner:
            tuned_inputs = {"A switch": setup.switches.cells}
            error_rules += self.tuner.tuning.list_staleness_problems(fit.features, tuned_inputs)

        intermediates.add_section("Charts")
        legend_names = [
            intermediates.add("Name of a class", shorten_legend_name(name)) for name in setup.names
        ]
        if setup.count == 2:
            intermediates.add(
                "The positive class", setup.labels[setup.positive, 0], "positive_class"
            )
        self.rocs = [
            build_roc_chart(scored, split, legend_names, chart_data) for split in (TRAIN, TEST)
        ]
        dimensions = fit.features.dimensions
        charts_class = Curves if dimensions == 1 else Boundaries
        self.classifier_charts = (
            charts_class(scored, legend_names, chart_data) if dimensions in (1, 2) else None
        )
        self.charts = self.classifier_charts.build_charts() if self.classifier_charts else []

        intermediates.add_section("Status and warnings")
        messages = [
            rows.build_invalid_rows_warning(),
            self.messages.dropped,
            self.messages.data_warning,
        ]
        self.warnings = build_warnings(rows, messages, design.dataset.decisions)
        self.status_header = build_status(intermediates, inputs, error_rules, fit.problem, recipe)
