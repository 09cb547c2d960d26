"""Passwords and PINs, which can be told only by the words before them."""

import re
from collections.abc import Iterator

from countersign_gateway.masking.spans import Kind, Span, is_cued, is_labelled

_PASSWORD = re.compile(
    r"""\b(?:pass\ ?(?:word|code|phrase)|passwd|pwd|pw|pass(?=\ ?[:=])|passwort|kennwort|contraseña
        |contrasena|clave|mot\ de\ passe|mdp|парол[ья])(?:\ (?:code|number))?\b
        (?:\ (?:for|to|on)(?:\ \w{1,20}){1,3}?(?=\ (?:is|was)\b|:))?
        (?P<link>\s{0,3}(?:'s|is|was|to|ist|lautet|es|est|c'est|это|це)\b\s{0,3}:?|\s{0,3}[:=-])?
        \s{0,3}(?:"(?P<double>[^"\n]{1,80})"|“(?P<curly>[^”\n]{1,80})”|(?P<word>\S{1,200}))""",
    re.IGNORECASE | re.VERBOSE,
)
# What people say about a password, in place of the password itself.
_REMARK_WORDS = """
    wrong incorrect invalid correct right weak strong short long lost gone missing fine okay good
    old new same different blank empty safe secure simple easy broken forgotten stolen unknown
    hidden visible case-sensitive necessary mandatory optional valid what where which help please
    none nothing here there that this again login log-in sign-in reset change recovery manager
    protection problem issue error work continue enter access someone anyone too not bad mine
    temporary unavailable useless active inactive default falsch abgelaufen ungültig gesperrt weg
    richtig korrekt vergessen sicher incorrecta inválida errónea correcta segura válida débil erroné
    invalide expiré oublié perdu bloqué refusé faux bon неверный неправильный забыт утерян невірний
    неправильний bent
"""
_REMARKS = frozenset(_REMARK_WORDS.split())
_ENDS_THE_CLAUSE = re.compile(
    r"\s*(?:$|[,.;!]|\n|(?:and|but|so|please|thanks|thank|can|und|y|et|и|і)\b)"
)

_PLAIN_WORDS = re.compile(
    r"[^\W\d_]{3,20}(?: [^\W\d_]{3,20}){2,6}?(?= *(?:$|[,.;!\n]| and | but ))"
)
# A sentence about a password is held together by words like these, and a passphrase has none.
_GRAMMAR = re.compile(
    r"""\b(?:\w{3,}(?:ed|ing|ly)|the|not|for|too|very|way|far|now|still|always|never|since|after
        |before|when|because|with|without|from|out|all|any|every\w*|some\w*|this|that|you|your|our
        |than|though|however|yet|per|only|just|also|even|enough|today|yesterday|characters|letters
        |digits|case|is|are|was|has|have|does|can|will|nicht|mehr|leider|pas|plus|muy|que)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_PIN = re.compile(
    r"\bpin\b(?: (?:code|number))?\W{0,3}(?:(?:is|was|ist|es|est) )?(?:now )?(\d{4,8})\b",
    re.IGNORECASE,
)
# As India calls its postcodes.
_POSTCODE = re.compile(r"pin\D*[1-8]\d{5}", re.IGNORECASE)
_ADDRESS = re.compile(r"\b(?:address|deliver|ship|road|street)", re.IGNORECASE)
_REST_OF_CLAUSE = re.compile(r"(?:[ ]{0,3}[^\s,;?]{1,80}(?<![.!])){0,3}[ ]{0,3}[^\s,;?]{0,80}")
_CODE = re.compile(r"#?(?:[A-Za-z]{0,4}-?\d+|0x[\dA-Fa-f]+)[.!]?")


def passwords(text: str) -> Iterator[Span]:
    for pin in _PIN.finditer(text):
        if not (_POSTCODE.fullmatch(pin[0]) and is_cued(text, pin.start(), _ADDRESS, reach=150)):
            yield Span(Kind.PASSWORD, *pin.span(1))
    place = 0
    while match := _PASSWORD.search(text, place):
        # From just after the cue, because the word that it took may be the next cue.
        place = match.start() + 1
        if quoted := next((name for name in ("double", "curly") if match[name]), None):
            if match["link"]:
                yield Span(Kind.PASSWORD, *match.span(quoted))
            continue
        word = match["word"].rstrip(".,;)")
        start = match.start("word")
        stated = _is_stated(match)
        following = text[start + len(word) :][:12]
        if _looks_made_up(word, stated) or (stated and _stands_for_one(word, following)):
            yield Span(Kind.PASSWORD, start, start + len(word))
        elif stated and (phrase := _PLAIN_WORDS.match(text, start)) and _is_passphrase(phrase[0]):
            yield Span(Kind.PASSWORD, *phrase.span())
        elif later := _later_in_the_clause(text, start):
            yield later


def _is_stated(match: re.Match[str]) -> bool:
    """Whether "is" or a colon follows the cue."""
    return (match["link"] or "").strip().casefold() not in ("", "-", "to")


def _is_passphrase(phrase: str) -> bool:
    words = phrase.casefold().split()
    return not _GRAMMAR.search(phrase) and sum(word not in _REMARKS for word in words) >= 3


def _later_in_the_clause(text: str, start: int) -> Span | None:
    """As in "my password is now Hunter22". Order references and error codes are not taken."""
    clause = _REST_OF_CLAUSE.match(text, start)
    for word in re.finditer(r"\S+", clause[0] if clause else ""):
        mixed = re.search(r"[^\W\d]", word[0]) and re.search(r"\d", word[0])
        if (
            mixed
            and len(word[0]) >= 6
            and not _CODE.fullmatch(word[0])
            and not is_labelled(text, start + word.start())
            and _looks_made_up(word[0], False)
        ):
            return Span(Kind.PASSWORD, start + word.start(), start + word.end())
    return None


def _looks_made_up(word: str, stated: bool) -> bool:
    core = word.strip("?!\"'()")
    if len(core) < 4 or re.fullmatch(
        r"\d{1,2}(?:[-+]\w{0,2}|[a-z]{1,2})|\d+-\w+|\S+@\S+\.\w+|https?://\S+", core
    ):
        return False
    odd_case = stated and re.search(r"[a-z][A-Z]", core)
    return bool(odd_case or re.search(r"\d|[@#$%^&*_+=~]|\w!\w", core))


def _stands_for_one(word: str, following: str) -> bool:
    """A plain word counts when it ends the clause and is no remark."""
    plain = word.casefold().strip("!")
    remark = plain in _REMARKS or plain.endswith(("ed", "ing", "?", "n't"))
    return len(plain) >= 4 and not remark and bool(_ENDS_THE_CLAUSE.match(following))
