"""The Summary sheet: the fitted model, the input cells, a chart and the coefficients."""

from dataclasses import replace

from sheetfit.book import Book, Panel
from sheetfit.book.number_formats import DATE, FOUR_DECIMALS, P_VALUE
from sheetfit.book.styles import CAPTION, HEADER, LABEL, NOTE, NUMBER, NUMBER_HEADER
from sheetfit.core.value_formatting import shorten_legend_name
from sheetfit.formula import FIXED, IF, ISNUMBER, Cells, Operand, concatenate_text
from sheetfit.preprocessing import data_sheet, prediction_inputs
from sheetfit.reports import tuning_sheet
from sheetfit.reports.summary import (
    add_contents,
    add_equation_box,
    add_row_counts,
    build_test_note,
    create_summary_sheet,
)

from . import tabs
from .curves import Curves
from .model import LogisticModel

_VALUE_STYLE = replace(NUMBER, size=10)
SHARE = NUMBER.replace_number_format("0.0%")


def add_summary_sheet(book: Book, model: LogisticModel) -> None:
    fit = model.fit
    left, right = create_summary_sheet(
        book,
        model.status_header,
        model.warnings,
        fit.features,
        fit.setup.switches,
        _list_term_labels(model),
    )
    _add_fit_summary(left, model)
    chart, title = model.rocs[0], "How well the scores sort the training rows"
    caption: Operand = "The ROC curve. Nearer the top left is better; the dashed line is chance."
    if model.classifier_charts:
        caption = Cells(model.classifier_charts.caption)
        chart = model.charts[0]
        title = (
            "The probability, over the training rows"
            if isinstance(model.classifier_charts, Curves)
            else "The training rows and the boundaries"
        )
    right.add_title(title)
    right.add_text(caption, CAPTION)
    right.add_chart(chart, last_row=left.row - 1)
    coefficient_panel = replace(left, spans=[1, 1, 1, 1, 1, 2, 1, 2, 1])
    _add_coefficients(coefficient_panel, model)
    left.row = right.row = coefficient_panel.row + 1
    _add_fit_statistics(left, model)
    _add_contents(replace(right, spans=[2, 3]), model)


def _list_term_labels(model: LogisticModel) -> list[str]:
    """With three or more classes, each term appears once per non-reference class."""
    setup = model.fit.setup
    classes = (shorten_legend_name(setup.names[level - 1]) for level in setup.observed.order[1:])
    prefixes = [""] if model.classifier.is_binary else [f"{name} · " for name in classes]
    return [prefix + name for prefix in prefixes for name in model.fit.features.names]


def _add_fit_summary(panel: Panel, model: LogisticModel) -> None:
    fit, train, test, setup = model.fit, model.train, model.test, model.fit.setup
    auc_guard = test.guard.add_condition(
        "The test rows have an AUC", ISNUMBER(test.auc), "test_auc_exists"
    )
    panel.add_heading("The fitted model", "Edit Data, a switch or a yellow cell, and it refits.")
    add_equation_box(panel, model.messages.equation, rows=6)
    baseline = concatenate_text(FIXED(100 * train.baseline, 1), "% for the commonest class")
    panel.add_row(
        "Accuracy",
        (train.guard.mask_value(train.accuracy), SHARE),
        build_test_note(
            test.guard,
            concatenate_text(FIXED(100 * test.accuracy, 1), "%"),
            IF(train.guard.is_valid, baseline, ""),
        ),
    )
    panel.add_row(
        "AUC",
        (fit.guard.mask_value(train.auc), NUMBER.replace_number_format(FOUR_DECIMALS)),
        build_test_note(auc_guard, FIXED(test.auc, 4), "1 is perfect, and 0.5 is chance"),
    )
    add_row_counts(panel, model.rows)
    panel.add_row("Penalty C", fit.c, ("empty for none; small is strong", NOTE))
    description = "a less likely call is unsure"
    if model.classifier.is_binary:
        description = f"from this up, call it {setup.names[setup.positive]}"
    panel.add_row(
        "Threshold",
        model.classifier.threshold,
        (description, replace(NOTE, wrap=False, shrink=True)),
    )
    if isinstance(model.classifier_charts, Curves) and model.classifier_charts.boundary is not None:
        (x,) = fit.features.variables
        style = NUMBER.replace_number_format(DATE) if x.column.is_date else NUMBER
        panel.add_row(
            "Boundary", (model.classifier_charts.boundary, style), ("where the call changes", NOTE)
        )
    panel.add_spacer()


def _add_coefficients(panel: Panel, model: LogisticModel) -> None:
    fit, table, messages = model.fit, model.inference.table, model.messages
    message = IF(
        ISNUMBER(fit.c),
        "A penalty shrinks them, so there are no standard errors or p-values."
        + " Emptying C gives them, unless the classes separate." * (not messages.separated),
        "A small p-value says that it is not just noise. One more unit of a term multiplies the "
        "odds by its odds ratio.",
    )
    panel.add_heading(
        "Coefficients",
        Cells(concatenate_text("In log-odds, each with the other terms held fixed. ", message)),
    )
    numeric_headers = ("Estimate", "Std. error", "z", "p-value", "Odds ratio", "Lower", "Upper")
    panel.add_row(
        ("Term", HEADER),
        *((header, NUMBER_HEADER) for header in numeric_headers),
        (messages.heading, replace(HEADER, indent=1, wrap=False, shrink=True)),
    )
    is_binary = model.classifier.is_binary
    if is_binary:
        table.standard_errors.name, table.p.name = "standard_errors", "p_values"
    *_, interpretations = panel.add_row(
        Cells.from_column(_list_term_labels(model), "terms" if is_binary else None),
        (table.estimates, replace(_VALUE_STYLE, bold=True)),
        (table.standard_errors, _VALUE_STYLE),
        (table.z, _VALUE_STYLE.to_ratio_style(2)),
        (table.p, _VALUE_STYLE.replace_number_format(P_VALUE)),
        *((ratios, _VALUE_STYLE) for ratios in table.compute_odds_ratios()),
        (messages.interpretations, replace(NOTE, color=LABEL.color)),
    )
    if messages.longest is not None:
        panel.sheet.fit_row_heights(messages.longest.values, interpretations, NOTE)


def _add_fit_statistics(panel: Panel, model: LogisticModel) -> None:
    inference = model.inference
    panel.add_heading("Measures of fit", "On the training rows.")
    panel.add_row("Deviance", inference.deviance, ("twice the summed log loss", NOTE))
    panel.add_row("Null deviance", inference.null_deviance, ("the same with no features", NOTE))
    pseudo_r_squared = (inference.pseudo_r_squared, NUMBER.replace_number_format(FOUR_DECIMALS))
    panel.add_row("Pseudo-R²", pseudo_r_squared, ("McFadden's: the share saved", NOTE))
    for label, value, note in (
        ("AIC", inference.aic, "flip a switch: lower is better"),
        ("BIC", inference.bic, "the same, but stricter"),
    ):
        panel.add_row(
            label, value, (Cells(IF(ISNUMBER(model.fit.c), "only without a penalty", note)), NOTE)
        )
    panel.add_row(
        "Confidence level",
        (inference.level, NUMBER.replace_number_format("0.0##%")),
        ("for the odds ratios' bounds", NOTE),
    )


def _add_contents(panel: Panel, model: LogisticModel) -> None:
    sheets = [
        (data_sheet.SHEET_NAME, "Edit rows, add them, or mark them test or skip."),
        (prediction_inputs.SHEET_NAME, "New cases, with their probabilities."),
        (tabs.SCORES, "Confusion matrices, precision, recall and ROC."),
        *[(tabs.BOUNDARIES, "The training and the test rows, by class.")] * (len(model.charts) > 1),
        *[(tabs.CLASSES, "The coefficients of every class, side by side.")]
        * (model.fit.setup.count > 2),
        *[(tuning_sheet.SHEET_NAME, "How the penalty was chosen.")] * bool(model.tuner),
        (tabs.STEPS, "How Newton's method gets there."),
        (tabs.ROWS, "Log-odds, probability and loss, row by row."),
    ]
    add_contents(panel, sheets)
