"""Brings each catalog up to date with the marked texts, and starts one for each language named."""

import sys
from functools import cache
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import write_po

from countersign_contracts.language import CATALOGS, ENGLISH, LANGUAGES, read_catalog

ROOT = Path(__file__).parent.parent
SOURCES = [
    ("**.py", "python"),
    ("countersign_gateway/templates/**.html", "jinja2.ext:babel_extract"),
    ("countersign_gateway/static/**.js", "javascript"),
]
OPTIONS = {"**.js": {"parse_template_string": True}}


@cache
def marked_texts() -> Catalog:
    texts = Catalog()
    for member in sorted(ROOT.glob("*/*/pyproject.toml")):
        found = extract_from_dir(
            member.parent, SOURCES, OPTIONS, comment_tags=["Translators:"], strip_comment_tags=True
        )
        for file, _line, text, comments, context in found:
            texts.add(text, locations=[(file, 0)], auto_comments=comments, context=context)
    return texts


def main(*new_languages: str) -> None:
    texts = marked_texts()
    for language in sorted({*LANGUAGES, *new_languages} - {ENGLISH}):
        catalog = read_catalog(language) if language in LANGUAGES else _empty(language)
        catalog.update(texts, no_fuzzy_matching=True, update_creation_date=False)
        with (CATALOGS / f"{language}.po").open("wb") as file:
            write_po(file, catalog, width=100, ignore_obsolete=True, include_lineno=False)
        missing = sum(not all(translations_of(each.string)) for each in catalog if each.id)
        print(f"{language}: {missing} of {len(catalog)} texts to translate")


def translations_of(string: str | list[str] | tuple[str, ...] | None) -> list[str]:
    """One for each plural form."""
    return [string or ""] if string is None or isinstance(string, str) else list(string)


def _empty(language: str) -> Catalog:
    return Catalog(
        language,
        project="Countersign",
        version="0.1.0",
        header_comment="# What Countersign says to customers. See docs/languages.md.",
        msgid_bugs_address="none",
        last_translator="none",
        language_team="none",
        fuzzy=False,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
