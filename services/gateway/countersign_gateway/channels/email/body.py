"""A mail's body: the text that its sender wrote this time, and its files."""

import re
from collections.abc import Iterator
from email.message import Message
from itertools import pairwise

import webencodings
from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from countersign_gateway.channels.mail_text import own_words

TEXT_BYTES = 2**20
DECORATION_BYTES = 30_000
"""A picture in the text that is smaller is a logo or an icon."""

_TEXTS = ("text/plain", "text/html")
_LINES_AND_QUOTATIONS = MarkdownConverter(
    convert=["blockquote", "br", "div", "li", "ol", "p", "ul"],
    escape_asterisks=False,
    escape_underscores=False,
    bullets="-",
    wrap=True,
    wrap_width=None,
)
_OTHER_BLOCKS = ["h1", "h2", "h3", "h4", "h5", "h6", "hr", "td", "th"]
# Mail programs break lines at between 70 and 80 characters.
_WRAPPED_AT = range(70, 81)
_ENDS_A_SENTENCE = (".", "!", "?", ":")
_LIST_ITEM = re.compile(r"[-*•]\s|\d{1,2}[.)]\s")


class TooLong(Exception):
    pass


def words_in(mail: Message) -> str:
    words = own_words("\n".join(_texts(mail)).replace("\xa0", " "))
    return _unwrapped(words) if _has_plain_text(mail) else words


def files_in(part: Message) -> Iterator[bytes]:
    """A mail that is attached counts as one file."""
    if part.get_content_maintype() == "multipart":
        for child in _children(part):
            yield from files_in(child)
    elif not _is_text(part):
        content = _content(part)
        if not (part.get("Content-ID") and _is_inline(part) and len(content) < DECORATION_BYTES):
            yield content


def _texts(part: Message) -> Iterator[str]:
    if part.get_content_type() == "multipart/alternative":
        versions = ("\n".join(_texts(child)) for child in _children(part))
        yield next(filter(str.strip, versions), "")  # the plainest comes first
    elif part.get_content_maintype() == "multipart":
        for child in _children(part):
            yield from _texts(child)
    elif _is_text(part):
        if len(content := _content(part)) > TEXT_BYTES:
            raise TooLong
        text = webencodings.decode(content, part.get_content_charset("utf-8"))[0]
        yield _without_markup(text) if part.get_content_subtype() == "html" else text


def _without_markup(html: str) -> str:
    page = BeautifulSoup(html, "html.parser")
    for unseen in page(["title", "script", "style", "xml"]):
        unseen.decompose()
    for block in page(_OTHER_BLOCKS):
        block.name = "div"
    return _LINES_AND_QUOTATIONS.convert_soup(page)


def _unwrapped(text: str) -> str:
    """A line's end also ends a request, so those that only the mail program made are undone."""
    lines = text.split("\n")
    joined = lines[:1]
    for before, line in pairwise(lines):
        word = line.partition(" ")[0]
        was_full = len(before) <= _WRAPPED_AT[-1] and len(f"{before} {word}") >= _WRAPPED_AT[0]
        goes_on = before and line and not before.endswith(_ENDS_A_SENTENCE)
        is_wrapped = was_full and goes_on and not _LIST_ITEM.match(line)
        joined += [" " if is_wrapped else "\n", line]
    return "".join(joined)


def _has_plain_text(mail: Message) -> bool:
    return any(part.get_content_type() == "text/plain" for part in mail.walk())


def _children(part: Message) -> list[Message]:
    children = part.get_payload()
    return [each for each in children if isinstance(each, Message)] if part.is_multipart() else []


def _is_text(part: Message) -> bool:
    return part.get_content_type() in _TEXTS and _is_inline(part)


def _is_inline(part: Message) -> bool:
    return part.get_content_disposition() != "attachment"


def _content(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""
