"""Boolean tokens (yes/no, pass/fail) in several languages."""

from collections.abc import Sequence

from sheetfit.readers.names import normalize_name

# These are synonyms, so a column that mixes them has two levels.
ENGLISH_BOOLEANS = frozendict(
    dict.fromkeys("no n false f 0".split(), 0) | dict.fromkeys("yes y true t 1".split(), 1)
)
_NEGATIVE_TOKENS = (
    "- fail failed ไม่ ไม่ใช่ ตก สอบตก เท็จ เปล่า خیر نه نخیر مردود رد ندارد نیست نادرست غلط ناموفق "
    "لا راسب nein falsch nee nej nei non faux falso não nie ne hayır нет ні 否 いいえ 아니오 "
    "아니요 tidak không नहीं"
)
_POSITIVE_TOKENS = (
    "+ pass passed ใช่ ผ่าน สอบผ่าน ได้ สอบได้ จริง بله بلی آری آره قبول دارد هست درست صحیح موفق "
    "نعم ناجح ja wahr oui vrai sí si sì verdadero vero sim tak ano evet да так 是 はい 예 네 "
    "ya có हाँ"
)
_TRUTH_VALUES = frozendict(
    {normalize_name(word): 0 for word in _NEGATIVE_TOKENS.split()}
    | {normalize_name(word): 1 for word in _POSITIVE_TOKENS.split()}
    | dict(ENGLISH_BOOLEANS)
)
# Thai puts ไม่ before a word or its verb, and Persian ن, نا or غیر.
_NEGATION_MARKERS = ("ไม่", "نا", "ن", "غیر")


def get_truth_value(token: str) -> int | None:
    return _TRUTH_VALUES.get(normalize_name(token).removesuffix("."))


def sort_negative_first(levels: Sequence[str]) -> list[str]:
    """Sorts a negative/positive pair, such as no and yes. Other levels keep their order."""
    if len(levels) != 2:
        return list(levels)
    first, second = map(normalize_name, levels)
    is_negation = any(second.replace(marker, "", 1) == first for marker in _NEGATION_MARKERS)
    is_reversed = is_negation or list(map(get_truth_value, levels)) == [1, 0]
    return list(levels[::-1] if is_reversed else levels)
