"""A column that is ambiguous to parse."""

from collections.abc import Iterable, Mapping

from .cells import Cell

# The number for each distinct cell that has one, and a description of the format.
type ColumnParseResult = tuple[Mapping[Cell, float], str]


class AmbiguousColumnError(Exception):
    """The handler builds the message, adding the column name and the rows of `examples`."""

    def __init__(self, problem: str, examples: Iterable[Cell], hint: str) -> None:
        super().__init__(problem)
        self.problem, self.examples, self.hint = problem, list(examples), hint
