"""The options that only some models take."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Literal

from sheetfit.errors import SheetfitError

from .base import Recipe
from .options import declare_option, to_flag

MAX_FOLD_COUNT = 20


@dataclass(frozen=True, kw_only=True)
class LessonRecipe(Recipe):
    """The options for teaching least squares."""

    truth: Sequence[float] | str | None = declare_option(
        None,
        float,
        "W0,W1,…",
        "The true weights of simulated data, intercept first.",
        minimum=-1e50,
        is_list=True,
    )
    sliders: bool = declare_option(
        False, bool, "", "Add a sheet on which scroll bars move a guess."
    )


@dataclass(frozen=True, kw_only=True)
class LineRecipe(LessonRecipe):
    model: ClassVar[str] = "line"

    x: str | None = declare_option(None, str, "COL", "The column to predict it from.")
    grid: Literal["formulas", "data-table"] = declare_option(
        "formulas",
        str,
        "formulas|data-table",
        "Write the 21×21 grid as formulas, or as an Excel Data Table.",
        choices=("formulas", "data-table"),
    )


@dataclass(frozen=True, kw_only=True)
class FeaturesRecipe(Recipe):
    """The options of the models that take several features."""

    x: Sequence[str] = declare_option(
        (), str, "COL", "A feature. Repeats.  [default: every suitable column]", repeats=True
    )
    drop: Sequence[str] = declare_option(
        (), str, "COL", "A column to leave out. Repeats.", repeats=True
    )
    category: Sequence[str] = declare_option(
        (), str, "COL", "Treat this column's values as categories. Repeats.", repeats=True
    )
    log: Sequence[str] = declare_option(
        (), str, "COL", "Fit the natural logarithm of this column. Repeats.", repeats=True
    )
    scale: Literal["standard", "minmax", "none"] = declare_option(
        "standard",
        str,
        "standard|minmax|none",
        "The units that a penalty and gradient descent see.",
        choices=("standard", "minmax", "none"),
    )
    pool: bool = declare_option(
        False, bool, "", "Pool rare categories, even of features named with --x."
    )


@dataclass(frozen=True, kw_only=True)
class TermsRecipe(FeaturesRecipe):
    """The options of the models that have a coefficient for each term."""

    degree: int = declare_option(
        1, int, "N", "Add powers of each numeric feature.", minimum=1, below=11
    )
    interact: Sequence[str] = declare_option(
        (), str, "A:B", "Add the product of two features. Repeats.", repeats=True
    )
    tune: bool = declare_option(False, bool, "", "Choose the penalty by cross-validation.")
    folds: int | str | None = declare_option(
        None, str, "N|COL", "For --tune, a number of folds or a column of them.  [default: 5]"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.folds is not None and not self.tune:
            raise SheetfitError("--folds is for --tune. Add that, or leave it out.")
        for name in ("alpha", "c"):
            if self.tune and getattr(self, name, None) is not None:
                raise SheetfitError(f"--tune chooses {to_flag(name)}. Leave one of them out.")

    @property
    def fold_column(self) -> str | None:
        return None if self.folds is None or str(self.folds).isdecimal() else str(self.folds)


@dataclass(frozen=True, kw_only=True)
class LinearRecipe(LessonRecipe, TermsRecipe):
    model: ClassVar[str] = "linear"

    no_intercept: bool = declare_option(False, bool, "", "Fit through the origin.")
    alpha: float | None = declare_option(
        None, float, "A", "The strength of a penalty.  [default: none]"
    )
    l1_ratio: float | None = declare_option(
        None, float, "R", "The penalty's mix: 0 is ridge, and 1 is lasso.  [default: 0]", maximum=1
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.l1_ratio is not None and not self.is_penalized:
            raise SheetfitError("--l1-ratio needs a penalty. Add --alpha or --tune.")

    @property
    def is_penalized(self) -> bool:
        return self.tune or self.alpha is not None


@dataclass(frozen=True, kw_only=True)
class LogisticRecipe(TermsRecipe):
    model: ClassVar[str] = "logistic"

    c: float | None = declare_option(
        None,
        float,
        "C",
        "An L2 penalty: smaller is stronger.  [default: none]",
        minimum=1e-8,
        maximum=1e8,
    )
    positive: str | None = declare_option(
        None, str, "LABEL", "Of two classes, the one whose odds are modelled.  [default: the last]"
    )
    scoring: Literal["log-loss", "accuracy"] = declare_option(
        "log-loss",
        str,
        "log-loss|accuracy",
        "The metric by which --tune chooses C.",
        choices=("log-loss", "accuracy"),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.scoring != type(self).scoring and not self.tune:
            raise SheetfitError("--scoring is for --tune. Add that, or leave it out.")


@dataclass(frozen=True, kw_only=True)
class NetworkRecipe(FeaturesRecipe):
    model: ClassVar[str] = "network"

    test: float = declare_option(
        0.2, float, "FRACTION", "Hold out this share of the rows.", below=1
    )
    layers: Sequence[int] | str = declare_option(
        (64, 128, 64),
        int,
        "N,N,…",
        "The units in each hidden layer.",
        minimum=1,
        maximum=1000,
        is_list=True,
    )
    activation: Literal["relu", "tanh"] = declare_option(
        "relu", str, "relu|tanh", "What a hidden unit makes of its sum.", choices=("relu", "tanh")
    )
    optimizer: Literal["rmsprop", "adam", "sgd"] = declare_option(
        "rmsprop",
        str,
        "rmsprop|adam|sgd",
        "How the weights are moved.",
        choices=("rmsprop", "adam", "sgd"),
    )
    learning_rate: float = declare_option(
        0.001, float, "R", "The size of a move.", minimum=1e-9, maximum=100
    )
    epochs: int = declare_option(
        500, int, "N", "Passes over the training rows.", minimum=1, maximum=100_000
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        sizes = [int(size) for size in self.layers]
        if not 1 <= len(sizes) <= 8 or sum(a * b for a, b in pairwise(sizes)) > 1_000_000:
            raise SheetfitError(
                "--layers takes 1 to 8 layers, with up to a million weights between them."
            )


RECIPES: dict[str, type[Recipe]] = {
    recipe.model: recipe for recipe in (LineRecipe, LinearRecipe, LogisticRecipe, NetworkRecipe)
}
