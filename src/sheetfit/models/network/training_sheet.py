"""The Training sheet: the layers, the loss curves and the consistency checks."""

from sheetfit.book import Book, Panel
from sheetfit.book.styles import COUNT_STYLE, LABEL
from sheetfit.formula import ROWS, SUM, Cells, Values, VStack

from . import tabs
from .error_table import AT_BUILD
from .model import NetworkModel


def add_training_sheet(book: Book, model: NetworkModel) -> None:
    recipe, trained, layers = model.recipe, model.trained, model.weights.layers
    sheet = book.add_sheet(tabs.TRAINING, [16, 78, 160, 90, 90, 90, 100, 24, 570])
    top = model.status_header.add_to_sheet(sheet, "The layers, and how they were trained", [1, 7])
    left, right = Panel(sheet, top, 1, [2, 1, 1, 1, 1]), Panel(sheet, top, 8, [1])
    left.add_heading("Layers", "Each unit has a weight for each of its inputs, and a bias.")
    left.add_header_row("Layer", "Inputs", "Units", "Activation", "Parameters")
    unit_counts = VStack([ROWS(layer.weights) for layer in layers], "layer_units")
    input_counts = VStack([len(model.features.terms) - 1, *map(Cells, unit_counts.parts[:-1])])
    parameter_counts = Cells((input_counts + 1) * unit_counts, "layer_parameters")
    activations = Values.from_scalars([*[recipe.activation] * (len(layers) - 1), "none"])
    left.add_row(
        Cells.from_column([layer.name for layer in layers]),
        (input_counts, COUNT_STYLE),
        (unit_counts, COUNT_STYLE),
        Cells(activations),
        (parameter_counts, COUNT_STYLE),
    )
    left.spans = [5, 1]
    left.add_row(
        ("In all", LABEL.add_emphasis()),
        (Cells(SUM(parameter_counts), "parameter_count"), COUNT_STYLE.add_emphasis()),
    )
    left.add_heading(
        "Training" + AT_BUILD,
        "Validation rows are training rows that only judge the epochs. Test rows took no part.",
    )
    left.add_row("Optimizer", recipe.optimizer)
    left.add_row("Learning rate", recipe.learning_rate)
    left.add_row("Rows in a batch", (trained.batch_size, COUNT_STYLE))
    left.add_row("Validation rows", (trained.validation_rows, COUNT_STYLE))
    left.add_row("Epochs", (recipe.epochs, COUNT_STYLE))
    left.add_row(
        ("The epoch that was kept", LABEL.add_emphasis()),
        (Cells(trained.best_epoch, "best_epoch"), COUNT_STYLE.add_emphasis()),
    )
    log_note = " In the units of the logarithm." * model.y.is_logged
    right.add_heading(
        "The loss" + AT_BUILD,
        f"Once the validation loss rises, the network is learning noise.{log_note}",
    )
    right.add_chart(model.loss_chart, last_row=right.row + 15)
    left.spans = [3, 1, 1, 1]
    model.checks.add_table(left, "Do the rows and the results agree?")
