"""Reads a column of numbers. The decimal mark and the unit are inferred per column."""

from collections.abc import Mapping, Sequence

from sheetfit.errors import quote_text

from .cells import Cell
from .errors import AmbiguousColumnError, ColumnParseResult
from .numbers import YEAR_SPANS, NumberToken, is_currency, parse_number
from .table import Table, sample_cells

_UNIT_DESCRIPTIONS = {
    "": "",
    "%": ", percentages as fractions",
    YEAR_SPANS: ", each span's first year",
}


def read_numbers(cells: Sequence[Cell], table: Table, decimal: str | None) -> ColumnParseResult:
    values: dict[Cell, float] = {cell: cell for cell in cells if not isinstance(cell, str)}
    number_tokens = {c: token for c in cells if isinstance(c, str) and (token := parse_number(c))}
    unit = _infer_unit(number_tokens, numeric_cell=next(iter(values), None))
    number_tokens = {
        cell: token for cell, token in number_tokens.items() if token.unit in ("", unit)
    }
    mark = {"point": ".", "comma": ","}.get(decimal or "") or _infer_decimal_mark(
        number_tokens, table
    )
    values |= {
        cell: token.to_float(mark) for cell, token in number_tokens.items() if mark in token.marks
    }

    description = "numbers" + " with a decimal comma" * (mark == ",")
    description += _UNIT_DESCRIPTIONS.get(unit, f", in {quote_text(unit)}")
    if example := next((cell for cell, token in number_tokens.items() if token.is_ambiguous), None):
        description += f", reading {quote_text(example)} as {values[example]:.12g}"
    return values, description


def _infer_unit(number_tokens: Mapping[str, NumberToken], numeric_cell: Cell | None) -> str:
    examples: dict[str, Cell] = {} if numeric_cell is None else {"": numeric_cell}
    for cell, number_token in number_tokens.items():
        if number_token.unit or number_token.digits.strip("0.,"):
            examples.setdefault(number_token.unit, cell)
    units = [unit for unit in examples if unit]
    if "" in examples and "%" not in units:
        # Beside bare numbers a currency sign changes nothing, but 12k or 3x is ambiguous.
        units = [unit for unit in units if is_currency(unit)]
    if len(units) > 1 or ("%" in units and "" in examples):
        conflicts = [examples[unit] for unit in [*units, ""][:2]]
        raise AmbiguousColumnError("mixes units", conflicts, "Write all its values in one unit.")
    return units[0] if units else ""


def _infer_decimal_mark(number_tokens: Mapping[str, NumberToken], table: Table) -> str:
    evidence = {s.marks: cell for cell, s in [*number_tokens.items()][::-1] if len(s.marks) == 1}
    if len(evidence) > 1:
        hint = "Write all its values one way."
        raise AmbiguousColumnError("mixes decimal points and commas", evidence.values(), hint)
    ambiguous = next((cell for cell, token in number_tokens.items() if token.is_ambiguous), None)
    if evidence or ambiguous is None:
        return next(iter(evidence), ".")

    table_marks = {
        number_token.marks
        for index in table.quantities
        for cell in sample_cells(table.columns[index])
        if isinstance(cell, str) and (number_token := parse_number(cell))
    } - {".,"}
    if not table_marks and table.separator == ",":
        table_marks = {"."}
    # Currency has no third decimal, and 1.200 beside 950 is more likely 1200 than 1.2.
    is_probably_grouped = "." in number_tokens[ambiguous].digits and any(
        is_currency(token.unit) or (len(token.digits) == 3 and token.digits.isdecimal())
        for token in number_tokens.values()
    )
    if table_marks == {","} or (table_marks == {"."} and not is_probably_grouped):
        return table_marks.pop()
    hint = "Say which mark comes before decimals: --decimal point or --decimal comma."
    raise AmbiguousColumnError("could hold thousands or decimals", [ambiguous], hint)
