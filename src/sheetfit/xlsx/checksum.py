"""A hash stored in the file, which shows that sheetfit wrote it and that it is unedited.

It covers the name, size and CRC of every part as the zip directory lists them, so checking a large
workbook is fast. Saving in any application rewrites the parts and invalidates the hash.
"""

import hashlib
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

PROPERTY = "sheetfit fingerprint"
PART = "docProps/custom.xml"
UNSET = "0" * 64

_STORED = re.compile(rb"(?<=>)[0-9a-f]{64}(?=<)")


def insert_checksum(properties: bytes, members: Iterable[ZipInfo]) -> bytes:
    """The custom properties part, holding the hash of itself and of the other parts."""
    digest = hashlib.sha256(_STORED.sub(b"", properties))
    for member in members:
        if member.filename != PART:
            digest.update(f"{member.filename} {member.file_size} {member.CRC}\n".encode())
    return _STORED.sub(digest.hexdigest().encode(), properties)


def is_unedited(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            properties = archive.read(PART)
            has_checksum = _STORED.search(properties) is not None
            return has_checksum and insert_checksum(properties, archive.infolist()) == properties
    except BadZipFile, KeyError, RuntimeError, zlib.error:
        return False
