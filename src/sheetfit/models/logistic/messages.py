"""The equation text, coefficient interpretations and classification warnings."""

import numpy as np

from sheetfit.book import Book
from sheetfit.dataset import Factor
from sheetfit.formula import FIXED, IF, MIN, Cells, VStack, concatenate_text
from sheetfit.inference.influential_rows import (
    find_outlying_feature_value,
    select_first_influential_row,
)
from sheetfit.layout.table_sheet import Columns
from sheetfit.reports.term_descriptions import TermDescriptions

from .inference import Inference
from .problem import ClassificationProblem
from .report import ClassificationReport

_MIN_CLASS_SIZE = 3
_AT_ZERO = "where every term is 0"


class LogisticMessages:
    def __init__(
        self, book: Book, inference: Inference, train: ClassificationReport, separated: bool
    ) -> None:
        fit, guard, setup = inference.fit, inference.fit.guard, inference.fit.setup
        guard.intermediates.add_section("The model, in words")
        descriptions = TermDescriptions(book, fit.features, guard, setup.switches.on, fit.free)
        reference_class, *modeled_classes = (
            setup.names[level - 1] for level in setup.observed.order
        )
        self.longest: Cells | None = None
        self.separated = separated
        if setup.count == 2:
            left_side = guard.intermediates.add(
                "Left side",
                f"log-odds({setup.y.short_name} is {setup.class_labels[setup.positive]})",
            )
            columns = Columns()
            cleaned_coefficients = descriptions.round_noise_to_zero(
                columns, fit.coefficients, setup.sizes, 1e-14
            )
            self.equation = descriptions.build_equation(left_side, cleaned_coefficients, 1)
            descriptions.add_interpretations(
                columns,
                cleaned_coefficients,
                are_logs=True,
                at_zero=f"No ratio: the odds {_AT_ZERO}",
            )
            self.longest = descriptions.longest
            self.heading = f"What it means for the odds of {modeled_classes[0]}"
            self.interpretations: Cells = descriptions.mask_insignificant(
                slice(None), inference.table.p, inference.level, inference.interval_guard
            )
        else:
            accuracy_text, baseline_text = (
                FIXED(100 * rate, 1) for rate in (train.accuracy, train.baseline)
            )
            message = concatenate_text(
                accuracy_text,
                f"% of the training rows are put in the right one of {setup.count} classes. "
                "Always naming the commonest gets ",
                baseline_text,
                "%.",
            )
            self.equation, self.heading = train.guard.mask_value(message, "equation"), "The odds of"
            pairs = (
                guard.intermediates.add("Two classes", f"{name} against {reference_class}")
                for name in modeled_classes
            )
            intercept_suffix = IF(descriptions.is_intercept, f", {_AT_ZERO}", "")
            self.interpretations = VStack(
                [
                    guard.mask_value(
                        descriptions.describe_inactive(concatenate_text(pair, intercept_suffix))
                    )
                    for pair in pairs
                ],
                "readings",
            )
        self.dropped = descriptions.build_dropped_warning()
        if separated:
            guard.intermediates.add("The C that was chosen for that reason", 1, "automatic_c")
            cause = guard.intermediates.add("Why there is a penalty", _describe_separation(setup))
            self.dropped = guard.add_intermediate(
                "… if there still is", IF(fit.strength > 0, cause, self.dropped)
            )
        min_count = MIN(setup.counts)
        rare_class_message = concatenate_text(
            'The class "',
            setup.rarest,
            '" has only ',
            min_count,
            IF(min_count > 1, " training rows", " training row"),
            ". Is it a slip of the pen?",
        )
        self.data_warning = guard.add_intermediate(
            "A rare class, or a far value",
            IF(
                min_count < _MIN_CLASS_SIZE,
                rare_class_message,
                select_first_influential_row(
                    guard, [find_outlying_feature_value(fit.features, guard)]
                ).message,
            ),
        )


def _describe_separation(setup: ClassificationProblem) -> str:
    """The separation warning. Names a category level that lacks a class, if there is one."""
    features, detail = setup.features, ""
    is_train = features.train_mask.values.numbers == 1
    classes = setup.y.values.values.numbers[is_train]
    for index in features.level_counts:
        levels = features.variables[index].values.values.numbers[is_train]
        for level in np.unique(levels):
            if missing := set(classes) - set(classes[levels == level]):
                factor = features.get_factor_name(Factor(index, level=int(level) - 1))
                detail = (
                    detail or f" (no row with {factor} is of {setup.names[int(min(missing)) - 1]})"
                )
    return (
        f"The features separate the classes{detail}, so no unpenalised fit existed at build, and C "
        "was set to 1."
    )
