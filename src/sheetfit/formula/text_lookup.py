"""Maps the user's text to a level, in the same way in every application.

`=` and MATCH follow the application's collation, which may equate i with ı or æ with ae, and MATCH
reads wildcards. FIND compares code points, so it searches a string such as 001‹North›002‹South›.
"""

from collections.abc import Mapping, Sequence
from itertools import chain

from .cells import Cells
from .expression import Expr, RenderContext, concatenate_text
from .operators import ADDITIVE
from .values import TEXT, Values

_LEVEL_DIGITS = 3
# A cell holds 32,767 UTF-16 code units.
_MAX_INDEX_LENGTH = 32_700


class TextIndex:
    """`strings` hold every key with its level. There is one unless the keys overflow a cell."""

    def __init__(self, levels: Mapping[str, int], is_case_sensitive: bool) -> None:
        self.levels, self.is_case_sensitive = levels, is_case_sensitive
        used_characters = set("".join(levels))
        candidates = chain("‹›«»", map(chr, range(0xE000, 0xF900)))
        unused_characters = (
            character for character in candidates if character not in used_characters
        )
        self.opening, self.closing = next(unused_characters), next(unused_characters)
        self.strings = [""]
        length = 0
        for key, level in levels.items():
            entry = f"{level:0{_LEVEL_DIGITS}}{self.opening}{key}{self.closing}"
            entry_length = len(entry.encode("utf-16-le")) // 2
            if length + entry_length > _MAX_INDEX_LENGTH:
                self.strings.append("")
                length = 0
            self.strings[-1] += entry
            length += entry_length


class TextLookup(Expr):
    """The level of `text`, or 0. `index_cells` hold the strings of `index`."""

    precedence = ADDITIVE

    def __init__(self, text: Expr, index: TextIndex, index_cells: Sequence[Cells]) -> None:
        self.arguments, self._index = (text, *index_cells), index

    def evaluate(self) -> Values:
        text = self.arguments[0].evaluate()
        normalize = str if self._index.is_case_sensitive else str.lower
        levels = {normalize(key): level for key, level in self._index.levels.items()}
        matched_levels = text.map_strings(
            [levels.get(normalize(string), 0) for string in text.strings], 0
        )
        return Values.from_numbers(matched_levels).set_errors(~text.has_kind(TEXT))

    def render_formula(self, site: RenderContext) -> str:
        text, *index_cells = self.arguments
        key = concatenate_text(self._index.opening, text, self._index.closing).render_formula(site)
        return "+".join(
            self._render_search(key, cells.render_formula(site)) for cells in index_cells
        )

    def _render_search(self, key: str, index: str) -> str:
        position = f"FIND({key},{index})"
        if not self._index.is_case_sensitive:
            position = f"IFERROR({position},FIND(LOWER({key}),LOWER({index})))"
        return f"IFERROR(VALUE(MID({index},{position}-{_LEVEL_DIGITS},{_LEVEL_DIGITS})),0)"
