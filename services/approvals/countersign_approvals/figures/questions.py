"""The questions that the help center failed, in groups that one article might answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from countersign_runtime.failures import NotYet
from countersign_runtime.http.internal import Peer

PATIENCE_SECONDS = 7
"""The retriever goes on reading after that, and remembers, so a later look finds it ready."""

Asking = dict[str, Any]


@dataclass(frozen=True)
class Group:
    askings: Sequence[Asking]
    """The most typical first."""

    @property
    def conversations(self) -> list[Asking]:
        """One asking from each, newest first. Asking twice does not make a question commoner."""
        ranked = sorted(self.askings, key=lambda each: (each["rated_badly"], each["created_at"]))
        once = {asking["conversation_id"]: asking for asking in ranked}
        return sorted(once.values(), key=lambda each: each["created_at"], reverse=True)

    def summary(self) -> dict[str, Any]:
        conversations, typical = self.conversations, self.askings[0]
        return {
            "id": typical["turn_id"],
            "question": typical["text"],
            "asked": len(conversations),
            "rated_badly": sum(asking["rated_badly"] for asking in conversations),
        }


@dataclass(frozen=True)
class Questions:
    groups: Sequence[Group]
    """Largest first."""
    by_meaning: bool
    """Otherwise the retriever did not answer, and only the same words are together."""
    left_out: int
    """The oldest, beyond what is grouped."""

    def group_with(self, turn_id: str) -> Group | None:
        return next(
            (g for g in self.groups if any(each["turn_id"] == turn_id for each in g.askings)), None
        )


async def grouped(retriever: Peer, askings: Sequence[Asking], total: int) -> Questions:
    by_wording: dict[str, list[Asking]] = {}
    for asking in askings:
        by_wording.setdefault(" ".join(asking["text"].lower().split()), []).append(asking)
    wordings, by_meaning = list(by_wording.values()), True
    alike = [[position] for position in range(len(wordings))]
    if len(wordings) > 1:
        texts = [same[0]["text"] for same in wordings]
        try:
            alike = await retriever.ask("/question-groups", {"texts": texts}, PATIENCE_SECONDS)
        except NotYet:
            by_meaning = False
    groups = [Group([asking for at in group for asking in wordings[at]]) for group in alike]
    groups.sort(key=lambda group: len(group.conversations), reverse=True)
    return Questions(groups, by_meaning, left_out=total - len(askings))
