"""Times everything that reads a customer's raw text, on text made to make patterns backtrack."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from countersign_classifier.guards.sensitive import needs_a_person
from countersign_classifier.routing.normalizing import neutral
from countersign_gateway.masking import find_sensitive
from countersign_gateway.masking.masker import MESSAGE_CHARACTERS
from countersign_refunds.orders.references import find_references
from countersign_refunds.understanding.addresses import find_address
from countersign_refunds.understanding.lexicon import lexicon_of
from countersign_retriever.ranking.questions import without_pleasantries
from countersign_runtime.text.injection import find_injection, gives_instructions

_READERS: dict[str, Callable[[str], object]] = {
    "masking": lambda text: find_sensitive(text, "US"),
    "injection": find_injection,
    "passage instructions": gives_instructions,
    "sensitive subjects": needs_a_person,
    "classifier wording": neutral,
    "pleasantries": without_pleasantries,
    "order references": lambda text: find_references(text, []),
    "words": lexicon_of("en").words,
    "addresses": lambda text: find_address(text, lexicon_of("en"), []),
}
_REPEATED = (
    *("a", "4", " ", "!", "4 ", "4-", "4.", "1,", "a-", "a ", "(", "#", "\n", "\u200b", "QUFB"),
    *("DE89 ", "+1 ", "password ", "password is ", "passport 1", "call order ", "ignore all "),
    *("thanks ", "not ", "hi, ", "$1", "return the "),
)


def guard_growth() -> Iterator[dict[str, Any]]:
    """For four times the text, linear work takes about 4 times as long, and quadratic 16."""
    for name, read in _READERS.items():
        long, unit = max((_seconds(read, unit, MESSAGE_CHARACTERS), unit) for unit in _REPEATED)
        growth = long / _seconds(read, unit, MESSAGE_CHARACTERS // 4)
        yield {
            "guard": name,
            "slowest_on": repr(unit),
            "ms": round(1000 * long, 1),
            "growth": round(growth, 1),
        }


def _seconds(read: Callable[[str], object], unit: str, length: int) -> float:
    def once(ending: str) -> float:
        started = time.process_time()
        read(unit * (length // len(unit)) + ending)
        return time.process_time() - started

    return min(map(once, "xyz"))
