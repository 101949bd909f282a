"""Classification metrics for the training or the test split."""

from sheetfit.book import Book
from sheetfit.formula import (
    AVERAGE,
    COUNT,
    IF,
    INDEX,
    LEFT,
    MATCH,
    MAX,
    SUM,
    SUMPRODUCT,
    TRIM,
    Cells,
    EqualCount,
    Expr,
    HStack,
    IndexSequence,
    Operand,
    VStack,
    map_columns,
    map_rows,
)
from sheetfit.layout.table_sheet import TableSheet
from sheetfit.preprocessing.data_rows import TEST, TRAIN

from . import roc_curve
from .roc_curve import RocCurve
from .scores import Classifier, Scores


class RowPredictions:
    """Scores, predicted classes and losses for the rows of the Data sheet."""

    def __init__(self, book: Book, classifier: Classifier) -> None:
        self.classifier, fit, setup = classifier, classifier.fit, classifier.fit.setup
        self.scores = scores = Scores(classifier, fit.features.columns, fit.features.scored)
        self.labels = scores.build_labels("predicted_classes")
        self.losses = scores.mask_unscored(scores.compute_log_loss(setup.y.values), "log_losses")
        code = _encode_confusion_cell(1 - fit.features.train_mask, setup.y.values, scores.level)
        self.outcomes = Cells(IF(scores.level == "", "", code), "outcomes")
        if not classifier.is_binary:
            self.highest = scores.mask_unscored(MAX(map_rows(scores.probabilities)))
        message = (
            "For AUC. A key rises with a row's score, and is higher for every test row. Members "
            "of the class are sorted in runs, and each counts the rivals that it beats."
        )
        sheet = TableSheet(book, roc_curve.SHEET_NAME, message)
        class_indices = [setup.positive] if classifier.is_binary else range(setup.count)
        self.rankings = {index: RocCurve(fit, scores, index, sheet) for index in class_indices}


def _encode_confusion_cell(is_test: Operand, actual: Expr, predicted: Expr) -> Expr:
    return 10_000 * is_test + 100 * actual + predicted


class ClassificationReport:
    def __init__(self, predictions: RowPredictions, split: str) -> None:
        classifier, fit = predictions.classifier, predictions.classifier.fit
        rows, class_count = fit.rows, fit.setup.count
        self.split, row_count = (
            split,
            rows.train_row_count if split == TRAIN else rows.test_row_count,
        )
        rows.intermediates.add_section(f"Scores: {split}")
        split_guard = fit.guard.add_condition(
            "There are such rows", row_count > 0, f"{split}_is_scored"
        )
        self.guard = guard = classifier.guard.add_condition(
            "… and they are called", row_count > 0, f"{split}_is_called"
        )
        row_position, column_position = (
            IndexSequence(class_count),
            IndexSequence(class_count, is_horizontal=True),
        )
        self.confusion = confusion = guard.mask_value(
            EqualCount(
                predictions.outcomes,
                _encode_confusion_cell(int(split == TEST), row_position, column_position),
            ),
            f"{split}_confusion",
        )
        self.actual = guard.mask_value(SUM(map_rows(confusion)))
        self.called = guard.mask_value(SUM(map_columns(confusion)))
        self.total = guard.mask_value(SUM(confusion))
        true_positives, predicted = (
            INDEX(confusion, row_position, row_position),
            INDEX(self.called, row_position),
        )

        def compute_class_metric(name: str, numerator: Expr, denominator: Expr) -> Cells:
            """As in scikit-learn, 0 ÷ 0 is 0, and a class never seen or predicted is omitted."""
            ratio = IF(
                denominator > 0, numerator / denominator, IF(self.actual + predicted > 0, 0, "")
            )
            return guard.mask_value(ratio, f"{split}_{name}")

        precision = compute_class_metric("precision", true_positives, predicted)
        recall = compute_class_metric("recall", true_positives, self.actual)
        self.measures = {
            "Precision": precision,
            "Recall": recall,
            "F1": compute_class_metric("f1", 2 * true_positives, self.actual + predicted),
        }
        self.support = guard.mask_value(self.actual, f"{split}_support")
        self.macro = HStack(
            [guard.mask_value(AVERAGE(metric)) for metric in self.measures.values()],
            f"{split}_macro_average",
        )
        self.weighted = HStack(
            [
                guard.mask_value(SUMPRODUCT(metric, self.actual) / row_count)
                for metric in self.measures.values()
            ],
            f"{split}_weighted_average",
        )
        self.accuracy = guard.mask_value(
            SUMPRODUCT(recall, self.actual) / row_count, f"{split}_accuracy"
        )
        majority_level = MATCH(MAX(fit.setup.counts), fit.setup.counts)
        self.baseline = guard.mask_value(
            INDEX(self.actual, majority_level) / row_count, f"{split}_baseline"
        )
        self.commonest = LEFT(TRIM(INDEX(fit.setup.labels, majority_level)), 40)
        split_mask = fit.features.train_mask if split == TRAIN else 1 - fit.features.train_mask
        self.log_loss = split_guard.mask_value(
            SUMPRODUCT(split_mask, predictions.losses) / row_count, f"{split}_log_loss"
        )
        areas = [
            rows.intermediates.add(f"AUC of level {index + 1}", curve.compute_area(split))
            for index, curve in predictions.rankings.items()
        ]
        if classifier.is_binary:
            self.auc = split_guard.mask_value(areas[0], f"{split}_auc")
        else:
            self.areas = VStack(list(map(split_guard.mask_value, areas)), f"{split}_class_auc")
            self.auc = split_guard.mask_value(
                IF(COUNT(VStack(areas)) > 0, AVERAGE(VStack(areas)), ""), f"{split}_auc"
            )
            confident_count = SUMPRODUCT(
                split_mask
                * (predictions.highest != "")
                * (predictions.highest >= classifier.threshold)
            )
            self.threshold_coverage = guard.mask_value(
                confident_count / row_count, f"{split}_sure_share"
            )
