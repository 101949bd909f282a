"""The Rounds sheet: the active-set iterations of a penalized fit."""

from collections.abc import Sequence

from sheetfit.book import Book
from sheetfit.formula import Cells, VStack
from sheetfit.layout.matrix_sheet import MatrixSheet
from sheetfit.solvers.active_set import TOLERANCE, ActiveSetSolution, ElasticNetProblem, KktCheck

from . import tabs


def add_rounds_sheet(
    book: Book,
    terms: Sequence[str],
    problem: ElasticNetProblem,
    solver: ActiveSetSolution,
    result: KktCheck,
    varies: Cells,
) -> None:
    message = (
        "Each round solves exactly for the weights that have a sign. Once they are optimal, "
        "the later rounds stay blank."
    )
    sheet = MatrixSheet(book, tabs.ROUNDS, message, terms)
    checks = [solver.first, *(iteration.check for iteration in solver.rounds)]
    names = [f"Round {index}" for index in range(len(checks))]
    sheet.add_columns(
        "Is the result optimal?",
        "A weight's pull must equal the L1 strength, or be less if the weight is 0. No gap "
        f"may be over {TOLERANCE:g}.",
        {"Pull": result.negative_gradient, "Gap": result.gaps, "Fails": result.fails},
    )
    progress = {
        "Goes on": VStack([check.fails for check in checks]),
        "Share moved": VStack([iteration.step_size for iteration in solver.rounds]),
    }
    sheet.add_table("The rounds", "A move stops where a weight reaches 0.", names, progress)
    sheet.add_matrix(
        "The curvature",
        "The centred moments, plus the L2 strength down the diagonal.",
        problem.hessian,
    )
    sheet.add_matrix("A diagonal of ones", "For the weights that stay 0.", problem.identity)
    sheet.add_matrix(
        "The curvature, damped",
        "A touch more on the diagonal, for redundant terms.",
        problem.damped,
    )
    initial_columns = {
        "Varies": varies,
        "With y": problem.targets,
        "Size": problem.sizes,
        "Weight": solver.start,
        "Pull": checks[0].negative_gradient,
        "Gap": checks[0].gaps,
    }
    sheet.add_columns("The start", "All weights are 0.", initial_columns)
    # Reach and Weight are not adjacent, or LibreOffice could report a circular reference.
    for name, iteration in zip(names[1:], solver.rounds, strict=True):
        columns = {
            "Sign": iteration.signs,
            "Net pull": iteration.penalized_negative_gradient,
            "Reach": iteration.max_step_sizes,
            "Move": iteration.move,
            "Weight": iteration.weights,
            "Pull": iteration.check.negative_gradient,
            "Gap": iteration.check.gaps,
        }
        sheet.add_columns(
            name, "Reach is the share of the move that would bring a weight to 0.", columns
        )
