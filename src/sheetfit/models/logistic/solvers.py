"""Other solvers at the best C, for comparison. All use the sheet's own likelihood."""

import numpy as np

from sheetfit.book import Book
from sheetfit.book.styles import COUNT_STYLE, NUMBER
from sheetfit.formula import Cells
from sheetfit.formula.values import Floats
from sheetfit.layout.status_header import StatusHeader
from sheetfit.reports.tuning_sheet import add_tuning_sheet

from .likelihood import MultinomialObjective
from .newton import HessianRegularizer, NewtonSolution
from .tuning import LogisticGridSearch


def add_tuning_and_solvers(
    book: Book, status_header: StatusHeader, tuner: LogisticGridSearch
) -> None:
    setup, terms = tuner.setup, tuner.tuning.terms
    classes = setup.names if setup.count > 2 else [""]
    names = [
        f"{name}: {term}".removeprefix(": ")
        for term in ("Intercept", *terms.names)
        for name in classes
    ]
    panel = add_tuning_sheet(tuner.tuning, book, status_header, names[len(classes) :])
    solvers = _run_solvers(tuner)
    liblinear_note = (
        " liblinear's convention penalises the intercept too, so it lands elsewhere."
        * (setup.count == 2)
    )
    panel.add_heading(
        "Other solvers",
        "At the best C, on scaled terms. The same loss has the same lowest point, whoever "
        f"looks for it.{liblinear_note}",
        table_span=3 + 2 * len(solvers),
    )
    panel.spans = [3, *[2] * len(solvers)]
    panel.add_header_row("Solver", *solvers)
    iterations, losses, weights = zip(*solvers.values(), strict=True)
    panel.add_row("Iterations", *((count, COUNT_STYLE) for count in iterations))
    panel.add_row(
        "Final mean loss, with the penalty",
        *((loss, NUMBER.replace_number_format("0.00000000")) for loss in losses),
    )
    keys = ("newton", "newton_cg", "lbfgs", "liblinear")
    panel.add_row(
        Cells.from_column(names),
        *(
            (
                Cells.from_numbers(solver_weights.ravel(), f"solver_{key}"),
                NUMBER.replace_number_format("0.000000"),
            )
            for key, solver_weights in zip(keys, weights, strict=False)
        ),
    )


def _run_solvers(tuner: LogisticGridSearch) -> dict[str, tuple[int, float, Floats]]:
    from scipy.optimize import minimize

    (x, y), is_valid = tuner.tuning.terms.train, tuner.setup.guard.is_valid
    training_data, regularizer = (
        tuner.build_training_data(x, y),
        tuner.build_regularizer(x.shape[1], tuner.tuning.best),
    )
    penalty_matrix = regularizer.added.values.numbers

    def compute_loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        objective = MultinomialObjective(training_data, Cells.from_numbers(parameters))
        total = (
            objective.compute_losses(is_valid).values.numbers.sum()
            + parameters @ penalty_matrix @ parameters / 2
        )
        return total / len(y), (
            penalty_matrix @ parameters
            - objective.compute_negative_gradient(is_valid).values.numbers[:, 0]
        ) / len(y)

    def compute_hessian(parameters: Floats) -> Floats:
        return (
            MultinomialObjective(training_data, Cells.from_numbers(parameters))
            .compute_hessian(is_valid)
            .values.numbers
            + penalty_matrix
        ) / len(y)

    def run_newton(regularizer: HessianRegularizer) -> tuple[int, float, Floats]:
        newton = NewtonSolution(training_data, regularizer)
        final_loss = newton.steps[-1].point.loss.values.numbers.item() / len(y)
        return (
            len(newton.steps),
            final_loss,
            tuner.to_class_weights(newton.weights.evaluate().numbers),
        )

    results = {"Newton, as in the sheet": run_newton(regularizer)}
    for name, method, options in (
        ("Newton-CG", "Newton-CG", {"hess": compute_hessian}),
        ("L-BFGS", "L-BFGS-B", {}),
    ):
        result = minimize(
            compute_loss_and_gradient,
            np.zeros(len(penalty_matrix)),
            jac=True,
            method=method,
            tol=1e-10,
            **options,
        )
        results[f"{name}, from SciPy"] = (
            result.nit,
            float(result.fun),
            tuner.to_class_weights(result.x),
        )
    if tuner.setup.count == 2:
        results["liblinear's convention"] = run_newton(
            tuner.build_regularizer(x.shape[1], tuner.tuning.best, True)
        )
    return results
