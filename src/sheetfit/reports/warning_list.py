"""`warnings`: the live messages and the automatic decisions, with no gap between them."""

from collections.abc import Sequence

from sheetfit.decisions import Decision, DecisionKind, format_warnings
from sheetfit.formula import IF, TRIM, Cells, Operand, VStack, concatenate_text
from sheetfit.preprocessing.data_rows import DataRows

# Rows of the first screen that are kept for messages which an edit may raise.
_MAX_RESERVED_ROW_COUNT = 3


def build_warnings(
    rows: DataRows, messages: Sequence[Cells], decisions: Sequence[Decision]
) -> VStack:
    """`messages` are "" while they do not apply. The last cell takes any that have no row."""
    add = rows.intermediates.add
    row_count = min(len(messages), _MAX_RESERVED_ROW_COUNT)
    messages = list(messages)
    for kind, text in format_warnings(decisions).items():
        message = add("A decision made at build", text)
        if kind is DecisionKind.SKIPPED_ROWS:
            message = rows.all_read.add_intermediate(
                "… while it holds", IF(rows.skipped_row_count > 0, message, "")
            )
        messages.append(message)
    ranks: list[Cells] = []
    for message in messages:
        previous: Operand = ranks[-1] if ranks else 0
        ranks.append(add("Warnings so far", previous + (message != "")))
    active_count = int(ranks[-1].values.numbers.item())
    row_count = max(row_count, min(active_count + 1, len(messages)))
    pairs = list(zip(messages, ranks, strict=True))
    lines = [
        concatenate_text(*(IF(rank == row, message, "") for message, rank in pairs[row - 1 :]))
        for row in range(1, row_count)
    ]
    remainder = (
        IF(rank >= row_count, concatenate_text(message, " "), "")
        for message, rank in pairs[row_count - 1 :]
    )
    return VStack([*lines, TRIM(concatenate_text(*remainder))], "warnings")
