"""Matches the names that a user types to those in the file."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from unicodedata import normalize

from sheetfit.errors import SheetfitError, format_list, quote_text

from .cells import normalize_text

# Persian text is typed with either the Persian or the Arabic forms of these two letters.
_LETTER_TRANSLATION = str.maketrans("يك", "یک", "_\u200b\u200c\u200e\u200f\ufeff")


def normalize_name(name: str) -> str:
    return normalize_text(normalize("NFKC", name)).translate(_LETTER_TRANSLATION).removeprefix("#")


def match_names(requested_name: str, names: Sequence[str]) -> list[str]:
    """The exact match, else matches ignoring case and spaces, else ignoring a `(...)` suffix."""
    return (
        [name for name in names if name == requested_name]
        or [name for name in names if normalize_name(name) == normalize_name(requested_name)]
        or [
            name
            for name in names
            if normalize_name(name).startswith(normalize_name(requested_name) + "(")
        ]
    )


def find_name(requested_name: str, names: Sequence[str], kind: str = "column") -> int:
    matches = match_names(requested_name, names)
    if len(matches) == 1:
        return names.index(matches[0])
    if matches:
        raise SheetfitError(
            f"{quote_text(requested_name)} could be {format_list(matches, 'or')}. Name one exactly."
        )
    raise SheetfitError(
        f"There is no {kind} {quote_text(requested_name)}. "
        f"{_suggest_name(requested_name, names, kind)}"
    )


def _suggest_name(requested_name: str, names: Sequence[str], kind: str) -> str:
    from difflib import get_close_matches

    names_by_key = {normalize_name(name): name for name in names}
    matches = get_close_matches(normalize_name(requested_name), names_by_key, n=1)
    matches = matches or [key for key in names_by_key if normalize_name(requested_name) in key][:1]
    if matches:
        return f"Did you mean {quote_text(names_by_key[matches[0]])}?"
    header_hint = " If a row names them, give its --header-row." * (names[:1] == ["column 1"])
    return f"The {kind}s are {format_list(names)}.{header_hint}"


def deduplicate_names(
    names: Sequence[str], reserved: Sequence[str] = (), key: Callable[[str], str] = str.casefold
) -> list[str]:
    """Appends a number to names whose `key` collides. A spreadsheet ignores case."""
    counts = Counter(map(key, [*names, *reserved]))
    used_keys, unique_names = set(counts), []
    for name in names:
        suffix, unique_name = 0, name
        while counts[key(name)] > 1 and key(unique_name) in used_keys:
            suffix += 1
            unique_name = f"{name} ({suffix})"
        used_keys.add(key(unique_name))
        unique_names.append(unique_name)
    return unique_names


def tokenize_header(name: str) -> list[str]:
    """The lower-case words of a header such as `Period No.`, `order_id` or `YrSold`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z#])", " ", name).lower()
    return re.split(r"[\s_.():/-]+", spaced.strip(" _.():/-"))
