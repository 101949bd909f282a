"""A progress bar, shown only if stderr is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click


@contextmanager
def show_progress(label: str, length: int, is_long: bool = True) -> Iterator[Callable[[int], None]]:
    """Yields a callback that takes the number of completed steps, out of `length`."""
    is_hidden = not (is_long and sys.stderr and sys.stderr.isatty())
    with click.progressbar(length=length, label=label, file=sys.stderr, hidden=is_hidden) as bar:
        yield lambda done: bar.update(done - bar.pos)
