"""Conversions between dates and spreadsheet serial dates."""

from datetime import date, datetime, time, timedelta

# Excel and LibreOffice number the days before 1 March 1900 differently.
FIRST_DAY = 61
LAST_DAY = 2_958_465
YEAR_DAYS = 365.25

_DAY_ZERO = date(1899, 12, 30)


def to_serial_date(day: date) -> float:
    day_count = day.toordinal() - _DAY_ZERO.toordinal()
    if isinstance(day, datetime):
        return day_count + (day.hour * 3600 + day.minute * 60 + day.second) / 86_400
    return day_count


def to_day_fraction(span: time | timedelta) -> float:
    if isinstance(span, time):
        span = datetime.combine(date.min, span) - datetime.min
    return span / timedelta(days=1)


def from_serial_date(number: float) -> date:
    return _DAY_ZERO + timedelta(days=number // 1)
