"""The table of Newton's steps, and the checks."""

from dataclasses import replace

from sheetfit.book import Book, Panel
from sheetfit.book.styles import HEADER, LABEL, NUMBER, NUMBER_HEADER
from sheetfit.formula import IF, Cells, IndexSequence, Operand, VStack

from . import tabs
from .charts import build_loss_chart
from .model import LogisticModel
from .newton import ACCEPTED, CONVERGED, DIVERGED, HALVED

_STATUS_DESCRIPTIONS = {
    ACCEPTED: "Lowest so far: take the next step.",
    HALVED: "The loss rose: try half of that step.",
    CONVERGED: "Converged: this last move is taken.",
    DIVERGED: "The weights run away.",
}


def add_steps_sheet(book: Book, model: LogisticModel) -> None:
    fit, steps = model.fit, model.fit.newton.steps
    sheet = book.add_sheet(tabs.STEPS, [16, 78, 110, 110, 270, 24, 340, 100, 100, 70])
    top = model.status_header.add_to_sheet(sheet, "How the fit is found", [1, 8])
    left, right = Panel(sheet, top, 1, [2, 1, 1]), Panel(sheet, top, 6, [1, 1, 1, 1])
    left.add_heading(
        "Newton's steps, from zero",
        "They stop once no weight would move by more than the tolerance, relative to 1 + its size.",
    )
    left.add_row(
        "Tolerance", (fit.tolerance, NUMBER.replace_number_format("0.0E+00")), (" ", LABEL)
    )
    left.spans = [1, 1, 1, 1]
    left.add_row(
        ("Step", HEADER),
        ("Mean loss", NUMBER_HEADER),
        ("Next move", NUMBER_HEADER),
        ("What happened", replace(HEADER, indent=1)),
    )
    losses = VStack(
        [IF(step.runs == 1, step.point.loss / model.rows.train_row_count, "") for step in steps],
        "step_losses",
    )
    description: Operand = ""
    for status, message in _STATUS_DESCRIPTIONS.items():
        description = IF(fit.newton.statuses == status, message, description)
    label_style = replace(LABEL, rule_below=None, wrap=False, indent=1)
    number_style = replace(NUMBER, rule_below=None)
    left.add_row(
        (Cells(IF(losses == "", "", IndexSequence(len(steps)))), replace(label_style, indent=0)),
        (losses, number_style.replace_number_format("0.00000000")),
        (VStack([step.change for step in steps]), number_style.replace_number_format("0.0E+00")),
        (Cells(description), label_style),
    )
    right.add_heading("The loss", "The lowest so far, after each step.")
    right.add_chart(build_loss_chart(fit, losses, model.chart_data), last_row=right.row + 11)
    model.checks.add_table(right, "Do the rows and the results agree?")
