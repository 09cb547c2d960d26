"""What the gateway itself replies to a turn, in the language being spoken."""

from collections.abc import Sequence

from babel.lists import format_list

from countersign_contracts.conversation import Handoff, Priority, Reply
from countersign_contracts.language import _, spoken


def with_a_person() -> Reply:
    return Reply.handing_off(
        _("A member of our team has this conversation and will see your message."),
        Handoff(reason="follow_up"),
    )


def timed_out() -> Reply:
    return Reply.handing_off(
        _(
            "Sorry, this is taking me too long. I've passed your message to our team, who will "
            "reply here."
        ),
        Handoff(reason="timeout", priority=Priority.P2, detail="No service replied in time."),
    )


def passed_on(reason: str, detail: str) -> Reply:
    return Reply.handing_off(
        _("Thank you. I've passed that to a member of our team, who will reply here."),
        Handoff(reason=reason, detail=detail),
    )


def unreadable() -> Reply:
    return passed_on("unreadable_message", "It is only an attachment, or too long to read.")


def sensitive_data(kinds: Sequence[str]) -> Reply:
    text = _(
        "For your safety I've hidden the {details} in your message, and kept no copy. "
        "A member of our team will reply here."
    ).format(details=format_list([_(kind) for kind in kinds], locale=spoken()))
    detail = f"Masked: {' and '.join(kinds)}."
    return Reply.handing_off(
        text, Handoff(reason="sensitive_data", priority=Priority.P2, detail=detail)
    )
