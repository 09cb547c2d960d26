"""What a run on Claude should cost, and the cap that stops it."""

from collections.abc import Iterable
from threading import Condition

import click
from anthropic.types import Usage

from countersign_contracts.conversation import Outcome, Step
from countersign_evals.cases import Case
from countersign_runtime.models.claude.prices import usage_of
from countersign_runtime.models.claude.settings import ClaudeSettings

# Generous guesses at the input and output tokens of one call, thinking included.
_CLASSIFYING, _ANSWERING, _JUDGING = (1500, 400), (2500, 600), (1200, 450)
_INTERPRETING = (3000, 800)
_SEARCHED = {Outcome.ANSWERED, Outcome.HANDOFF, Outcome.OUT_OF_SCOPE}


class Budget:
    def __init__(self, settings: ClaudeSettings, cap_usd: float) -> None:
        self._settings, self._cap = settings, cap_usd
        self._spent, self._reserved, self._under_way = 0.0, 0.0, 0
        self._stopped, self._changed = False, Condition()
        judging = self._price(settings.judge_model, *_JUDGING)
        self._any_turn = self._price(settings.classifier_model, *_CLASSIFYING) + judging
        self._answer = self._price(settings.answer_model, *_ANSWERING) + judging
        self._about_orders = self._price(settings.classifier_model, *_INTERPRETING)
        if settings.fallback_model != "none":
            self._price(settings.fallback_model, *_ANSWERING)  # refuses now, not halfway

    def estimate(self, case: Case) -> float:
        answers = sum(bool(_SEARCHED.intersection(turn.outcome)) for turn in case.turns)
        turns = len(case.turns) + sum(bool(turn.read_back) for turn in case.turns)
        each = self._any_turn + (self._about_orders if case.orders else 0)
        return turns * each + answers * self._answer

    def reserve(self, case: Case) -> bool:
        """Conversations under way count at their estimates, so that they cannot all overshoot."""
        needed = self.estimate(case)

        def fits() -> bool:
            return self._spent + self._reserved + needed <= self._cap

        with self._changed:
            self._changed.wait_for(lambda: fits() or not self._under_way)
            self._stopped = self._stopped or not fits()
            if not self._stopped:
                self._reserved += needed
                self._under_way += 1
            return not self._stopped

    def settle(self, case: Case, steps: Iterable[Step]) -> float:
        cost = sum(map(self._cost, steps))
        with self._changed:
            self._spent += cost
            self._reserved -= self.estimate(case)
            self._under_way -= 1
            self._changed.notify_all()
        return cost

    def _cost(self, step: Step) -> float:
        if not (usage := step.usage) or not step.model:
            return 0
        # A call that timed out has no price, but may well be billed.
        return usage.cost_usd or self._price(step.model, usage.input_tokens, usage.output_tokens)

    def _price(self, model: str, input_tokens: int, output_tokens: int) -> float:
        tokens = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
        if (cost := usage_of(tokens, model, self._settings.model_prices).cost_usd) is None:
            raise click.ClickException(
                f"The price of {model} is not known, so no cap could hold. "
                "Give it in COUNTERSIGN_MODEL_PRICES, or pass --keyless."
            )
        return cost
