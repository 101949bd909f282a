"""A table's features, target and terms, within the limits of a workbook."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from sheetfit.errors import SheetfitError, quote_text, sanitize_text
from sheetfit.readers.cells import to_text
from sheetfit.readers.limits import MAX_FORMULA_COUNT
from sheetfit.readers.names import find_name
from sheetfit.readers.table import holds_quantities
from sheetfit.recipe import FeaturesRecipe, NetworkRecipe, TermsRecipe

from .categories import pool_rare_levels
from .columns import Column, find_complete_rows, is_usable, read_column
from .dataset import (
    Dataset,
    PassthroughColumn,
    add_error_context,
    assemble_dataset,
    read_observations,
)
from .feature_ranking import rank_features
from .feature_selection import FeatureSelection
from .split import SPLITS
from .terms import MAX_TERM_COUNT, Term, plan_terms

_BASE_FORMULAS_PER_ROW = 14
# Twice the size of the largest matrix that every version of Excel inverts.
_MAX_PARAMETER_COUNT = 104


@dataclass(frozen=True, eq=False)
class DesignSpec:
    # Its columns are the features, and then y.
    dataset: Dataset
    terms: Sequence[Term]
    # With --folds COL, each row's fold as it is written.
    folds: Sequence[str] | None = None


def load_design(recipe: FeaturesRecipe, has_intercept: bool) -> DesignSpec:
    with add_error_context(recipe):
        observations = read_observations(recipe, [*recipe.x, *filter(None, [recipe.y])])
        selection, table = FeatureSelection(observations.table, recipe), observations.source
        features = selection.features
        for column in features:
            if not find_complete_rows([column]).any():
                raise SheetfitError(f"Column {quote_text(column.name)} is empty.")

        def build_terms() -> list[Term]:
            return plan_terms(features, _get_degree(recipe), selection.interactions, has_intercept)

        max_count, classes = MAX_TERM_COUNT, selection.y.categories
        limit = f"the limit is {max_count}"
        if classes and len(classes.level_names) > 2:
            max_count = _MAX_PARAMETER_COUNT // (len(classes.level_names) - 1) - 1
            limit = f"with {len(classes.level_names)} classes the limit is {max_count}"
        if recipe.x and len(build_terms()) > max_count:
            undo = "To fit every level, use fewer terms."
            features = [
                pool_rare_levels(feature, undo) if feature.categories else feature
                for feature in features
            ]
        _require_multiple_levels(features)
        terms = build_terms()
        if len(terms) > max_count:
            problem = f"The model would have {len(terms):,} terms, and {limit}."
            suggestion = suggest_feature_options(features, selection.y, max_count, recipe)
            hint = (
                "Merge some categories."
                if recipe.saved_state
                else "Use fewer features, powers or interactions."
            )
            raise SheetfitError(problem, hint, suggestion)
        timeline = _find_timeline(selection, recipe) if isinstance(recipe, NetworkRecipe) else None
        dataset = assemble_dataset(observations, [*features, selection.y], recipe, timeline)
        _check_formula_limit(dataset, len(terms), recipe)
        term_summary = f"{len(terms)} term{'s' * (len(terms) > 1)}"
        model_suffix = " and an intercept" if has_intercept else ", no intercept"
        if isinstance(recipe, NetworkRecipe):
            model_suffix = f", feeding hidden layers of {', '.join(map(str, recipe.layers))} units"
        dataset = dataset.add_report_entries(("Model", term_summary + model_suffix))
        if not isinstance(recipe, TermsRecipe) or recipe.fold_column is None:
            return DesignSpec(dataset, terms)
        index = find_name(recipe.fold_column, table.headers)
        folds = [to_text(cell).removesuffix(".0") for cell in table.columns[index]]
        train_mask = find_complete_rows(dataset.columns) & (dataset.splits == SPLITS.index("train"))
        for row, fold, is_needed in zip(table.row_numbers, folds, train_mask, strict=True):
            if is_needed and not fold:
                name = quote_text(table.headers[index])
                raise SheetfitError(f"Row {row} has no fold. Fill in its cell in column {name}.")
        cells = [float(fold) if re.fullmatch(r"0|[1-9]\d{0,8}", fold) else fold for fold in folds]
        dataset = replace(dataset, fold_header=table.headers[index])
        return DesignSpec(
            dataset.add_passthrough_columns(PassthroughColumn(table.headers[index], cells)),
            terms,
            folds,
        )


def _find_timeline(selection: FeatureSelection, recipe: FeaturesRecipe) -> Column | None:
    """The dates that put the rows in order: a feature's, or else the first that the table has."""
    table = selection.table
    others = (
        read_column(table, index, recipe) for index in table.quantities if table.holds_dates(index)
    )
    return next((c for c in chain(selection.features, others) if c.is_date and is_usable(c)), None)


def _get_degree(recipe: FeaturesRecipe) -> int:
    return recipe.degree if isinstance(recipe, TermsRecipe) else 1


def _check_formula_limit(dataset: Dataset, term_count: int, recipe: FeaturesRecipe) -> None:
    row_count = len(dataset.splits)
    formulas_per_row = _BASE_FORMULAS_PER_ROW + len(dataset.columns) + term_count
    max_row_count = MAX_FORMULA_COUNT // formulas_per_row
    if row_count + (recipe.spare_rows or 0) > max_row_count:
        hint = f"Use --spare-rows {max_row_count - row_count} or fewer."
        if row_count > max_row_count:
            hint = f"Use a sample of the {row_count:,} rows, or fewer features."
        raise SheetfitError(
            f"A workbook holds up to {MAX_FORMULA_COUNT:,} formulas, which with these terms is "
            f"{max_row_count:,} rows.",
            hint,
        )


def suggest_feature_options(
    features: Sequence[Column], y: Column, max_count: int, recipe: FeaturesRecipe
) -> str:
    """A hint with the options for at most `max_count` terms, or "" if no subset helps."""
    # Named categories are not pooled while they fit, so they are counted in full.
    unpooled = [_undo_pooling(column) for column in features]
    selected_features = rank_features(unpooled, y, max_count, _get_degree(recipe))
    if not selected_features or len(selected_features) == len(features):
        return ""
    return "These explain the most: " + " ".join(map(_to_options, selected_features))


def _to_options(column: Column) -> str:
    """Digits that are named with --x alone would be read as amounts."""
    name, labels = f'"{sanitize_text(column.name)}"', column.categories
    is_code = labels is not None and holds_quantities(labels.labels)
    return f"--x {name}" + f" --category {name}" * is_code


def _undo_pooling(column: Column) -> Column:
    if column.categories is None or len(column.categories.labels) > MAX_TERM_COUNT:
        return column
    names = list(map(str, column.categories.labels))
    unpooled = replace(column.categories, levels=range(len(names)), level_names=names)
    return replace(column, categories=unpooled)


def _require_multiple_levels(features: Sequence[Column]) -> None:
    for column in features:
        if column.categories and len(column.categories.level_names) < 2:
            is_pooled = len(column.categories.labels) > 1
            reason = "too many categories, each of them rare" if is_pooled else "only one category"
            raise SheetfitError(
                f"Column {quote_text(column.name)} has {reason}.", "Leave it out of --x."
            )
