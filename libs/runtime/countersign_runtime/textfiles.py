"""Reads text in the encodings that editors and spreadsheets really save."""

import codecs
import io
from collections.abc import Iterator
from typing import BinaryIO

# UTF-32 first, because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CHUNK_BYTES = 1 << 20


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252, with any line ending turned into a newline."""
    return "".join(read_lines(io.BytesIO(data)))


def read_lines(file: BinaryIO) -> Iterator[str]:
    """As `decode`, a line at a time, from the start of a file that can seek."""
    encoding = _encoding_of(file)
    file.seek(0)
    # Bad bytes become lone surrogates, so that the error can name their line.
    text = io.TextIOWrapper(file, encoding, errors="surrogateescape")
    number = 0
    try:
        for line in text:
            if "\x00" in line:
                raise ValueError("it is not a text file; save it as UTF-8")
            line.encode()
            number += 1
            # Old DOS tools end a file with Ctrl-Z.
            yield line.removesuffix("\x1a")
    except UnicodeError:
        cause = f"line {number + 1} is not valid {encoding}; save the file as UTF-8"
        raise ValueError(cause) from None
    finally:
        if not file.closed:
            text.detach()


def _encoding_of(file: BinaryIO) -> str:
    file.seek(0)
    start = file.read(400)
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if start[1::2].count(0) > len(start) / 4:
        return "utf-16-le"
    if start[0::2].count(0) > len(start) / 4:
        return "utf-16-be"
    file.seek(0)
    decoder = codecs.getincrementaldecoder("utf-8")(errors="ignore")
    invalid = multibyte = 0
    while chunk := file.read(_CHUNK_BYTES):
        text = decoder.decode(chunk)
        valid = len(text.encode())
        invalid += len(chunk) - valid
        multibyte += valid - len(text.encode("ascii", errors="ignore"))
    # Mostly valid UTF-8 is a damaged UTF-8 file: as Windows-1252 it would read as garbage.
    return "utf-8" if not invalid or multibyte > invalid else "windows-1252"
