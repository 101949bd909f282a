"""The design matrix: scaled terms computed from the parsed rows."""

import re
from collections.abc import Callable, Sequence
from functools import reduce
from operator import mul

from sheetfit.book import Book
from sheetfit.core.guard import Guard
from sheetfit.core.intermediates import ErrorRule, IntermediateSheet
from sheetfit.core.value_formatting import shorten_name
from sheetfit.dataset import Column, Dataset, Factor, Term
from sheetfit.formula import AND, IF, OR, SUMPRODUCT, Cells, Expr, HStack, Operand, VStack
from sheetfit.layout.table_sheet import Columns
from sheetfit.readers.names import deduplicate_names
from sheetfit.recipe import Recipe

from .data_rows import TEST, TRAIN, DataColumn, DataRows
from .scalers import FrozenScaler, OutlierSafeScaler, StandardScaler, ValueRange

INTERCEPT = "Intercept"


def read_rows(
    book: Book, intermediates: IntermediateSheet, dataset: Dataset, recipe: Recipe
) -> DataRows:
    keys = [*_create_feature_keys(dataset.columns[:-1]), "y"]
    return DataRows(book, intermediates, dataset, keys, recipe.spare_rows)


def _create_feature_keys(features: Sequence[Column]) -> list[str]:
    """Each feature's key in defined names: x_ and its header, or else its number."""
    slugs = [
        "_".join(re.findall("[a-z0-9]+", get_column.name.lower())[:4])[:30].strip("_")
        for get_column in features
    ]

    def is_usable_slug(slug: str) -> bool:
        # In OOXML, _x2020_ is a character escape.
        is_escape = re.search("_x[0-9a-f]{4}_", f"_{slug}_")
        return slugs.count(slug) == 1 and slug[:1].isalpha() and not is_escape

    return [f"x_{slug if is_usable_slug(slug) else index}" for index, slug in enumerate(slugs, 1)]


class DesignMatrix:
    """`terms` and `names` start with the intercept, which has a column even where it is off."""

    def __init__(
        self,
        rows: DataRows,
        terms: Sequence[Term],
        has_intercept: bool,
        problems: Sequence[ErrorRule],
        unused: Operand = "",
        frozen_scale: str | None = None,
        is_outlier_safe: bool = False,
    ) -> None:
        """`problems` are the target's error rules. `unused` fills the unscored rows."""
        self._unused, self.frozen_scale = unused, frozen_scale
        self._is_outlier_safe = is_outlier_safe
        self.rows, self.has_intercept, intermediates = rows, has_intercept, rows.intermediates
        self.variables = rows.variables[:-1]
        self.terms: list[Term] = [(), *terms]
        # The terms that the results list.
        self.reported_terms = slice(0 if has_intercept else 1, None)
        self.names = deduplicate_names(
            [" × ".join(map(self.get_factor_name, term)) or INTERCEPT for term in self.terms],
            key=str,
        )
        extents = {
            index: ValueRange(variable, rows, self.get_highest_power(index))
            for index, variable in enumerate(self.variables)
            if not variable.levels
        }
        too_few = (
            "Problem so far: too few rows",
            rows.train_row_count < 2,
            "There are fewer than two complete training rows: add rows, or fill in the gaps.",
        )
        problems = [
            too_few,
            *problems,
            *(extent.build_magnitude_rule() for extent in extents.values()),
        ]
        self.guard, self.problem = Guard.apply_rules(
            intermediates, problems, rows.problem, "scale", "The rows can be scaled"
        )

        intermediates.add_section("Scaling")
        is_open = self.guard.is_valid
        self.train_mask = Cells(1 * (rows.row_status == TRAIN), "row_is_fitted")
        ones = Cells(IF(AND(is_open, OR(self.train_mask == 1, rows.row_status == TEST)), 1, unused))
        self.scored = ones == 1
        self.scales = {index: self.create_scaler(extent) for index, extent in extents.items()}
        values = [
            self.scales[index].values if index in extents else v.values
            for index, v in enumerate(self.variables)
        ]
        self.columns = HStack(
            [ones, *self.build_term_columns(values, self.mask_unscored)], "scaled_terms"
        )

        self.level_counts = {
            index: self.count_levels(v) for index, v in enumerate(self.variables) if v.levels
        }

    def create_scaler(self, extent: ValueRange) -> StandardScaler:
        if self.frozen_scale:
            return FrozenScaler(extent, self.rows, self.guard, self.train_mask, self.frozen_scale)
        if self._is_outlier_safe:
            return OutlierSafeScaler(extent, self.rows, self.guard, self.train_mask)
        return StandardScaler(extent, self.rows, self.guard, self.train_mask, self.has_intercept)

    def mask_unscored(self, value: Expr, _: int = 0) -> Cells:
        return Cells(IF(self.scored, value, self._unused))

    def build_term_columns(
        self, values: Sequence[Expr], keep: Callable[[Expr, int], Cells]
    ) -> list[Cells]:
        """Every term but the intercept, from each feature's value (or logarithm, or level).

        `keep` puts a formula in cells, and is told which feature it comes from.
        """
        made: dict[Term, Cells] = {}
        for term in self.terms[1:]:
            first = term[0]
            if not is_main_effect(term):
                formula = multiply_factors(term, lambda f: made[(Factor(f.feature, 1, f.level),)])
            elif first.level is None:
                formula = self.scales[first.feature].scale_value(values[first.feature])
            else:
                formula = 1 * (values[first.feature] == first.level + 1)
            made[term] = keep(formula, first.feature)
        return list(made.values())

    def add_terms_at(self, values: Sequence[Cells], columns: Columns, guard: Guard) -> Cells:
        """Adds the scaled terms for these values of numeric features to a table."""
        transformed = [
            scale.apply_log(v) for scale, v in zip(self.scales.values(), values, strict=True)
        ]
        ones = Cells.from_column([1] * values[0].values.shape[0])
        terms = [
            ones,
            *self.build_term_columns(transformed, lambda term, _: guard.mask_chart_value(term)),
        ]
        return HStack([columns.add(*pair) for pair in zip(self.names, terms, strict=True)])

    @property
    def dimensions(self) -> int | None:
        """How many features there are, if all are numeric."""
        return None if self.level_counts else len(self.scales)

    def build_unscaled_term(self, term: Term) -> Expr:
        """A term's column, in original units."""

        def get_column(factor: Factor) -> Expr:
            if factor.level is None:
                return self.scales[factor.feature].values
            return self.columns.parts[self.terms.index((factor,))]

        return multiply_factors(term, get_column)

    def get_label(self, feature: int) -> str:
        variable = self.variables[feature]
        return f"ln({variable.short_name})" if variable.column.is_logged else variable.short_name

    def get_level_name(self, feature: int, level: int) -> str:
        categories = self.variables[feature].column.categories
        assert categories is not None
        return shorten_name(categories.level_names[level])

    def count_levels(self, variable: DataColumn) -> Cells:
        assert variable.levels and variable.column.categories
        names = variable.column.categories.level_names
        levels = Cells.from_column(range(1, len(names) + 1))
        in_level = (
            SUMPRODUCT(self.train_mask * (variable.values == levels[index, 0]))
            for index in range(len(names))
        )
        counts = VStack(list(map(self.guard.mask_value, in_level)), f"{variable.key}_counts")
        table = {"Fitted as": Cells.from_column(names), "Level": levels, "Training rows": counts}
        variable.levels.sheet.add_table(f"Levels of {variable.short_name}", table)
        return counts

    def get_factor_name(self, factor: Factor) -> str:
        label = self.get_label(factor.feature)
        if factor.level is not None:
            return f"{label}: {self.get_level_name(factor.feature, factor.level)}"
        return label + f"^{factor.power}" * (factor.power > 1)

    def get_highest_power(self, feature: int) -> int:
        using = (term for term in self.terms if any(f.feature == feature for f in term))
        return max(sum(factor.power for factor in term) for term in using)


def is_main_effect(term: Term) -> bool:
    """Whether a term is one feature or one dummy, and no power or product."""
    return len(term) == 1 and term[0].power == 1


def multiply_factors(term: Term, value: Callable[[Factor], Expr]) -> Expr:
    return reduce(mul, (value(f) ** f.power if f.power > 1 else value(f) for f in term))
