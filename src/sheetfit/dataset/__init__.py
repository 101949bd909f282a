"""Dataset preparation: a table → observations, typed columns, terms and splits."""

from .columns import Column
from .dataset import Dataset, Labels, load_dataset
from .design import DesignSpec, load_design
from .split import SPLIT, SPLITS
from .terms import Factor, Term

__all__ = [
    "SPLIT",
    "SPLITS",
    "Column",
    "Dataset",
    "DesignSpec",
    "Factor",
    "Labels",
    "Term",
    "load_dataset",
    "load_design",
]
