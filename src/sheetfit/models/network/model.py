"""The network workbook's computations, in dependency order."""

from sheetfit.book import Book, Inputs
from sheetfit.book.styles import COUNT_STYLE
from sheetfit.core.intermediates import IntermediateSheet
from sheetfit.dataset import DesignSpec
from sheetfit.dataset.dataset import add_error_context
from sheetfit.errors import SheetfitError
from sheetfit.formula import COUNT, IF
from sheetfit.inference.checks import Checks
from sheetfit.inference.data_checks import check_rows
from sheetfit.layout.table_sheet import ChartData
from sheetfit.preprocessing.data_checksum import build_data_change_rule
from sheetfit.preprocessing.design_matrix import DesignMatrix, read_rows
from sheetfit.preprocessing.scalers import ValueRange, estimate_rounding_error
from sheetfit.recipe import NetworkRecipe
from sheetfit.reports.status import build_status, require_fit
from sheetfit.reports.warning_list import build_warnings
from sheetfit.training.network import train_network

from . import tabs
from .back_test import BackTest
from .baseline import Baseline
from .charts import NetworkCharts, build_loss_chart
from .measures import build_comparison_message, build_live_metrics, compute_metrics_at_build
from .predict import NetworkPredictions
from .weights import Weights

_MIN_ROW_COUNT = 10


class NetworkModel:
    """`measures` covers all rows. It is the same object as `live` if the back-test is complete."""

    def __init__(self, book: Book, design: DesignSpec, recipe: NetworkRecipe) -> None:
        intermediates, chart_data, inputs = IntermediateSheet(book), ChartData(book), Inputs(recipe)
        self.recipe = recipe
        self.rows = rows = read_rows(book, intermediates, design.dataset, recipe)
        intermediates.add_section("Can the rows be scaled?")
        y_range = ValueRange(rows.variables[-1], rows)
        self.features = features = DesignMatrix(
            rows, design.terms, True, y_range.list_error_rules(), frozen_scale=recipe.scale
        )
        require_fit(features.problem, rows, recipe)
        self.y = y = features.create_scaler(y_range)
        self.baseline = baseline = Baseline(features, y)

        is_train = features.train_mask.values.numbers[:, 0] == 1
        with add_error_context(recipe):
            if is_train.sum() < _MIN_ROW_COUNT:
                raise SheetfitError(
                    f"A network needs at least {_MIN_ROW_COUNT} complete training rows, and there "
                    f"are {is_train.sum()}. Use sheetfit linear."
                )
            self.trained = train_network(
                features.columns.values.numbers[is_train, 1:],
                baseline.y_scaled.values.numbers[is_train, 0],
                recipe,
            )
            self.weights = weights = Weights(self.trained.layers, recipe.activation, features)
            if not weights.guard.is_valid.values.to_scalar():
                raise SheetfitError(
                    "Training diverged: the weights grew too large.", "Lower --learning-rate."
                )
        guard = weights.guard
        self.test = back_test = BackTest(features, y, weights, baseline, design.dataset.timeline)
        self.live = build_live_metrics(guard, back_test)
        self.measures = (
            self.live
            if back_test.is_complete
            else compute_metrics_at_build(features, y, self.trained, baseline)
        )
        self.comparison_message = build_comparison_message(
            self.measures, guard, ", at build," * (not back_test.is_complete)
        )
        self.predictions = NetworkPredictions(features, y, weights, self.trained, inputs)

        self.checks = Checks(guard, estimate_rounding_error(guard, (y, *features.scales.values())))
        check_rows(self.checks, features, guard, [(y, baseline.y_scaled)])
        self.checks.add(
            "Rows: on Back-test, and expected",
            guard,
            COUNT(back_test.actual),
            back_test.count,
            style=COUNT_STYLE,
        )
        data_change_rule = build_data_change_rule(
            features,
            "Data has changed since the network was trained. To train it again, save, and run "
            "sheetfit refresh on this file.",
        )
        error_rules = [self.checks.build_error_rule(tabs.TRAINING), data_change_rule]

        intermediates.add_section("Charts")
        self.charts = NetworkCharts(back_test, rows.variables[-1], guard, chart_data)
        losses = self.trained.losses * y.unit.values.numbers.item() ** 2
        self.loss_chart = build_loss_chart(losses, self.trained.best_epoch, chart_data)
        intermediates.add_section("Status and warnings")
        edited_warning = (
            "Weights have been edited. What is marked as computed at build still describes the "
            "trained ones."
        )
        messages = [
            rows.build_invalid_rows_warning(),
            guard.add_intermediate("Edited weights", IF(weights.are_edited, edited_warning, "")),
        ]
        self.warnings = build_warnings(rows, messages, design.dataset.decisions)
        self.status_header = build_status(
            intermediates, inputs, error_rules, weights.problem, recipe
        )
