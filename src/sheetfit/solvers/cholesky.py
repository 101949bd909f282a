"""Cholesky factorization of the Gram matrix, term by term, dropping collinear terms.

This is Cholesky's method. LINEST would do for clean data, but applications differ in what it makes
of a redundant column, it has room for 64, and a switch would have to blank the rows.
"""

from collections.abc import Sequence

from sheetfit.core.guard import Guard
from sheetfit.formula import (
    AND,
    IF,
    SQRT,
    SUMPRODUCT,
    Cells,
    Expr,
    HStack,
    VStack,
    compute_maximum,
    create_blank_cells,
    map_columns,
    map_rows,
)
from sheetfit.layout.matrix_sheet import MatrixSheet

# A term is collinear if earlier terms explain all but this fraction of its sum of squares.
COLLINEARITY_TOLERANCE = 1e-10


def pad_row(parts: Sequence[Cells], before: int = 0, after: int = 0) -> Cells:
    """A row of a triangular matrix. SUMPRODUCT treats the empty cells as 0."""
    row = [create_blank_cells(1, before), *parts, create_blank_cells(1, after)]
    return HStack([part for part in row if part.values.shape[1]])


def compute_gram_matrix(guard: Guard, columns: Cells, *weight: Expr) -> VStack:
    """The upper half of the Gram matrix."""
    return VStack(
        [
            pad_row(
                [
                    guard.mask_value(
                        SUMPRODUCT(*weight, columns[:, index], map_columns(columns[:, index:]))
                    )
                ],
                index,
            )
            for index in range(columns.values.shape[1])
        ],
        "gram_matrix" if weight else None,
    )


class CholeskyFactor:
    """`factor` R has RᵀR = the sums. `root_inverse` W is R⁻ᵀ, so that WᵀW is their inverse.

    The rows of terms that are off or redundant are 0.
    """

    def __init__(self, guard: Guard, sums: Cells, on: Cells) -> None:
        """Columns of `sums` beyond the terms are eliminated along with them."""
        self._sums, self._on, count = sums, on, on.values.shape[0]
        limit = guard.add_intermediate(
            "Share of a term below which it is redundant", COLLINEARITY_TOLERANCE, "redundant_share"
        )
        lefts, retained_flags, roots, factor, inverse = [], [], [], list[Cells](), list[Cells]()
        for index in range(count):
            own, remaining = sums[index, index], sums[index, index:]
            left: Expr = own
            remainder: Expr = remaining
            if index:
                above = VStack(factor)
                shares = above[:, index]
                left = own - SUMPRODUCT(shares, shares)
                remainder = remaining - SUMPRODUCT(map_columns(above[:, index:]), shares)
            lefts.append(guard.mask_value(left))
            is_new = lefts[-1] > limit * compute_maximum(own, sums[0, 0])
            retained_flags.append(
                is_retained := guard.mask_value(1 * AND(on[index, 0] == 1, is_new))
            )
            roots.append(root := guard.mask_value(IF(is_retained == 1, SQRT(lefts[-1]), 1)))
            factor.append(pad_row([guard.mask_value(is_retained * remainder / root)], index))
            row = [guard.mask_value(is_retained / root)]
            if index:
                taken = SUMPRODUCT(map_columns(VStack(inverse)[:, :index]), shares)
                row.insert(0, guard.mask_value(0 - is_retained * taken / root))
            inverse.append(pad_row(row, after=count - index - 1))
        self.left, self.roots = VStack(lefts), VStack(roots)
        self.is_retained = VStack(retained_flags, "term_is_kept")
        self.factor, self.root_inverse = VStack(factor), VStack(inverse)
        self.inverse = VStack(
            [
                guard.mask_value(
                    SUMPRODUCT(map_columns(self.root_inverse), self.root_inverse[:, index])
                )
                for index in range(count)
            ],
            "gram_inverse",
        )

    def solve_forward(self, row: Cells, guard: Guard) -> Cells:
        """Forward substitution: a row of cross products → a column of orthogonal components."""
        return guard.mask_value(SUMPRODUCT(map_rows(self.root_inverse), row))

    def solve_backward(self, parts: Cells) -> Expr:
        """Back substitution: from that column to a row of weights."""
        return SUMPRODUCT(map_columns(self.root_inverse), parts)

    def add_to_sheet(self, sheet: MatrixSheet, extra: Sequence[str] = ()) -> None:
        """`extra` names the columns beyond the terms."""
        sheet.add_matrix(
            "Sums of products",
            "Each pair of scaled columns on Rows, multiplied and summed over the training rows.",
            self._sums,
            extra,
        )
        sheet.add_columns(
            "Which terms are kept",
            "What is left of each sum of squares once the terms above have explained what they "
            "can. A term with next to nothing left is redundant.",
            {"On": self._on, "Left": self.left, "Kept": self.is_retained, "Root": self.roots},
        )
        sheet.add_matrix(
            "The factor R",
            "Each row is that row of the sums, less what the rows above account for, over its "
            "root.",
            self.factor,
            extra,
        )
        sheet.add_matrix(
            "Its inverse, transposed: W",
            "The same steps, done to a diagonal of ones.",
            self.root_inverse,
        )
        sheet.add_matrix("The inverse of the sums: WᵀW", "Leverage comes from this.", self.inverse)
