"""A button's label, or its place in the list, needs no model."""

import re
from collections.abc import Sequence

from countersign_refunds.understanding.agenda import Agenda, Gap, yes_and_no
from countersign_refunds.understanding.commands import Command, Confirm, Deny, Pick
from countersign_refunds.understanding.lexicon import Cue, Lexicon, folded, has


def pressed(text: str, agenda: Agenda, lexicon: Lexicon) -> Command | None:
    if agenda.gap is Gap.GO_AHEAD:
        places = _by_label(text, yes_and_no(), lexicon)
        return Confirm() if places == [0] else Deny() if places == [1] else None
    labels, is_a_list = [option.label for option in agenda.options], agenda.gap is Gap.WHICH
    places = _by_label(text, labels, lexicon) or _by_place(
        text, len(labels), lexicon, numbered=is_a_list
    )
    return Pick(tuple(places)) if len(places) == 1 or (places and is_a_list) else None


def _by_label(text: str, labels: Sequence[str], lexicon: Lexicon) -> list[int]:
    """Only if the labels are all that it says."""
    rest, places = _plain(text), []
    for place in sorted(range(len(labels)), key=lambda place: -len(labels[place])):
        if (label := _plain(labels[place])).strip() and label in rest:
            rest = rest.replace(label, " ", 1)
            places.append(place)
    is_all = all(word.has(Cue.FILLER, Cue.DETERMINER, Cue.ONE) for word in lexicon.words(rest))
    is_all = is_all and not has(lexicon.words(rest), Cue.NOT, Cue.BUT, Cue.KEEP, Cue.RETURN)
    return sorted(places) if is_all else []


def _by_place(text: str, count: int, lexicon: Lexicon, *, numbered: bool) -> list[int]:
    """As in "the second one", "1 and 3", "the last" and "both"."""
    words, places = lexicon.words(text), []
    for word in words:
        if word.ordinal or (numbered and word.text.isdecimal()):
            places.append((word.ordinal or word.number or 0) - 1)
        elif word.has(Cue.LAST):
            places.append(count - 1)
        elif not word.has(
            Cue.FILLER, Cue.DETERMINER, Cue.ONE, Cue.ONLY, Cue.BOTH, Cue.WITHIN, Cue.THEM
        ):
            return []
    if numbered and count == 2 and has(words, Cue.BOTH):
        return [0, 1]
    return list(dict.fromkeys(places)) if all(0 <= place < count for place in places) else []


def _plain(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", folded(text)), ""])
