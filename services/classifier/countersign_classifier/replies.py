"""The replies that need no other service: small talk, refusals and handoffs."""

from countersign_classifier.routing.decision import (
    SURE_ENOUGH_TO_FALL_SILENT,
    Basis,
    Decision,
    Thresholds,
)
from countersign_classifier.routing.labels import Label, Scores
from countersign_contracts.conversation import (
    OUT_OF_SCOPE_TEXT,
    Handoff,
    Outcome,
    Priority,
    Reply,
    Urgency,
)

_WHAT_I_DO = "I can answer questions, look up your orders and help with refunds."
_SMALLTALK = {
    Label.GREETING: f"Hello! {_WHAT_I_DO} What do you need?",
    Label.THANKS: "You're welcome! Let me know if you need anything else.",
    Label.GOODBYE: "Goodbye, and take care. Write again whenever you need help.",
    Label.IDENTITY: f"I'm an automated assistant. {_WHAT_I_DO} You can ask for a person any time.",
    Label.PAUSE: "Of course. I'm here when you need me.",
    Label.YES: "What would you like me to help with?",
    Label.NO: "All right. Let me know if you need anything else.",
}

VIP = Handoff(reason="vip", priority=Priority.P2, detail="The customer's token says VIP.")
LOCAL_FAILURE = Handoff(
    reason="classifier_failed", priority=Priority.P2, detail="The classifier's log has the cause."
)
_TAKING_OVER = "Of course. I've asked a person from our team to take over. They will reply here."


def blocked() -> Reply:
    """The same as for any stray question, so that the sender learns nothing."""
    return Reply(outcome=Outcome.OUT_OF_SCOPE, text=OUT_OF_SCOPE_TEXT)


def guarded(handoff: Handoff) -> Reply:
    passed_on = "I've passed this to a person on our team, and they will reply here."
    return Reply.handing_off(_TAKING_OVER if handoff.silences_agent else passed_on, handoff)


def smalltalk(decision: Decision) -> Reply:
    return Reply(outcome=Outcome.SMALLTALK, text=_SMALLTALK[decision.label])


def handoff(decision: Decision, scores: Scores, gate: Thresholds) -> Reply:
    intent = decision.intent
    if decision.basis is Basis.LOW_CONFIDENCE:
        pressing = intent.confidence < gate.p1 or intent.urgency is Urgency.HIGH
        detail = f"The likeliest route scored {intent.confidence:.2f} of {gate.route:.2f}."
        if intent.confidence >= gate.route:
            detail = "It does not seem to be in English."
        return Reply.handing_off(
            "I'm not sure I understood, so I've passed this to our team. They will reply here.",
            Handoff(
                reason="low_confidence",
                priority=Priority.P1 if pressing else Priority.P2,
                detail=detail,
            ),
        )
    if decision.label is Label.COMPLAINT:
        return Reply.handing_off(
            "I'm sorry about that. I've passed this to our team, and they will reply here.",
            Handoff(reason="complaint", priority=Priority.P2),
        )
    if scores[Label.PERSON] >= SURE_ENOUGH_TO_FALL_SILENT:
        return Reply.handing_off(
            _TAKING_OVER,
            Handoff(reason="asked_for_person", priority=Priority.P2, silences_agent=True),
        )
    return Reply.handing_off(
        "I've passed this to our team, and they will reply here. I can still help meanwhile.",
        Handoff(reason="may_want_person"),
    )
