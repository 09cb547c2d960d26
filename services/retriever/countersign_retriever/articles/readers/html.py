"""HTML pages and bodies, turned into the Markdown that an article is kept as."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter
from webencodings import lookup

from countersign_retriever.articles.markup.outline import mark_headings
from countersign_retriever.articles.markup.tables import simplify_tables
from countersign_retriever.articles.markup.templates import without_templates
from countersign_retriever.articles.markup.visible import HEADINGS, visible_page
from countersign_retriever.articles.readers.entries import (
    Entry,
    Unreadable,
    refuse_deep_nesting,
    text_of,
)
from countersign_retriever.articles.readers.front_matter import split_front_matter
from countersign_retriever.articles.readers.pages import filled, site_page
from countersign_runtime.text.files import decode

_BLOCK_TAG = re.compile(r"<(p|div|h[1-6]|ul|ol|table|section|article|body|br)[\s/>]", re.I)
_MARKDOWN_LINE = re.compile(r"^(#{1,6} |```|[-*] |1\. )", re.M)


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: set[str]) -> str:
        """Or what the page shows as text would be taken for a template tag."""
        escaped = super().escape(text, parent_tags)  # type: ignore[misc]  # not in its stubs
        return re.sub(r"\{|%(?=%)|^[:!?](?=[:!?]{2})", r"\\\g<0>", escaped)


_CONVERTER = _Converter(
    heading_style="atx",
    autolinks=False,
    escape_misc=True,
    wrap=True,
    wrap_width=None,
    # Customers get plain text, and Markdown would show the stars of `<b>Note:</b>text`.
    strip=["b", "strong", "i", "em"],
)


def read_html(path: Path) -> Iterator[Entry]:
    text = text_of(path, _decode_page)
    if not text.strip():
        raise Unreadable(f"{path}: the file is empty")
    refuse_deep_nesting(str(path), text)
    front_matter, html = split_front_matter(path, text)
    html = filled(html, front_matter)
    page = visible_page(without_templates(html))
    robots = page.select("meta[name=robots i][content]")
    content = _content(page)
    titles = (" ".join(tag.get_text().split()) for tag in (content.h1, page.title) if tag)
    canonical = page.select_one("link[rel~=canonical i]:is([href^='http' i], [href^='/'])")
    fields = {
        "title": next(filter(None, titles), None),
        "url": canonical and canonical["href"],
        "meta_robots": " ".join(str(tag["content"]) for tag in robots),
    }
    yield site_page(path, fields | front_matter | {"body": _markdown(str(path), content)}, html)


def to_markdown(place: str, html: str) -> str:
    refuse_deep_nesting(place, html)
    return _markdown(place, visible_page(html))


def is_html(body: str) -> bool:
    """Markdown may hold tags too, so any sign of Markdown decides for it."""
    if not _BLOCK_TAG.search(body):
        return False
    if body.lstrip().startswith("<"):
        return body.rstrip().endswith(">") or not _MARKDOWN_LINE.search(body)
    return not (_MARKDOWN_LINE.search(body) or any(s in body for s in ("\n\n", "`", "**", "](")))


def _decode_page(data: bytes) -> str:
    """The declared charset counts unless the page is Unicode: editors convert and leave it."""
    with suppress(UnicodeError):
        if not data.decode().isascii():
            return decode(data)
    marked = EncodingDetector.strip_byte_order_mark(data)[1]
    declared = None if marked else EncodingDetector.find_declared_encoding(data, is_html=True)
    if not declared or declared.startswith("utf"):
        return decode(data)
    if not (encoding := lookup(declared)):
        raise ValueError(f"its charset {declared!r} is unknown; save the file as UTF-8")
    try:
        return decode(encoding.codec_info.decode(data)[0].encode())
    except UnicodeError:
        raise ValueError(f"it is not valid {declared}; save the file as UTF-8") from None


def _content(page: BeautifulSoup) -> Tag:
    """The page without the site around it."""
    content = page.select_one("main, [role=main]") or page.body or page
    if len(articles := content.find_all("article")) == 1 and (articles[0].h1 or not content.h1):
        return articles[0]
    for tag in content.select("header, footer, aside"):
        if not tag.find_parent(["main", "article", "section"]):
            tag.extract()
    return content


def _markdown(place: str, content: Tag) -> str:
    """Empty if there is nothing to read but headings."""
    try:
        _simplify(content)
        markdown = _CONVERTER.convert_soup(content).strip()
    except RecursionError:
        raise Unreadable(f"{place}: the HTML is nested too deeply") from None
    has_text = any(line.strip() and line[0] != "#" for line in markdown.split("\n"))
    return markdown if has_text else ""


def _simplify(content: Tag) -> None:
    mark_headings(content)
    for tag in content.select("dt, dd, address, aside, header, footer"):
        tag.name = "p"
    for link in content.select("a"):
        address = str(link.get("href", "")).strip()
        link.attrs = {"href": address.replace(" ", "%20")}
        if link.find([*HEADINGS, "p", "div"]) or not address.startswith(("http", "mailto:")):
            link.unwrap()
    simplify_tables(content)
