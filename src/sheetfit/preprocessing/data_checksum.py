"""Detects a change of Data since the build."""

import numpy as np

from sheetfit.core.intermediates import ErrorRule
from sheetfit.formula import (
    ABS,
    IF,
    IFERROR,
    MAX,
    MMULT,
    OR,
    SIN,
    SUM,
    SUMPRODUCT,
    CachedExpr,
    Expr,
    VStack,
)

from .design_matrix import DesignMatrix, is_main_effect


def build_data_change_rule(features: DesignMatrix, message: str) -> ErrorRule:
    """Everything here is a sum over the rows, so their order does not matter."""
    guard, rows, scored = features.guard, features.rows, features.columns.parts[0]
    guard.intermediates.add_section("Is Data as it was at build?")

    def measure_change(label: str, now: Expr) -> Expr:
        now = CachedExpr(now)
        return ABS(
            now - guard.intermediates.add(f"{label}, at build", now.evaluate().numbers.item())
        )

    shifts = []
    for variable in rows.variables:
        size = np.abs(scored.values.addends * variable.values.values.addends).sum() or 1
        total = SUMPRODUCT(scored, variable.values)
        shifts.append(measure_change(f"Sum of {variable.key}", total) / float(f"{size:.1g}"))
    counts = [
        measure_change("Training rows", rows.train_row_count) > 0,
        measure_change("Test rows", rows.test_row_count) > 0,
    ]
    fingerprint, noise = _compute_checksum(features)
    mixed = guard.add_intermediate(
        "Its change", IFERROR(measure_change("Fingerprint", fingerprint), 1)
    )
    sizes = VStack(
        [
            guard.add_intermediate(f"Relative change of {v.key}", shift)
            for v, shift in zip(rows.variables, shifts, strict=True)
        ]
    )
    changed = OR(MAX(sizes) > 1e-12, mixed > noise, *counts)
    return (
        "Problem so far: Data has changed",
        guard.add_intermediate("Data has changed", changed, "data_has_changed"),
        message,
    )


def _compute_checksum(features: DesignMatrix) -> tuple[Expr, float]:
    """A checksum that changes if values move between rows, and its rounding error bound.

    Each row's values, split and fold are mixed into one number, and the sine of that is summed.
    """
    add, terms, y = (
        features.guard.intermediates.add,
        features.columns,
        features.rows.variables[-1].values,
    )
    in_use = features.scored.evaluate().numbers[:, 0] == 1
    built = np.c_[terms.values.addends, y.values.addends][in_use]
    varies = np.ptp(built, axis=0) > 1e-9 * np.abs(built).max(axis=0)
    # Scaled live, a constant term holds only rounding errors, which must not be magnified.
    varies[:-1] &= bool(features.frozen_scale) | (np.ptp(built[:, :-1], axis=0) > 1e-9)
    spreads = np.where(varies, built.std(axis=0), np.maximum(1, np.abs(built).max(axis=0)))
    # Powers and products are functions of the main effects.
    counted = [len(term) == 0 or is_main_effect(term) for term in features.terms]
    shares = np.random.default_rng(0).uniform(1, 2, len(spreads)) * [*counted, True] / spreads
    shares[0] -= np.mean(built @ shares)
    of_terms = VStack([add("Share of a term in the mix", share) for share in shares[:-1].tolist()])
    mix = MMULT(IF(terms == "", 0, terms), of_terms) + add("… and of y", float(shares[-1])) * y
    if (folds := features.rows.folds) is not None:
        mix += features.train_mask * folds / 8
    offsets = [scale.offset.evaluate().numbers.item() for scale in features.scales.values()]
    size = np.sum(np.abs(built) @ np.abs(shares)) + len(built) * sum(offsets)
    # Summation order varies by application, so the error of a mean grows with the row count.
    noise = 1e-9 + 1e-14 * np.sqrt(len(built)) * size
    return SUM(IF(features.scored, SIN(mix + features.train_mask), 0)), float(f"{noise:.1g}")
