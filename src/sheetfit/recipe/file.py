"""Reads a recipe from TOML."""

import tomllib
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from sheetfit.errors import SheetfitError, quote_text, sanitize_text

from .base import Recipe
from .models import RECIPES


def read_recipe(path: Path) -> Recipe:
    """A TOML recipe. Its data path is relative to the recipe's directory."""
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return from_settings(settings, path.parent)
    except OSError as error:
        raise SheetfitError(f"Cannot read {sanitize_text(str(path))}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SheetfitError(f"{sanitize_text(str(path))}: save the recipe as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        hint = "Text needs quotes, and a path needs / between its folders."
        raise SheetfitError(f"{sanitize_text(str(path))}: {error}. {hint}") from error
    except SheetfitError as error:
        raise SheetfitError(f"{sanitize_text(str(path))}: {error}") from error


def from_settings(settings: dict[str, Any], directory: Path) -> Recipe:
    recipe_class = RECIPES.get(str(settings.pop("model", None)))
    if recipe_class is None:
        raise SheetfitError(f"Set model to one of: {', '.join(map(quote_text, RECIPES))}.")
    known_keys = [f.name for f in fields(recipe_class) if f.name != "saved_state"]
    settings = {key.replace("-", "_"): value for key, value in settings.items()}
    for key in settings:
        if key not in known_keys:
            close_matches = get_close_matches(key, known_keys, n=1)
            hint = (
                f"Did you mean {close_matches[0]}?"
                if close_matches
                else f"Use: model, {', '.join(known_keys)}."
            )
            raise SheetfitError(f"Unknown key {quote_text(key)}. {hint}")
    if not isinstance(data := settings.pop("data", None), str):
        raise SheetfitError('Name the table, as in data = "sales.csv".')
    return recipe_class(directory / data, **settings)
