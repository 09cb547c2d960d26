"""The replies that need no other service: small talk, refusals and handoffs."""

from countersign_classifier.routing.decision import SURE, Basis, Decision, Thresholds
from countersign_classifier.routing.labels import Label, Scores
from countersign_contracts.conversation import (
    Choice,
    Handoff,
    Outcome,
    Priority,
    Reply,
    Urgency,
    out_of_scope_text,
)
from countersign_contracts.language import _

VIP = Handoff(reason="vip", priority=Priority.P2, detail="The customer's token says VIP.")
LOCAL_FAILURE = Handoff(
    reason="classifier_failed", priority=Priority.P2, detail="The classifier's log has the cause."
)


def blocked() -> Reply:
    """The same as for any stray question, so that the sender learns nothing."""
    return Reply(outcome=Outcome.OUT_OF_SCOPE, text=out_of_scope_text())


def guarded(handoff: Handoff) -> Reply:
    if handoff.silences_agent:
        text = _("Of course. I've asked a person from our team to take over. They will reply here.")
    else:
        text = _("I've passed this to a person on our team, and they will reply here.")
    return Reply.handing_off(text, handoff)


def smalltalk(decision: Decision, last: Outcome | None) -> Reply:
    if decision.label is Label.NO and last in (Outcome.ANSWERED, Outcome.SUGGESTED):
        # It may be "that's wrong" or "no, thanks", so the words suit both.
        text = _("If that didn't help, you can put it another way, or talk to a person.")
        person = Choice(label=_("Talk to a person"))
        return Reply(outcome=Outcome.SMALLTALK, text=text, choices=(person,))
    texts = {
        Label.GREETING: _(
            "Hello! I can answer questions, look up your orders, and help you return, exchange "
            "or change them. What do you need?"
        ),
        Label.THANKS: _("You're welcome! Let me know if you need anything else."),
        Label.GOODBYE: _("Goodbye, and take care. Write again whenever you need help."),
        Label.IDENTITY: _(
            "I'm an automated assistant. I can answer questions, look up your orders, and help "
            "you return, exchange or change them. You can ask for a person any time."
        ),
        Label.PAUSE: _("Of course. I'm here when you need me."),
        Label.YES: _("What would you like me to help with?"),
        Label.NO: _("All right. Let me know if you need anything else."),
    }
    return Reply(outcome=Outcome.SMALLTALK, text=texts[decision.label])


def handoff(decision: Decision, scores: Scores, gate: Thresholds) -> Reply:
    intent = decision.intent
    if decision.basis is Basis.OTHER_LANGUAGE:
        detail = "It seems to be about an order or money, in a language that the agent lacks."
        return guarded(Handoff(reason="other_language", priority=Priority.P2, detail=detail))
    if decision.basis is Basis.LOW_CONFIDENCE:
        pressing = intent.confidence < gate.p1 or intent.urgency is Urgency.HIGH
        return Reply.handing_off(
            _("I'm not sure I understood, so I've passed this to our team. They will reply here."),
            Handoff(
                reason="low_confidence",
                priority=Priority.P1 if pressing else Priority.P2,
                detail=f"The likeliest route scored {intent.confidence:.2f} of {gate.route:.2f}.",
            ),
        )
    if decision.label is not Label.PERSON:
        return Reply.handing_off(
            _("I'm sorry about that. I've passed this to our team, and they will reply here."),
            Handoff(reason="complaint", priority=Priority.P2),
        )
    if scores[Label.PERSON] >= SURE:
        asked = Handoff(reason="asked_for_person", priority=Priority.P2, silences_agent=True)
        return guarded(asked)
    return Reply.handing_off(
        _("I've passed this to our team, and they will reply here. I can still help meanwhile."),
        Handoff(reason="may_want_person"),
    )
