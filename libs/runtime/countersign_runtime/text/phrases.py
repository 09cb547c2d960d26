"""Finds phrases that are written as data. Every gap is bounded, so matching is linear-time.

A phrase is a row of slots, separated by spaces:

    charged|billed   either word       to_me      two words as one choice
    refund*          any ending        @person    any word of a named list
    the?             may be absent     @filler+   up to four, or none
    ...              up to three words of the same clause
    ^ and $          the start and the end of a clause
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping

WordLists = Mapping[str, str]

_APOSTROPHES = dict.fromkeys(map(ord, "'’‘`´ʼ"))
_INVISIBLE = ("Mn", "Me", "Cf")
_TOKEN = re.compile(r"[^\W_]+|[.,;:!?\n]")
_MARKS = {"^": r"\. ", "$": r"\. ", "...": r"(?:\w{1,40} ){0,3}?"}


def fold(text: str) -> str:
    """Without case, accents, apostrophes, invisible characters or full-width forms."""
    if text.isascii():
        return text.translate(_APOSTROPHES).lower()
    letters = unicodedata.normalize("NFKD", text.translate(_APOSTROPHES)).casefold()
    return "".join(c for c in letters if unicodedata.category(c) not in _INVISIBLE)


def spaced(folded: str) -> str:
    """The form that phrases are found in: words between spaces, and a stop around each clause."""
    tokens = (token if token[0].isalnum() else "." for token in _TOKEN.findall(folded))
    return " ".join(["", ".", *tokens, ".", ""])


def pattern(
    phrases: Iterable[str], lists: WordLists, spell: Callable[[str], str] = fold
) -> re.Pattern[str]:
    """Matches any of the phrases in `spaced` text that was spelled in the same way."""
    rows = ("".join(_slot(slot, lists, spell, " ") for slot in row.split()) for row in phrases)
    return re.compile(f" (?:{'|'.join(rows) or '(?!)'})")


def unspaced_pattern(
    phrases: Iterable[str], lists: WordLists, spell: Callable[[str], str] = fold
) -> re.Pattern[str]:
    """Matches in bare letters, where gaps and the edges of clauses cannot be seen."""
    rows = (
        "".join(_slot(slot, lists, spell, "") for slot in row.split() if slot not in _MARKS)
        for row in phrases
    )
    return re.compile("|".join(rows))


def _slot(slot: str, lists: WordLists, spell: Callable[[str], str], space: str) -> str:
    if slot in _MARKS:
        return _MARKS[slot]
    repeat = {"?": "?", "+": "{0,4}"}.get(slot[-1], "")
    ending = r"\w{0,12}" if space else r"\w{0,3}"
    choices = dict.fromkeys(
        space.join(re.escape(spell(part)) for part in word.rstrip("*").split("_"))
        + (ending if word.endswith("*") else "")
        for choice in slot.rstrip("?+").split("|")
        for word in (lists[choice[1:]].split() if choice.startswith("@") else [choice])
    )
    return f"(?:(?:{'|'.join(choices)}){space}){repeat}"
