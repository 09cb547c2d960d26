"""Has one model word an answer, and another check it against the passages it cites."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from countersign_contracts.conversation import Source, Speaker, Step, Turn
from countersign_retriever.answering.answers import Answer
from countersign_retriever.answering.checks import Check, wording_failures
from countersign_retriever.answering.prompts import Wording, answer_call, judge_call
from countersign_retriever.settings import RetrieverSettings
from countersign_runtime.models.claude.calls import Failure

if TYPE_CHECKING:
    from countersign_runtime.models.claude.client import Claude

EARLIER_MESSAGES, EARLIER_CHARACTERS = 4, 250


class Writer:
    def __init__(self, claude: "Claude", settings: RetrieverSettings) -> None:
        self._claude, self._settings = claude, settings

    async def write(
        self, turn: Turn, sources: Sequence[Source]
    ) -> tuple[Answer | Failure | None, tuple[Step, ...]]:
        """None if the passages do not answer the question."""
        call = answer_call(self._settings.answer_model, sources, turn.text, _asked_before(turn))
        worded = await self._claude.ask(call, turn)
        if isinstance(worded.value, Failure):
            return worded.value, worded.steps
        if not worded.value.answerable:
            return None, worded.steps
        if not worded.value.text.strip():
            *earlier, last = worded.steps
            blank = last.model_copy(update={"failure": Failure.INVALID_OUTPUT})
            return Failure.INVALID_OUTPUT, (*earlier, blank)
        answer = _scanned(worded.value, sources)
        if answer.failed_checks:
            return answer, worded.steps
        judged, steps = await self._judge(answer, turn.after(*worded.steps))
        return judged, worded.steps + steps

    async def _judge(self, answer: Answer, turn: Turn) -> tuple[Answer | Failure, tuple[Step, ...]]:
        call = judge_call(self._settings.judge_model, answer.sources, answer.text)
        judged = await self._claude.ask(call, turn)
        if isinstance(judged.value, Failure):
            return judged.value, judged.steps
        score = judged.value.faithfulness
        fails = judged.value.unsupported_claims or score < self._settings.min_faithfulness
        return replace(
            answer,
            support=min(answer.support, score),
            faithfulness=score,
            failed_checks=(Check.FAITHFULNESS,) if fails else (),
        ), judged.steps


def _scanned(wording: Wording, sources: Sequence[Source]) -> Answer:
    given = dict(enumerate(sources, start=1))
    numbers = dict.fromkeys(wording.passages)
    cited = tuple(given[number] for number in numbers if number in given)
    miscited = () if cited and len(cited) == len(numbers) else (Check.CITATION,)
    text = wording.text.strip()
    return Answer(text, cited, wording.confidence, miscited + wording_failures(text, cited))


def _asked_before(turn: Turn) -> list[str]:
    said = [message.text for message in turn.history if message.role is Speaker.CUSTOMER]
    return [text[:EARLIER_CHARACTERS] for text in said[-EARLIER_MESSAGES:]]
