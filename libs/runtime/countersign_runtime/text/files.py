"""Reads text in the encodings that editors and spreadsheets really save."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

import chardet

# Unicode and Windows' code pages. Among rarer ones, a short text would find a false match.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("cp932", "cp949", "gb18030", "big5"),
)
_PHRASE = re.compile(rb'[^\t\n\r,;"]+')
_SAMPLE_SIZE = 2000


def decode(data: bytes) -> str:
    """In whatever encoding it has, with any line ending turned into a newline."""
    return "".join(read_lines(io.BytesIO(data)))


def read_lines(file: BinaryIO) -> Iterator[str]:
    """As `decode`, a line at a time, from the start of a file that can seek."""
    encoding = chardet.detect(_sample(file), include_encodings=_ENCODINGS)["encoding"]
    if not encoding:
        raise ValueError("it is not a text file; save it as UTF-8")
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


def _sample(file: BinaryIO) -> bytes:
    """What is not plain ASCII, which in a long export may be one name on the last row."""
    file.seek(0)
    if b"\x00" in (start := file.read(_SAMPLE_SIZE)):
        return start
    file.seek(0)
    phrases = (phrase for line in file if not line.isascii() for phrase in _PHRASE.findall(line))
    return b" ".join(islice((phrase for phrase in phrases if not phrase.isascii()), _SAMPLE_SIZE))
