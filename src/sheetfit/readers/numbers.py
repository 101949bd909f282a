"""Parses formatted numbers: signs, digit grouping, decimal marks and units."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

# float() and \d already accept Thai, Persian and other digits; these are the signs around them.
_SIGNS = str.maketrans(
    dict.fromkeys("−–‒‐‑—", "-")
    | {"٫": ".", "٬": " ", "،": ",", "٪": "%", "％": "%"}
    | dict.fromkeys("\t\u00a0\u2009\u202f", " ")
    | dict.fromkeys("\u200b\u200e\u200f\u061c\ufeff")
    | dict(zip("’．，－＋（）", "'.,-+()", strict=True))
)
_NUMBER_PARTS = re.compile(r"(\D*?)([.,]?\d(?:[\d., ']*\d)?(?:[.,](?!\w))?(?:[eE][-+]?\d+)?)(\D*)")
_ACCOUNTING_ZERO = re.compile(r"([^\d-]*)-+([^\d-]*)")
_CURRENCY_CODES = frozenset(
    "usd eur gbp jpy cny chf cad aud nzd inr thb irr brl mxn rub krw sek nok dkk pln czk zar sgd "
    "hkd aed try fr rs rp rm kr zł".split()
)


YEAR_SPANS = "spans of years"
# Notations that would be misparsed, and their replacements.
_REWRITE_RULES = (
    (re.compile(r"(?<=\d)([.,])--?(?!\d)"), r"\g<1>0"),  # 120,- is an integer, not negative.
    (re.compile(r"(?<=\d)/-$"), ""),  # So is 500/-.
    (re.compile(r"(?<=[^\W\d])\.(?=\d)"), ". "),  # The dot in Rs.500 belongs to Rs.
    (re.compile(r"^(-?[۰-۹]+)/([۰-۹]+)$"), r"\1.\2"),  # A Persian decimal slash.
    (re.compile(r"(?<=[mt])2$"), "²"),  # So that the digit in m2 is not part of the number.
    (re.compile(r"(?<=[mt])3$"), "³"),
)
_REWRITE_TRIGGER = re.compile(r"[-/]|[mt][23]|[^\W\d]\.")
_YEAR_SPAN = re.compile(r"(\d{4})[-/](\d\d|\d{4})")


def _compile_grammar(point: str, group: str) -> re.Pattern[str]:
    # Groups of two are India's: 12,34,567.
    grouped = rf"(?!0)\d{{1,3}}(?:(?:[{group} ']\d{{3}})+|(?:,\d\d)+,\d{{3}})"
    return re.compile(rf"(?:{grouped}|\d*)(?:[{point}]\d*)?(?:[eE][-+]?\d+)?")


_GRAMMARS = {".": _compile_grammar(".", ","), ",": _compile_grammar(",", ".")}
# The grammar distinguishes only 0 from other digits, so a column has few shapes to try.
_TO_SHAPE = str.maketrans("23456789", "1" * 8)
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


@dataclass(slots=True)
class NumberToken:
    digits: str
    negative: bool
    # A currency, "%", a unit such as "kg", or "".
    unit: str
    # The decimal marks under which the digits make a number: ".", "," or both.
    marks: str

    @property
    def is_ambiguous(self) -> bool:
        """As 1,234 is, and 1234 is not."""
        return len(self.marks) == 2 and ("." in self.digits or "," in self.digits)

    def to_float(self, mark: str) -> float:
        digits = self.digits.translate(_TO_PYTHON[mark])
        # Moving the point in the text gives exactly the number that 0.125 would for 12.5%.
        is_percent = self.unit == "%"
        if is_percent and "e" not in digits.lower():
            digits, is_percent = digits + "e-2", False
        return float(digits) / (100 if is_percent else 1) * (-1 if self.negative else 1)


def parse_number(text: str) -> NumberToken | None:
    text = text.translate(_SIGNS).strip()
    if _REWRITE_TRIGGER.search(text.lstrip("-")):
        if (span := _YEAR_SPAN.fullmatch(text)) and str(int(span[1]) + 1).endswith(span[2]):
            return NumberToken(span[1], False, YEAR_SPANS, ".,")
        for pattern, replacement in _REWRITE_RULES:
            text = pattern.sub(replacement, text)
    if match := _NUMBER_PARTS.fullmatch(text):
        prefix, digits, suffix = match.groups()
        marks = _find_decimal_marks(digits.translate(_TO_SHAPE))
        # £000 heads a column that is in thousands.
        if (
            marks
            and not (prefix and digits == "000")
            and (affixes := _parse_affixes(prefix, suffix))
        ):
            return NumberToken(digits, *affixes, marks)
    elif (match := _ACCOUNTING_ZERO.fullmatch(text)) and is_currency("".join(match.groups())):
        return NumberToken("0", False, "".join(match.groups()).strip(), ".,")
    return None


@lru_cache(maxsize=4096)
def _find_decimal_marks(shape: str) -> str:
    return "".join(mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(shape))


@lru_cache(maxsize=4096)
def is_currency(text: str) -> bool:
    text = text.strip()
    has_symbol = any(unicodedata.category(character) == "Sc" for character in text)
    return (has_symbol and len(text) <= 4) or text.lower().rstrip(".") in _CURRENCY_CODES


@lru_cache(maxsize=4096)
def _parse_affixes(prefix: str, suffix: str) -> tuple[bool, str] | None:
    """The sign and the unit, or None if `prefix` or `suffix` holds anything else."""
    is_parenthesized = "(" in prefix and ")" in suffix
    if is_parenthesized:
        prefix, suffix = prefix.replace("(", "", 1), suffix.replace(")", "", 1)
    signs = [character for character in prefix + suffix[-1:] if character in "+-"]
    if len(signs) + is_parenthesized > 1 or suffix.endswith("+"):
        return None
    # A leading apostrophe makes a spreadsheet store digits as text.
    prefix, suffix = prefix.strip(" +-'"), suffix.removesuffix("-").strip()
    is_symbol = len(prefix) == 1 and not prefix.isascii() and prefix not in "≤≥≈±"
    is_known_prefix = prefix in ("", "%") or is_symbol or is_currency(prefix)
    is_unit = re.fullmatch(r"%?|(sq |cu )?[^\s<>=?*()+,-]{1,8}", suffix) is not None
    if not (is_known_prefix and is_unit):
        return None
    return is_parenthesized or signs == ["-"], f"{prefix} {suffix}".strip()
