"""Table size limits. Each is checked before the memory is allocated."""

from sheetfit.errors import SheetfitError

# A sheet's 1,048,576 rows, minus a reserve for headings.
MAX_ROW_COUNT = 1_048_500
MAX_CELL_COUNT = 50_000_000
# A workbook with more takes minutes to open, and gigabytes of memory.
MAX_FORMULA_COUNT = 10_000_000
MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 1_500_000_000
# The longest header that Data could hold is 32,767 characters, but none this long is a name.
MAX_HEADER_LENGTH = 1_000


def check_limit(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise SheetfitError(
            f"It has {count:,} {unit}, and the limit is {limit:,}. "
            "Save just the columns that you need, or a sample of the rows, as a CSV file."
        )
