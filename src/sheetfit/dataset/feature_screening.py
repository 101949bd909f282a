"""Rules that exclude a column from automatic feature selection."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np

from sheetfit.errors import quote_text
from sheetfit.readers.cells import Cell, MissingValueMarkers, to_text
from sheetfit.readers.names import tokenize_header
from sheetfit.readers.numbers import parse_number
from sheetfit.readers.table import Table, sample_cells

from .columns import Column, find_complete_rows
from .identifiers import is_row_number
from .leakage import LEAKAGE_R_SQUARED, find_closest_relation, is_relabelling, is_restatement
from .time_order import has_time_header

_ID_TOKENS = {"id", "pid", "uid", "uuid", "guid", "key", "sku", "รหัส", "شناسه"}
_POSTAL_TOKENS = {"zip", "zipcode", "postcode", "postal", "plz", "fips"}
# "Income by zip" is an amount.
_PREPOSITIONS = {"by", "per", "in", "for", "at"}
_ZERO_PADDED = re.compile(r"0\d+")
_MAX_GRADE_COUNT = 20
# The features may together exclude this fraction of the rows.
_MAX_LOST_FRACTION = 1 / 3


def is_code(table: Table, column_index: int) -> bool:
    """Whether a column's digits are identifiers rather than measurements."""
    tokens, sample = (
        tokenize_header(table.headers[column_index]),
        sample_cells(table.columns[column_index]),
    )
    texts = list(map(to_text, sample))
    if not all(text.isdecimal() for text in texts) or table.holds_dates(column_index):
        return False
    # A time index such as period_id is an amount.
    if len(tokens) <= 2 and has_time_header(table.headers[column_index]):
        return False
    padded = any(map(_ZERO_PADDED.fullmatch, texts)) and min(map(len, texts)) > 2
    has_code_header = tokens[0] in _ID_TOKENS or _has_code_suffix(tokens)
    return padded or (has_code_header and not _PREPOSITIONS & set(tokens))


def is_named_as_code(table: Table, column_index: int) -> bool:
    """Whether its header, such as postcode or store_id, rules out a measurement."""
    tokens = tokenize_header(table.headers[column_index])
    has_code_header = len(tokens) - ("code" in tokens) <= 2 and _has_code_suffix(tokens)
    return has_code_header and is_code(table, column_index)


def is_shared_code(table: Table, column_index: int) -> bool:
    """Whether it is a code even if the user names it, because rows share it."""
    cells = table.columns[column_index]
    return is_named_as_code(table, column_index) and 2 * len(set(cells)) <= len(cells)


def _has_code_suffix(tokens: list[str]) -> bool:
    last = tokens[-2] if tokens[1:] and tokens[-1] == "code" else tokens[-1]
    return last in _ID_TOKENS | _POSTAL_TOKENS


def has_grades(table: Table, column_index: int, missing: MissingValueMarkers) -> bool:
    """Whether a few labels repeat down a column of digits: 1, 2, 3+, or 5mg, 10mg, placebo."""
    cells = table.columns[column_index]
    if len(set(cells[:1000])) > min(_MAX_GRADE_COUNT, len(cells) / 3) or table.holds_dates(
        column_index
    ):
        return False
    if _has_version_numbers(Counter(cells)):
        return True
    number_tokens = [
        parse_number(cell)
        for cell, count in Counter(cells).items()
        if isinstance(cell, str) and cell not in missing
        if count >= (3 if re.search(r"\d", cell) else max(3, len(cells) / 10))
    ]
    return None in number_tokens or len({token.unit for token in number_tokens if token} - {""}) > 1


def _has_version_numbers(counts: Counter[Cell]) -> bool:
    """Whether 3.1 and 3.10 both recur, and no value such as 3.50 shows that zeros are padding."""
    padded = [c for c in counts if isinstance(c, str) and re.fullmatch(r"\d+\.\d*0", c)]
    padded = [text for text in padded if not text.endswith(".0")]
    return all(text.endswith((".10", ".20")) for text in padded) and any(
        min(counts[text], counts[text[:-1]]) > 1 for text in padded
    )


def get_exclusion_reason(column: Column, y: Column, is_only_candidate: bool) -> str | None:
    """`is_only_candidate` disables the row-number and leakage checks."""
    valid_values = column.numbers[np.isfinite(column.numbers)]
    unique_count = len(np.unique(valid_values))
    if not unique_count:
        return "it is empty"
    if 2 * len(valid_values) < len(column.numbers):
        return f"it is mostly empty ({len(column.numbers) - len(valid_values):,} rows)"
    if unique_count == 1:
        return "it has the same value in every row" + " that is not missing" * (
            len(valid_values) < len(column.numbers)
        )
    if y.categories and not is_only_candidate and is_relabelling(column.numbers, y.numbers):
        return f"it is {quote_text(y.name, 40)} in other words"
    if column.categories:
        if unique_count == len(valid_values) and unique_count > 2:
            return "it is an ID or a name: every row has its own"
        if unique_count > 2 and 2 * unique_count > len(valid_values):
            return (
                f"it is free text or an ID: {unique_count:,} different values in "
                f"{len(valid_values):,} rows"
            )
        return None
    if is_only_candidate:
        return None
    if is_row_number(column, y):
        return "it numbers the rows"
    r_squared, *pair = find_closest_relation(column.numbers, y.numbers)
    if r_squared > LEAKAGE_R_SQUARED and is_restatement(*pair):
        return f"it is {quote_text(y.name, 40)} in other units"
    return None


def find_sparse_columns(columns: Mapping[int, Column], y: Column) -> dict[int, str]:
    """The columns whose missing values would exclude too many rows, the sparsest first."""
    retained, reasons, has_y = dict(columns), {}, np.isfinite(y.numbers)
    while len(retained) > 1:
        if (
            find_complete_rows([y, *retained.values()]).sum()
            >= (1 - _MAX_LOST_FRACTION) * has_y.sum()
        ):
            break
        missing_counts = {
            index: int(np.isnan(column.numbers[has_y]).sum()) for index, column in retained.items()
        }
        sparsest = max(missing_counts, key=missing_counts.__getitem__)
        reasons[sparsest] = f"its {missing_counts[sparsest]:,} gaps would cost too many rows"
        del retained[sparsest]
    return reasons
