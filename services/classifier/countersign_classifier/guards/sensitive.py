"""Finds what only a person should handle. The phrases are in `sensitive.toml`."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from countersign_contracts.conversation import Handoff, Priority
from countersign_runtime.text.phrases import fold, pattern, spaced

_NOT_A_LANGUAGE = ("priority", "silences_agent", "unless")


@dataclass(frozen=True)
class _Guard:
    handoff: Handoff
    triggers: re.Pattern[str]
    look_alikes: re.Pattern[str]

    def trigger_in(self, words: str) -> str | None:
        if not self.triggers.search(words):
            return None
        # Twice, because a match takes the space that the next one would begin with.
        rest = self.look_alikes.sub(" ~ ", self.look_alikes.sub(" ~ ", words))
        found = self.triggers.search(rest)
        return found[0].strip(" .") if found else None


def _read_guards() -> list[_Guard]:
    data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    lists = data.pop("words")
    return [
        _Guard(
            Handoff(
                reason=reason,
                priority=Priority(entry["priority"]),
                silences_agent=entry.get("silences_agent", False),
            ),
            pattern([p for key in entry if key not in _NOT_A_LANGUAGE for p in entry[key]], lists),
            pattern(entry["unless"], lists),
        )
        for reason, entry in data.items()
    ]


_GUARDS = _read_guards()


def needs_a_person(text: str) -> Handoff | None:
    """The gravest reason found, with every trigger as its detail."""
    words = spaced(fold(text))
    found = [(guard.handoff, said) for guard in _GUARDS if (said := guard.trigger_in(words))]
    if not found:
        return None
    gravest, _ = found[0]
    return Handoff(
        reason=gravest.reason,
        priority=gravest.priority,
        detail="Found by the words " + ", ".join(f'"{said}"' for _, said in found) + ".",
        silences_agent=any(handoff.silences_agent for handoff, _ in found),
    )
