"""Predictions for new cases, and one of them traced layer by layer."""

from dataclasses import replace

from sheetfit.book import Book, Inputs, NumericConstraint, Panel
from sheetfit.book.conditional_formats import ColorScaleRule
from sheetfit.book.styles import (
    ACCENT_SOFT,
    ACCENT_TINT,
    DESCRIPTION_STYLE,
    LABEL,
    MUTED,
    NUMBER,
    WHITE,
)
from sheetfit.formula import (
    EXP,
    IF,
    IFERROR,
    INDEX,
    ISNUMBER,
    TANH,
    Cells,
    IndexSequence,
    RelativeRowNumber,
    build_dot_product,
    compute_maximum,
    map_rows,
)
from sheetfit.inference.smearing import USAGE, build_result_columns, compute_smearing_factor
from sheetfit.layout.status_header import StatusHeader
from sheetfit.preprocessing.design_matrix import DesignMatrix
from sheetfit.preprocessing.prediction_inputs import PredictionInputs
from sheetfit.preprocessing.scalers import StandardScaler
from sheetfit.training.network import Trained

from . import tabs
from .measures import predict_at_build
from .weights import Weights


class NetworkPredictions:
    def __init__(
        self,
        features: DesignMatrix,
        y: StandardScaler,
        weights: Weights,
        trained: Trained,
        inputs: Inputs,
    ) -> None:
        self._features, self._y, self._weights = features, y, weights
        self._cases = cases = PredictionInputs(features, None, weights.guard, inputs)
        # Rows of Predict may be deleted or inserted, so cross-sheet references use positions.
        case, term = (
            IndexSequence(cases.terms.values.shape[0]),
            IndexSequence(len(features.terms) - 1, is_horizontal=True) + 1,
        )
        self.inputs = Cells(IFERROR(1 * INDEX(cases.terms, case, term), 0))
        self.layers = weights.build_forward_pass(self.inputs)
        output = y.unscale_value(INDEX(self.layers[-1], RelativeRowNumber(cases.terms)))
        value = IFERROR(EXP(output) if y.is_logged else output, "")
        self.values = Cells(IF(cases.is_complete, value, ""), "predictions")
        self._smearing_factor = None
        if y.is_logged:
            residuals = y.values - predict_at_build(features, y, trained)
            self._smearing_factor = weights.guard.intermediates.add(
                "Smearing factor, computed at build",
                compute_smearing_factor(features.rows, residuals).evaluate().to_scalar() or "",
                "smearing_factor",
            )
        self._flags = cases.build_flags(ISNUMBER(self.values))
        case_constraint = NumericConstraint(1, self.values.values.shape[0], is_integer=True)
        self._traced_case = inputs.add("traced_case", "The case on Trace", 1, case_constraint)
        has_case = IF(
            self._traced_case.is_valid(), ISNUMBER(INDEX(self.values, self._traced_case)), False
        )
        guard = weights.guard.add_condition("There is a case to trace", has_case, "trace_exists")
        term = IndexSequence(len(features.terms) - 1) + 1
        self._inputs = activations = guard.mask_value(INDEX(cases.terms, self._traced_case, term))
        self._trace: list[tuple[Cells, Cells]] = []
        for layer in weights.layers:
            preactivations = guard.mask_value(
                layer.biases + build_dot_product(map_rows(layer.weights), activations)
            )
            activations = guard.mask_value(
                TANH(preactivations)
                if weights.activation == "tanh"
                else compute_maximum(0, preactivations)
            )
            self._trace.append((preactivations, activations))
        self._traced_prediction = guard.mask_value(
            y.invert_log(y.unscale_value(preactivations)), "traced_prediction"
        )

    def add_sheets(self, book: Book, status_header: StatusHeader) -> None:
        name = self._y.extent.variable.short_name
        result_columns = build_result_columns(name, self.values, self._smearing_factor)
        message = "A network is a poor guide outside the range of its data."
        if self._y.is_logged:
            message += f" {USAGE}, whose smearing correction is computed at build."
        self._cases.add_sheet(book, status_header, message, result_columns, self._flags, [])
        *hidden_layers, (output, _) = self._trace
        widths = [16, 78, 132, 100, *[16, 48, 96, 96] * len(hidden_layers)]
        sheet = book.add_sheet(tabs.TRACE, [*widths, max(10, 1230 - sum(widths))])
        sheet.pages = 0
        top = status_header.add_to_sheet(
            sheet, "One case, layer by layer", [1, min(len(widths) - 1, 15)]
        )
        sheet.frozen_rows = top + 4
        panel = Panel(sheet, top, 1, [2, 1])
        panel.add_heading("The case", "Type which row of Predict to follow.")
        panel.add_row("Case", self._traced_case)
        panel.add_row("The output layer's sum", output)
        panel.add_row(
            ("In original units", LABEL.add_emphasis()),
            (self._traced_prediction, NUMBER.add_emphasis()),
        )
        panel.add_spacer()
        panel.add_header_row("Input", "Scaled")
        panel.add_row(Cells.from_column(self._features.names[1:]), self._inputs)
        activation_description = (
            "tanh of the sum" if self._weights.activation == "tanh" else "the sum, or 0 if below 0"
        )
        for index, (preactivations, outputs) in enumerate(hidden_layers):
            panel = Panel(sheet, top, 5 + 4 * index, [1, 1, 1])
            panel.add_heading(self._weights.layers[index].name, "Sum: bias + weights × inputs.")
            panel.add_text(f"Output: {activation_description}.", DESCRIPTION_STYLE)
            panel.add_header_row("Unit", "Sum", "Output")
            units = Cells.from_column(range(1, preactivations.values.shape[0] + 1))
            *_, area = panel.add_row(
                (units, replace(LABEL, color=MUTED)),
                (preactivations, NUMBER.to_ratio_style(4)),
                (outputs, NUMBER.to_ratio_style(4)),
            )
            sheet.rules.append(ColorScaleRule(area, WHITE, ACCENT_TINT, ACCENT_SOFT, 70))
