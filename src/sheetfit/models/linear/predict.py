"""Predictions for new feature values."""

from sheetfit.book import Book, Inputs
from sheetfit.book.styles import NUMBER
from sheetfit.formula import AND, EXP, FIXED, IF, IFERROR, ISNUMBER, Cells, Expr, concatenate_text
from sheetfit.inference.smearing import USAGE, build_result_columns, compute_smearing_factor
from sheetfit.layout.status_header import StatusHeader
from sheetfit.preprocessing.prediction_defaults import IN_RANGE_FLAG
from sheetfit.preprocessing.prediction_inputs import PredictionInputs

from .estimate import LinearFit
from .influence import Influence


class LinearPredictions:
    def __init__(self, fit: LinearFit, influence: Influence, inputs: Inputs) -> None:
        self._statistics = statistics = influence.statistics
        self._cases = prediction_inputs = PredictionInputs(
            fit.features, statistics.fit.switches, fit.guard, inputs
        )
        self._is_penalized = fit is not statistics.fit

        def mask_result(is_valid: Expr, value: Expr, name: str | None = None) -> Cells:
            """Blank where `is_valid` is false or an extreme input overflows."""
            return Cells(IF(is_valid, IFERROR(value, ""), ""), name)

        def invert_log(value: Expr) -> Expr:
            return EXP(value) if fit.y.is_logged else value

        self._fitted = fitted = mask_result(
            prediction_inputs.is_complete, fit.predict(prediction_inputs.terms)
        )
        self._leverage = leverage = mask_result(
            prediction_inputs.is_complete, statistics.fit.compute_leverage(prediction_inputs.terms)
        )
        self.values = mask_result(ISNUMBER(fitted), invert_log(fitted), "predictions")
        self._smearing_factor = None
        if fit.y.is_logged:
            self._smearing_factor = fit.guard.add_intermediate(
                "Smearing factor: the mean of exp(residual)",
                compute_smearing_factor(fit.rows, fit.residuals),
                "smearing_factor",
            )
        has_interval = AND(
            not self._is_penalized and statistics.interval_guard.is_valid, ISNUMBER(self.values)
        )
        margin = statistics.compute_margin(leverage)
        self.lower = mask_result(has_interval, invert_log(fitted - margin), "lower_bounds")
        self.upper = mask_result(has_interval, invert_log(fitted + margin), "upper_bounds")
        is_extrapolation = IF(
            AND(statistics.fit.guard.is_valid, ISNUMBER(leverage)),
            leverage > influence.highest * 1.000001,
            False,
        )
        leverage_flag = IF(
            is_extrapolation, "Extrapolation: an unseen mix of values", IN_RANGE_FLAG
        )
        self.flags = prediction_inputs.build_flags(ISNUMBER(self.values), leverage_flag)

    def add_sheet(self, book: Book, status_header: StatusHeader) -> None:
        statistics = self._statistics
        y = statistics.fit.y
        interval_message = concatenate_text(
            FIXED(100 * statistics.level, 1),
            "% of new rows like it should fall between the bounds.",
        )
        interval_message = IF(
            statistics.interval_guard.is_valid, interval_message, "There are no bounds for now."
        )
        if self._is_penalized:
            interval_message = concatenate_text("A penalised fit has no bounds.")
        smearing_note = f" {USAGE}, which has a smearing correction." * y.is_logged
        self._cases.add_sheet(
            book,
            status_header,
            concatenate_text(
                "A feature that is switched off may stay empty. ", interval_message, smearing_note
            ),
            [
                *build_result_columns(
                    y.extent.variable.short_name, self.values, self._smearing_factor
                ),
                ("Lower bound", self.lower, NUMBER),
                ("Upper bound", self.upper, NUMBER),
            ],
            self.flags,
            [("Fitted value", self._fitted), ("Leverage", self._leverage)],
        )
