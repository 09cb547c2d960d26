"""Corrects scores for where their text stands, which the model does not know."""

from collections.abc import Iterator, Sequence

from countersign_classifier.routing.labels import CLAIMS, STATUSES, Label, Scores, likeliest

CLEARLY = 0.65
# These are told by a mere statement, such as "it doesn't work", which any story may hold.
_STATED = (*CLAIMS, *STATUSES, Label.REFUND_WITHDRAW)


def as_a_whole(scores: Scores) -> Scores:
    """A mere remark is common as a clause, and rare as a whole message."""
    return _discounted(scores, (Label.BACKGROUND,), 0.2)


def in_context(clauses: Sequence[Scores], whole: Scores) -> list[Scores]:
    if len(clauses) == 1:
        return list(clauses)
    if whole[Label.REFUND_STATUS] >= CLEARLY:
        return list(_about_a_refund(clauses))
    if whole[Label.QUESTION] >= CLEARLY:
        # In "I lost my draft, how do I restore it?", nothing is claimed. A plain claim stays.
        return [_discounted(scores, _STATED, 0.1) for scores in clauses]
    return list(clauses)


def _about_a_refund(clauses: Sequence[Scores]) -> Iterator[Scores]:
    """In "I was promised a refund, but it never came", no parcel is lost."""
    mentioned = False
    for scores in clauses:
        awaited = scores[Label.REFUND_STATUS] + scores[Label.NOT_RECEIVED]
        moved = {**scores, Label.REFUND_STATUS: awaited, Label.NOT_RECEIVED: 0}
        yield moved if mentioned else scores
        mentioned = mentioned or likeliest(scores) is Label.REFUND_STATUS


def _discounted(scores: Scores, labels: tuple[Label, ...], factor: float) -> Scores:
    odds = {label: score * (factor if label in labels else 1) for label, score in scores.items()}
    whole = sum(odds.values())
    return {label: each / whole for label, each in odds.items()}
