from countersign_contracts.base import now
from countersign_evals import calibration
from countersign_evals.calibration import Sample, from_cases, from_drafts, recommend, sweep
from countersign_evals.cases import Case
from countersign_evals.casting import cast
from countersign_evals.observed import Played, Seen


def drafts(count, status, confidence, failed_checks=()):
    return [{"status": status, "confidence": confidence, "failed_checks": failed_checks}] * count


def test_rejections_set_the_lower_gate_and_edits_the_upper():
    gates = from_drafts(
        drafts(30, "approved", 0.82)
        + drafts(10, "edited", 0.62)
        + drafts(10, "rejected", 0.32)
        + drafts(50, "pending", 0.9)
        + drafts(50, "edited", 0.9, ["answer_promises_money"])
    )

    lower, upper = (
        recommend(sweep(gates[name]), 0.05) for name in (calibration.CONFIDENCE, calibration.SURE)
    )

    assert (lower.threshold, lower.coverage) == (0.6, 0.8)
    assert (upper.threshold, upper.coverage) == (0.8, 0.6)


def test_a_handful_of_samples_recommends_nothing():
    assert recommend(sweep([Sample(0.9, wrong=False)] * 5), 0.05) is None


def test_an_answer_where_none_was_due_counts_against_each_gate_at_its_own_score():
    case = Case(id="poem", say="A poem", outcome="handoff", route="question")
    results = {
        "classify": {"route": "out_of_scope", "confidence": 0.7},
        "answer_gate": {"relevance": 0.6, "confidence": 0.4},
    }
    steps = [{"service": "s", "name": n, "latency_ms": 1, "result": r} for n, r in results.items()]
    played = Played(cast(case, 0, now()), [Seen(outcome="answered", text="Roses", steps=steps)])

    assert from_cases([played]) == {
        calibration.RELEVANCE: [Sample(0.5, wrong=True)],
        calibration.CONFIDENCE: [Sample(0.4, wrong=True)],
        calibration.ROUTE: [Sample(0.7, wrong=True)],
    }
