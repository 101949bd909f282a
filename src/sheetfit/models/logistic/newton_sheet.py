"""The Newton sheet: the intermediate values of each iteration."""

from sheetfit.book import Book
from sheetfit.formula import Cells, VStack
from sheetfit.layout.matrix_sheet import MatrixSheet

from . import tabs
from .likelihood import MultinomialObjective
from .model import LogisticModel


def _list_parameter_names(model: LogisticModel) -> list[str]:
    setup, terms = model.fit.setup, model.fit.features.names
    return (
        terms
        if setup.count == 2
        else [f"{name}: {term}" for name in setup.names[1:] for term in terms]
    )


def add_newton_sheet(book: Book, model: LogisticModel) -> None:
    fit, setup, inference = model.fit, model.fit.setup, model.inference
    regularizer, start, steps = fit.system, fit.newton.start, fit.newton.steps
    message = (
        "Each step in full. Once the fit is found, the later ones stay blank and cost nothing."
    )
    sheet = MatrixSheet(book, tabs.NEWTON, message, _list_parameter_names(model))
    class_names = [setup.names[level - 1] for level in setup.observed.order]
    step_labels = [f"Step {index}" for index in range(len(steps) + 1)]
    sheet.add_table(
        "The steps",
        "A step runs until one converges. Its weights are kept if their loss is no higher.",
        step_labels,
        {
            "Runs": VStack([step.runs for step in steps]),
            "Loss tried": VStack([step.loss for step in steps]),
            "Kept": VStack([step.is_better for step in steps]),
            "Lowest loss": VStack([start.loss, *(step.point.loss for step in steps)]),
            "Verdict": VStack([start.status, fit.newton.statuses]),
        },
    )
    sheet.add_columns(
        "The start",
        "All weights are 0.",
        {"Fitted": regularizer.free, "Weight": start.weights, "Move": start.move},
    )
    sheet.add_matrix("Pairs that are fitted", "0 where a term is off or dropped.", regularizer.mask)
    sheet.add_matrix(
        "The penalty's shape", "That of Solve, for each pair of classes.", regularizer.shape
    )
    sheet.add_matrix(
        "What is added to the curvature",
        "That over C, and a 1 for each weight that stays 0.",
        regularizer.added,
    )

    def add_losses(name: str, likelihood: MultinomialObjective, losses: Cells) -> None:
        if likelihood.table is not None:
            table = dict(zip(class_names, likelihood.table.parts, strict=True))
            sheet.add_table(
                f"{name}: weights by class", "Against the first.", fit.features.names, table
            )
            sheet.register_group(likelihood.table)
        sheet.add_table(
            f"{name}: log loss",
            "Summed over the training rows of each class.",
            class_names,
            {"Loss": losses},
        )

    for name, step in zip(step_labels[1:], steps, strict=True):
        sheet.add_columns(
            name,
            "The pull is the sum of term × (actual − probability). The move is the inverse "
            "curvature times the net pull.",
            {
                "Tried": step.trial,
                "Pull": step.negative_gradient,
                "Net of penalty": step.net,
                "Kept": step.point.weights,
                "Move": step.point.move,
            },
        )
        add_losses(name, step.likelihood, step.losses)
        sheet.add_matrix(
            f"{name}: curvature",
            "The sum of term × term × the spread of the probabilities.",
            step.hessian,
        )
    sheet.add_columns(
        "The fit", "The last weights that were kept, plus their move.", {"Weight": fit.unknowns}
    )
    add_losses("The fit", fit.likelihood, fit.losses)
    for title, block in (
        ("The fit: curvature", inference.hessian),
        ("… for the weights that are fitted", inference.system),
        ("… its inverse", inference.inverse),
        ("… their covariance", inference.covariance),
    ):
        sheet.add_matrix(title, "Only without a penalty.", block)
    sheet.add_matrix(
        "To original units",
        "Each row turns the weights into a coefficient.",
        inference.table.change,
    )
    sheet.add_columns(
        "The coefficients' variances",
        "Those rows, through the covariance.",
        {"Variance": inference.table.variances},
    )
    if tests := inference.centered:
        names = [f"{name}: {term}" for name in setup.names for term in fit.features.names]
        sheet.add_grid(
            "To coefficients that sum to zero",
            "The same, for the sheet Classes.",
            names,
            _list_parameter_names(model),
            tests.change,
        )
        columns = {
            "Estimate": tests.estimates,
            "Variance": tests.variances,
            "Std. error": tests.standard_errors,
            "z": tests.z,
            "p-value": tests.p,
        }
        sheet.add_table("Their tests", "Only without a penalty.", names, columns)
