"""The user-facing exception, and text formatting for its messages."""

from collections.abc import Sequence


class SheetfitError(Exception):
    """Bad input or usage. The message is one line that names the cause and what to do.

    Its first argument is the cause. Each further one is a hint, which `refresh` may replace.
    """

    def __str__(self) -> str:
        return " ".join(filter(None, self.args))

    def add_source(self, name: object) -> SheetfitError:
        """A copy whose message starts with the name of a file."""
        cause, *hints = self.args
        return SheetfitError(f"{sanitize_text(str(name))}: {cause}", *hints)


def quote_text(text: object, limit: int = 60) -> str:
    """Quotes user text for a message: truncated, on one line, without control characters."""
    return f'"{sanitize_text(str(text), limit)}"'


def format_list(names: Sequence[str], word: str = "and", max_count: int = 15) -> str:
    quoted_names = [quote_text(name, 40) for name in names[:max_count]]
    *others, last = (
        [*quoted_names, f"{len(names) - max_count} more"]
        if len(names) > max_count
        else quoted_names
    )
    return f"{', '.join(others)} {word} {last}" if others else last


def sanitize_text(text: str, limit: int | None = None) -> str:
    """`text` on one line without control characters, truncated to `limit` characters."""
    line = " ".join(text.translate(_CONTROLS).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


_CONTROLS = dict.fromkeys(
    [
        *range(0x20),
        *range(0x7F, 0xA0),
        *range(0x202A, 0x202F),
        *range(0x2066, 0x206A),
        *range(0xD800, 0xE000),
        0xFFFE,
        0xFFFF,
    ],
    " ",
)
