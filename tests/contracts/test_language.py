import re
from string import Formatter

import pytest

from countersign_contracts.language import (
    ENGLISH,
    LANGUAGES,
    _,
    on_a_page,
    read_catalog,
    speaking,
    spoken,
)
from countersign_contracts.money import format_money
from scripts.catalogs import ROOT, marked_texts, translations_of


def gaps(text):
    return {name for _literal, name, *_rest in Formatter().parse(text) if name is not None}


def test_every_marked_text_is_translated_with_the_same_gaps():
    texts, faults = [each for each in marked_texts() if each.id], []
    assert texts
    for language in set(LANGUAGES) - {ENGLISH}:
        catalog = read_catalog(language)
        for text in texts:
            entry = catalog.get(text.id, text.context)
            forms = translations_of(entry.string if entry and not entry.fuzzy else None)
            english = [gaps(form) for form in translations_of(text.id)]
            if not all(forms) or (on_a_page(text) and not on_a_page(entry)):
                faults.append(f"{language} is behind on {text.id!r}: run `make catalogs`")
            elif gaps(forms[-1]) != english[-1] or any(gaps(f) not in english for f in forms):
                faults.append(f"{language} has other gaps for {text.id!r}")
    assert faults == []


def test_no_text_in_a_script_escapes_extraction():
    """Babel misreads one mark inside another."""
    scripts = "".join(path.read_text() for path in ROOT.glob("services/gateway/*/static/*/*.js"))
    marked = set(re.findall(r'\bN?_\("([^"]+)"', scripts))

    assert marked and marked <= {text.id for text in marked_texts() if on_a_page(text)}


def test_the_shipped_catalogs_are_found():
    assert LANGUAGES[0] == ENGLISH and {"de", "es", "fr"} <= set(LANGUAGES)


def test_a_language_is_spoken_only_inside_its_block():
    with speaking("de"):
        assert _("{others} and {last}") == "{others} und {last}"
        with speaking("uk"):
            assert spoken() == ENGLISH
        assert spoken() == "de"
    assert _("{others} and {last}") == "{others} and {last}"


@pytest.mark.parametrize(
    ("language", "shown"),
    [("en", "€12,345.60"), ("de", "12.345,60 €"), ("es", "12.345,60 €"), ("fr", "12 345,60 €")],
)
def test_amounts_follow_the_language(language, shown):
    with speaking(language):
        assert format_money(1234560, "EUR").split() == shown.split()


def test_no_text_hides_from_extraction_in_an_f_string():
    sources = [path for folder in ("libs", "services") for path in (ROOT / folder).rglob("*.py")]

    assert [path for path in sources if re.search(r"\{_\(['\"]", path.read_text())] == []
