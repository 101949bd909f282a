"""Writes the workbook atomically, and refuses to overwrite user edits."""

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NoReturn
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from isal import isal_zlib

from sheetfit.book import Book
from sheetfit.errors import SheetfitError, sanitize_text

from . import checksum
from .package import generate_parts

Progress = Callable[[float], None]


def save(
    book: Book,
    path: Path,
    force: bool,
    sources: Sequence[Path] = (),
    progress: Progress | None = None,
) -> None:
    """`sources` are the input files, which are never overwritten, even with `force`."""
    try:
        if refusal_reason := _get_refusal_reason(path, force, sources):
            raise SheetfitError(f"Cannot write {sanitize_text(str(path))}: {refusal_reason}")
        with _handle_termination():
            _replace_file(path.resolve(), book, progress)
    except OSError as error:
        raise SheetfitError(
            f"Cannot write {sanitize_text(str(path))}: {error.strerror}. "
            "Close it if it is open, or choose another place with -o."
        ) from error


def _get_refusal_reason(path: Path, force: bool, sources: Sequence[Path]) -> str | None:
    if path.suffix.lower() != ".xlsx" or path.is_dir():
        return "give a file name that ends in .xlsx."
    if not path.exists():
        return None
    if any(source.exists() and path.samefile(source) for source in sources):
        return "the data comes from that file. Choose another name with -o."
    # Renaming over a file needs no permission on it, and root has every permission.
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        return "it is read-only. Choose another name with -o, or make it writable."
    if force:
        return None
    if any(path.with_name(lock).exists() for lock in (f"~${path.name}", f".~lock.{path.name}#")):
        return "it is open in Excel or LibreOffice. Close it or, if it is not open, use --force."
    if not checksum.is_unedited(path):
        return (
            "it has been edited, or was not made by sheetfit. "
            "Choose another name with -o, or replace it with --force."
        )
    return None


@contextmanager
def _handle_termination() -> Iterator[None]:
    """Lets `finally` blocks run before a signal with the default action ends the process."""
    received_signals: list[int] = []

    def raise_exit(number: int, _: object) -> NoReturn:
        received_signals.append(number)
        raise SystemExit(128 + number)

    # Only the main thread may set a handler, and Windows has no SIGHUP.
    is_main_thread = threading.current_thread() is threading.main_thread()
    signals = [candidate for candidate in signal.Signals if candidate.name in ("SIGTERM", "SIGHUP")]
    signals = [
        candidate
        for candidate in signals
        if is_main_thread and signal.getsignal(candidate) == signal.SIG_DFL
    ]
    try:
        for number in signals:
            signal.signal(number, raise_exit)
        yield
    finally:
        for number in signals:
            signal.signal(number, signal.SIG_DFL)
        if received_signals:
            signal.raise_signal(received_signals[0])


def _replace_file(path: Path, book: Book, progress: Progress | None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".sheetfit-{os.urandom(6).hex()}.tmp")
    try:
        with temporary_path.open("xb") as file:
            _write_package(book, file, progress)
        if path.exists():
            temporary_path.chmod(path.stat().st_mode)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def _write_package(book: Book, file: BinaryIO, progress: Progress | None) -> None:
    total_cell_count = sum(
        block.area.height * block.area.width for sheet in book.sheets for block in sheet.blocks
    )
    written = 0

    def report_progress(cells: int) -> None:
        nonlocal written
        written += cells
        if progress:
            progress(written / total_cell_count)

    with ZipFile(file, "w") as archive:
        properties = b""
        for name, chunks in generate_parts(book, report_progress):
            if name == checksum.PART:
                properties = b"".join(chunks)
            else:
                _add_part(archive, name, chunks)
        _add_part(
            archive, checksum.PART, [checksum.insert_checksum(properties, archive.infolist())]
        )


def _add_part(archive: ZipFile, name: str, chunks: Iterable[bytes]) -> None:
    member = ZipInfo(name)
    member.compress_type = ZIP_DEFLATED
    with archive.open(member, "w") as stream:
        # zipfile has no setting for its compressor, and ISA-L's is several times faster than zlib.
        stream._compressor = isal_zlib.compressobj(1, wbits=-15)  # type: ignore[attr-defined]
        for chunk in chunks:
            stream.write(chunk)
