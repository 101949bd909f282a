"""The trained weights as cells, and the forward pass through them."""

from dataclasses import dataclass

from sheetfit.book import NumericConstraint
from sheetfit.core.guard import Guard
from sheetfit.core.intermediates import ErrorRule
from sheetfit.formula import (
    ABS,
    COUNT,
    IF,
    MAX,
    MIN,
    MMULT,
    SUM,
    SUMPRODUCT,
    TANH,
    TRANSPOSE,
    Cells,
    Expr,
    VStack,
    compute_maximum,
)
from sheetfit.preprocessing.design_matrix import DesignMatrix
from sheetfit.training.network import Layers

LIMITS = NumericConstraint(-10_000, 10_000)


@dataclass(frozen=True, eq=False)
class Layer:
    """`weights` has a row for each unit, and `biases` is a column."""

    name: str
    weights: Cells
    biases: Cells


class Weights:
    def __init__(self, trained: Layers, activation: str, features: DesignMatrix) -> None:
        intermediates, self.activation = features.guard.intermediates, activation
        intermediates.add_section("The weights")
        self.layers = [
            Layer(
                "Output" if depth == len(trained) else f"Hidden layer {depth}",
                Cells.from_numbers(weights.T, f"weights_{depth}"),
                Cells.from_numbers(biases, f"biases_{depth}"),
            )
            for depth, (weights, biases) in enumerate(trained, 1)
        ]
        blocks = [cells for layer in self.layers for cells in (layer.weights, layer.biases)]
        error_rules: list[ErrorRule] = [
            (
                f"Problem so far: {cells.name}",
                IF(
                    COUNT(cells) == cells.values.numbers.size,
                    compute_maximum(MAX(cells), -MIN(cells)) > LIMITS.high,
                    True,
                ),
                f"Each cell of {cells.name} on Weights must be {LIMITS}: correct the one that is "
                "not.",
            )
            for cells in blocks
        ]
        self.guard, self.problem = Guard.apply_rules(
            intermediates, error_rules, features.problem, "fit", "The network can run"
        )
        changes = []
        for cells in blocks:
            for total in (SUM(cells), SUMPRODUCT(cells, cells)):
                total_at_build = intermediates.add(
                    f"A sum over {cells.name}, at build", total.evaluate().numbers.item()
                )
                changes.append(ABS(total - total_at_build) / (1 + ABS(total_at_build)))
        relative_changes = VStack(
            [
                self.guard.add_intermediate(f"Relative change of sum {index}", change)
                for index, change in enumerate(changes, 1)
            ]
        )
        self.are_edited = self.guard.add_intermediate(
            "Weights have been edited", MAX(relative_changes) > 1e-10, "weights_are_edited"
        )

    def apply_activation(self, preactivations: Expr) -> Expr:
        """For array formulas, in which MAX is not elementwise."""
        return (
            TANH(preactivations)
            if self.activation == "tanh"
            else (preactivations > 0) * preactivations
        )

    def build_forward_pass(self, inputs: Cells) -> list[Cells]:
        """Returns each layer's preactivations, with one row per row of the scaled `inputs`."""
        layers: list[Cells] = []
        for layer in self.layers:
            activations = self.apply_activation(layers[-1]) if layers else inputs
            layers.append(
                self.guard.mask_array(
                    MMULT(activations, TRANSPOSE(layer.weights)) + TRANSPOSE(layer.biases)
                )
            )
        return layers
