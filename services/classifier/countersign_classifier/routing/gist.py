"""Finds the request within a message, so that what surrounds it does not drown it."""

from collections.abc import Callable

from countersign_classifier.routing.labels import PLEASANTRIES, Label, Scores, total
from countersign_classifier.routing.normalizing import clauses, sentences

Scorer = Callable[[str], Scores]

SURELY_A_PLEASANTRY = 0.85
MOST_WORDS = 30
CLOSELY_READ = 4
# One endless "word" must not reach the embedding model whole.
MOST_CHARACTERS = 400
ASKS_NOTHING = (*PLEASANTRIES, Label.BACKGROUND, Label.DETAIL, Label.OUT_OF_SCOPE, Label.YES)


def gist(text: str, skim: Scorer, score: Scorer) -> str:
    """The text without its pleasantries and, if it is long, only the parts that ask something."""
    request = _without_pleasantries(text, skim)
    if len(request.split()) > MOST_WORDS:
        request = _most_telling(request, skim, score)
    return request[-MOST_CHARACTERS:]


def is_pleasantry(scores: Scores) -> bool:
    return total(scores, PLEASANTRIES) >= SURELY_A_PLEASANTRY


def _without_pleasantries(text: str, skim: Scorer) -> str:
    parts = clauses(text)
    if len(parts) == 1:
        return text
    polite = {part for part in set(parts) if is_pleasantry(skim(part))}
    kept = [part for part in parts if part not in polite]
    if len(kept) > 1 and parts[-2] in polite and _is_a_signature(parts[-1], skim):
        kept = [part for part in parts[:-1] if part not in polite]
    return " ".join(kept).rstrip(" ,;:-") or text


def _is_a_signature(clause: str, skim: Scorer) -> bool:
    """The "Jo" of "Many thanks, Jo": a word or two that mean nothing to the model."""
    return len(clause.split()) <= 2 and max(skim(clause).values()) < 0.5


def _most_telling(text: str, skim: Scorer, score: Scorer) -> str:
    passages = list(dict.fromkeys(p for sentence in sentences(text) for p in _passages(sentence)))
    skimmed = sorted(passages, key=lambda passage: total(skim(passage), ASKS_NOTHING))
    # The last is always read, because that is where people change their minds.
    shortlist = dict.fromkeys([*skimmed[:CLOSELY_READ], passages[-1]])
    asking = {p: 1 - total(score(p[-MOST_CHARACTERS:]), ASKS_NOTHING) for p in shortlist}
    best, *others = sorted(shortlist, key=asking.__getitem__, reverse=True)
    kept, words = {best}, len(best.split())
    for passage in others:
        words += len(passage.split())
        if words > 1.5 * MOST_WORDS or asking[passage] < asking[best] / 2:
            break
        kept.add(passage)
    return " ".join(passage for passage in passages if passage in kept)


def _passages(sentence: str) -> list[str]:
    """A sentence, or overlapping stretches of one that runs on without punctuation."""
    words = sentence.split()
    if len(words) <= MOST_WORDS:
        return [sentence]
    size = MOST_WORDS // 2
    starts = [*range(0, len(words) - size, size // 2), len(words) - size]
    return [" ".join(words[start : start + size]) for start in starts]
