"""The terms of a model: numbers, dummies, powers and products."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from .columns import Column

MAX_TERM_COUNT = 100


@dataclass(frozen=True)
class Factor:
    """A feature raised to a power, or the dummy of one of its levels."""

    feature: int
    power: int = 1
    level: int | None = None


# A product of factors. The intercept has none.
Term = tuple[Factor, ...]


def plan_terms(
    features: Sequence[Column],
    degree: int = 1,
    interactions: Sequence[tuple[int, int]] = (),
    has_intercept: bool = True,
) -> list[Term]:
    """Every term but the intercept: features in order, powers ascending, interactions last."""
    terms: list[Term] = []
    for index, column in enumerate(features):
        if column.categories and not has_intercept:
            # Without an intercept, the first reference level needs its own term.
            terms.append((Factor(index, level=0),))
            has_intercept = True
        terms += [(factor,) for factor in _list_factors(index, column)]
        if degree > 1 and not (column.categories or is_two_valued(column)):
            terms += [(Factor(index, power),) for power in range(2, degree + 1)]
    for pair in interactions:
        terms += product(*(_list_factors(index, features[index]) for index in pair))
    return terms


def is_two_valued(column: Column) -> bool:
    """The powers of such a column are collinear with it and the intercept."""
    numbers = column.numbers[column.numbers == column.numbers]
    return bool(((numbers == numbers.min()) | (numbers == numbers.max())).all())


def _list_factors(index: int, column: Column) -> list[Factor]:
    if column.categories is None:
        return [Factor(index)]
    return [Factor(index, level=level) for level in range(1, len(column.categories.level_names))]
