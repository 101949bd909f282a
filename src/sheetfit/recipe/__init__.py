"""Every option, declared once for the command line, recipe files and Python."""

from .base import REFRESH_OPTIONS, Frame, Recipe, SavedState
from .models import (
    RECIPES,
    FeaturesRecipe,
    LinearRecipe,
    LineRecipe,
    LogisticRecipe,
    NetworkRecipe,
    TermsRecipe,
)

__all__ = [
    "RECIPES",
    "REFRESH_OPTIONS",
    "FeaturesRecipe",
    "Frame",
    "LineRecipe",
    "LinearRecipe",
    "LogisticRecipe",
    "NetworkRecipe",
    "Recipe",
    "SavedState",
    "TermsRecipe",
]
