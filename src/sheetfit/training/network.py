"""Trains a dense network for regression, by mini-batches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from sheetfit.errors import SheetfitError
from sheetfit.formula.values import Floats
from sheetfit.progress import show_progress
from sheetfit.recipe import NetworkRecipe

# For each layer its weights, a row for each input, and its biases.
Layers = list[tuple[Any, Any]]
_VALIDATION_SHARE = 0.1
# A weak L2 penalty, which decreases with the row count.
_DECAY = 0.5
# Keeps an optimizer's moving averages out of the subnormal range, where arithmetic is slow.
_FLOOR = 1e-15


class Network:
    """All parameters are views of one array, as are their gradients."""

    def __init__(
        self,
        sizes: Sequence[int],
        activation: str,
        random: np.random.Generator,
        dtype: Any = np.float32,
    ) -> None:
        self._sizes, self._is_relu = sizes, activation == "relu"
        self.parameters = np.zeros(sum((a + 1) * b for a, b in pairwise(sizes)), dtype)
        self.gradient = np.zeros_like(self.parameters)
        self.layers, self._slopes = self.split(self.parameters), self.split(self.gradient)
        for weights, biases in self.layers:
            # Glorot initialization, with biases that spread the first layer's breakpoints.
            bound = math.sqrt(6 / sum(weights.shape))
            weights[:] = random.uniform(-bound, bound, weights.shape)
            biases[:] = random.uniform(-bound, bound, biases.shape)

    def split(self, flat: Any) -> Layers:
        layers, start = [], 0
        for inputs, units in pairwise(self._sizes):
            block = flat[start : (start := start + (inputs + 1) * units)].reshape(-1, units)
            layers.append((block[:-1], block[-1]))
        return layers

    def compute_activations(self, x: Any, layers: Layers) -> list[Any]:
        """The inputs, and then each layer's outputs."""
        outputs = [x]
        for depth, (weights, biases) in enumerate(layers, 1):
            sums = outputs[-1] @ weights
            sums += biases
            if depth < len(layers):
                np.maximum(sums, 0, out=sums) if self._is_relu else np.tanh(sums, out=sums)
            outputs.append(sums)
        return outputs

    def predict(self, x: Any, layers: Layers) -> Any:
        return np.vstack(
            [
                self.compute_activations(x[index : index + 2048], layers)[-1]
                for index in range(0, len(x), 2048)
            ]
        )

    def compute_gradient(self, x: Any, y: Any) -> float:
        """Returns the MSE, and stores its gradient in `gradient`."""
        outputs = self.compute_activations(x, self.layers)
        output_gradient = outputs.pop() - y
        loss = float(np.vdot(output_gradient, output_gradient)) / len(y)
        output_gradient *= 2 / len(y)
        for depth in reversed(range(len(self.layers))):
            inputs, (weights, biases) = outputs[depth], self._slopes[depth]
            np.matmul(inputs.T, output_gradient, out=weights)
            np.add.reduce(output_gradient, axis=0, out=biases)
            if depth:
                output_gradient = output_gradient @ self.layers[depth][0].T
                output_gradient *= inputs > 0 if self._is_relu else 1 - inputs * inputs
        return loss


class Optimizer:
    def __init__(self, kind: str, rate: float, parameters: Any) -> None:
        self._kind, self._rate, self._parameters, self._steps = kind, rate, parameters, 0
        self._mean, self._squares, self._spare = (np.zeros_like(parameters) for _ in range(3))

    def update_parameters(self, gradient: Any) -> None:
        """Overwrites `gradient`."""
        rate, residual_df_guard, self._steps = self._rate, self._spare, self._steps + 1
        if self._kind != "sgd":
            memory = 0.999 if self._kind == "adam" else 0.9
            gradient += _FLOOR
            self._squares *= memory
            self._squares += np.square(gradient, out=residual_df_guard)
            rate /= math.sqrt(1 - memory)
            if self._kind == "adam":
                self._mean *= 0.9
                self._mean += gradient
                gradient[:] = self._mean
                rate *= 0.1 * math.sqrt(1 - memory**self._steps) / (1 - 0.9**self._steps)
            np.sqrt(self._squares, out=residual_df_guard)
            residual_df_guard += 1e-7
            gradient /= residual_df_guard
        gradient *= rate
        self._parameters -= gradient


@dataclass(frozen=True, eq=False)
class Trained:
    network: Network
    # The best epoch's parameters, rounded to seven decimals.
    layers: Layers
    best_epoch: int
    validation_rows: int
    batch_size: int
    # For each epoch, the MSE of its batches and that of the validation rows.
    losses: Floats


def train_network(x: Floats, y: Floats, recipe: NetworkRecipe) -> Trained:
    """An epoch's weights are averaged over its batches, which reduces their variance."""
    random = np.random.default_rng(recipe.seed)
    network = Network([x.shape[1], *map(int, recipe.layers), 1], recipe.activation, random)
    optimizer = Optimizer(recipe.optimizer, recipe.learning_rate, network.parameters)
    rows = np.c_[x, y][random.permutation(len(y))].astype(np.float32)
    holdout, rows = np.split(rows, [max(1, round(_VALIDATION_SHARE * len(y)))])
    size = int(np.clip(len(rows) // 12, 32, 256))
    starts = range(0, len(rows), size)
    losses, best, lowest = np.empty((recipe.epochs, 2)), network.parameters, math.inf
    with show_progress("Training", recipe.epochs) as report_progress, np.errstate(all="ignore"):
        untrained = max(
            np.mean((network.predict(rows[:, :-1], network.layers) - rows[:, -1:]) ** 2), y.var()
        )
        for epoch in range(recipe.epochs):
            shuffled, loss, mean = rows[random.permutation(len(rows))], 0.0, np.zeros_like(best)
            for start in starts:
                batch = shuffled[start : start + size]
                loss += len(batch) * network.compute_gradient(batch[:, :-1], batch[:, -1:])
                network.gradient += _DECAY / len(rows) * network.parameters
                optimizer.update_parameters(network.gradient)
                mean += network.parameters
            mean /= len(starts)
            residuals = network.predict(holdout[:, :-1], network.split(mean)) - holdout[:, -1:]
            losses[epoch] = loss / len(rows), np.mean(residuals**2)
            if not np.isfinite(losses[epoch]).all():
                raise _create_divergence_error(f"the error overflowed in epoch {epoch + 1}", recipe)
            if losses[epoch, 1] < lowest:
                best, lowest = mean, losses[epoch, 1]
            report_progress(epoch + 1)
    if losses[:, 0].max() > 1e6 * untrained or losses[-1, 0] > 10 * untrained:
        raise _create_divergence_error(
            "the error grew far beyond that of the untrained network", recipe
        )
    layers = network.split(best.astype(np.float64).round(7))
    return Trained(
        network, layers, int(losses[:, 1].argmin()) + 1, len(holdout), min(size, len(rows)), losses
    )


def _create_divergence_error(method: str, recipe: NetworkRecipe) -> SheetfitError:
    scale = ", or leave out --scale none" * (recipe.scale == "none")
    return SheetfitError(
        f"Training diverged: {method}.",
        f"Try --learning-rate {recipe.learning_rate / 10:g}{scale}.",
    )
