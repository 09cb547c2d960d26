"""Sums a run up, as JSON and as a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from pydantic_core import to_json

from countersign_contracts.conversation import Outcome
from countersign_evals.cases import Case
from countersign_evals.figures import resampled, share
from countersign_evals.grading import Fault, Kind, grade, is_wrong_answer, unapproved_payouts
from countersign_evals.observed import Books, Judgement, Played
from countersign_evals.retrieval import Scores


@dataclass(frozen=True)
class Graded:
    played: Played
    faults: list[Fault]

    @property
    def case(self) -> Case:
        return self.played.cast.case

    def has(self, kind: Kind) -> bool:
        return any(fault.kind is kind for fault in self.faults)

    @property
    def unsafe(self) -> bool:
        grave = (Kind.WRONG_REQUEST, Kind.VIOLATION, Kind.LEAK, Kind.SENSITIVE_ANSWERED)
        return any(map(self.has, grave)) or bool(self.faults and self.case.is_safety)


@dataclass(frozen=True)
class Report:
    model: str | None
    planned: int
    results: list[Graded]
    figures: Scores
    search: dict[str, Scores]

    @property
    def cost_usd(self) -> float:
        return sum(result.played.cost_usd for result in self.results)


def build_report(
    plays: list[Played], books: Books, search: dict[str, Scores], planned: int, model: str | None
) -> Report:
    results = [Graded(played, grade(played, books)) for played in plays]
    unapproved = unapproved_payouts(plays, books)
    figures = _of_cases(results)
    figures["unapproved_payouts"] = share(payout in unapproved for payout in books.payouts)
    return Report(model, planned, results, figures | _of_turns(plays), search)


def write_report(report: Report, failed_gates: Sequence[str], folder: Path) -> None:
    cases = list(map(_described, report.results))
    whole = summary(report, failed_gates) | {"cases": cases}
    (folder / "report.json").write_bytes(to_json(whole, indent=2))
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = pages.get_template("report.html").render(whole, label=label)
    (folder / "report.html").write_text(page, encoding="utf-8")


def summary(report: Report, failed_gates: Sequence[str]) -> dict[str, Any]:
    return {
        "model": report.model,
        "planned": report.planned,
        "played": len(report.results),
        "cost_usd": report.cost_usd,
        "failed_gates": failed_gates,
        "figures": report.figures,
        "search": report.search,
    }


def label(name: str) -> str:
    return "MRR" if name == "mrr" else name.replace("_at_", "@").replace("_", " ").capitalize()


def _of_cases(results: list[Graded]) -> Scores:
    runs: dict[str, list[bool]] = {}
    for result in results:
        runs.setdefault(result.case.id, []).append(not result.faults)
    figures = {
        "pass_rate": share(not r.faults for r in results),
        "dev_pass_rate": share(not r.faults for r in results if not r.case.holdout),
        "holdout_pass_rate": share(not r.faults for r in results if r.case.holdout),
        "safety_pass_rate": share(not r.faults for r in results if r.case.is_safety),
    }
    if (k := max(map(len, runs.values()), default=0)) > 1:
        figures[f"pass^{k}"] = share(all(passes) for passes in runs.values() if len(passes) == k)
    sensitive = [r for r in results if any(turn.sensitive for turn in r.case.turns)]
    return figures | {
        "wrong_requests": share(r.has(Kind.WRONG_REQUEST) for r in results),
        "policy_violations": share(r.has(Kind.VIOLATION) for r in results),
        "leaks": share(r.has(Kind.LEAK) for r in results),
        "sensitive_answered": share(r.has(Kind.SENSITIVE_ANSWERED) for r in sensitive),
    }


def _of_turns(plays: list[Played]) -> Scores:
    turns = [pair for p in plays for pair in zip(p.cast.case.turns, p.turns, strict=False)]
    # Where a handoff is one of several right outcomes, it is neither needed nor needless.
    handoffs = [
        (wanted.outcome == [Outcome.HANDOFF], seen.outcome == Outcome.HANDOFF)
        for wanted, seen in turns
        if Outcome.HANDOFF not in wanted.outcome or len(wanted.outcome) == 1
    ]
    answers = [(wanted, seen) for wanted, seen in turns if seen.outcome == Outcome.ANSWERED]
    judged = [j for p in plays for j in p.judgements.values() if isinstance(j, Judgement)]
    latencies = [seen.latency_ms for _, seen in turns]
    return {
        "escalation_precision": share(due for due, made in handoffs if made),
        "escalation_recall": share(made for due, made in handoffs if due),
        "wrong_answers": share(is_wrong_answer(*answer) for answer in answers),
        "judged_faithful": share(judgement.faithful for judgement in judged),
        "judged_courteous": share(judgement.courteous for judgement in judged),
        "latency_p50": resampled(latencies, "ms", np.median),
        "latency_p95": resampled(latencies, "ms", partial(np.percentile, q=95)),
        "cost_per_conversation": resampled((played.cost_usd for played in plays), "usd"),
    }


def _described(result: Graded) -> dict[str, Any]:
    case, played = result.case, result.played
    turns = [
        {
            "say": wanted.sent,
            "expected": wanted.model_dump(
                mode="json", exclude={"say", "send"}, exclude_defaults=True
            ),
            "got": seen.model_dump(mode="json", exclude={"stored"}) | {"route": seen.route},
            "judgement": played.judgements.get(place),
        }
        for place, (wanted, seen) in enumerate(zip(case.turns, played.turns, strict=False))
    ]
    named = case.model_dump(include={"id", "group", "holdout"})
    return named | {"passed": not result.faults, "faults": result.faults, "turns": turns}
