"""Anyone who can edit an article can write to the model, so such passages are never used."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from countersign_retriever.search.index import Hit, Passage
from countersign_runtime.text.injection import gives_instructions


def without_instructions(hits: Sequence[Hit]) -> tuple[list[Hit], list[Passage]]:
    """The hits that may be used, and the passages that were dropped from them."""
    found = (passage for hit in hits for passage in (hit.passage, *hit.neighbours))
    dropped = [passage for passage in found if is_tampered(passage)]
    kept = [
        replace(hit, neighbours=[near for near in hit.neighbours if near not in dropped])
        for hit in hits
        if hit.passage not in dropped
    ]
    return kept, dropped


@lru_cache(maxsize=4096)
def is_tampered(passage: Passage) -> bool:
    return gives_instructions(
        "\n".join((passage.title, *passage.chunk.headings, passage.chunk.excerpt))
    )
