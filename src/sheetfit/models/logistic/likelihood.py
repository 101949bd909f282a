"""The log loss of the training rows, its gradient and its Hessian, as array formulas."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sheetfit.formula import (
    EXP,
    IFERROR,
    LN,
    MMULT,
    SUMPRODUCT,
    TRANSPOSE,
    ArrayFormula,
    CachedExpr,
    Cells,
    Expr,
    HStack,
    VStack,
)

# Replaces an exponential that overflows.
_OVERFLOW_VALUE = 1e300


@dataclass(frozen=True, eq=False)
class TrainingData:
    """`weight` is 1 in training rows. `order` lists the class levels, the reference first."""

    terms: Cells
    weight: Cells
    classes: Cells
    order: Sequence[int]
    # A column with a 1 for each class.
    ones: Cells

    @cached_property
    def is_class(self) -> list[Expr]:
        return [CachedExpr(self.classes == level) for level in self.order]


class MultinomialObjective:
    """`parameters` is a column: the stacked weights of every class except the reference."""

    def __init__(self, data: TrainingData, parameters: Cells) -> None:
        self._data, self._term_count = data, data.terms.values.shape[1]
        self.table: HStack | None = None
        if len(data.order) == 2:
            logits = CachedExpr(MMULT(data.terms, parameters))
            normalizers = [1 + IFERROR(EXP(logit), _OVERFLOW_VALUE) for logit in (logits, -logits)]
        else:
            self.table = HStack(
                [
                    Cells.from_column([0] * self._term_count),
                    *map(Cells, split_by_class(parameters, self._term_count)),
                ]
            )
            normalizers = [
                MMULT(
                    IFERROR(EXP(MMULT(data.terms, self.table - class_weights)), _OVERFLOW_VALUE),
                    data.ones,
                )
                for class_weights in self.table.parts
            ]
        # The reciprocal of each class's probability.
        self._normalizers = list(map(CachedExpr, normalizers))

    def compute_losses(self, condition: Expr) -> VStack:
        """Summed over the rows of each class."""
        return VStack(
            [
                ArrayFormula(
                    SUMPRODUCT(self._data.weight * is_class * LN(normalizer)), condition, "", (1, 1)
                )
                for is_class, normalizer in zip(self._data.is_class, self._normalizers, strict=True)
            ]
        )

    def compute_negative_gradient(self, condition: Expr) -> VStack:
        terms, train_mask = self._data.terms, self._data.weight
        return VStack(
            [
                ArrayFormula(
                    TRANSPOSE(MMULT(TRANSPOSE(train_mask * (is_class - 1 / normalizer)), terms)),
                    condition,
                    "",
                    (self._term_count, 1),
                )
                for is_class, normalizer in zip(
                    self._data.is_class[1:], self._normalizers[1:], strict=True
                )
            ]
        )

    def compute_hessian(self, condition: Expr) -> VStack:
        """One block per pair of non-reference classes."""
        terms, train_mask, normalizers = self._data.terms, self._data.weight, self._normalizers
        class_indices, blocks = range(1, len(normalizers)), dict[tuple[int, int], Cells]()
        for a, b in itertools.product(class_indices, class_indices):
            if b < a:
                block: Expr = blocks[b, a]
            else:
                hessian_weights = train_mask * (int(a == b) - 1 / normalizers[b]) / normalizers[a]
                block = MMULT(TRANSPOSE(terms * hessian_weights), terms)
            blocks[a, b] = Cells(
                ArrayFormula(block, condition, "", (self._term_count, self._term_count))
            )
        return VStack([HStack([blocks[a, b] for b in class_indices]) for a in class_indices])


def split_by_class(parameters: Cells, term_count: int) -> list[Cells]:
    return [
        parameters[index : index + term_count, 0]
        for index in range(0, parameters.values.shape[0], term_count)
    ]
