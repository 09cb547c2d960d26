"""HTML pages and bodies, turned into the Markdown that an article is kept as."""

import re
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter
from webencodings import lookup

from countersign_retriever.readers.entries import Entry, Unreadable, entry
from countersign_retriever.readers.markdown import split_front_matter, title_from_name
from countersign_runtime.textfiles import decode

_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_NEVER_TEXT = (
    "script, style, noscript, template, iframe, object, svg, canvas, video, audio, img, select,"
    "textarea, dialog, nav, del, s, strike, [hidden], [aria-hidden=true i], .hidden, .d-none,"
    ".sr-only, .visually-hidden, .breadcrumb, .breadcrumbs, .headerlink, [role=navigation],"
    "[role=search], [role=dialog], [role=banner], [role=contentinfo]"
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.I)
_BLOCK_TAG = re.compile(r"<(p|div|h[1-6]|ul|ol|table|section|article|body|br)[\s/>]", re.I)
_MARKDOWN_LINE = re.compile(r"^(#{1,6} |```|[-*] |1\. )", re.M)
_WIDEST_SPAN = 50

_CONVERTER = MarkdownConverter(
    heading_style="atx",
    autolinks=False,
    escape_misc=True,
    wrap=True,
    wrap_width=None,
    # Customers get plain text, and Markdown would show the stars of `<b>Note:</b>text`.
    strip=["b", "strong", "i", "em"],
)


def read_html(path: Path, text: str) -> Iterator[Entry]:
    if not text.strip():
        raise Unreadable(f"{path}: the file is empty")
    front_matter, html = split_front_matter(path, text)
    page = _visible(html)
    content = _content(page)
    titles = (" ".join(tag.get_text().split()) for tag in (content.h1, page.title) if tag)
    canonical = page.select_one("link[rel~=canonical i]:is([href^='http' i], [href^='/'])")
    fields = {
        "id": path.stem,
        "title": next(filter(None, titles), title_from_name(path)),
        "url": canonical and canonical["href"],
    }
    body = _markdown(str(path), content)
    yield entry(str(path), fields | front_matter | {"body": body}, may_be_empty=True)


def to_markdown(place: str, html: str) -> str:
    return _markdown(place, _visible(html))


def is_html(body: str) -> bool:
    """Markdown may hold tags too, so any sign of Markdown decides for it."""
    if not _BLOCK_TAG.search(body):
        return False
    if body.lstrip().startswith("<"):
        return body.rstrip().endswith(">") or not _MARKDOWN_LINE.search(body)
    return not (_MARKDOWN_LINE.search(body) or any(s in body for s in ("\n\n", "`", "**", "](")))


def decode_page(data: bytes) -> str:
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


def _visible(html: str) -> BeautifulSoup:
    # This parser closes what a browser would close. The tag stops a bare word looking like a path.
    page = BeautifulSoup(f"<!doctype html>{html}", "html5lib")
    for tag in (*page.select(_NEVER_TEXT), *page.find_all(style=_HIDING_STYLE)):
        if tag.name not in ("html", "body"):  # pages hide these until their scripts have run
            tag.extract()
    return page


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
    for tag in content.select("title, button"):
        if not tag.find_parent([*_HEADINGS, "p", "li", "td"]):
            tag.extract()
    for tag in content.select("summary"):  # the question of a folded answer
        tag.name = "div" if tag.find(_HEADINGS) else "h6"
    for tag in content.select("dt, dd, address, aside, header, footer"):
        tag.name = "p"
    for link in content.select("a"):
        address = str(link.get("href", "")).strip()
        link.attrs = {"href": address.replace(" ", "%20")}
        if link.find([*_HEADINGS, "p", "div"]) or not address.startswith(("http", "mailto:")):
            link.unwrap()
    for table in content.select("table"):
        if table.find([*_HEADINGS, "table"]) or len(table.select("tr")) < 2:
            # It lays out the page, and a Markdown cell holds only one line.
            for part in (table, *table.select("thead, tbody, tfoot, tr, th, td")):
                if part is table or part.find_parent("table") is None:
                    part.name = "div"
        else:
            _repeat_merged_cells(table)


def _repeat_merged_cells(table: Tag) -> None:
    """Otherwise the cells after a merged one would be read under the wrong column's name."""
    above: dict[tuple[int, int], Tag] = {}
    for number, row in enumerate(table.select("tr")):
        own = [cell.extract() for cell in row.select("th, td")]
        cells: list[Tag] = []
        while own or (number, len(cells)) in above:
            if merged := above.get((number, len(cells))):
                cells.append(copy(merged))
                continue
            cell = own.pop(0)
            height, width = _pop_span(cell, "rowspan"), _pop_span(cell, "colspan")
            for _ in range(width):
                above |= {(number + down, len(cells)): cell for down in range(1, height)}
                cells.append(copy(cell))
        row.extend(cells)


def _pop_span(cell: Tag, name: str) -> int:
    span = re.match(r"[1-9]\d{0,3}", str(cell.attrs.pop(name, "")).strip())
    return min(int(span[0]), _WIDEST_SPAN) if span else 1
