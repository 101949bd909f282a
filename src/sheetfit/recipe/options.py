"""How an option is declared and checked."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from sheetfit.errors import SheetfitError, quote_text

_ANY = 1e50


@dataclass(frozen=True)
class Option:
    kind: type[str] | type[int] | type[float] | type[bool]
    metavar: str
    help: str
    choices: tuple[str, ...] = ()
    # A number must satisfy `minimum` <= value < `below` and value <= `maximum`.
    minimum: float = 0
    below: float = _ANY
    maximum: float = _ANY
    repeats: bool = False
    # Whether one value is a list, comma-separated on the command line.
    is_list: bool = False

    def validate_value(self, name: str, value: object) -> object:
        if self.is_list and isinstance(value, str):
            try:
                value = [self.kind(item) for item in value.split(",")]
            except ValueError:
                raise SheetfitError(
                    f"{to_flag(name)} takes numbers with commas between them, not "
                    f"{quote_text(value)}."
                ) from None
        if not (self.repeats or self.is_list):
            return self._validate_item(name, value)
        items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        return tuple(self._validate_item(name, item) for item in items)

    def _validate_item(self, name: str, value: object) -> object:
        if self.kind is str and isinstance(value, Real):
            value = str(value)  # Such as the column 2019, the marker -999, or the class True.
        if self.kind is str:
            expected = " or ".join(self.choices) or "text"
            is_valid = isinstance(value, str) and (not self.choices or value in self.choices)
        elif self.kind is bool:
            expected, is_valid = "true or false", isinstance(value, bool)
        else:
            expected = "a whole number" if self.kind is int else "a number"
            expected += f", {self.minimum:g} or more" * (self.minimum > -_ANY)
            expected += f" and below {self.below:,}" * (self.below < _ANY)
            expected += f" and at most {self.maximum:,g}" * (self.maximum < _ANY)
            is_number = isinstance(value, Integral if self.kind is int else Real)
            is_valid = (
                is_number and not isinstance(value, bool) and self.minimum <= value < self.below  # type: ignore[operator]
            )
            is_valid = is_valid and value <= self.maximum  # type: ignore[operator]
        if not is_valid:
            raise SheetfitError(f"{to_flag(name)} must be {expected}, not {quote_text(value)}.")
        return self.kind(value)  # type: ignore[call-overload,arg-type]


def declare_option[T](default: T, *declaration: Any, **details: Any) -> T:
    return field(default=default, metadata={"option": Option(*declaration, **details)})


def to_flag(name: str) -> str:
    return "--" + name.replace("_", "-")
