"""What to search for: the customer's words without the pleasantries, one question at a time."""

import re

from countersign_retriever.search.terms import STOPWORDS, sentences, terms, word_set, words

# A clause is dropped only if it has no other word of substance, so "thank" or "help" in a real
# question is safe.
_COURTESY = word_set(
    """hi hiya hello hey howdy dear greetings thanks thank thx
    cheers regards sincerely wishes please pls plz sorry apologies excuse hope hoping appreciate
    appreciated grateful quick question wondering ok okay great help advise assistance alright
    cool perfect awesome brilliant excellent interesting gotcha"""
)
_PADDING = word_set(
    """team everyone everybody folks guys support sir madam well good fine nice lovely wonderful day
    week weekend today going finds message email one lot lots million really greatly
    advance kind kindly best warm bother bothering trouble disturb ask asking someone
    anyone silly dumb small another thing time youre issue sounds"""
)
_GREETING = r"hi|hiya|hello|hey|good (?:morning|afternoon|evening)"
_THANKS = r"thanks|thank you|thx|cheers|regards|please|pls|plz"
_SET_PHRASE = re.compile(rf"\b(?:{_GREETING}|how are you|sounds good|got it)\b", re.IGNORECASE)
_OPENING = re.compile(rf"^(?:(?:{_GREETING})(?: there| team)?|please|pls) ", re.IGNORECASE)
_CLOSING = re.compile(rf" (?:{_THANKS})(?: so much| a lot| in advance)?\W{{0,3}}$", re.IGNORECASE)
# "Hi Anna," and "Thanks, Kim Lee": the capitals tell a name from a question.
_ADDRESSEE = re.compile(rf"^(?i:{_GREETING}|dear) [A-Z][a-z]{{1,20}}[,!]")
_SIGNATURE = re.compile(r"(?i:\b(thanks|thank you|cheers|regards))[,!.]?( [A-Z][a-z]{0,20}){1,2}$")
_CLAUSE_END = re.compile(r"(?<=[.!?,;:–—-]) ")

_WH = "how|what|whats|when|where|which|who|why"
_VERB = "does|did|is|are|can|could|will|would|should|may"
# Not the "do" of "Can you come and do the windows?".
_OPENER = rf"(?:{_WH}|{_VERB}|do(?! (?:the|my|it|that|this|a|some)\b))\b"
OPENS_A_QUESTION = re.compile(rf"(?:{_WH}|{_VERB}|do)\b", re.IGNORECASE)
_AND_ANOTHER = re.compile(
    rf"[,;]? (?:and also|and|plus),? (?={_OPENER})|[,;] (?:also )?(?=(?:do|{_VERB}) (?:i|you)\b)",
    re.IGNORECASE,
)
_ANOTHER = re.compile(
    r"^(?:(?:oh|ok|okay|also|and|plus|so|btw|by the way|secondly|separately)[,:]? "
    r"|[\w ]{0,20}(?:question|thing)s?[,:] )+",
    re.IGNORECASE,
)
_FOR_A_FACT = re.compile(r"\b(?:how much|how many|when|where)\b", re.IGNORECASE)
_SHORTEST_QUESTION = 3
MOST_QUESTIONS, MOST_WORDS = 3, 60
"""More than that is one problem, told at length."""


def without_pleasantries(message: str) -> str:
    """The message itself, if there would be nothing left."""
    text = " ".join(message.split())
    unsigned = _SIGNATURE.sub(r"\1", _ADDRESSEE.sub("", text)).strip()
    kept = " ".join(clause for clause in _CLAUSE_END.split(unsigned) if not is_courtesy(clause))
    return _CLOSING.sub("", _OPENING.sub("", kept)).strip() or text


def without_story(message: str) -> str | None:
    """The sentences that ask something, if the message has others too."""
    said = sentences(message)
    asking = [sentence for sentence in said if sentence.endswith("?")]
    asked = " ".join(asking)
    return asked if len(asking) < len(said) and len(terms(asked)) > 1 else None


def without_lead_in(question: str) -> str:
    """Such as "Oh, and"."""
    return _ANOTHER.sub("", question) or question


def questions_in(message: str) -> list[str]:
    """Each with the story that leads up to it. Most messages are one."""
    questions: list[str] = []
    story = ""
    for part in (part for sentence in sentences(message) for part in _halves(sentence)):
        if not part.endswith("?") and not OPENS_A_QUESTION.match(without_lead_in(part)):
            story += f"{part} "
            continue
        if questions and _only_presses(part):
            questions[-1] += f" {story}{part}"
        else:
            questions.append(story + part)
        story = ""
    if not 1 < len(questions) <= MOST_QUESTIONS or len(message.split()) > MOST_WORDS:
        return [message]
    return [*questions[:-1], f"{questions[-1]} {story}".strip()]


def is_courtesy(clause: str) -> bool:
    said = words(_SET_PHRASE.sub("hello", clause))
    return not _COURTESY.isdisjoint(said) and set(said) - STOPWORDS <= _COURTESY | _PADDING


def _only_presses(question: str) -> bool:
    """As "What should I do?" or "Or must I call?" do, for the question before."""
    return words(question)[:1] == ["or"] or not (terms(question) or _FOR_A_FACT.search(question))


def _halves(sentence: str) -> list[str]:
    *leading, last = parts = _AND_ANOTHER.split(sentence)
    asks = OPENS_A_QUESTION.match(without_lead_in(sentence))
    if not asks or any(len(part.split()) < _SHORTEST_QUESTION for part in parts):
        return [sentence]
    return [*(f"{part}?" for part in leading), last]
