"""Parses HTML as a browser would, and drops what a visitor would not see or should not believe."""

import re
from collections.abc import Iterator
from contextlib import suppress

import soupsieve
import tinycss2
from bs4 import BeautifulSoup, Tag

_NEVER_TEXT = (
    *("script", "style", "noscript", "template", "iframe", "object", "svg", "canvas", "video"),
    *("audio", "img", "select", "textarea", "dialog", "nav", "del", "s", "strike"),
)
_NOT_CONTENT = (
    ".breadcrumb, .breadcrumbs, .headerlink, [role=navigation], [role=search], [role=dialog],"
    "[role=banner], [role=contentinfo], .line-through, .text-decoration-line-through, .strike,"
    ".strikethrough"
)
_HIDDEN = (
    "[hidden]:not([hidden=until-found i]), [aria-hidden=true i], .hidden, .hide, .is-hidden,"
    ".d-none, .invisible, .sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text"
)
_HIDING_STYLE = re.compile(
    r"""(?:^|;)\s*(?: display\s*:\s*none | (?:content-)?visibility\s*:\s*(?:hidden|collapse)
    | (?:opacity|font-size|(?:max-)?height)\s*:\s*0(?:\.0+)?[a-z%]*\s*(?:[;!]|$)
    | color\s*:\s*transparent | (?:left|top|text-indent)\s*:\s*-\d{3,}px )""",
    re.I | re.X,
)
_STRIKING_STYLE = re.compile("line-through", re.I)

_TOGGLES = "[role=button], [aria-expanded], [data-toggle], [data-bs-toggle]"
_TARGETS = ("aria-controls", "data-target", "data-bs-target", "href")
QUESTION_CLASSES = "[class*=accordion i], [class*=question i], [class*=faq i], [class*=toggle i]"
HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_QUESTION = re.compile(r"[?？؟]\W{0,4}$|^Q(?:uestion)? ?\d{0,3}[:.]")


def visible_page(html: str) -> BeautifulSoup:
    """An answer that a click unfolds counts as visible."""
    # This parser closes what a browser would close. The tag stops a bare word looking like a path.
    page = BeautifulSoup(f"<!doctype html>{html}", "html5lib")
    folded = {id(panel) for panel in _folded(page)}
    hidden = (*select(page, _HIDDEN), *_styled(page, _HIDING_STYLE))
    unseen = (tag for tag in hidden if id(tag) not in folded)
    unwanted = (*page.find_all(_NEVER_TEXT), *select(page, _NOT_CONTENT))
    for tag in (*unwanted, *_styled(page, _STRIKING_STYLE), *unseen):
        if tag.name not in ("html", "body"):  # pages hide these until their scripts have run
            tag.extract()
    return page


def select(root: Tag, by_attributes: str, *names: str) -> list[Tag]:
    """As `root.select`, but many times faster on prose, whose tags have no attributes."""
    matches = soupsieve.compile(by_attributes).match
    return [tag for tag in root.find_all() if tag.name in names or (tag.attrs and matches(tag))]


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text.strip()))


def _styled(page: BeautifulSoup, style: re.Pattern[str]) -> Iterator[Tag]:
    """By their own attribute or the page's rules. Those for print or one screen size are not."""
    yield from page.find_all(style=style)
    for sheet in page.select("style:not([media=print i])"):
        for rule in tinycss2.parse_stylesheet("".join(map(str, sheet.contents))):
            if rule.type == "qualified-rule" and style.search(_css(rule.content)):
                # A selector such as `p::before` picks no element.
                with suppress(soupsieve.SelectorSyntaxError, NotImplementedError):
                    yield from page.select(_css(rule.prelude))


def _css(tokens: list[tinycss2.ast.Node]) -> str:
    return str(tinycss2.serialize(token for token in tokens if token.type != "comment"))


def _folded(page: BeautifulSoup) -> Iterator[Tag]:
    """The panels of accordions and tabs."""
    yield from select(page, "[role=tabpanel]")
    by_id = {str(tag["id"]): tag for tag in select(page, "[id]")}
    for toggle in select(page, f"{_TOGGLES}, {QUESTION_CLASSES}", "button", "label"):
        names = " ".join(str(toggle.get(target, "")) for target in _TARGETS).replace("#", "")
        if panels := [by_id[name] for name in names.split() if name in by_id]:
            yield from panels
        elif _opens_what_follows(toggle):
            yield from _with_wrappers(toggle).find_next_siblings(True, limit=1)


def _with_wrappers(tag: Tag) -> Tag:
    while tag.parent and tag.parent.get_text(strip=True) == tag.get_text(strip=True):
        tag = tag.parent
    return tag


def _opens_what_follows(toggle: Tag) -> bool:
    if toggle.name == "button" and toggle.css.match(f"[aria-expanded], {QUESTION_CLASSES}"):
        return True
    return is_question(toggle.get_text())
