"""Expressions that render to formula text and evaluate to values."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import NoReturn

from .address import CellRange
from .operators import ADDITIVE, ATOM, OPERATORS
from .values import Values

type Operand = Expr | bool | int | float | str

_MAX_LITERAL_LENGTH = 255


@dataclass(frozen=True)
class RenderContext:
    """The range that a formula is rendered for, and the ranges of all placed cells."""

    area: CellRange
    areas: Mapping[Expr, CellRange]
    # Inside a range argument a reference means all its cells, not the one aligned with `area`.
    whole_ranges: bool = False


def _define_operator(symbol: str) -> Callable[[Expr, Operand], Expr]:
    return lambda left, right: Operation(symbol, left, to_expression(right))


def _define_reflected_operator(symbol: str) -> Callable[[Expr, Operand], Expr]:
    return lambda right, left: Operation(symbol, to_expression(left), right)


class Expr(ABC):
    """A formula. Python's operators build larger ones, and shapes broadcast as in NumPy."""

    precedence = ATOM
    arguments: tuple[Expr, ...] = ()
    is_reference = False

    @abstractmethod
    def evaluate(self) -> Values: ...

    @abstractmethod
    def render_formula(self, site: RenderContext) -> str:
        """The formula of the first cell of `site.area`. The other cells are filled from it."""

    def needs_array_entry(self) -> bool:
        """Whether Excel computes this correctly only as a Ctrl+Shift+Enter formula."""
        return any(argument.needs_array_entry() for argument in self.arguments)

    def walk(self) -> Iterator[Expr]:
        yield self
        for argument in self.arguments:
            yield from argument.walk()

    def __bool__(self) -> NoReturn:
        raise TypeError("a formula has no truth value in Python; use IF, AND or OR")

    def __neg__(self) -> Expr:
        # A spreadsheet parses -A1^2 as (-A1)^2, and IronCalc misparses -(A1^2).
        return Negation(self) if self.precedence == ATOM else 0 - self

    __add__, __radd__ = _define_operator("+"), _define_reflected_operator("+")
    __sub__, __rsub__ = _define_operator("-"), _define_reflected_operator("-")
    __mul__, __rmul__ = _define_operator("*"), _define_reflected_operator("*")
    __truediv__, __rtruediv__ = _define_operator("/"), _define_reflected_operator("/")
    __pow__, __rpow__ = _define_operator("^"), _define_reflected_operator("^")
    __lt__, __le__, __gt__, __ge__ = (
        _define_operator("<"),
        _define_operator("<="),
        _define_operator(">"),
        _define_operator(">="),
    )

    def __eq__(self, other: Operand) -> Expr:  # type: ignore[override]
        return Operation("=", self, to_expression(other))

    def __ne__(self, other: Operand) -> Expr:  # type: ignore[override]
        return Operation("<>", self, to_expression(other))

    def __hash__(self) -> int:
        return id(self)


class Literal(Expr):
    def __init__(self, value: bool | int | float | str) -> None:
        if isinstance(value, str) and len(value) > _MAX_LITERAL_LENGTH:
            raise ValueError(f"Excel refuses text this long inside a formula: {value}")
        self.value = value
        if not isinstance(value, str) and value < 0:
            self.precedence = ADDITIVE

    def evaluate(self) -> Values:
        return _get_constant_values(self.value)

    def render_formula(self, site: RenderContext) -> str:
        if isinstance(self.value, str):
            return '"' + self.value.replace('"', '""') + '"'
        if isinstance(self.value, bool):
            return str(self.value).upper()
        return repr(float(self.value)).removesuffix(".0").upper()


class Operation(Expr):
    def __init__(self, symbol: str, left: Expr, right: Expr) -> None:
        self.symbol = symbol
        self.precedence, self._compute = OPERATORS[symbol]
        self.arguments = (left, right)

    def evaluate(self) -> Values:
        left, right = self.arguments
        return self._compute(left.evaluate(), right.evaluate())

    def render_formula(self, site: RenderContext) -> str:
        # Every spreadsheet operator associates to the left, ^ included.
        left, right = self.arguments
        return (
            _render_operand(left, site, self.precedence)
            + self.symbol
            + _render_operand(right, site, self.precedence + 1)
        )


class Negation(Expr):
    precedence = ADDITIVE

    def __init__(self, operand: Expr) -> None:
        self.arguments = (operand,)

    def evaluate(self) -> Values:
        return (0 - self.arguments[0]).evaluate()

    def render_formula(self, site: RenderContext) -> str:
        return "-" + self.arguments[0].render_formula(site)


class Call(Expr):
    """A worksheet function. `ranges` holds the indices of its range arguments."""

    def __init__(
        self,
        name: str,
        compute: Callable[..., Values],
        *arguments: Operand,
        ranges: Collection[int] = (),
        is_reference: bool = False,
    ) -> None:
        self.name = name
        self.arguments = tuple(map(to_expression, arguments))
        self.is_reference = is_reference
        self._compute = compute
        self._ranges = ranges

    def evaluate(self) -> Values:
        return self._compute(*(argument.evaluate() for argument in self.arguments))

    def render_formula(self, site: RenderContext) -> str:
        range_context = RenderContext(site.area, site.areas, whole_ranges=True)
        rendered_arguments = (
            argument.render_formula(range_context if index in self._ranges else site)
            for index, argument in enumerate(self.arguments)
        )
        return f"{self.name}({','.join(rendered_arguments)})"

    def needs_array_entry(self) -> bool:
        array_arguments = [self.arguments[index] for index in self._ranges]
        array_arguments = [argument for argument in array_arguments if not argument.is_reference]
        if self.name in ("SUMPRODUCT", "MMULT", "FREQUENCY"):
            # These functions evaluate arrays natively, except inside IF and IFERROR.
            array_arguments = [
                node
                for argument in array_arguments
                for node in argument.walk()
                if isinstance(node, Call) and node.name.startswith("IF")
            ]
        return len(array_arguments) > 0 or super().needs_array_entry()


def to_expression(operand: Operand) -> Expr:
    return operand if isinstance(operand, Expr) else Literal(operand)


def concatenate_text(*parts: Operand) -> Expr:
    """`parts` joined with the & operator."""
    return reduce(lambda left, right: Operation("&", left, right), map(to_expression, parts))


@lru_cache(maxsize=1024, typed=True)
def _get_constant_values(value: bool | int | float | str) -> Values:
    return Values.from_scalars([value])


def _render_operand(operand: Expr, site: RenderContext, lowest: int) -> str:
    text = operand.render_formula(site)
    return text if operand.precedence >= lowest else f"({text})"
