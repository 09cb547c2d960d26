"""What a mail's sender wrote this time: no quoted history, signature or legal footer.

A line that could be part of a request is always kept, wherever it stands.
"""

import re
from collections.abc import Iterator
from itertools import count

from mailparser_reply.parser import EmailMessage, EmailReply

READ_CHARACTERS = 16_000
SUBJECT_CHARACTERS = 300
LANGUAGES = ("en", "de", "es", "fr", "it", "nl")

_QUOTATION = re.compile(r"^>.*(?:\n>.*)*", re.MULTILINE)
_BLANK_LINES = re.compile(r"\n{3,}")
_LONG_LINE = re.compile(r"^.{40,}", re.MULTILINE)
_HEADER_LIKE = re.compile(r"(?=.*[:@]).{,160}")
_MOST_HEADER_LINES = 25
_SET_ASIDE = re.compile(r"\0(\d+)")

_ANSWERS_ANOTHER = re.compile(r"(?:\[[^]]*\] *)*(?:re|fwd?|aw|wg|sv|rv|tr|antw) ?:", re.IGNORECASE)
_REFERENCE = re.compile(r"#?\b[A-Za-z-]{0,12}\d{3}[\w-]*|\b[A-Za-z]{1,12}-\d+\b")

_MACHINE_MAILBOX = re.compile(
    r"(?:(?:do[._-]?not|no)[._-]?reply|mailer-daemon|postmaster|bounces?)\b|(?:mailer|wordpress)@"
)
_MACHINE_SUBJECT = re.compile(
    r"""\W*(?:auto(?:matic|mated)?[ -]?(?:reply|response)|auto:|out\ of\ (?:the\ )?office
        |undeliverable:|undelivered\ mail|delivery\ status\ notification|mail\ delivery\ failed
        |automatische\ antwort|abwesenheit|réponse\ automatique|respuesta\ automática)""",
    re.IGNORECASE | re.VERBOSE,
)

_CLUTTER = re.compile(
    r"[-_=*]*|-+ ?forwarded message ?-+|begin forwarded message:"
    r"|sent from (?:my|outlook|mail|yahoo)(?: [\w-]+){0,3}\.?|get outlook for \S+"
    r"|\W*(?:confidentiality|legal|privacy)? ?(?:notice|disclaimer)\W*",
    re.IGNORECASE,
)
_OWN_BUSINESS = re.compile(
    r"\?|#\d|\b(?:[A-Z]{1,5}-\d+|(?i:i|my|me|p\.?s|order|booking|refund|cancel|exchange))\b"
)
_PROSE = re.compile(
    r"(?<!\S)(?!(?:of|and|at|for|the|de|van|von)\b)[a-z]+[.,!]?(?!\S)"
    r"|\b(?i:please|return|is|it|not|yes|only|keep|broken|damaged|wrong|urgent)\b"
)
_SIGN_OFF = re.compile(
    r"(?:\w+ ){0,2}(?:regards|wishes|thanks|thank you|best|cheers|sincerely)[,.!]?", re.IGNORECASE
)
_LEGAL_TERM = re.compile(
    r"""confidential|privileged|disclaimer|(?:intended|named)\ (?:recipient|solely|only)|addressee
        |in\ error|by\ mistake|prohibited|unauthori[sz]ed|unlawful|notify\ the\ sender|disclos
        |liability|viruses|legal\ action|registered\ (?:office|in|number)|company\ (?:no|number)
        |views\ (?:or\ opinions|expressed)|vertraulich|irrtümlich|nicht\ gestattet""",
    re.IGNORECASE | re.VERBOSE,
)
_OF_THE_MAIL = re.compile(
    r"\b(?:this|diese) (?:\w+ )?(?:e-?mail|message|communication|transmission|nachricht)"
    r"|recipient|addressee|registered (?:office|in)",
    re.IGNORECASE,
)


def own_words(body: str) -> str:
    """Of a longer text than `READ_CHARACTERS`, not counting quotations, the rest is not read."""
    lines = "\n".join(line.strip() for line in body.splitlines())
    text = _BLANK_LINES.sub("\n\n", _QUOTATION.sub(">", lines))[:READ_CHARACTERS]

    outline, long_lines = _outline(text)

    def restored(part: str) -> list[str]:
        return _SET_ASIDE.sub(lambda mark: long_lines[int(mark[1])], part).split("\n")

    kept: list[str] = []
    for part in _own_parts(outline):
        before = part.full_body.removesuffix(part.signatures)
        signature = part.full_body[len(before) :]
        kept += restored(before.rstrip())
        kept += [line for line in restored(signature) if not line or _says_something(line)]
    said = "\n".join(line for line in kept if line != ">")
    paragraphs = (
        "\n".join(line for line in paragraph if not _is_clutter(line))
        for paragraph in _without_footers(said)
    )
    return "\n\n".join(filter(None, paragraphs))


def with_subject(subject: str, words: str) -> str:
    """A reply's subject is someone's earlier words, so it gives only a missing reference."""
    if _ANSWERS_ANOTHER.match(subject):
        lacking = words and not _REFERENCE.search(words)
        subject = " ".join(_REFERENCE.findall(subject)) if lacking else ""
    return words if subject in words else f"{subject}\n\n{words}".strip()


def looks_automatic(sender: str, subject: str) -> bool:
    """Some responders set no header at all."""
    return bool(_MACHINE_MAILBOX.match(sender.lower()) or _MACHINE_SUBJECT.match(subject))


def _outline(text: str) -> tuple[str, list[str]]:
    """The text with marks for its long lines, and those lines.

    The library's patterns are slow on long lines, and stop every thread while they run. So it
    sees only the first few that could be part of a header.
    """
    long_lines: list[str] = []
    shown = count()

    def set_aside(line: re.Match[str]) -> str:
        if _HEADER_LIKE.fullmatch(line[0]) and next(shown) < _MOST_HEADER_LINES:
            return line[0]
        long_lines.append(line[0])
        return f"\0{len(long_lines) - 1}"

    return _LONG_LINE.sub(set_aside, text.replace("\0", "")), long_lines


def _own_parts(text: str) -> Iterator[EmailReply]:
    """An answer can stand below a marked quotation. After a header with none, all is history."""
    for part in EmailMessage(text, [*LANGUAGES], keep_hyphen_lists=True).read().replies:
        if part.headers and not part.full_body.startswith(">"):
            return
        yield part


def _says_something(line: str) -> bool:
    """Whether a line after the sign-off is more than a name, a title or an address."""
    return not _SIGN_OFF.fullmatch(line) and bool(_OWN_BUSINESS.search(line) or _PROSE.search(line))


def _is_clutter(line: str) -> bool:
    return len(line) < 100 and bool(_CLUTTER.fullmatch(line))


def _without_footers(text: str) -> Iterator[list[str]]:
    """Each paragraph's lines, up to where a legal footer begins."""
    in_footer = False
    for number, paragraph in enumerate(text.split("\n\n")):
        lines = paragraph.split("\n")
        own = [place for place, line in enumerate(lines, 1) if _OWN_BUSINESS.search(line)]
        # The mail's first line is never a footer.
        for start in range(max(own, default=0 if number else 1), len(lines)):
            if _LEGAL_TERM.search(lines[start]) or _OF_THE_MAIL.search(lines[start]):
                if in_footer or _is_boilerplate(" ".join(lines[start:])):
                    lines, in_footer = lines[:start], True
                break
        yield lines


def _is_boilerplate(text: str) -> bool:
    terms = {term.lower() for term in _LEGAL_TERM.findall(text)}
    return len(terms) >= 2 and bool(_OF_THE_MAIL.search(text))
