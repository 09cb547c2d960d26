"""The stemmed words that keyword search and the relevance gate compare."""

import re
import threading
import unicodedata

import Stemmer
from bm25s.stopwords import STOPWORDS_EN_PLUS, STOPWORDS_FRENCH, STOPWORDS_GERMAN, STOPWORDS_SPANISH

_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_SENTENCE_END = re.compile(r"(?<=[.!?]) |\n")


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.stemmer = Stemmer.Stemmer("english")  # it keeps state between calls


_local = _PerThread()


def words(text: str) -> list[str]:
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())))


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def word_set(text: str) -> frozenset[str]:
    return frozenset(words(text))


# The library's list is for documents. These are how people wrap a question, whatever its subject.
STOPWORDS = frozenset(STOPWORDS_EN_PLUS) | word_set(
    """could would may might must shall cannot cant dont im ive whats get got need want like know
    tell wondering whether possible able please much many also still take offer provide"""
)


def terms(text: str) -> list[str]:
    stems: list[str] = _local.stemmer.stemWords([w for w in words(text) if w not in STOPWORDS])
    return stems


_STOPWORDS_OF = {
    "es": word_set(
        f"""{" ".join(STOPWORDS_SPANISH)} cuánto cuánta cuántos cuántas cuál cuáles puedo puede
        pueden podría quiero quisiera necesito saber tiempo hola buenas buenos gracias favor"""
    ),
    "de": word_set(
        f"""{" ".join(STOPWORDS_GERMAN)} wann warum lange gibt darf könnte möchte brauche wissen
        hallo guten danke bitte"""
    ),
    "fr": word_set(
        f"""{" ".join(STOPWORDS_FRENCH)} combien comment quand quel quelle quels quelles puis peux
        peut pouvez voudrais veux savoir temps bonjour bonsoir merci plaît"""
    ),
}


def words_of_substance(text: str, language: str) -> list[str]:
    """In a language other than English."""
    return [word for word in words(text) if word not in _STOPWORDS_OF.get(language, ())]
