"""How much a gate lets through at each threshold, and how much of that is wrong."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from countersign_contracts.conversation import Outcome, Route
from countersign_evals.figures import Figure, share
from countersign_evals.grading import is_wrong_answer
from countersign_evals.observed import Played
from countersign_retriever.answering.replies import OUT_OF_SCOPE_MARGIN

THRESHOLDS = [step / 20 for step in range(1, 20)]
FEWEST_PASSED = 20
"""Below this, a clean record is luck."""

RELEVANCE, ROUTE = "COUNTERSIGN_MIN_RELEVANCE", "COUNTERSIGN_MIN_ROUTE_CONFIDENCE"
CONFIDENCE, SURE = "COUNTERSIGN_MIN_ANSWER_CONFIDENCE", "COUNTERSIGN_SURE_ANSWER_CONFIDENCE"
OPEN_GATES = {RELEVANCE: "0.001", CONFIDENCE: "0", ROUTE: "0.001"}
"""So that the cases show what each gate would have stopped."""


@dataclass(frozen=True)
class Sample:
    score: float
    wrong: bool


@dataclass(frozen=True)
class Point:
    threshold: float
    coverage: float
    wrong: Figure | None


def from_cases(plays: Iterable[Played]) -> dict[str, list[Sample]]:
    samples: dict[str, list[Sample]] = {RELEVANCE: [], CONFIDENCE: [], ROUTE: []}
    for played in plays:
        for wanted, seen in zip(played.cast.case.turns, played.turns, strict=False):
            if wanted.route and not seen.answer and (routed := seen.result("classify")):
                samples[ROUTE].append(Sample(routed["confidence"], seen.route not in wanted.route))
            # An answer from the catalog passes no gate.
            if seen.outcome == Outcome.ANSWERED and (gate := seen.result("answer_gate")):
                wrong = is_wrong_answer(wanted, seen)
                margin = OUT_OF_SCOPE_MARGIN if seen.route == Route.OUT_OF_SCOPE else 0
                samples[RELEVANCE].append(Sample(gate["relevance"] - margin, wrong))
                samples[CONFIDENCE].append(Sample(gate["confidence"], wrong))
    return samples


def from_drafts(drafts: Iterable[Mapping[str, Any]]) -> dict[str, list[Sample]]:
    """A rejected draft was not worth a reviewer's time, and an edited one needed it."""
    decided = [
        (draft["confidence"], draft["status"])
        for draft in drafts
        # No threshold would have sent one that failed a check.
        if draft["status"] in ("approved", "edited", "rejected")
        and not (draft.get("original") or draft)["failed_checks"]
    ]
    return {
        CONFIDENCE: [Sample(score, status == "rejected") for score, status in decided],
        SURE: [Sample(score, status != "approved") for score, status in decided],
    }


def sweep(samples: Sequence[Sample]) -> list[Point]:
    # The samples say nothing about scores below their lowest.
    lowest = min((sample.score for sample in samples), default=2)
    points = []
    for threshold in (t for t in THRESHOLDS if t > lowest - THRESHOLDS[0]):
        passed = [sample.wrong for sample in samples if sample.score >= threshold]
        points.append(Point(threshold, len(passed) / len(samples), share(passed)))
    return points


def recommend(points: Sequence[Point], most_wrong: float) -> Point | None:
    """The widest coverage within the limit, and the strictest threshold that gives it."""
    allowed = [
        point
        for point in points
        if point.wrong and point.wrong.n >= FEWEST_PASSED and point.wrong.value <= most_wrong
    ]
    return max(allowed, key=lambda point: (point.coverage, point.threshold), default=None)
