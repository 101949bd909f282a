"""The record of each automatic decision about the data, and how to undo it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from sheetfit.errors import quote_text, sanitize_text

# About one line of Summary.
_MAX_WARNING_LENGTH = 200


class DecisionKind(StrEnum):
    SKIPPED_ROWS = auto()
    SUSPECT_ROWS = auto()
    IGNORED_CELLS = auto()
    MISSING_VALUES = auto()
    EXCLUDED_COLUMN = auto()
    POSSIBLE_LEAKAGE = auto()
    MERGED_LEVELS = auto()
    SIMILAR_LEVELS = auto()
    POOLED_LEVELS = auto()


@dataclass(frozen=True)
class _MessageTemplate:
    topic: str
    # The prefix of a warning.
    heading: str
    # The undo instruction of a warning that lists several decisions.
    shared_undo: str


_TEMPLATES = frozendict(
    {
        DecisionKind.SKIPPED_ROWS: _MessageTemplate(
            "Skipped", "Marked skip at build", "To fit a row, set its split to train on Data."
        ),
        DecisionKind.SUSPECT_ROWS: _MessageTemplate(
            "Doubtful", "Possible summary row", "If it is one, set its split to skip on Data."
        ),
        DecisionKind.IGNORED_CELLS: _MessageTemplate(
            "Ignored", "Cells ignored", "To use such a value, move it into the table."
        ),
        DecisionKind.MISSING_VALUES: _MessageTemplate(
            "Missing in", "Read as missing", "If a value is real, type it back on Data."
        ),
        DecisionKind.EXCLUDED_COLUMN: _MessageTemplate(
            "Left out", "Excluded", "To fit one, build again and name each feature with --x."
        ),
        DecisionKind.POSSIBLE_LEAKAGE: _MessageTemplate(
            "Check",
            "Possible target leakage",
            "If one is computed from the target, build again with --drop.",
        ),
        DecisionKind.MERGED_LEVELS: _MessageTemplate(
            "Merged in",
            "Merged levels",
            "To keep spellings apart, build from the source with --case-sensitive.",
        ),
        DecisionKind.SIMILAR_LEVELS: _MessageTemplate(
            "Kept apart in",
            "Similar levels kept apart",
            "If they are one level, spell them alike in the source.",
        ),
        DecisionKind.POOLED_LEVELS: _MessageTemplate(
            "Pooled in",
            "Rare levels pooled",
            "To fit every level, build again and name each feature with --x.",
        ),
    }
)


@dataclass(frozen=True)
class Decision:
    kind: DecisionKind
    # The column's name, or None for a decision about whole rows.
    column: str | None
    reason: str
    undo: str
    # The rows that it affects, numbered as in the source. Empty for a whole column.
    source_rows: tuple[int, ...] = ()

    @property
    def topic(self) -> str:
        """The label of `reason` on About and in the terminal."""
        topic = _TEMPLATES[self.kind].topic
        return topic if self.column is None else f"{topic} {quote_text(self.column, 40)}"


def format_warnings(decisions: Sequence[Decision]) -> dict[DecisionKind, str]:
    """One line for each kind of decision, as detailed as its length allows."""
    groups = {
        kind: [decision for decision in decisions if decision.kind is kind] for kind in DecisionKind
    }
    return {kind: _format_warning(kind, group) for kind, group in groups.items() if group}


def _format_warning(kind: DecisionKind, decisions: Sequence[Decision]) -> str:
    template = _TEMPLATES[kind]
    names = [
        quote_text(decision.column, 30) for decision in decisions if decision.column is not None
    ]
    reasons = [decision.reason for decision in decisions]
    details = [f"{name} ({reason})" for name, reason in zip(names, reasons, strict=False)]
    detail = "; ".join(details or reasons)
    specific_undos = [decisions[0].undo] if len(decisions) == 1 else []
    for undo in (*specific_undos, template.shared_undo):
        if len(warning := f"{template.heading}: {detail}. {undo}") <= _MAX_WARNING_LENGTH:
            return warning
    suffix = f" (see About). {template.shared_undo}"
    max_length = _MAX_WARNING_LENGTH - len(template.heading) - len(suffix)
    summary = sanitize_text(detail, max_length)
    for count in range(1, len(names) + 1):
        listing = ", ".join(names[:count])
        if count < len(names):
            listing += f" and {len(names) - count} more"
        if len(listing) <= max_length:
            summary = listing
    return f"{template.heading}: {summary}{suffix}"
