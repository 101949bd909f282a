"""`sheetfit refresh`."""

from .discarded_changes import list_discarded_changes
from .recipe_loader import RebuildRequest

__all__ = ["RebuildRequest", "list_discarded_changes"]
