"""Parses dates in the supported text formats."""

import re
from dataclasses import dataclass

BUDDHIST_ERA = 543

_THAI_MONTHS = (
    "มค กพ มีค เมย พค มิย กค สค กย ตค พย ธค",
    "มกราคม กุมภาพันธ์ มีนาคม เมษายน พฤษภาคม มิถุนายน กรกฎาคม สิงหาคม กันยายน ตุลาคม พฤศจิกายน ธันวาคม",
)
_ENGLISH_MONTHS = (
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "january february march april may june july august september october november december",
)
_MONTHS = {"sept": 9} | {
    name: month
    for names in (*_ENGLISH_MONTHS, *_THAI_MONTHS)
    for month, name in enumerate(names.split(), 1)
}
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +")
_TIME = re.compile(
    r"(?:t|,? +)(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? *(?:([ap])\.?m\.?)?"
    r" *(?:z|utc|gmt|([-+])(\d\d):?(\d\d)?)?$"
)
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
# 20240131 and 2024.01, which are numbers too: most of the column must match to be dates.
_NUMERIC_DATE = re.compile(r"((?:19|20)\d\d)(?:(0[1-9]|1[0-2])([0-2]\d|3[01])|\.(0[1-9]|1[0-2]))")
_YEAR_AND_PERIOD = re.compile(r"(\d{4})(?:[-/m](\d\d?)|[- ]?q([1-4]))")
_PERIOD_AND_YEAR = re.compile(r"(?:(\d\d?)[-/]|q([1-4])[- /])(\d{4})")
_NAMED_MONTH = re.compile(
    r"(?:(\d{1,4})(?:st|nd|rd|th|\.)?[-/ ]*)?([^\d\s,/-]{2,10})[-/ ,]*"
    r"(?:(\d\d?)(?:st|nd|rd|th)?[-/ ,]+)?(\d{4}|\d\d?)?"
)


@dataclass(slots=True)
class DateParts:
    # None for a date such as 5 Jan.
    year: int | None
    day: int
    month: int
    # As in 01/02/03, whose three numbers may be in another order.
    is_open: bool = False
    # As in Jan 15, whose year may be a day.
    has_ambiguous_year: bool = False
    day_fraction: float = 0.0


def parse_date(text: str) -> DateParts | None:
    text = _WEEKDAY.sub("", text.strip().lower())
    time = _TIME.search(text) if ":" in text else None
    parts = _parse_calendar_date(text[: time.start()] if time else text)
    if parts and time:
        hours, minutes, seconds, meridiem, sign, zone_hours, zone_minutes = time.groups()
        hour = int(hours) % 12 + 12 * (meridiem == "p") if meridiem else int(hours)
        offset = (int(zone_hours) * 60 + int(zone_minutes or 0)) * int(f"{sign}1") if sign else 0
        elapsed_seconds = hour * 3600 + (int(minutes) - offset) * 60 + float(seconds or 0)
        parts.day_fraction = elapsed_seconds / 86_400
    return parts


def get_month_number(name: str) -> int | None:
    """`name` is in lower case."""
    return _MONTHS.get(name.replace(".", ""))


def _parse_calendar_date(text: str) -> DateParts | None:
    if match := _YEAR_FIRST.fullmatch(text):
        return DateParts(int(match[1]), int(match[4]), int(match[3]))
    if match := _YEAR_LAST.fullmatch(text):
        return DateParts(int(match[4]), int(match[1]), int(match[3]), is_open=True)
    if match := _NUMERIC_DATE.fullmatch(text):
        return DateParts(int(match[1]), int(match[3] or 1), int(match[2] or match[4]))
    if match := _YEAR_AND_PERIOD.fullmatch(text):
        return DateParts(int(match[1]), 1, int(match[2] or 3 * int(match[3]) - 2))
    if match := _PERIOD_AND_YEAR.fullmatch(text):
        return DateParts(int(match[3]), 1, int(match[1] or 3 * int(match[2]) - 2))
    match = _NAMED_MONTH.fullmatch(text)
    return _parse_named_month(text, *match.groups()) if match else None


def _parse_named_month(
    text: str, before: str | None, name: str, after: str | None, last: str | None
) -> DateParts | None:
    month = get_month_number(name)
    if month is None or not (before or last):
        return None
    if before and len(before) == 4:
        return DateParts(int(before), int(last or 1), month)
    if last is None or len(last) == 1:
        return DateParts(None, int(before or last or 1), month)
    year, day = int(last), before or after
    if year < 100 and not name.isascii():
        year += 2500
    # Excel writes a month and year as Jan-15, and a day and month as 15-Jan.
    is_ambiguous = not day and year <= 31 and "-" not in text
    return DateParts(year, int(day or 1), month, has_ambiguous_year=is_ambiguous)
