"""The language in which a customer is being spoken to, and the catalogs that translate into it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path
from typing import TypeVar

from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

CATALOGS = Path(__file__).with_name("catalogs")
ENGLISH = "en"
LANGUAGES = (ENGLISH, *sorted(path.stem for path in CATALOGS.glob("*.po")))

_spoken = ContextVar("language", default=ENGLISH)
T = TypeVar("T")


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """A language that has no catalog is answered in English."""
    before = _spoken.set(language if language in LANGUAGES else ENGLISH)
    try:
        yield
    finally:
        _spoken.reset(before)


def spoken() -> str:
    """Also the locale of amounts and dates."""
    return _spoken.get()


def in_each_language(say: Callable[[], T]) -> dict[str, T]:
    said = {}
    for language in LANGUAGES:
        with speaking(language):
            said[language] = say()
    return said


def _(message: str) -> str:
    return _translations(spoken()).gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _translations(spoken()).ngettext(singular, plural, count)


def pgettext(context: str, message: str) -> str:
    """For English words that have two meanings."""
    return _translations(spoken()).pgettext(context, message)


def N_(message: str) -> str:
    """Marks a text that is defined at import. `_` translates it where it is used."""
    return message


def read_catalog(language: str) -> Catalog:
    with (CATALOGS / f"{language}.po").open("rb") as file:
        return read_po(file, abort_invalid=True)


def on_a_page(text: Message) -> bool:
    """Whether the chat page says it."""
    return any(file.endswith((".js", ".html")) for file, _line in text.locations)


@cache
def _translations(language: str) -> NullTranslations:
    if language == ENGLISH:
        return NullTranslations()
    compiled = BytesIO()
    write_mo(compiled, read_catalog(language))
    return GNUTranslations(BytesIO(compiled.getvalue()))
