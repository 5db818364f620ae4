"""A user's file as text: UTF-8, plain or gzipped, with any line ending."""

import gzip
import io
import zlib
from pathlib import Path

from smartsan.model.errors import InputError

MAX_BYTES = 512_000_000


def read_text(path: Path) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return text_of(data, str(path), MAX_BYTES)


def text_of(data: bytes, source: str, limit: int) -> str:
    """A file's content, which may have `limit` bytes once it is unpacked."""
    if data.startswith(b"\x1f\x8b") and len(data) <= limit:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
        except (OSError, EOFError, zlib.error):
            raise InputError(f"{source}: the gzip file is damaged or cut short") from None
    if len(data) > limit:
        raise InputError(f"{source}: larger than the limit of {limit // 1_000_000} MB; split it")
    if data.startswith(b"PK\x03\x04"):
        raise InputError(
            f"{source}: a workbook or a zip archive; save it as CSV UTF-8, or unpack it"
        )
    return decode(data, source)


def decode(data: bytes, source: str) -> str:
    """`data` as text with no byte-order mark, each line ending in a plain newline."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}, line {line}: not UTF-8; save the file as UTF-8") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{source}, line {line}: holds a NUL byte; save the file as UTF-8 text")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
