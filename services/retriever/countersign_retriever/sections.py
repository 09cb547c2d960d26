"""Markdown in; out come its sections, as the plain text that a customer would be sent."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html.parser import HTMLParser

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_TAG_NAME = re.compile(r"</?([A-Za-z][\w-]*)")
_HTML_TAGS = {
    *block_names,
    *("a", "abbr", "b", "br", "code", "del", "em", "font", "i", "img", "input", "ins", "kbd"),
    *("mark", "s", "script", "small", "span", "strong", "style", "sub", "sup", "u", "video"),
}


@dataclass(frozen=True)
class Section:
    headings: tuple[str, ...]
    """From the outermost to its own. Empty for the text above the first heading."""
    text: str


def split_sections(markdown: str) -> list[Section]:
    """Every section that has text of its own."""
    outline: dict[int, str] = {}
    groups: list[tuple[tuple[str, ...], list[SyntaxTreeNode]]] = [((), [])]
    for node in _parse(markdown):
        if node.type == "heading":
            level = int(node.tag[1])
            outline = {above: text for above, text in outline.items() if above < level}
            outline[level] = " ".join(_inline(node).split())
            groups.append((tuple(filter(None, outline.values())), []))
        else:
            groups[-1][1].append(node)
    sections = (Section(headings, _blocks(nodes, "\n\n")) for headings, nodes in groups)
    return [section for section in sections if section.text]


def opening_heading(markdown: str) -> str | None:
    """The first `# Heading`, unless another heading comes before it."""
    first = next((node for node in _parse(markdown) if node.type == "heading"), None)
    return _inline(first).strip() if first and first.tag == "h1" else None


def _parse(markdown: str) -> list[SyntaxTreeNode]:
    tokens = _MARKDOWN.parse(markdown)
    for token in tokens:
        token.children = token.children and list(_unstyled(token.children))
    return SyntaxTreeNode(tokens).children


def _unstyled(tokens: list[Token]) -> Iterator[Token]:
    """Drops emphasis, which can nest deeply enough to exhaust the stack, and struck-out words.

    Those are what no longer holds, and plain text cannot show the line through them.
    """
    struck = 0
    for token in tokens:
        if token.tag == "s":
            struck += token.nesting
        elif not struck and token.tag not in ("em", "strong", "img"):
            yield token


def _blocks(nodes: Iterable[SyntaxTreeNode], separator: str) -> str:
    return separator.join(filter(None, (_block(node).strip() for node in nodes)))


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "bullet_list" | "ordered_list":
            return "\n".join(_items(node))
        case "blockquote":
            return _blocks(node.children, "\n\n")
        case "fence" | "code_block":
            return node.content
        case "html_block":
            return _visible_text(node.content)
        case "table":
            return "\n".join(_rows(node))
    return _inline(node)


def _items(node: SyntaxTreeNode) -> Iterator[str]:
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        marker = f"{number}. " if node.type == "ordered_list" else "- "
        if text := _blocks(item.children, "\n"):
            yield marker + text.replace("\n", "\n" + " " * len(marker))


def _rows(table: SyntaxTreeNode) -> Iterator[str]:
    """Each cell carries its column's name, because a chat message cannot line columns up."""
    rows = (row for part in table.children for row in part.children)
    names, *body = ([_inline(cell).strip() for cell in row.children] for row in rows)
    for cells in body:
        named = zip(names, cells, strict=False)
        yield "- " + "; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell)


def _inline(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text" | "code_inline":
            return node.content
        case "softbreak":
            return " "
        case "hardbreak":
            return "\n"
        case "html_inline":
            return _inline_tag(node.content)
    text = "".join(map(_inline, node.children))
    if node.type == "link":
        address = str(node.attrs["href"]).removeprefix("mailto:")
        if address != text and str(node.attrs["href"]).startswith(("http", "mailto:")):
            return f"{text} ({address})"
    return text


def _inline_tag(html: str) -> str:
    """Markdown takes a placeholder such as `<your name>` for a tag, but the reader needs it."""
    found = _TAG_NAME.match(html)
    name = found[1].lower() if found else None
    if name and name not in _HTML_TAGS:
        return html
    return "\n" if name == "br" else ""


class _VisibleText(HTMLParser):
    """Comments, scripts and styles are left out, as a browser would leave them out."""

    def __init__(self) -> None:
        super().__init__()
        self.lines = [""]
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden = tag in ("script", "style")
        if tag == "br" or tag in block_names:
            self.lines.append("- " if tag == "li" else "")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        if tag in block_names:
            self.lines.append("")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.lines[-1] += data


def _visible_text(html: str) -> str:
    parser = _VisibleText()
    try:
        parser.feed(html + "\n<p>")  # the tag flushes the text before it
    except AssertionError:  # how the parser refuses a marked section such as `<![x`
        return ""
    return "\n".join(filter(None, (" ".join(line.split()) for line in parser.lines)))
