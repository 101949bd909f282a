"""A pandas or Polars frame or a mapping of columns, without importing either library."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from sheetfit.errors import SheetfitError, quote_text

from .cells import Cell, to_cell
from .limits import MAX_ROW_COUNT, check_limit
from .table import Table


def read_frame(data: Any) -> Table:
    if hasattr(data, "reset_index") and hasattr(data, "columns") and _is_data_index(data.index):
        data = data.reset_index(allow_duplicates=True)
    if not hasattr(data, "items") and hasattr(data, "to_dict"):
        data = data.to_dict()
    if not hasattr(data, "items"):
        raise SheetfitError("Give a path, a pandas or Polars frame, or a mapping of columns.")
    named_columns = [(str(name), _read_cells(str(name), values)) for name, values in data.items()]
    if not named_columns:
        raise SheetfitError("It has no columns.")
    first_name, row_count = named_columns[0][0], len(named_columns[0][1])
    for name, cells in named_columns:
        if len(cells) != row_count:
            raise SheetfitError(
                f"Column {quote_text(name)} has {len(cells)} values but "
                f"{quote_text(first_name)} has {row_count}."
            )
    headers, columns = zip(*named_columns, strict=True)
    # Rows are numbered as they will be on Data, below the header.
    dtypes = (str(getattr(values, "dtype", "")).lower() for _, values in data.items())
    categorical = [
        index for index, dtype in enumerate(dtypes) if dtype.startswith(("categor", "enum"))
    ]
    return Table(headers, columns, range(2, row_count + 2), categorical=categorical)


def _is_data_index(index: Any) -> bool:
    return any(index.names) or index.inferred_type in ("datetime64", "date", "period")


def _read_cells(name: str, values: Any) -> list[Cell]:
    if isinstance(values, str | bytes | set) or not isinstance(values, Iterable):
        raise SheetfitError(f"Column {quote_text(name)} must be a sequence of values.")
    if isinstance(values, Mapping):
        values = values.values()
    if isinstance(values, np.ndarray) and values.dtype.kind == "M":
        values = values.astype("datetime64[us]")
    to_list = getattr(values, "to_list", None) or getattr(values, "tolist", None)
    items = to_list() if to_list else list(values)
    check_limit(len(items), MAX_ROW_COUNT, "rows")
    return [item if type(item) is float and item == item else to_cell(item) for item in items]
