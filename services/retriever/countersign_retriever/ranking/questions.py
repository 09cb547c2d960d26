"""What to search for: the customer's words without the pleasantries, and what they follow on."""

import re
from collections.abc import Sequence

from countersign_contracts.conversation import PastMessage, Speaker
from countersign_retriever.search.terms import STOPWORDS, sentences, terms, word_set, words

# A clause is dropped only if it has no other word of substance, so "thank" or "help" in a real
# question is safe.
_COURTESY = word_set(
    """hi hiya hello hey howdy dear greetings thanks thank thx
    cheers regards sincerely wishes please pls plz sorry apologies excuse hope hoping appreciate
    appreciated grateful quick question wondering ok okay great help advise assistance"""
)
_PADDING = word_set(
    """team everyone everybody folks guys support sir madam well good fine nice lovely wonderful day
    week weekend today going finds message email one lot lots million really greatly
    advance kind kindly best warm bother bothering trouble disturb ask asking someone
    anyone silly dumb small another thing time youre issue"""
)
_GREETING = r"hi|hiya|hello|hey|good (?:morning|afternoon|evening)"
_THANKS = r"thanks|thank you|thx|cheers|regards|please|pls|plz"
_SET_PHRASE = re.compile(rf"\b(?:{_GREETING}|how are you)\b", re.IGNORECASE)
_OPENING = re.compile(rf"^(?:(?:{_GREETING})(?: there| team)?|please|pls) ", re.IGNORECASE)
_CLOSING = re.compile(rf" (?:{_THANKS})(?: so much| a lot| in advance)?\W{{0,3}}$", re.IGNORECASE)
# "Hi Anna," and "Thanks, Kim Lee": the capitals tell a name from a question.
_ADDRESSEE = re.compile(rf"^(?i:{_GREETING}|dear) [A-Z][a-z]{{1,20}}[,!]")
_SIGNATURE = re.compile(r"(?i:\b(thanks|thank you|cheers|regards))[,!.]?( [A-Z][a-z]{0,20}){1,2}$")
_CLAUSE_END = re.compile(r"(?<=[.!?,;:–—-]) ")

_CONTINUES = ("and", "or", "but", "also", "what about", "how about", "what if", "even", "same")
_POINTS_BACK = word_set("it its that this they them those these there one ones")
_FOLLOW_UP_TERMS = 3


def without_pleasantries(message: str) -> str:
    """The message itself, if there would be nothing left."""
    text = " ".join(message.split())
    unsigned = _SIGNATURE.sub(r"\1", _ADDRESSEE.sub("", text)).strip()
    kept = " ".join(clause for clause in _CLAUSE_END.split(unsigned) if not _is_courtesy(clause))
    return _CLOSING.sub("", _OPENING.sub("", kept)).strip() or text


def without_story(message: str) -> str | None:
    """The sentences that ask something, if the message has others too."""
    said = sentences(message)
    asking = [sentence for sentence in said if sentence.endswith("?")]
    asked = " ".join(asking)
    return asked if len(asking) < len(said) and len(terms(asked)) > 1 else None


def with_context(question: str, history: Sequence[PastMessage]) -> str | None:
    """For a follow-up such as "and to Canada?": the last full question, and then this one."""
    if not _is_follow_up(question):
        return None
    said = (without_pleasantries(m.text) for m in reversed(history) if m.role is Speaker.CUSTOMER)
    asked = [text for text in said if terms(text) and not _is_courtesy(text)]
    # A first message follows on nothing, however it is worded.
    earlier = next((text for text in asked if not _is_follow_up(text)), asked[-1] if asked else "")
    return f"{earlier} {question}" if earlier else None


def _is_courtesy(clause: str) -> bool:
    said = words(_SET_PHRASE.sub("hello", clause))
    return not _COURTESY.isdisjoint(said) and set(said) - STOPWORDS <= _COURTESY | _PADDING


def _is_follow_up(question: str) -> bool:
    said, count = words(question), len(set(terms(question)))
    opens_with = {" ".join(said[:1]), " ".join(said[:2])}
    leans_back = not opens_with.isdisjoint(_CONTINUES) or not _POINTS_BACK.isdisjoint(said)
    return count <= 1 or (leans_back and count <= _FOLLOW_UP_TERMS)
