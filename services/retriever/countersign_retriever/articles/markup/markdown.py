"""Markdown, with whatever HTML and template tags it holds, as the page that a visitor would see."""

import re
from html import escape

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.token import Token

from countersign_retriever.articles.markup.templates import without_templates
from countersign_retriever.articles.markup.visible import visible_page

_DEEPEST_BLOCK = 40
"""Twenty lists, each inside the last. What is nested deeper is read as a paragraph."""
_OFTEN_UNCLOSED = {
    *("b", "body", "br", "center", "dd", "div", "dt", "hr", "html", "i", "img", "li", "ol", "p"),
    *("tbody", "td", "th", "thead", "tr", "ul", "wbr"),
}
_ELEMENTS = {
    *block_names,
    *("a", "abbr", "audio", "button", "canvas", "cite", "code", "del", "em", "font", "input"),
    *("ins", "kbd", "label", "mark", "noscript", "object", "picture", "pre", "q", "s", "script"),
    *("select", "small", "source", "span", "strike", "strong", "style", "sub", "sup", "svg"),
    *("template", "textarea", "time", "tt", "u", "var", "video"),
}
_TAG = re.compile(r"</?([A-Za-z][\w-]*)[^<>]*>")
_CUSTOM_ELEMENT = re.compile(
    r"<(\w+-[\w-]+(?=\s[^<>]*=)|[\w-]+(?=[^<>]*\s(?:hidden|style|class)[=>]))"
)
# kramdown and MkDocs give a paragraph its attributes on the line after it, and a span just behind.
_ATTRIBUTES = re.compile(r"""\{(?::\s*|\s*(?=[.#][a-z]))([^{}\n]*)\}""")


def rendered(markdown: str) -> BeautifulSoup:
    # Word processors put no-break spaces where the syntax needs plain ones.
    markdown = re.sub(r"(?<=\S)\xa0", " ", markdown)
    source = without_templates(markdown)
    # Generators indent what their tags wrap, and there an indent does not mean code.
    parser = _PLAIN if source == markdown else _WITHOUT_INDENTED_CODE
    tokens = parser.parse(source)
    closed = {name.lower() for name in re.findall(r"</([\w-]+)", source)}
    custom = {name.lower() for name in _CUSTOM_ELEMENT.findall(source)}
    elements = _OFTEN_UNCLOSED | (_ELEMENTS & closed) | custom
    for before, token in zip([*tokens[:1], *tokens], tokens, strict=False):
        _apply_attributes(before, token)
        for each in (token, *(token.children or ())):
            if each.type in ("html_inline", "html_block"):
                each.content = _with_placeholders(each.content, elements)
        _carry_over(token, closed)
    return visible_page(parser.renderer.render(tokens, parser.options, {}))


def _with_placeholders(html: str, elements: set[str]) -> str:
    """Markdown takes a placeholder such as `<your name>` for a tag, but the reader needs it."""

    def kept(tag: re.Match[str]) -> str:
        name = tag[1].lower()
        is_markup = name in elements or (name in _ELEMENTS and "=" in tag[0])
        return tag[0] if is_markup else escape(tag[0])

    return _TAG.sub(kept, html)


def _carry_over(paragraph: Token, closed: set[str]) -> None:
    """A browser ends `<del>` with its paragraph. The writer meant it to last until `</del>`."""
    for name, lasting in (("del", "s"), ("span", "font")):
        pattern = re.compile(rf"^<(/?){name}\b", re.I)
        html = (child for child in paragraph.children or () if child.type == "html_inline")
        tags = [tag for tag in html if pattern.match(tag.content)]
        if name in closed and len(tags) % 2:
            for tag in tags:
                tag.content = pattern.sub(rf"<\1{lasting}", tag.content)


def _apply_attributes(opening: Token, inline: Token) -> None:
    """One that hides any part of a paragraph hides it all."""
    for child in inline.children or ():
        if child.type == "text" and (given := " ".join(_ATTRIBUTES.findall(child.content))):
            child.content = _ATTRIBUTES.sub("", child.content)
            style = re.search(r"""style=["'](.*?)["']""", given)
            opening.hidden = False
            opening.attrSet("class", " ".join(re.findall(r"(?:\.|\b(?=hidden))([\w-]+)", given)))
            opening.attrSet("style", style[1] if style else "")


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """At its own limit, the parser would drop the rest of the article."""
    return state.level >= _DEEPEST_BLOCK and paragraph(state, start, end, silent)


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST_BLOCK + 5})
    parser.block.ruler.before("table", "too_deep", _too_deep)
    return parser.enable(["table", "strikethrough"])


_PLAIN, _WITHOUT_INDENTED_CODE = _parser(), _parser().disable("code")
