"""The recipes that ship with sheetfit."""

from pathlib import Path

from sheetfit.errors import SheetfitError, quote_text


def list_templates() -> dict[str, Path]:
    package = Path(__file__).parent
    # The templates are inside the package in a wheel, and at the top level in a checkout.
    is_checkout = package.parent.name == "src"
    directory = (package.parents[1] if is_checkout else package) / "templates"
    return {path.stem: path for path in sorted(directory.glob("*.toml"))}


def find_recipe(name: str) -> Path:
    """A recipe file, or the template of that name."""
    if Path(name).suffix.lower() == ".toml":
        return Path(name)
    if name not in (recipes := list_templates()):
        raise SheetfitError(
            f"{quote_text(name)} is neither a .toml recipe nor a template ({', '.join(recipes)}). "
            "To fit a table, use: sheetfit line FILE --y COL --x COL"
        )
    return recipes[name]
