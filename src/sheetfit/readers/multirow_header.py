"""Joins a header that is spread over two rows, as under merged cells."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from .cells import Row, to_text
from .table import is_quantity


def join_header_rows(upper: Row, lower: Row) -> list[str] | None:
    """The names, if the two rows identify the columns uniquely and neither does alone."""
    pairs = list(zip_longest(map(to_text, upper), map(to_text, lower), fillvalue=""))
    nonempty_pairs = [pair for pair in pairs if any(pair)]
    # A single text cell above is a title, and one with a colon starts a note.
    tokens = [above for above, _ in nonempty_pairs if above and not is_quantity(above)]
    if len(tokens) < 2 or any(token.endswith(":") for token in tokens):
        return None
    if any(map(are_unique_names, zip(*nonempty_pairs, strict=True))):
        return None
    # A merged cell holds its text at the left, and spans the names below it.
    groups: list[str] = []
    for above, below in pairs:
        groups.append((above or "".join(groups[-1:])) if below else "")
    names, counts = [], Counter(below for _, below in pairs)
    for (above, below), group in zip(pairs, groups, strict=True):
        if group and groups.count(group) == 1:
            names.append(f"{above} ({below})")
        else:
            # A group's end is unknown, so it qualifies only duplicate names.
            names.append(f"{below} ({group})" if group and counts[below] > 1 else below or above)
    return names if are_unique_names(list(filter(None, names))) else None


def are_unique_names(names: Sequence[str]) -> bool:
    return all(names) and len(set(names)) == len(names)
