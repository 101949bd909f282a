"""The Scores and Boundaries sheets, which compare the training and test splits."""

from dataclasses import replace

from sheetfit.book import Book, Panel
from sheetfit.book.conditional_formats import ColorScaleRule
from sheetfit.book.styles import (
    ACCENT_SOFT,
    ACCENT_TINT,
    COUNT_STYLE,
    HEADER,
    LABEL,
    MUTED,
    NOTE,
    NUMBER,
    NUMBER_HEADER,
    WHITE,
)
from sheetfit.formula import IF, Cells, Values, VStack, concatenate_text

from . import tabs
from .boundaries import Boundaries
from .model import LogisticModel
from .report import ClassificationReport
from .summary_sheet import SHARE

_METRIC_STYLE = NUMBER.replace_number_format("0.000")
_TITLES = ("Training rows", "Test rows")
_NO_TEST_ROWS = "There are no test rows. Mark some as test on Data."


def add_scores_sheet(book: Book, model: LogisticModel) -> None:
    count = max(5, model.fit.setup.count + 1)
    panel_widths = [78, 72, *[440 // count] * count]
    sheet = book.add_sheet(tabs.SCORES, [16, *panel_widths, 24, *panel_widths])
    sheet.landscape = False
    top = model.status_header.add_to_sheet(
        sheet, "How well are the classes called?", [1, 2 * len(panel_widths)]
    )
    for split_index, report in enumerate((model.train, model.test)):
        panel = Panel(sheet, top, 1 + split_index * (len(panel_widths) + 1), [2, 1, count - 1])
        message = (
            "The model was fitted to these.",
            Cells(
                IF(model.rows.test_row_count == 0, _NO_TEST_ROWS, "The model has not seen these.")
            ),
        )
        panel.add_heading(_TITLES[split_index], message[split_index])
        _add_metrics(panel, report, model)
        panel.spans = [2, *[1] * count]
        _add_confusion_matrix(panel, report, model)
        _add_class_metrics(panel, report, model)
        panel.add_spacer(8)
        curve_description = (
            "Each class against the rest"
            if len(model.scored.rankings) > 1
            else "Each point is a threshold"
        )
        roc_caption = (
            f"{curve_description}. AUC is the area under the curve, and the diagonal is chance."
        )
        panel.add_heading(
            "ROC",
            Cells(IF(model.rows.test_row_count == 0, _NO_TEST_ROWS, roc_caption))
            if split_index
            else roc_caption,
        )
        panel.add_chart(model.rocs[split_index], last_row=panel.row + 14)


def _add_metrics(panel: Panel, report: ClassificationReport, model: LogisticModel) -> None:
    panel.add_row(
        ("Accuracy", replace(LABEL, bold=True)),
        (report.accuracy, replace(SHARE, bold=True)),
        ("the share called rightly", NOTE),
    )
    baseline_note = report.guard.mask_value(
        concatenate_text("the same for always calling ", report.commonest)
    )
    panel.add_row(
        "Baseline",
        (report.baseline, SHARE),
        (baseline_note, replace(NOTE, wrap=False, shrink=True)),
    )
    panel.add_row(
        "Log loss",
        (report.log_loss, NUMBER.to_ratio_style(4)),
        ("judges the probabilities: lower is better", NOTE),
    )
    panel.add_row(
        "AUC", (report.auc, NUMBER.to_ratio_style(4)), ("1 is perfect, and 0.5 is chance", NOTE)
    )
    if not model.classifier.is_binary:
        panel.add_row(
            "Sure calls",
            (report.threshold_coverage, SHARE),
            ("the share that reach the threshold", NOTE),
        )


def _add_confusion_matrix(panel: Panel, report: ClassificationReport, model: LogisticModel) -> None:
    sheet, names = panel.sheet, Values.from_scalars(model.fit.setup.names)
    count, left = names.shape[0], panel.column + 2
    sheet.set_min_row_height(panel.row, 32)
    panel.add_heading("Confusion matrix", "Right calls lie on the diagonal.", table_span=count + 3)
    sheet.add_cells("Actual ↓  Called →", panel.row, panel.column, HEADER, span=2)
    sheet.add_cells(Cells(names.transpose()), panel.row, left, NUMBER_HEADER)
    sheet.add_cells("All", panel.row, left + count, NUMBER_HEADER)
    top, last = panel.row + 1, panel.row + 1 + count
    sheet.add_cells(VStack([Cells(names), "All"]), top, panel.column, LABEL, span=2)
    area = sheet.add_cells(report.confusion, top, left, COUNT_STYLE)
    sheet.rules.append(ColorScaleRule(area, WHITE, ACCENT_TINT, ACCENT_SOFT, 60))
    total_style = replace(COUNT_STYLE, color=MUTED)
    sheet.add_cells(VStack([report.actual, report.total]), top, left + count, total_style)
    sheet.add_cells(report.called, last, left, total_style)
    panel.row = last + 1


def _add_class_metrics(panel: Panel, report: ClassificationReport, model: LogisticModel) -> None:
    sheet = panel.sheet
    sheet.set_min_row_height(panel.row, 32)
    areas = [] if model.classifier.is_binary else [report.areas]
    panel.add_heading(
        "By class",
        "Precision is the share of its calls that are right, and recall the share of its rows "
        "found.",
        table_span=3 + len(report.measures) + len(areas),
    )
    panel.add_header_row("Class", *report.measures, "Support", *["AUC"] * len(areas))
    panel.add_row(
        (Cells.from_column(model.fit.setup.names), LABEL),
        *((cells, _METRIC_STYLE) for cells in report.measures.values()),
        (report.support, COUNT_STYLE),
        *((cells, _METRIC_STYLE) for cells in areas),
    )
    for label, averages in (("Macro average", report.macro), ("Weighted average", report.weighted)):
        panel.add_row(
            (label, replace(LABEL, color=MUTED)),
            *((cell, _METRIC_STYLE) for cell in averages.parts),
        )
        sheet.register_group(averages)


def add_boundaries_sheet(book: Book, model: LogisticModel) -> None:
    if isinstance(model.classifier_charts, Boundaries):
        sheet = book.add_sheet(tabs.BOUNDARIES, [16, 78, 512, 24, 590])
        top = model.status_header.add_to_sheet(
            sheet, "Where one class gives way to another", [1, 3]
        )
        caption = model.classifier_charts.caption
        messages = (
            Cells(caption),
            Cells(IF(model.rows.test_row_count == 0, _NO_TEST_ROWS, caption)),
        )
        for split_index, (column, span) in enumerate(((1, 2), (4, 1))):
            panel = Panel(sheet, top, column, [span])
            panel.add_heading(_TITLES[split_index], messages[split_index])
            panel.add_chart(model.charts[split_index], last_row=panel.row + 18)
