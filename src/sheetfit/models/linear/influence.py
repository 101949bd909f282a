"""Influence measures per row: leverage, studentized residual and Cook's distance."""

from sheetfit.formula import (
    AND,
    FIXED,
    IF,
    INDEX,
    ISNUMBER,
    LARGE,
    MATCH,
    MAX,
    SQRT,
    Cells,
    Expr,
    IndexSequence,
    compute_maximum,
    compute_minimum,
    concatenate_text,
)
from sheetfit.inference.influential_rows import (
    InfluentialRow,
    describe_influential_row,
    find_largest_residual,
    find_outlying_feature_value,
    select_first_influential_row,
)

from .inference import FitStatistics

_LISTED_ROW_COUNT = 8
# Above this leverage a row alone determines a coefficient, and its residual is always 0.
_MAX_LEVERAGE = 1 - 1e-8


class Influence:
    def __init__(self, statistics: FitStatistics) -> None:
        self.statistics = statistics
        fit, guard, variance_guard = statistics.fit, statistics.fit.guard, statistics.variance_guard
        guard.intermediates.add_section("Does one row dominate?")
        leverage = IF(ISNUMBER(fit.first_residuals), fit.compute_leverage(fit.features.columns), "")
        self.leverage = h = Cells(leverage, "leverages")
        scaled = fit.residuals / statistics.residual_error / SQRT(1 - h)
        # Text compares greater than any number.
        self.studentized = r = Cells(
            IF(AND(variance_guard.is_valid, h < _MAX_LEVERAGE), scaled, ""),
            "standardized_residuals",
        )
        distance = r**2 * h / (1 - h) / compute_maximum(1, fit.rank)
        self.cooks = Cells(IF(ISNUMBER(r), distance, ""), "cooks_distances")
        # The row's number breaks ties, in the same way in every application.
        sort_key = IF(ISNUMBER(r), self.cooks + 1e-9, IF(variance_guard.is_valid, 1e9, h + 1e-9))
        self.order = Cells(IF(ISNUMBER(h), sort_key * (1 - fit.rows.numbers * 1e-10), ""))
        self.highest = guard.add_intermediate("Highest leverage", MAX(h), "highest_leverage")

        self._dominant = dominant = self._find_dominant()
        reported_position = guard.add_intermediate(
            "Position of the row that dominates", dominant.position
        )
        rank = IndexSequence(_LISTED_ROW_COUNT)
        positions = MATCH(LARGE(self.order, rank), self.order)
        # The row reported in the warning is listed last, unless it already ranks higher.
        cutoff = LARGE(self.order, compute_minimum(_LISTED_ROW_COUNT, fit.rows.train_row_count))
        is_unlisted = guard.add_intermediate(
            "It is not among the most influential",
            IF(reported_position == "", False, INDEX(self.order, reported_position) < cutoff),
        )
        positions = IF(AND(is_unlisted, rank == _LISTED_ROW_COUNT), reported_position, positions)
        self.positions = guard.mask_value(IF(rank <= fit.rows.train_row_count, positions, ""))

    def _find_dominant(self) -> InfluentialRow:
        statistics, fit = self.statistics, self.statistics.fit
        rows, guard = fit.rows, statistics.variance_guard
        limit = guard.add_intermediate(
            "Leverage that dominates", compute_maximum(0.9, 3 * fit.rank / rows.train_row_count)
        )
        leverage_guard = guard.add_condition(
            "One row is that far out", self.highest > limit, "row_is_far"
        )
        position = leverage_guard.add_intermediate(
            "Its position", MATCH(LARGE(self.leverage, 1), self.leverage)
        )
        reason = "its features are so unlike the rest that it nearly sets a coefficient alone."
        by_leverage = describe_influential_row(
            leverage_guard, "By its features", rows, position, reason
        )

        max_distance = guard.add_intermediate("Largest Cook's distance", MAX(self.cooks))
        limit = guard.add_intermediate(
            "Distance that dominates", compute_maximum(1, 8 / statistics.residual_df)
        )
        cooks_guard = guard.add_condition(
            "One row pulls that hard", max_distance > limit, "fit_is_pulled"
        )
        position = cooks_guard.add_intermediate("Its position", MATCH(max_distance, self.cooks))
        cooks_reason = concatenate_text(
            "its Cook's distance is ", FIXED(max_distance, 1), ", and over 1 is large."
        )
        by_cooks_distance = describe_influential_row(
            cooks_guard, "By its pull", rows, position, cooks_reason
        )

        by_residual = find_largest_residual(rows, guard, fit.residuals, statistics.residual_ss)
        return select_first_influential_row(
            guard,
            [
                find_outlying_feature_value(fit.features, guard),
                by_leverage,
                by_cooks_distance,
                by_residual,
            ],
        )

    def build_warning(self, says_if_perfect: bool) -> Cells:
        statistics, fit = self.statistics, self.statistics.fit
        message: Expr = self._dominant.message
        # Typical of a target that was computed from the features and then rounded.
        is_nearly_perfect = statistics.residual_error < 1e-6 * fit.y.unit
        nearly_perfect_message = (
            "The fit is all but perfect. Is the target computed from the features?"
        )
        message = (
            IF(is_nearly_perfect, nearly_perfect_message, message) if says_if_perfect else message
        )
        perfect_fit_message = IF(
            statistics.residual_df_guard.is_valid,
            "The fit is perfect, so there are no t or p-values. Is the target computed from the "
            "features?",
            "There are as many terms as training rows, so the fit is perfect and says nothing of "
            "its errors. Add rows, or use fewer terms.",
        )
        return fit.guard.add_intermediate(
            "Warning",
            IF(
                statistics.variance_guard.is_valid,
                message,
                perfect_fit_message if says_if_perfect else "",
            ),
        )
