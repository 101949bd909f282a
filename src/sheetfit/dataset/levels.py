"""Groups a column's labels into levels. Only typing variants of one level are merged."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from sheetfit.decisions import Decision, DecisionKind
from sheetfit.errors import format_list, quote_text, sanitize_text
from sheetfit.readers.cells import Cell, to_text
from sheetfit.readers.names import find_name
from sheetfit.readers.table import Table
from sheetfit.recipe import Recipe

from .booleans import ENGLISH_BOOLEANS, get_truth_value, sort_negative_first

NUMBER_PATTERN = re.compile(r"-?\d+(\.\d+)?", re.ASCII)

_MAX_LEVEL_LENGTH = 16_000
_INVISIBLE_CHARACTERS = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_MIN_WORD_LENGTH = 3
# A case variant of a short code is a typing error only if the code is this many times commoner.
_MIN_FREQUENCY_RATIO = 5
_MAX_EXAMPLE_COUNT = 3


@dataclass(frozen=True)
class LevelEncoding:
    # Ascending, each as it is most often spelled.
    names: Sequence[str]
    codes: Mapping[Cell, int]
    # Whether text typed in the workbook must match a name's case too.
    is_case_sensitive: bool
    decisions: Sequence[Decision]


def encode_levels(
    counts: Mapping[Cell, int], table: Table, column_index: int, recipe: Recipe
) -> LevelEncoding:
    """`counts` has the cells of the column at `column_index` that are not missing."""
    column = table.headers[column_index]
    is_exact = column_index in (find_name(name, table.headers) for name in recipe.case_sensitive)
    texts = _clean_cells(counts)
    frequencies = Counter[str]()
    for cell, text in texts.items():
        frequencies[text] += counts[cell]
    saved_levels = recipe.saved_state.categories.get(column, ()) if recipe.saved_state else ()
    groups = [[text] for text in frequencies]
    if not is_exact:
        groups = _merge_variants(frequencies, saved_levels)

    def get_rank(text: str) -> tuple[bool, int, bool, bool, str]:
        return text in saved_levels, frequencies[text], not text.endswith("."), text.istitle(), text

    level_by_text = {
        text: name for group in groups for name in [max(group, key=get_rank)] for text in group
    }
    names = sort_negative_first(sorted(set(level_by_text.values()), key=_get_sort_key))
    code_by_name = {name: code for code, name in enumerate(names)}
    similar = [
        variants
        for variants in _partition_texts(names, _normalize_case)
        if len(variants) > 1 and not is_exact
    ]
    return LevelEncoding(
        names,
        {cell: code_by_name[level_by_text[text]] for cell, text in texts.items()},
        is_exact or _needs_exact_case(names),
        [*_record_merges(column, texts, level_by_text), *_record_similar_levels(column, similar)],
    )


def _clean_cells(cells: Iterable[Cell]) -> dict[Cell, str]:
    texts = {
        cell: sanitize_text(
            unicodedata.normalize("NFC", to_text(cell).translate(_INVISIBLE_CHARACTERS)),
            _MAX_LEVEL_LENGTH,
        )
        for cell in cells
    }
    # A spreadsheet converts a pasted 0800 to the number 800.
    padded = {float(text): text for text in texts.values() if re.fullmatch(r"0[0-9]+", text)}
    texts |= {cell: padded[cell] for cell in texts if isinstance(cell, float) and cell in padded}
    return {cell: text for cell, text in texts.items() if text}


def _merge_variants(
    frequencies: Mapping[str, int], saved_levels: Collection[str]
) -> list[list[str]]:
    """`saved_levels` are the levels of the workbook that is being refreshed."""
    keys = set(map(_normalize_case, frequencies))
    if keys <= ENGLISH_BOOLEANS.keys() and max(map(len, keys), default=0) > 1:
        return _partition_texts(frequencies, lambda text: ENGLISH_BOOLEANS[_normalize_case(text)])
    is_conventional = keys <= {"m", "f"} or None not in map(get_truth_value, keys)
    groups = []
    for group in _partition_texts(frequencies, _normalize_case):
        variants = _partition_texts(group, _strip_formatting) if group[1:] else [group]
        *other_counts, max_count = sorted(sum(map(frequencies.__getitem__, v)) for v in variants)
        known_count = sum(text in saved_levels for text in group)
        is_typo = (
            is_conventional
            or known_count == 1
            or sum(map(str.isalpha, group[0])) >= _MIN_WORD_LENGTH
            or max_count >= _MIN_FREQUENCY_RATIO * sum(other_counts)
        )
        if known_count > 1:
            groups += [[text] for text in group]
        elif is_typo and not _has_repeated_letters(group[0]):
            groups.append(group)
        else:
            groups += variants
    return groups


def _strip_formatting(text: str) -> str:
    """Without a final period, full-width forms or the .0 of an integer. 3.10 keeps its 0."""
    text = unicodedata.normalize("NFKC", text).removesuffix(".")
    return text.partition(".")[0] if re.fullmatch(r"-?\d+\.0+", text) else text


def _normalize_case(text: str) -> str:
    """Also without spaces. `casefold` would equate Maße with Masse."""
    return "".join(_strip_formatting(text).lower().replace("\u200c", "").split())


def _has_repeated_letters(text: str) -> bool:
    """As in genotypes and credit ratings (Aa, AaBb, Aaa), where case is significant."""
    letters = (letter for letter in text.lower() if letter.islower())
    run_lengths = [len(list(run)) for _, run in groupby(letters)]
    return min(run_lengths, default=0) > 1


def _needs_exact_case(names: Sequence[str]) -> bool:
    """Whether LOWER could confuse two names in some locale, or change a name's length."""
    return (
        len({name.upper().casefold() for name in names}) < len(names)
        or any(len(name.lower()) != len(name) for name in names)
        or any(map(_has_repeated_letters, names))
    )


def _get_sort_key(text: str) -> tuple[int, float, str, str]:
    """Numbers sort by value, before text."""
    if NUMBER_PATTERN.fullmatch(text):
        return 0, float(text), "", text
    return 1, 0, _strip_formatting(text).casefold(), text


def _partition_texts(texts: Iterable[str], get_key: Callable[[str], object]) -> list[list[str]]:
    groups = defaultdict(list)
    for text in texts:
        groups[get_key(text)].append(text)
    return list(groups.values())


def _record_merges(
    column: str, texts: Mapping[Cell, str], level_by_text: Mapping[str, str]
) -> Iterable[Decision]:
    examples = [
        f"{quote_text(text, 30)} is read as {quote_text(level, 30)}"
        for text, level in sorted(level_by_text.items())
        if text != level
    ]
    undo = (
        f"To keep them apart, build from the source with --case-sensitive {quote_text(column, 40)}."
    )
    if not examples:
        undo = "To keep them apart, give them visibly different names in the source."
    variant_counts = Counter(text for cell, text in texts.items() if isinstance(cell, str))
    examples += [
        f"{quote_text(text, 30)} differs only by spaces or invisible characters"
        for text, count in sorted(variant_counts.items())
        if count > 1
    ]
    if examples:
        yield Decision(DecisionKind.MERGED_LEVELS, column, _join_examples(examples), undo)


def _record_similar_levels(column: str, groups: Sequence[Sequence[str]]) -> Iterable[Decision]:
    if groups:
        reason = _join_examples([format_list(group, max_count=4) for group in groups])
        undo = (
            "If they are one level, spell them alike in the source; if not, --case-sensitive "
            "confirms that."
        )
        yield Decision(DecisionKind.SIMILAR_LEVELS, column, reason, undo)


def _join_examples(examples: Sequence[str]) -> str:
    omitted_count = len(examples) - _MAX_EXAMPLE_COUNT
    suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
    return ", ".join(examples[:_MAX_EXAMPLE_COUNT]) + suffix
