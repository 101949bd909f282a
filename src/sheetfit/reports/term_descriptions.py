"""Text for a fitted model: its equation, each term's interpretation, and the dropped terms."""

import math
from collections.abc import Sequence

import numpy as np

from sheetfit.book import Book
from sheetfit.core.guard import Guard
from sheetfit.core.value_formatting import format_significant_digits
from sheetfit.dataset import Factor, Term
from sheetfit.formula import (
    ABS,
    AND,
    COUNT,
    EXP,
    IF,
    INDEX,
    ISNUMBER,
    MIN,
    SMALL,
    SUBSTITUTE,
    SUM,
    TRIM,
    Cells,
    Expr,
    IndexSequence,
    VStack,
    compute_maximum,
    compute_minimum,
    concatenate_text,
)
from sheetfit.layout.table_sheet import Columns, TableSheet
from sheetfit.preprocessing.design_matrix import DesignMatrix
from sheetfit.preprocessing.term_statistics import TermStatistics

SHEET_NAME = "Wording"
DROPPED = "Dropped as redundant"

_TERMS_IN_EQUATION = 10
_TERMS_IN_WARNING = 6
_MAX_DIGIT_COUNT = 13
_AT_ZERO = "The value where every term is 0"


class TermDescriptions:
    """Every column here has a row for each term, the intercept first."""

    def __init__(
        self,
        book: Book,
        features: DesignMatrix,
        guard: Guard,
        on: Cells,
        is_retained: Cells,
        why_not: str = DROPPED,
    ) -> None:
        sheet = TableSheet(book, SHEET_NAME, "How the sentences on Summary are put together.")
        self.sheet, self._features, self._guard = sheet, features, guard
        self._on, self._is_retained, self._why_not = on, is_retained, why_not
        columns = Columns()
        self.names = columns.add("Term", Cells.from_column(features.names))
        self._numbers = columns.add("Number", Cells.from_column(range(1, len(features.names) + 1)))
        self.is_intercept = self._numbers == 1
        self.dropped = columns.add("Dropped", guard.mask_value(on - is_retained))
        sheet.add_table("Terms", columns)

    def _format_in_table(self, columns: Columns, label: str, value: Expr, digits: int) -> Cells:
        return format_significant_digits(
            lambda header, step: columns.add(header, self._guard.mask_value(step)),
            label,
            value,
            digits,
        )

    def round_noise_to_zero(
        self, columns: Columns, coefficients: Cells, sizes: TermStatistics, noise: Expr | float
    ) -> Cells:
        """A coefficient that is only rounding error would otherwise read as 4.44089E-16."""
        result = self._guard.mask_value
        magnitudes = columns.add(
            "Size of the term", VStack([1, result(ABS(sizes.means) + sizes.sds)])
        )
        self._largest_piece = float(
            np.abs(coefficients.values.addends * magnitudes.values.addends).max()
        )
        return columns.add(
            "Coefficient", result(IF(ABS(coefficients) * magnitudes < noise, 0, coefficients))
        )

    def build_equation(self, left_side: Expr, coefficients: Expr, spread: float) -> Cells:
        """Terms far larger than the target's `spread` cancel, and so need more digits."""
        digits = max(6, 4 + math.ceil(math.log10(max(1, self._largest_piece / spread))))
        caution = " (too rounded to compute with: use Predict)" * (digits > _MAX_DIGIT_COUNT)
        guard, features, columns = self._guard, self._features, Columns()
        signed = columns.add("Coefficient", guard.mask_value(coefficients))
        size = self._format_in_table(columns, "Its size", ABS(signed), 6 if caution else digits)
        factors = [" ".join(f"× {self._format_factor(f)}" for f in t) for t in features.terms[1:]]
        times = columns.add("Times", Cells.from_column([None, *factors]))
        numbers = guard.mask_value(IF(AND(self._is_retained == 1, signed != 0), self._numbers, ""))
        self.sheet.add_table("Kept", {"Number if kept": numbers})
        is_first = self._numbers == guard.add_intermediate("Number of the first term", MIN(numbers))
        sign = IF(signed < 0, IF(is_first, "−", "− "), IF(is_first, "", "+ "))
        pieces = columns.add(
            "Piece", guard.mask_value(TRIM(concatenate_text(sign, size, " ", times)))
        )
        self.sheet.add_table("The equation, piece by piece", columns)
        displayed, more = self._select_first_texts(
            "Pieces shown", pieces, numbers, _TERMS_IN_EQUATION
        )
        spaced = [part for piece in displayed for part in (" ", piece)]
        remainder = IF(
            more > 0,
            concatenate_text(" + ", more, IF(more > 1, " more terms", " more term")),
            IF(COUNT(numbers) == 0, " 0", ""),
        )
        equation = TRIM(
            concatenate_text(left_side, " =", *spaced, remainder, *[caution] * bool(caution))
        )
        unbroken: Expr = guard.add_intermediate("The equation", equation, "equation")
        # With no-break spaces, a line does not end between a sign and its number.
        for joint in ("+ ", "− ", " × "):
            unbroken = SUBSTITUTE(unbroken, joint, joint.replace(" ", "\u00a0"))
        return Cells(unbroken)

    def _format_factor(self, factor: Factor) -> str:
        name = self._features.get_factor_name(factor)
        if self._features.variables[factor.feature].column.is_date:
            return f"{name} (days since 1899-12-30)"
        return name if factor.level is None else f"[{name}]"

    def build_dropped_warning(self) -> Cells:
        guard = self._guard
        numbers = guard.mask_value(IF(self.dropped == 1, self._numbers, ""))
        self.sheet.add_table("Dropped", {"Number if dropped": numbers})
        (first, *others), more = self._select_first_texts(
            "Named", self.names, numbers, _TERMS_IN_WARNING
        )
        names = concatenate_text(
            first, *(IF(name == "", "", concatenate_text(", ", name)) for name in others)
        )
        names = concatenate_text(names, IF(more > 0, concatenate_text(" and ", more, " more"), ""))
        subject = IF(COUNT(numbers) == 1, "it is", "each is")
        reason = " constant in the training rows, or the terms before it add up to it."
        message = concatenate_text("Dropped as redundant: ", names, "; ", subject, reason)
        for index, counts in self._features.level_counts.items():
            name = self._features.get_factor_name(Factor(index, level=0))
            text = (
                f"No training row has {name}, the reference. The category that Coefficients marks "
                "as dropped takes its place, and the two are predicted alike."
            )
            is_on = self._on[self._find_term_indices(index)[0], 0] == 1
            absent = guard.intermediates.add("If its reference is absent", text)
            message = guard.add_intermediate(
                "… and the sentence so far", IF(AND(is_on, counts[0, 0] == 0), absent, message)
            )
        return guard.add_intermediate("Dropped terms", IF(COUNT(numbers) == 0, "", message))

    def add_interpretations(
        self, columns: Columns, coefficients: Cells, are_logs: bool, at_zero: str = _AT_ZERO
    ) -> None:
        """Interprets each coefficient: if `are_logs`, as a percentage or a ratio."""
        guard, features = self._guard, self._features
        logged = (
            bool(term) and features.variables[term[0].feature].column.is_logged
            for term in features.terms
        )
        steps = columns.add(
            "Step", Cells.from_column([math.log(1.01) if item else 1 for item in logged])
        )
        change = coefficients * steps
        if are_logs:
            factor = columns.add(
                "Factor", guard.mask_value(EXP(compute_maximum(-700, compute_minimum(change, 700))))
            )
            is_share = AND(factor > 0.01, factor < 2)
            change = IF(is_share, 100 * (factor - 1), factor)
        size = self._format_in_table(columns, "Size of the change", ABS(change), 4)
        self._compared = comparison = columns.add("Comparison", self._list_comparisons())
        remark = columns.add("Or else", self._list_remarks(at_zero))
        levels = [int(bool(term) and term[0].level is not None) for term in features.terms]
        is_level = columns.add("Of a category", Cells.from_column(levels)) == 1
        unit = "%" * are_logs
        direction = IF(coefficients < 0, f"{unit} lower ", f"{unit} higher ")
        link: Expr = concatenate_text(direction, IF(is_level, "than ", ""))
        if are_logs:
            link = IF(is_share, link, concatenate_text(" times as high ", IF(is_level, "as ", "")))
        read = concatenate_text(size, link, comparison)
        # The row height allows for this, the longest possible interpretation.
        self.longest = columns.add("Reading", guard.mask_value(IF(comparison == "", remark, read)))
        self.interpretations = columns.add(
            "… or why none", guard.mask_value(self.describe_inactive(self.longest))
        )
        self.sheet.add_table("What each term means", columns)

    def mask_insignificant(
        self, displayed: slice, p_values: Cells, level: Cells, has_level: Guard
    ) -> Cells:
        """The interpretations of the reported terms."""
        can_tell = AND(ISNUMBER(p_values), has_level.is_valid, self._compared[displayed, 0] != "")
        is_insignificant = IF(can_tell, p_values > 1 - level, False)
        return self._guard.mask_value(
            IF(
                is_insignificant,
                "No clear effect: it could be chance",
                self.interpretations[displayed, 0],
            ),
            "readings",
        )

    def describe_inactive(self, otherwise: Expr) -> Expr:
        """The message for an inactive term, or else `otherwise`."""
        return IF(
            self._is_retained == 1, otherwise, IF(self._on == 1, self._why_not, "Switched off")
        )

    def _list_comparisons(self) -> VStack:
        """The contrast that a coefficient measures, or "" if it has no interpretation alone."""
        return VStack([self._describe_comparison(term) for term in self._features.terms])

    def _list_remarks(self, at_zero: str) -> Cells:
        """The remarks on the intercept and on the other terms."""
        return Cells.from_column([at_zero, *map(self._get_remark, self._features.terms[1:])])

    def _describe_comparison(self, term: Term) -> Cells:
        features = self._features
        if not term or self._get_remark(term):
            return Cells.from_column([None])
        (factor,) = term
        column = features.variables[factor.feature].column
        partners = dict.fromkeys(
            other.feature
            for product in features.terms
            if len(product) > 1 and factor.feature in (item.feature for item in product)
            for other in product
            if other.feature != factor.feature
        )
        given = " and ".join(map(self._describe_base_value, partners))
        given = f", where {given}" * bool(given)
        if factor.level is None:
            step = "1% more" if column.is_logged else "day" if column.is_date else "extra unit"
            return Cells(f"for each {step}{given}")
        reference = self._guard.intermediates.add(
            "Comparison", f"{self._describe_reference(factor.feature)}{given}"
        )
        siblings = self._find_term_indices(factor.feature)
        lost = SUM(self.dropped[siblings[0] : siblings[-1] + 1, 0]) > 0
        return self._guard.mask_value(IF(lost, "the categories with no term", reference))

    def _get_remark(self, term: Term) -> str | None:
        features = self._features
        if len(term) > 1:
            return "How each shifts the other's effect"
        feature = term[0].feature
        if (Factor(feature, 2),) in features.terms:
            return "With its other powers, shapes a curve"
        if (Factor(feature, level=0),) in features.terms:
            return "Its value where the other terms are 0"
        return None

    def _describe_reference(self, feature: int) -> str:
        """After a comparison, digits alone would read as an amount."""
        level = self._features.get_level_name(feature, 0)
        is_number = not any(map(str.isalpha, level))
        return f"{self._features.variables[feature].short_name} " * is_number + level

    def _describe_base_value(self, feature: int) -> str:
        variable = self._features.variables[feature]
        base = "1899-12-30" if variable.column.is_date else str(int(variable.column.is_logged))
        if variable.levels:
            base = self._features.get_level_name(feature, 0)
        return f"{variable.short_name} is {base}"

    def _find_term_indices(self, feature: int) -> list[int]:
        terms = enumerate(self._features.terms)
        return [index for index, term in terms if len(term) == 1 and term[0].feature == feature]

    def _select_first_texts(
        self, title: str, texts: Cells, numbers: Cells, max_count: int
    ) -> tuple[Sequence[Cells], Expr]:
        """The texts of the first rows that have a number, and how many more there are."""
        count = min(max_count, texts.values.shape[0])
        rank = IndexSequence(count)
        few = self._guard.mask_value(
            IF(rank <= COUNT(numbers), INDEX(texts, SMALL(numbers, rank)), "")
        )
        self.sheet.add_table(title, {"Text": few})
        return [few[index, 0] for index in range(count)], COUNT(numbers) - count
