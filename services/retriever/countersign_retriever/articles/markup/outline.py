"""Gives headings to the parts of a page that only look as if they had them."""

import re
from collections.abc import Iterator

from bs4 import Tag
from bs4.element import NavigableString, PageElement
from markdown_it.common.html_blocks import block_names

from countersign_retriever.articles.markup.visible import (
    HEADINGS,
    QUESTION_CLASSES,
    is_question,
    select,
)

_LONGEST_HEADING = 200
# "Step 2" and "Warning" belong to the text around them.
_TOPIC = re.compile(r"(?!step|note|warning|important|tip|caution|example)[^\d.!:]{1,60}", re.I)
_Q = re.compile(r"Q(?:uestion)? ?\d{0,3}[:.] ?")
_UNFOLDS = "[aria-controls], [class*=accordion i]"
_BREAKS = {*block_names, "br"}


def mark_headings(content: Tag) -> None:
    """Folded answers' summaries, questions that stand out, and the bold topics of a flat page."""
    has_subheadings = content.find(HEADINGS[1:])
    for summary in content.select("summary"):
        summary.name = "div" if summary.find(HEADINGS) else "h6"
    topics = []
    # Innermost first, so that a box around a question and its answer is no heading itself.
    for tag in reversed(select(content, QUESTION_CLASSES, "b", "strong", "button", "dt", "label")):
        if _Q.fullmatch(tag.get_text()) and isinstance(rest := tag.next_sibling, NavigableString):
            question, newline, answer = rest.partition("\n")
            tag.append(question)
            rest.replace_with(newline + answer)
        text = " ".join(tag.get_text().split())
        if not 0 < len(text) <= _LONGEST_HEADING or not _may_be_heading(tag):
            continue
        if is_question(text) or (tag.name == "button" and tag.css.match(_UNFOLDS)):
            tag.name = "h6"
        elif tag.name in ("b", "strong") and _TOPIC.fullmatch(text) and _is_at_edge(tag, end=True):
            topics.append(tag)
    if len(topics) > 1 and not has_subheadings:
        for tag in topics:
            tag.name = "h5"
    for tag in content.find_all(["title", "button"]):
        if not tag.find_parent([*HEADINGS, "p", "li", "td"]):
            tag.extract()


def _may_be_heading(tag: Tag) -> bool:
    if tag.name in HEADINGS or tag.find_parent([*HEADINGS, "td", "th", "pre"]):
        return False
    if tag.find(HEADINGS) or len(tag.find_all(["p", "li"], limit=2)) > 1:
        return False
    if not any(text.strip() for text in _text_after(tag)):
        return False
    # After an unfinished sentence, the line may merely have been wrapped.
    before = tag.previous_sibling.rstrip()[-1:] if isinstance(tag.previous_sibling, str) else ""
    stands_out = _is_at_edge(tag, end=False) and (
        not before.isalpha() or _is_at_edge(tag, end=True)
    )
    return tag.name in _BREAKS or stands_out


def _text_after(tag: Tag) -> Iterator[str]:
    """Up to the next heading."""
    last = [tag, *tag.descendants][-1]
    for element in last.next_elements:
        if isinstance(element, Tag) and element.name in HEADINGS:
            return
        if isinstance(element, str):
            yield element


def _is_at_edge(element: PageElement, *, end: bool) -> bool:
    """Whether it begins its line as the source has it, or ends it."""
    for beside in element.next_siblings if end else element.previous_siblings:
        if isinstance(beside, Tag) and beside.name in (*_BREAKS, "button"):
            return True
        text = beside.get_text()
        nearest, newline, _ = (text if end else text[::-1]).partition("\n")
        if any(map(str.isalpha, nearest)):
            return False
        if newline:
            return True
    parent = element.parent
    return parent is None or parent.name in _BREAKS or _is_at_edge(parent, end=end)
