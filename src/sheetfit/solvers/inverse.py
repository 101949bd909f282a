"""Block inversion of a symmetric matrix, within MINVERSE's size limit in old Excel versions."""

from collections.abc import Callable

from sheetfit.formula import (
    IFERROR,
    MINVERSE,
    MMULT,
    TRANSPOSE,
    ArrayFormula,
    CachedExpr,
    Cells,
    Expr,
    HStack,
    Operand,
    VStack,
)

_MAX_INVERSE_SIZE = 52


def invert_matrix(matrix: Cells, when: Expr) -> Cells:
    """Blank if the matrix is singular. Its size may be up to twice `_MAX_INVERSE_SIZE`."""
    size = matrix.values.shape[0]

    def make_block(value: Expr, height: int, width: int) -> Cells:
        return Cells(ArrayFormula(IFERROR(value, ""), when, "", (height, width)))

    if size <= _MAX_INVERSE_SIZE:
        return make_block(MINVERSE(matrix), size, size)
    cut, trailing = size // 2, size - size // 2
    first = CachedExpr(MINVERSE(matrix[:cut, :cut]))
    shares = MMULT(first, matrix[:cut, cut:])
    last = make_block(
        MINVERSE(matrix[cut:, cut:] - MMULT(matrix[cut:, :cut], shares)), trailing, trailing
    )
    right = make_block(0 - MMULT(shares, last), cut, trailing)
    below = make_block(TRANSPOSE(right), trailing, cut)
    return VStack(
        [HStack([make_block(first - MMULT(shares, below), cut, cut), right]), HStack([below, last])]
    )


def solve_system(
    make_block: Callable[[slice, slice], Expr],
    column: Cells,
    when: Expr,
    otherwise: Callable[[slice], Operand] = lambda _: "",
) -> Cells:
    """The solution of a linear system, or blank. `make_block` returns a block of its matrix."""
    size = column.values.shape[0]

    def solve_part(value: Expr, rows: slice) -> Cells:
        return Cells(
            ArrayFormula(IFERROR(value, ""), when, otherwise(rows), (len(range(size)[rows]), 1))
        )

    if size <= _MAX_INVERSE_SIZE:
        all_indices = slice(None)
        return solve_part(
            MMULT(MINVERSE(make_block(all_indices, all_indices)), column), all_indices
        )
    top, trailing = slice(size // 2), slice(size // 2, None)
    first, right, below = (
        CachedExpr(item)
        for item in (
            MINVERSE(make_block(top, top)),
            make_block(top, trailing),
            make_block(trailing, top),
        )
    )
    left = column[trailing, 0] - MMULT(below, MMULT(first, column[top, 0]))
    last = solve_part(
        MMULT(MINVERSE(make_block(trailing, trailing) - MMULT(below, MMULT(first, right))), left),
        trailing,
    )
    return VStack([solve_part(MMULT(first, column[top, 0] - MMULT(right, last)), top), last])
