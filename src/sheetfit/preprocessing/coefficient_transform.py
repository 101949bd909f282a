"""From weights on the scaled terms to coefficients in original units."""

from functools import reduce
from itertools import product
from math import comb
from operator import mul

from sheetfit.core.guard import Guard
from sheetfit.dataset import Factor, Term
from sheetfit.formula import (
    IF,
    INDEX,
    SUMPRODUCT,
    Cells,
    Expr,
    HStack,
    IndexSequence,
    VStack,
    create_blank_cells,
    map_columns,
    map_rows,
)
from sheetfit.layout.matrix_sheet import MatrixSheet
from sheetfit.solvers.cholesky import CholeskyFactor, pad_row

from .design_matrix import DesignMatrix


class BasisChange:
    """The change-of-basis matrix: each scaled term expanded in the original terms.

    Backwards, it is a row for each original term, multiplied out into the scaled ones.
    """

    def __init__(self, features: DesignMatrix, guard: Guard, backwards: bool = False) -> None:
        self._features, self._guard, self._backwards = features, guard, backwards
        lines = [self._expand_term(term) for term in features.terms]
        self.cells = VStack(lines) if backwards else HStack(lines, "term_expansion")

    def _expand_term(self, term: Term) -> Cells:
        entries: dict[int, Cells] = {}
        for picks in product(*map(self._expand_factor, term)):
            original = tuple(factor for factor, _ in picks if factor)
            amounts = [amount for _, amount in picks if amount is not None]
            entry = self._guard.mask_value(reduce(mul, amounts)) if amounts else Cells(1)
            entries[self._features.terms.index(original)] = entry
        parts: list[Cells | int] = []
        filled = 0
        for index in sorted(entries):
            parts += [index - filled, entries[index]]
            filled = index + 1
        parts.append(len(self._features.terms) - filled)
        cells = [
            part
            if isinstance(part, Cells)
            else create_blank_cells(*((1, part) if self._backwards else (part, 1)))
            for part in parts
            if isinstance(part, Cells) or part
        ]
        return HStack(cells) if self._backwards else VStack(cells)

    def _expand_factor(self, factor: Factor) -> list[tuple[Factor | None, Expr | None]]:
        """((x − mean) / unit)^k, or (mean + unit·x)^k, as powers of x and their coefficients."""
        if factor.level is not None:
            return [(factor, None)]
        scale, top = self._features.scales[factor.feature], factor.power
        shift = scale.center if self._backwards else 0 - scale.center / scale.unit
        pieces: list[tuple[Factor | None, Expr | None]] = []
        for power in range(0 if scale.centered else top, top + 1):
            amount: Expr | int = comb(top, power)
            if power < top:
                raised = _raise_to_power(shift, top - power)
                amount = amount * raised if power else raised
            if power:
                unit = _raise_to_power(scale.unit, power)
                amount = amount * unit if self._backwards else amount / unit
            assert isinstance(amount, Expr)
            pieces.append((Factor(factor.feature, power) if power else None, amount))
        return pieces


def _raise_to_power(value: Expr, power: int) -> Expr:
    return value**power if power > 1 else value


class CoefficientTransform:
    """Transforms the Cholesky factor to the basis of the original terms.

    Multiplying out a power or a product can give a dropped term a coefficient. So that term's row
    of `rows` holds the combination that makes it redundant, with which the coefficient is removed.
    """

    def __init__(self, guard: Guard, expansion: Cells, solved: CholeskyFactor) -> None:
        self._guard, self._expansion, self._is_retained = guard, expansion, solved.is_retained
        count, rows = expansion.values.shape[0], list[Cells]()
        for index in range(count):
            row = INDEX(expansion, IndexSequence(index + 1, is_horizontal=True), index + 1)
            if index:
                shares = (
                    solved.factor[:index, index]
                    + (1 - solved.is_retained[:index, 0]) * expansion[:index, index]
                )
                row -= SUMPRODUCT(map_columns(VStack(rows)[:, : index + 1]), shares)
            divisor = IF(
                solved.is_retained[index, 0] == 1, solved.roots[index, 0], expansion[index, index]
            )
            rows.append(pad_row([guard.mask_value(row / divisor)], after=count - index - 1))
        self.rows = VStack(rows)

    def build_matrix(self) -> VStack:
        """The matrix that maps a column of weights to coefficients."""
        is_retained, expansion = self._is_retained, self._expansion
        return VStack(
            [
                self._guard.mask_value(
                    is_retained[index, 0]
                    * (
                        expansion[index, :]
                        - SUMPRODUCT(
                            (1 - is_retained) * self.rows[:, index], map_columns(expansion)
                        )
                    )
                )
                for index in range(is_retained.values.shape[0])
            ]
        )

    def transform_weights(self, weights: Cells) -> Cells:
        """A column of coefficients from a row of weights."""
        guard, is_retained, row_position = (
            self._guard,
            self._is_retained,
            IndexSequence(self._is_retained.values.shape[0]),
        )
        self._variances = guard.mask_value(
            SUMPRODUCT(map_columns(self.rows), map_columns(self.rows), is_retained)
        )
        self.variances = guard.mask_value(INDEX(self._variances, row_position), "unit_variances")
        self._expanded = guard.mask_value(SUMPRODUCT(map_rows(self._expansion), weights))
        self._moved = guard.mask_value(
            SUMPRODUCT(map_columns(self.rows), (1 - is_retained) * self._expanded)
        )
        moved = INDEX(self._moved, row_position)
        self._result = guard.mask_value(IF(is_retained == 1, self._expanded - moved, 0))
        return self._result

    def add_matrices(self, sheet: MatrixSheet) -> None:
        sheet.add_matrix(
            "The scaled terms, multiplied out",
            "Each column is a scaled term, written as a sum of the original terms.",
            self._expansion,
        )
        sheet.add_matrix(
            "W in original units",
            "The same elimination again. A dropped term's row says how the others make it up.",
            self.rows,
        )

    def add_to_sheet(self, sheet: MatrixSheet) -> None:
        self.add_matrices(sheet)
        sheet.add_rows(
            "Down its columns",
            "The squares of the kept rows, and what the dropped rows hand on to other terms.",
            {"Variance, if residuals had 1": self._variances, "Handed on": self._moved},
        )
        sheet.add_columns(
            "The weights, multiplied out",
            "The weights times the scaled terms, multiplied out.",
            {"Multiplied out": self._expanded},
        )
        sheet.add_columns(
            "Towards original units",
            "The same, less what is handed on. The coefficients follow by undoing the scaling.",
            {"Net": self._result, "Variance": self.variances},
        )


def build_penalty_matrix(guard: Guard, expansion: Cells, units: Cells) -> VStack:
    """S, such that wᵀSw is the sum of the squared slopes in the units of --scale."""
    slopes = expansion[1:, :]
    return VStack(
        [
            guard.mask_value(SUMPRODUCT(units**2 * slopes[:, index], map_columns(slopes)))
            for index in range(expansion.values.shape[0])
        ]
    )
