"""Class probabilities and the predicted class for the rows of the Predict sheet."""

from dataclasses import replace

from sheetfit.book import Book, Inputs
from sheetfit.book.styles import NUMBER
from sheetfit.formula import AND, IF, MAX, Cells, Operand, map_rows
from sheetfit.layout.status_header import StatusHeader
from sheetfit.preprocessing.prediction_defaults import IN_RANGE_FLAG
from sheetfit.preprocessing.prediction_inputs import PredictionInputs

from .scores import Classifier, Scores


class LogisticPredictions:
    def __init__(self, classifier: Classifier, inputs: Inputs) -> None:
        self._classifier, fit = classifier, classifier.fit
        self._cases = cases = PredictionInputs(fit.features, fit.setup.switches, fit.guard, inputs)
        self._scores = scores = Scores(classifier, cases.terms, cases.is_complete)
        scores.probabilities.name = "probabilities"
        self._labels = scores.build_labels("predictions")
        in_range_flag: Operand = IN_RANGE_FLAG
        if not classifier.is_binary:
            is_below_threshold = AND(
                classifier.guard.is_valid,
                MAX(map_rows(scores.probabilities)) < classifier.threshold,
            )
            in_range_flag = IF(
                is_below_threshold, "Unsure: none reaches the threshold", IN_RANGE_FLAG
            )
        self._flags = cases.build_flags(scores.is_scored, in_range_flag)

    def add_sheet(self, book: Book, status_header: StatusHeader) -> None:
        setup, scores = self._classifier.fit.setup, self._scores
        decision_rule = "The likeliest class is called."
        if self._classifier.is_binary:
            decision_rule = (
                f"The call is {setup.names[setup.positive]} if its probability reaches the "
                "threshold."
            )
        headers = Cells.from_row([f"Probability of\n{name}" for name in setup.names])
        self._cases.add_sheet(
            book,
            status_header,
            f"A feature that is switched off may stay empty. {decision_rule}",
            [
                (setup.y.short_name, self._labels, replace(NUMBER, number="General", shrink=True)),
                (headers, scores.probabilities, NUMBER.replace_number_format("0.0%")),
            ],
            self._flags,
            [block for block in scores.list_blocks() if block[1] is not scores.probabilities],
        )
