"""Summary statistics appended to a table, their labels, and whether a row holds one."""

import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .precision import find_rounding_unit

type Floats = NDArray[np.float64]
type Mask = NDArray[np.bool_]


def _compute_count(rows: Floats, axis: int) -> Floats:
    return np.asarray(np.isfinite(rows).sum(axis=axis), dtype=float)


def _compute_range(rows: Floats, axis: int) -> Floats:
    return np.asarray(np.nanmax(rows, axis=axis) - np.nanmin(rows, axis=axis))


def _compute_standard_error(rows: Floats, axis: int) -> Floats:
    return np.asarray(np.nanstd(rows, axis=axis, ddof=1) / np.sqrt(_compute_count(rows, axis)))


def _define_quartile(quantile: float) -> list[Callable[..., Any]]:
    """QUARTILE.INC and QUARTILE.EXC."""
    return [partial(np.nanquantile, q=quantile, method=method) for method in ("linear", "weibull")]


@dataclass(frozen=True)
class Statistic:
    name: str
    # A regular expression for its labels.
    labels: str
    # Its definitions, such as the sample and the population standard deviation.
    functions: Sequence[Callable[..., Any]]


SUM = Statistic(
    "sum",
    "(?:sub-?|grand )?totals?|totale|totaal|totalt|sum|summe|zwischensumme|suma|somme|soma|gesamt|"
    "insgesamt|razem|celkem|toplam|jumlah|overall|all|รวม|รวมทั้งหมด|รวมทั้งสิ้น|ผลรวม|ยอดรวม|جمع|"
    "جمع کل|مجموع|итого|всего|合计|合計|总计|小計|합계",
    [np.nansum],
)
MEAN = Statistic(
    "mean",
    "averages?|avg|ave|means?|moyenne|mittelwert|durchschnitt|promedio|m[eé]dia|gemiddelde|"
    "เฉลี่ย|ค่าเฉลี่ย|میانگین|среднее|平均|平均值|평균|x̄",
    [np.nanmean],
)
STANDARD_DEVIATION = Statistic(
    "standard deviation",
    r"s\.?d|st(?:an)?d(?:ard)?\.? ?dev(?:iation)?|std|st\.? ?dev|standardabweichung|écart[- ]type|"
    "ส่วนเบี่ยงเบนมาตรฐาน|ค่าเบี่ยงเบนมาตรฐาน|انحراف معیار|標準偏差|标准差|σ",
    [partial(np.nanstd, ddof=1), np.nanstd],
)
STANDARD_ERROR = Statistic(
    "standard error",
    r"s\.?e\.?m?|st(?:an)?d(?:ard)?\.? ?err(?:or)?|خطای معیار",
    [_compute_standard_error],
)
STATISTICS = (
    SUM,
    MEAN,
    STANDARD_DEVIATION,
    STANDARD_ERROR,
    Statistic("variance", "var|variance|واریانس", [partial(np.nanvar, ddof=1), np.nanvar]),
    Statistic("median", "median|50 ?%|q2|มัธยฐาน|میانه", [np.nanmedian]),
    Statistic("minimum", "min|minimum|ต่ำสุด|ค่าต่ำสุด|کمینه", [np.nanmin]),
    Statistic("maximum", "max|maximum|สูงสุด|ค่าสูงสุด|بیشینه", [np.nanmax]),
    Statistic("first quartile", "q1|25 ?%|(?:1st|first|lower) quartile", _define_quartile(0.25)),
    Statistic("third quartile", "q3|75 ?%|(?:3rd|third|upper) quartile", _define_quartile(0.75)),
    Statistic("range", "range", [_compute_range]),
    # These count only directly below other statistics.
    Statistic("other", "iqr|cv|rsd|ci|mode|skew(?:ness)?|kurtosis", []),
    Statistic("count", "count|^n$|จำนวน|تعداد", [_compute_count]),
)
_LABEL_PATTERN = re.compile(
    rf"(?<!\w)(?:{'|'.join(f'({each.labels})' for each in STATISTICS)})(?!\w)"
)
_MAX_LABEL_LENGTH = 60
_MIN_UNCHECKED_COUNT = 8


def find_named_statistics(label: str) -> list[Statistic]:
    """The statistics whose labels occur in `label` as words."""
    if len(label) > _MAX_LABEL_LENGTH:
        return []
    matches = _LABEL_PATTERN.finditer(label.lower())
    named = [STATISTICS[match.lastindex - 1] for match in matches if match.lastindex]
    # A row labeled Total or Overall often holds means.
    return [*named, MEAN] if SUM in named else named


def is_bare_label(label: str) -> bool:
    return _LABEL_PATTERN.fullmatch(label.lower().rstrip(" .:")) is not None


class Comparison:
    """A row of numbers beside the rows that it may summarize, in the columns that both fill."""

    def __init__(self, row: Floats, others: Floats) -> None:
        # A group's key, such as its year, is repeated in its summary row and is no evidence.
        is_key = ((others == row) | np.isnan(others)).all(axis=0) & (len(others) > 1)
        is_usable = np.isfinite(row) & np.isfinite(others).any(axis=0) & ~is_key
        self.row, self.others = row[is_usable], others[:, is_usable]

    def holds(self, statistic: Statistic) -> bool:
        """The test for a row whose label or position already suggests `statistic`."""
        if not (self.row.size and statistic.functions):
            return False
        if len(self.others) == 1:
            return statistic in (SUM, MEAN) and bool((self.row == self.others[0]).all())
        if statistic is SUM:
            # A rate or a price cannot be summed, so one column is enough.
            return bool(self.match_sums().any())
        # The displayed values may have been rounded after the statistic was computed.
        tolerances = 0.03 * self._spreads if statistic is MEAN else 0.005 * np.abs(self.row)
        return bool(self._match(statistic, np.maximum(self._rounding, tolerances)).mean() > 0.5)

    def match_sums(self) -> Mask:
        tolerances = np.maximum(self._rounding, 1e-3 * np.abs(self.row))
        return self._match(SUM, tolerances) & (self.row != 0)

    def is_beyond_range(self, factor: float) -> Mask:
        return np.abs(self.row) > factor * np.nanmax(np.abs(self.others), axis=0, initial=0)

    def is_total(self) -> bool:
        """The test for an unlabeled row. One matching column could be a coincidence."""
        is_sum = self.match_sums()
        # In a series that doubles, the last value is about the sum of the others.
        factor = 2 if is_sum.sum() < 3 else 1
        # The top point of a short calibration may be the sum in x, and then is in y too.
        if len(self.others) < _MIN_UNCHECKED_COUNT and self._are_proportional(is_sum):
            factor = 3
        if not (is_sum & self.is_beyond_range(factor)).any():
            return False
        weights = np.nan_to_num(self.others[:, is_sum.argmax()])
        with np.errstate(all="ignore"):
            weighted_means = weights @ np.nan_to_num(self.others) / weights.sum()
        is_mean = self._match(MEAN, self._rounding)
        is_mean |= np.abs(self.row - weighted_means) <= self._rounding
        return bool(is_sum.sum() > 1 or (is_mean & (self._rounding < 0.01 * self._spreads)).any())

    def estimate_coincidence(self, statistic: Statistic) -> float:
        """The probability that an observation equals `statistic` this closely in every column."""
        if self.row.size < 2 or not self._match(statistic, self._rounding).all():
            return 1
        complete = self.others[np.isfinite(self.others).all(axis=1)]
        if len(complete) <= self.row.size:
            return 1
        centered = complete - complete.mean(axis=0)
        # Each column's spread given those before it, since correlated columns match together.
        spreads = np.abs(np.diag(np.linalg.qr(centered, mode="r"))) / np.sqrt(len(complete))
        # A value such as 33.0 may have been rounded to the column's own digits.
        finer = np.fmin(self._rounding, [find_rounding_unit(item) / 2 for item in complete.T])
        tolerances = np.where(self._match(statistic, finer), finer, self._rounding)
        with np.errstate(all="ignore"):
            probabilities = np.fmin(1, 2 * tolerances / (np.sqrt(2 * np.pi) * spreads))
        # The center point of a designed experiment is the mean by construction.
        ordered = np.sort(centered, axis=0)
        is_symmetric = np.abs(ordered + ordered[::-1]).max(axis=0) <= 1e-9 * self._spreads
        return float(np.where(is_symmetric & (statistic is MEAN), 1, probabilities).prod())

    def _are_proportional(self, is_selected: Mask) -> bool:
        with np.errstate(all="ignore"):
            ratios = self.others[:, is_selected] / self.row[is_selected]
        return bool(is_selected.any() and np.ptp(ratios, axis=1).max() < 0.02)

    @cached_property
    def _spreads(self) -> Floats:
        return self._compute(np.nanstd)

    @cached_property
    def _rounding(self) -> Floats:
        """The largest error that the rounding of each of the row's values explains."""
        units = np.array([find_rounding_unit(value) for value in self.row[:, None]])
        return np.asarray(np.minimum(units, self._spreads) / 2 + 1e-12 * np.abs(self.row))

    def _match(self, statistic: Statistic, tolerances: Floats) -> Mask:
        matches = (np.abs(self.row - self._compute(f)) <= tolerances for f in statistic.functions)
        return max(matches, key=np.count_nonzero)

    def _compute(self, function: Callable[..., Any]) -> Floats:
        # A column with one value, or with huge ones, gives NaN, which matches nothing.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            return np.asarray(function(self.others, axis=0))
