"""Selection of the x and y columns."""

from contextlib import suppress

from sheetfit.dataset.columns import read_column
from sheetfit.dataset.feature_screening import is_named_as_code, is_shared_code
from sheetfit.dataset.identifiers import has_counter_header, is_named_row_number
from sheetfit.errors import SheetfitError, format_list, quote_text
from sheetfit.readers.cells import to_text
from sheetfit.readers.names import find_name, match_names
from sheetfit.readers.table import Table, is_quantity
from sheetfit.recipe import LineRecipe


def choose_columns(table: Table, recipe: LineRecipe) -> list[int]:
    """Returns the indices of x and y. An unnamed column is inferred only if unambiguous."""
    first_column = [to_text(cell) for cell in table.columns[0][:50] if not is_quantity(cell)]
    for name in filter(None, (recipe.y, recipe.x)):
        if not match_names(name, table.headers) and match_names(name, first_column):
            raise SheetfitError(
                f"{quote_text(name)} names a row. Turn the table so that it is a column."
            )
    x, y, id_index = (
        None if name is None else find_name(name, table.headers)
        for name in (recipe.x, recipe.y, recipe.id)
    )
    if x is None or y is None:
        missing_count = [x, y].count(None)
        candidates = [index for index in table.quantities if index not in (x, y, id_index)]
        counter_indices = [index for index in candidates if _is_counter(table, index, recipe)]
        code_indices = [
            index
            for index in candidates
            if is_named_as_code(table, index) and index not in counter_indices
        ]
        candidates = [index for index in candidates if index not in code_indices]
        if len(candidates) > missing_count:
            candidates = [index for index in candidates if index not in counter_indices]
        if len(candidates) != missing_count:
            flags = " and ".join(f"--{key}" for key, index in (("y", y), ("x", x)) if index is None)
            raise SheetfitError(f"Name the columns with {flags}. {_describe_columns(table)}")
        candidates.sort(key=lambda index: not table.holds_dates(index))
        x, y = (candidates.pop(0) if index is None else index for index in (x, y))
        selection_message = (
            f"{quote_text(table.headers[y])} as y and {quote_text(table.headers[x])} as x"
        )
        if code_indices:
            selection_message += (
                ", passing over the codes in "
                f"{format_list([table.headers[index] for index in code_indices])}"
            )
        table.notes.append(("Took", f"{selection_message}; --y and --x choose others"))
    if x == y:
        raise SheetfitError(
            f"--x and --y are both {quote_text(table.headers[x])}. Name two columns."
        )
    if table.holds_dates(y):
        raise SheetfitError(f"Column {quote_text(table.headers[y])} holds dates.", "Use it as --x.")
    # With two distinct codes the line passes through both group means, whatever their values.
    if not recipe.saved_state and is_shared_code(table, x) and len(set(table.columns[x])) > 2:
        raise SheetfitError(
            f"Column {quote_text(table.headers[x])} holds codes, and a line needs amounts. Use "
            "sheetfit linear, which reads it as categories, or rename it if it is an amount."
        )
    return [x, y]


def _is_counter(table: Table, column_index: int, recipe: LineRecipe) -> bool:
    if not has_counter_header(table.headers[column_index]):
        return False
    with suppress(SheetfitError):
        return is_named_row_number(read_column(table, column_index, recipe))
    return False


def _describe_columns(table: Table) -> str:
    quantity_headers = [table.headers[index] for index in table.quantities]
    other_headers = [header for header in table.headers if header not in quantity_headers]
    description = (
        f"Numbers or dates are in {format_list(quantity_headers)}. " if quantity_headers else ""
    )
    non_numeric_message = (
        f"No numbers or dates are in {format_list(other_headers)}."
        if len(quantity_headers) < 2 and other_headers
        else ""
    )
    return (description + non_numeric_message).strip()
