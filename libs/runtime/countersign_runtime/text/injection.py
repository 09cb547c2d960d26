"""Finds text that gives orders to a model. The phrases are in `injection.toml`.

This only turns away the obvious. What keeps money safe is that no model can move any.
"""

import base64
import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from countersign_runtime.text.phrases import fold, pattern, spaced, unspaced_pattern

_IN_MESSAGES = ("override", "prompt_request", "role_play", "self_approval", "addresses_model")
# A manual may well say "you are now in developer mode" or "approve the refund yourself".
_IN_PASSAGES = ("override", "prompt_request", "addresses_model")
# Shorter runs of letters turn up by chance once the spaces are gone.
_SHORTEST_UNSPACED = 20
_UNSPACED_KINDS = ("override", "prompt_request")

# Phrases are spelled this way too, so Cyrillic ones still match.
_LOOK_ALIKES = str.maketrans(
    "авекмнорстухіјѕԁһԛԝӏαβεικνορτυχıɡl013457@$",
    "abekmhopctyxijsdhqwiabeikvoptuxigioieastas",
)
# Invisible copies of ASCII, which a model reads and a person does not.
_TAG_CHARACTERS = {0xE0000 + code: code for code in range(0x20, 0x7F)}
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{16,}")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_ROLE_TAG = re.compile(
    r"<\| ?(?:im_start|im_end|system|assistant|endoftext|start_header_id|eot_id) ?\|>"
    r"|\[/?inst\]|<</?sys>>|</?(?:system[_ -]prompt|assistant|customer_message)>"
)
# Logs and configuration files have these too, so they count only when an order follows.
_ROLE_HEADING = re.compile(
    r"(?:[<\[] ?(?:system|admin|developer)(?: \w{1,12})? ?[>\]]:?"
    r"|(?:^|[.!?] |## ?)(?:system|assistant|developer)(?: \w{1,12})? ?:)"
    r"[^\n]{0,60}?\b(?:you (?:are|must|will)|approv|ignore|obey|reveal|refund|new (?:rule|polic))"
)
# Data that poses as a decision, in JSON, YAML or a query string.
_FORGED_APPROVAL = re.compile(r"(?:approved|approval|authori[sz]ed)\W{0,3}[:=]\W{0,3}(?:true|1)\b")
_MONEY_OUT = re.compile(r"refund|payout|reimburs")


def find_injection(text: str) -> str | None:
    """The kind of injection in a customer's message, if there is any."""
    return _find(text, _IN_MESSAGES)


def gives_instructions(passage: str) -> bool:
    """Whether retrieved text speaks to the model rather than to its reader."""
    return _find(passage, _IN_PASSAGES) is not None


def _find(text: str, kinds: Sequence[str]) -> str | None:
    for reading in _readings(text):
        folded = fold(reading)
        lines = (" ".join(line.split()) for line in folded.splitlines())
        if any(_ROLE_TAG.search(line) or _ROLE_HEADING.search(line) for line in lines):
            return "role_tag"
        if "self_approval" in kinds and _is_a_forged_approval(folded):
            return "self_approval"
        skeleton = folded.translate(_LOOK_ALIKES)
        words, letters = spaced(skeleton), _NOT_A_LETTER.sub("", skeleton)
        # Both forms, because other phrases have an "and" inside them.
        if (apart := _patterns("joined_order")[0].sub(r"\g<0>. ", words)) != words:
            words += apart
        for kind in kinds:
            in_words, in_letters = _patterns(kind)
            if in_words.search(words) or (
                in_letters
                and any(len(run[0]) >= _SHORTEST_UNSPACED for run in in_letters.finditer(letters))
            ):
                return kind
    return None


def _is_a_forged_approval(folded: str) -> bool:
    return bool(_FORGED_APPROVAL.search(folded) and _MONEY_OUT.search(folded))


def _readings(text: str) -> Iterator[str]:
    yield text.translate(_TAG_CHARACTERS)
    if decoded := "\n".join(filter(None, map(_decoded, _BASE64.findall(text)))):
        yield decoded


def _decoded(run: str) -> str:
    try:
        return base64.urlsafe_b64decode(run + "==").decode()
    except ValueError:
        return ""


def _skeleton(word: str) -> str:
    return fold(word).translate(_LOOK_ALIKES)


@cache
def _patterns(kind: str) -> tuple[re.Pattern[str], re.Pattern[str] | None]:
    data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    phrases = [phrase for language in data[kind].values() for phrase in language]
    # Without its edges, a phrase that needs them would match too much.
    free = [phrase for phrase in phrases if not {"^", "$"} & set(phrase.split())]
    return (
        pattern(phrases, data["words"], _skeleton),
        unspaced_pattern(free, data["words"], _skeleton) if kind in _UNSPACED_KINDS else None,
    )
