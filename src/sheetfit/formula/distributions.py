"""The t, F and normal distributions. Importing SciPy would double the time of a small build."""

import math


def compute_two_sided_p_value(t: float, degrees_of_freedom: float) -> float:
    """The probability P(|T| >= t); NaN for a negative `t`."""
    return compute_f_survival(t * t, 1, degrees_of_freedom) if t >= 0 else math.nan


def compute_f_survival(f: float, numerator_df: float, denominator_df: float) -> float:
    """The probability P(F >= f): the incomplete beta function I_x(a, b)."""
    if f < 0 or min(numerator_df, denominator_df) < 1:
        return math.nan
    a, b = int(denominator_df) / 2, int(numerator_df) / 2
    ratio = f * b / a
    if ratio == 0:
        return 1.0
    x, complement = 1 / (1 + ratio), ratio / (1 + ratio)
    prefactor = math.exp(b * math.log(complement) - a * math.log1p(ratio) - _compute_log_beta(a, b))
    if x < (a + 1) / (a + b + 2):
        return prefactor * _evaluate_beta_fraction(a, b, x) / a
    return 1 - prefactor * _evaluate_beta_fraction(b, a, complement) / b


def compute_normal_quantile(p: float) -> float:
    from statistics import NormalDist

    return NormalDist().inv_cdf(p) if 0 < p < 1 else math.nan


def compute_critical_t(p: float, degrees_of_freedom: float) -> float:
    """The t whose two-sided p-value is `p`, by bisection."""
    if not 0 < p < 1 or degrees_of_freedom < 1:
        return math.nan
    low, high = 0.0, 1.0
    while compute_two_sided_p_value(high, degrees_of_freedom) > p:
        low, high = high, 2 * high
    while low < (middle := (low + high) / 2) < high:
        low, high = (
            (middle, high)
            if compute_two_sided_p_value(middle, degrees_of_freedom) > p
            else (low, middle)
        )
    return middle


def _compute_log_beta(a: float, b: float) -> float:
    """For a large `a` two of the lgammas would cancel, so Stirling's series is used."""
    if a < 100:
        return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)

    def compute_stirling_correction(z: float) -> float:
        return 1 / (12 * z) - 1 / (360 * z**3) + 1 / (1260 * z**5)

    log_gamma_ratio = (
        (a - 0.5) * math.log1p(b / a)
        + b * math.log(a + b)
        - b
        + compute_stirling_correction(a + b)
        - compute_stirling_correction(a)
    )
    return math.lgamma(b) - log_gamma_ratio


def _evaluate_beta_fraction(a: float, b: float, x: float) -> float:
    """The incomplete beta function's continued fraction (DLMF 8.17.22), by Lentz's method."""
    value, numerator_ratio, denominator_ratio = 1.0, 1.0, 0.0
    for index in range(1, 10_000):
        m = index // 2
        numerator = -(a + m) * (a + b + m) if index % 2 else m * (b - m)
        term = numerator * x / ((a + index - 1) * (a + index))
        numerator_ratio = 1 + term / numerator_ratio
        denominator_ratio = 1 / (1 + term * denominator_ratio)
        value *= numerator_ratio * denominator_ratio
        if index % 2 and abs(numerator_ratio * denominator_ratio - 1) < 1e-15:
            break
    return 1 / value
