"""Takes out of a message what differs from shop to shop. Every pattern here is linear-time."""

import re
import unicodedata

from countersign_classifier.routing.language import KNOWN

# Both read naturally to the embedding model, which has never seen a token such as "<ID>".
REFERENCE = "#123"
AMOUNT = "$50"

_PUNCTUATION = str.maketrans("’‘`´“”–—‑", "''''\"\"---")
_FIGURE = r"\d[\d,.]{0,14}(?<![,.])"
_CURRENCY = r"usd|eur|gbp|jpy|inr|cad|aud|chf"
_AMOUNT = re.compile(
    rf"(?:[$€£¥₹]|\b(?:{_CURRENCY}|rs\.?)) ?{_FIGURE}"
    rf"|\b{_FIGURE} ?(?:[$€£¥₹]|(?:{_CURRENCY}|dollars?|euros?|pounds?|yen|rupees?|bucks|quid)\b)"
    r"|(?<![\w.#-])\d{1,9}\.\d\d(?![\w-]|\.\d)"
)
# "bk 15": letters with no vowel are a prefix, not a word.
_SPACED_REFERENCE = re.compile(r"(?<![\w'])(?!by |my |why |try )[b-df-hj-np-tv-z]{1,4} (?=\d+\b)")
_NUMBERED_ORDER = re.compile(
    r"\b((?:order|booking|reservation|invoice|ref|reference)(?: (?:no\.?|number|id))?:? )"
    r"(?=\d{1,4}\b(?! (?:day|week|month|hour|minute|of|or|more|item|people)))"
)
_TOKEN = re.compile(r"#? ?(?<![\w$])\w+(?:[-/]\w+)*")
_NOT_A_REFERENCE = re.compile(
    r"\d{1,3}|(?:19|20)\d\d"  # a count or a year
    r"|\d{1,4}(?:[-/]\d{1,2}){1,2}(?:[-/]\d{4})?"  # a date or a range
    r"|\d{1,4}-?[a-z]{1,8}"  # 2nd, 3pm, 500ml, 30-day, 2fa
    r"|[a-z]{2,12}\d"  # mp3, ipv6
)
_BARE_NUMBER = re.compile(r"(?<![\w-])\d+(?![\w-])")
_WORD = re.compile(r"[\w']+")
_JOINING = sorted({word for each in KNOWN.values() for word in each.joining}, reverse=True)
_OPENING = re.compile(rf"[¿¡]?(?:(?:{'|'.join(map(re.escape, _JOINING))}),? (?=.))*")
_CLAUSE_END = re.compile(r"(?<=[.!?;:,]) |(?<= -) ")
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")


def neutral(message: str) -> str:
    """Lower case on one line, with each order reference and amount made the same."""
    folded = unicodedata.normalize("NFKC", message.translate(_PUNCTUATION)).casefold()
    visible = folded
    if not folded.isascii():
        visible = "".join(c for c in folded if unicodedata.category(c) != "Cf")
    lines = [line for raw in visible.splitlines() if (line := " ".join(raw.split()))]
    ended = [f"{line}." if line[-1].isalnum() else line for line in lines[:-1]]
    text = _AMOUNT.sub(AMOUNT, " ".join(ended + lines[-1:]))
    text = _NUMBERED_ORDER.sub(r"\1#", _SPACED_REFERENCE.sub("#", text))
    return _TOKEN.sub(_neutral_token, text)


def names_order(message: str) -> bool:
    """Whether it has a reference that is more than a long number, as "#1001" and "order 7" are."""
    return REFERENCE in neutral(_BARE_NUMBER.sub("1", message))


def bare(text: str) -> str:
    """Neutral text as the model learns and reads it: without what ties it to its neighbours."""
    return _OPENING.sub("", text, count=1).rstrip(" .,;:-") or text


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def clauses(text: str) -> list[str]:
    return _CLAUSE_END.split(text)


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def _neutral_token(match: re.Match[str]) -> str:
    token = match[0]
    if not any(map(str.isdigit, token)) or _NOT_A_REFERENCE.fullmatch(token.lstrip()):
        return token
    return f" {REFERENCE}" if token.startswith(" ") else REFERENCE
