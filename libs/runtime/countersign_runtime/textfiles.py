"""Reads text in the encodings that editors and spreadsheets really save."""

import codecs

# UTF-32 first, because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252, with any line ending turned into a newline."""
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not valid {encoding}; save the file as UTF-8") from None
    if "\x00" in text:
        raise ValueError("it is not a text file; save it as UTF-8")
    # Old DOS tools end a file with Ctrl-Z.
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:400]
    if start[1::2].count(0) > len(start) / 4:
        return "utf-16-le"
    if start[0::2].count(0) > len(start) / 4:
        return "utf-16-be"
    try:
        data.decode()
    except UnicodeDecodeError:
        # Mostly valid UTF-8 is a damaged UTF-8 file: as Windows-1252 it would read as garbage.
        valid = data.decode(errors="ignore").encode()
        multibyte = len(valid) - len(valid.decode().encode("ascii", errors="ignore"))
        return "utf-8" if multibyte > len(data) - len(valid) else "windows-1252"
    return "utf-8"
