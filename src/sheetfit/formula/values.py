"""The values of a cell range, as NumPy arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.float64]
type Mask = NDArray[np.bool_]
type CellValue = bool | int | float | str | None

# ERROR also represents any result on which engines disagree, such as 0^0 or "1"+1.
NUMBER, TEXT, BOOLEAN, BLANK, ERROR = np.arange(5, dtype=np.uint8)


@dataclass(frozen=True, eq=False)
class Values:
    """Two 2-D arrays of one shape. A text cell's number is its index in `strings`.

    Text functions therefore run once for each distinct string, not once for each row.
    """

    kinds: NDArray[np.uint8]
    numbers: Floats
    strings: tuple[str, ...] = ()

    @staticmethod
    def from_scalars(items: Sequence[CellValue]) -> Values:
        """One column of Python values, None being a blank."""
        strings: dict[str, int] = {}
        kinds = [_get_kind(item) for item in items]
        numbers = [
            strings.setdefault(item, len(strings)) if isinstance(item, str) else item or 0
            for item in items
        ]
        return Values(
            _to_2d_array(kinds, np.uint8), _to_2d_array(numbers, np.float64), tuple(strings)
        )

    @staticmethod
    def from_numbers(numbers: ArrayLike, otherwise: np.uint8 = ERROR) -> Values:
        """Numbers, with the kind `otherwise` in place of NaN and infinity."""
        grid = _to_2d_array(numbers, np.float64)
        is_finite = np.isfinite(grid)
        if is_finite.all():
            return Values(np.zeros(grid.shape, np.uint8), grid)
        return Values(np.where(is_finite, NUMBER, otherwise), np.where(is_finite, grid, 0.0))

    @staticmethod
    def from_booleans(truth: ArrayLike) -> Values:
        grid = _to_2d_array(truth, np.float64)
        return Values(np.full(grid.shape, BOOLEAN), grid)

    @staticmethod
    def from_strings(codes: ArrayLike, strings: Sequence[str]) -> Values:
        grid = _to_2d_array(codes, np.float64)
        return Values(np.full(grid.shape, TEXT), grid, tuple(strings))

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self.kinds.shape
        return rows, columns

    @property
    def is_numeric(self) -> bool:
        return not np.count_nonzero(self.kinds)

    def has_kind(self, kind: np.uint8) -> Mask:
        mask: Mask = self.kinds == kind
        return mask

    def to_operands(self) -> Floats:
        """The cells as operands: a blank is 0, and text or an error is NaN."""
        if self.is_numeric or not (self.strings or self.has_kind(ERROR).any()):
            return self.numbers
        return np.where(self.has_kind(TEXT) | self.has_kind(ERROR), np.nan, self.numbers)

    @property
    def addends(self) -> Floats:
        """The cells as SUMPRODUCT terms: an error is NaN, and any other non-number is 0."""
        if self.is_numeric:
            return self.numbers
        return np.where(self.has_kind(ERROR), np.nan, self.numbers * self.has_kind(NUMBER))

    def select_numbers(self) -> Floats:
        """The cells that a range function counts, as a flat array."""
        return self.numbers[self.has_kind(NUMBER)]

    def map_strings(self, by_word: ArrayLike, otherwise: Any) -> NDArray[Any]:
        """For each text cell its string's entry in `by_word`, and `otherwise` for the rest."""
        string_indices = np.where(self.has_kind(TEXT), self.numbers, -1).astype(np.intp)
        return np.asarray(np.append(by_word, otherwise)[string_indices])

    def set_errors(self, mask: Mask) -> Values:
        """The same cells with an error wherever `mask` is true."""
        if not mask.any():
            return self
        return Values(
            np.where(mask, ERROR, self.kinds), np.where(mask, 0.0, self.numbers), self.strings
        )

    def __getitem__(self, where: Any) -> Values:
        return Values(self.kinds[where], self.numbers[where], self.strings)

    def transpose(self) -> Values:
        return Values(self.kinds.T, self.numbers.T, self.strings)

    def to_list(self) -> list[CellValue]:
        """The cells as Python values, row by row."""
        if self.is_numeric:
            return list(self.numbers.ravel().tolist())
        if self.has_kind(ERROR).any():
            raise ValueError("a cell holds an error")
        return [
            self._to_python(kind, number)
            for kind, number in zip(
                self.kinds.ravel().tolist(), self.numbers.ravel().tolist(), strict=True
            )
        ]

    def to_scalar(self) -> CellValue:
        (value,) = self.to_list()
        return value

    def _to_python(self, kind: int, number: float) -> CellValue:
        if kind == int(TEXT):
            return self.strings[int(number)]
        return bool(number) if kind == int(BOOLEAN) else None if kind else number


def combine_values(arrange: Callable[[list[Any]], Any], parts: Sequence[Values]) -> Values:
    """Rearrange the cells of several Values into one, with `np.vstack` for instance."""
    strings: list[str] = []
    numbers = []
    for part in parts:
        needs_offset = strings and part.strings
        numbers.append(
            part.numbers + len(strings) * part.has_kind(TEXT) if needs_offset else part.numbers
        )
        strings += part.strings
    return Values(arrange([part.kinds for part in parts]), arrange(numbers), tuple(strings))


def select_values(mask: Mask, then: Values, otherwise: Values) -> Values:
    return combine_values(lambda pair: np.where(mask, pair[0], pair[1]), [then, otherwise])


def map_cells(function: Callable[..., CellValue], *arguments: Values) -> Values:
    """Apply a Python function cell by cell. A TypeError or ValueError gives an error cell."""
    index_grids = np.broadcast_arrays(
        *(np.arange(a.kinds.size).reshape(a.shape) for a in arguments)
    )
    results: list[CellValue] = []
    is_error = np.zeros(index_grids[0].shape, dtype=bool)
    for cell_index, indices in enumerate(zip(*(grid.flat for grid in index_grids), strict=True)):
        try:
            pairs = zip(arguments, indices, strict=True)
            results.append(function(*(_get_item(values, index) for values, index in pairs)))
        except TypeError, ValueError:
            results.append(None)
            is_error.flat[cell_index] = True
    reshaped = combine_values(
        lambda only: only[0].reshape(is_error.shape), [Values.from_scalars(results)]
    )
    return reshaped.set_errors(is_error)


def _get_item(values: Values, position: int) -> CellValue:
    row, column = divmod(position, values.shape[1])
    return values[row : row + 1, column : column + 1].to_scalar()


def _get_kind(item: CellValue) -> np.uint8:
    if item is None:
        return np.uint8(BLANK)
    return np.uint8(
        TEXT if isinstance(item, str) else BOOLEAN if isinstance(item, bool) else NUMBER
    )


def _to_2d_array(items: ArrayLike, dtype: Any) -> Any:
    array = np.asarray(items, dtype=dtype)
    return array if array.ndim == 2 else array.reshape(-1, 1)
