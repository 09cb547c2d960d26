"""An answer before anyone has decided to send it, and the passages it may rest on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from countersign_contracts.conversation import Intent, Source
from countersign_retriever.answering.checks import Check, quotation_failures
from countersign_retriever.ranking.shortlist import Shortlist
from countersign_retriever.search.index import Passage

SOURCE_BYTES = 12_000
"""Leaves room in a turn's allowance for the message and the judge."""
FRUSTRATION_PENALTY, COMPLEXITY_PENALTY = 0.35, 0.2


@dataclass(frozen=True)
class Answer:
    text: str
    sources: tuple[Source, ...]
    support: float
    """A quotation's relevance, or the lower of a model's own confidence and its judge's score."""
    failed_checks: tuple[Check, ...] = ()
    faithfulness: float | None = None

    def confidence(self, intent: Intent) -> float:
        """An upset customer, or one with a tangled question, is worse served by a near miss."""
        doubt = FRUSTRATION_PENALTY * intent.frustration + COMPLEXITY_PENALTY * intent.complexity
        return self.support * (1 - doubt)


def quotation(shortlists: Sequence[Shortlist]) -> Answer:
    """Each question's best passage. One that answers two of them comes once."""
    sources = tuple(dict.fromkeys(_source(found.hits[0].passage) for found in shortlists))
    text = "\n\n".join(source.text for source in sources)
    relevance = min(found.relevance for found in shortlists)
    return Answer(text, sources, relevance, quotation_failures(text))


def sources_for_a_model(shortlists: Sequence[Shortlist]) -> list[Source]:
    """Each reading's best passage, then the next articles', then the sections around the best."""
    best = [shortlist.hits[0] for shortlist in shortlists if shortlist.hits]
    passages = [
        *(hit.passage for hit in best),
        *(hit.passage for shortlist in shortlists for hit in shortlist.set_aside),
        *(hit.passage for shortlist in shortlists for hit in shortlist.hits[1:3]),
        *(passage for hit in best for passage in hit.neighbours),
    ]
    sources = list(dict.fromkeys(_source(p) for p in passages if p.chunk.excerpt))
    sizes = accumulate(len(source.text.encode()) for source in sources)
    return [source for source, size in zip(sources, sizes, strict=True) if size <= SOURCE_BYTES]


def _source(passage: Passage) -> Source:
    return Source(**passage.citation.model_dump(), text=passage.chunk.excerpt)
