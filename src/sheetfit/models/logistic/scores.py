"""From rows of scaled terms to log-odds, probabilities and a class."""

from sheetfit.book import Inputs, NumericConstraint
from sheetfit.formula import (
    ABS,
    AND,
    COUNT,
    EXP,
    IF,
    IFERROR,
    INDEX,
    ISNUMBER,
    LN,
    MATCH,
    MAX,
    SUMPRODUCT,
    Cells,
    Expr,
    HStack,
    IndexSequence,
    build_dot_product,
    compute_maximum,
    compute_minimum,
    map_columns,
    map_rows,
)

from .fit import LogisticFit

# Beyond this EXP overflows.
_MAX_EXPONENT = 700
TOTAL = "ln Σ exp(score)"


class Classifier:
    def __init__(self, fit: LogisticFit, inputs: Inputs) -> None:
        self.fit, self.is_binary = fit, fit.setup.count == 2
        self.threshold = inputs.add(
            "threshold", "The threshold on Summary", 0.5, NumericConstraint(0, 1)
        )
        self.guard = fit.guard.add_condition(
            "Classes can be called", self.threshold.is_valid(), "calls_exist"
        )


class Scores:
    """`odds` holds logits: one column if binary, else one per class. `level` is the prediction."""

    def __init__(self, classifier: Classifier, terms: Cells, is_usable: Expr) -> None:
        self._classifier, fit, setup = classifier, classifier.fit, classifier.fit.setup
        logits = build_dot_product(map_rows(terms), map_columns(fit.weights))
        self.odds = logits = Cells(IF(AND(fit.guard.is_valid, is_usable), IFERROR(logits, ""), ""))
        self.is_scored = (
            ISNUMBER(logits[:, 0])
            if classifier.is_binary
            else COUNT(map_rows(logits)) == setup.count
        )
        if classifier.is_binary:
            signs = [1 if index == setup.positive else -1 for index in range(2)]
            probabilities = [
                1 / (1 + EXP(compute_minimum(_MAX_EXPONENT, logits if sign < 0 else -logits)))
                for sign in signs
            ]
            self.probabilities: Cells = HStack(
                [self.mask_unscored(probability) for probability in probabilities]
            )
            negative, positive = setup.observed.order
            predicted_level = IF(
                self.probabilities[:, setup.positive] >= classifier.threshold, positive, negative
            )
        else:
            max_logit = MAX(map_rows(logits))
            self.total = self.mask_unscored(
                max_logit + LN(SUMPRODUCT(EXP(map_rows(logits) - max_logit)))
            )
            self.probabilities = self.mask_unscored(EXP(logits - self.total))
            predicted_level = MATCH(max_logit, map_rows(logits))
        self.level = Cells(IF(AND(classifier.guard.is_valid, self.is_scored), predicted_level, ""))

    def mask_unscored(self, value: Expr, name: str | None = None) -> Cells:
        return Cells(IF(self.is_scored, value, ""), name)

    def list_blocks(self) -> list[tuple[str, Cells]]:
        """Returns (header, cells) for every block of cells."""
        logits = [("Log-odds", self.odds)]
        if not self._classifier.is_binary:
            logits = [("Score of each class", self.odds), (TOTAL, self.total)]
        return [*logits, ("Probability", self.probabilities), ("Level called", self.level)]

    def build_labels(self, name: str) -> Cells:
        labels = self._classifier.fit.setup.labels
        return Cells(IF(self.level == "", "", INDEX(labels, self.level)), name)

    def get_ranking_score(self, index: int) -> Expr:
        """Monotonic in the probability of the class at `index`, but does not saturate."""
        return self.odds if self._classifier.is_binary else self.odds[:, index] - self.total

    def compute_log_loss(self, actual: Cells) -> Expr:
        logits, setup = self.odds, self._classifier.fit.setup
        if not self._classifier.is_binary:
            return self.total - INDEX(logits, IndexSequence(logits.values.shape[0]), actual)
        negated_margin = IF(actual == setup.positive + 1, -logits, logits)
        return compute_maximum(0, negated_margin) + LN(1 + EXP(-ABS(logits)))
