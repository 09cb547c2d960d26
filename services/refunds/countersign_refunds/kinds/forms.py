"""What forms need: which requests apply to an order, and whether one that is filled in is whole."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from countersign_contracts.language import _
from countersign_contracts.requests import LineTerms, Method, Reason, Request, Terms
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.kinds.kind import Case, Entitlement, Kind, Offer
from countersign_refunds.kinds.registry import KINDS, assess
from countersign_refunds.orders.order import Order
from countersign_refunds.orders.phrases import PROBLEMS, listed
from countersign_refunds.policy.policy import Policy

LINES_TRIED = 40
"""Each costs an assessment. The rest of a longer order is offered if any of these is."""


@dataclass(frozen=True)
class Button:
    kind: str
    reason: Reason
    label: str
    action: str
    problem: str | None
    """Of a claim, whose label is the action and then this."""
    takes: tuple[str, ...]
    line_ids: list[str]
    methods: list[Method]
    photo: Literal["no", "optional", "required"]


def buttons(policy: Policy, purchase: Purchase, at: datetime) -> list[Button]:
    """Found by trying each offer on the rule itself, so that the two cannot disagree."""
    found = []
    for kind in KINDS.values():
        for offer in kind.offers(purchase.order):
            line_ids = _allowed_lines(policy, purchase, kind, offer, at)
            if line_ids is None:
                continue
            methods = [Method.ORIGINAL] if "method" in kind.may_have else []
            if methods and policy.returns and policy.returns.store_credit:
                methods.append(Method.STORE_CREDIT)
            photo = photo_for(policy, offer.reason)
            problem = _problem(offer.reason)
            label = _("{action}: {problem}").format(action=offer.action, problem=problem)
            found.append(
                Button(
                    kind=kind.name,
                    reason=offer.reason,
                    label=label if problem else offer.action,
                    action=offer.action,
                    problem=problem,
                    takes=offer.takes,
                    line_ids=line_ids,
                    methods=methods,
                    photo=photo,
                )
            )
    return found


def photo_for(policy: Policy, reason: Reason) -> Literal["no", "optional", "required"]:
    if reason not in (Reason.DAMAGED, Reason.WRONG_ITEM):
        return "no"
    return "required" if policy.claims and policy.claims.photo_required else "optional"


def mistake_in(request: Request, order: Order, *, by_staff: bool) -> str | None:
    """What makes it no request at all, whatever the policy."""
    kind, reason, terms = KINDS.get(request.kind), request.reason, request.terms
    if kind is None:
        return _("{kind} is not one of {kinds}.").format(
            kind=repr(request.kind[:40]), kinds=listed(KINDS)
        )
    given = {name for name, value in terms if value not in (None, ())}
    if reason.is_staff_only and not by_staff:
        return _("Only staff can give the reason {reason}.").format(reason=reason)
    if (reason.is_claim and not kind.takes_claims) or (
        reason is Reason.GOODWILL and not request.is_refund
    ):
        return _("The reason {reason} does not go with {kind}.").format(
            reason=reason, kind=kind.name
        )
    if reason is Reason.GOODWILL and (terms.lines or not terms.amount_minor):
        return "Goodwill takes amount_minor, and no lines."
    if reason is not Reason.GOODWILL and terms.amount_minor:
        return _("Only goodwill takes an amount. The policy works out any other.")
    if missing := kind.needs - given:
        return _("{kind} needs {fields}.").format(kind=kind.name, fields=listed(sorted(missing)))
    if extra := given - kind.needs - kind.may_have:
        return _("{kind} takes no {fields}.").format(kind=kind.name, fields=listed(sorted(extra)))
    if request.is_refund and any(line.new_variant_id for line in terms.lines):
        return _("A refund takes no new_variant_id.")
    for id, count in terms.units.items():
        if (line := order.lines_by_id.get(id)) is None:
            return _("{order} has no line {line}.").format(order=order.id, line=repr(id[:40]))
        if count > line.quantity:
            text = _("{order} has only {count} × {item}.")
            return text.format(order=order.id, count=line.quantity, item=line.name)
    return None


def as_asked(policy: Policy, purchase: Purchase, request: Request, at: datetime) -> str:
    """A form's content, as its sender's own sentence."""
    wish = KINDS[request.kind].as_asked(Case(policy, purchase, request, at, purchase.standing))
    if problem := _problem(request.reason):
        return _("Please {summary}: {problem}.").format(summary=wish, problem=problem)
    return _("Please {summary}.").format(summary=wish)


def _problem(reason: Reason) -> str | None:
    return _(PROBLEMS[reason]) if reason in PROBLEMS else None


def _allowed_lines(
    policy: Policy, purchase: Purchase, kind: Kind, offer: Offer, at: datetime
) -> list[str] | None:
    """None if the offer does not apply at all."""

    def allows(*lines: LineTerms) -> bool:
        request = Request(
            kind=kind.name,
            order_id=purchase.order.id,
            reason=offer.reason,
            terms=Terms(lines=lines),
        )
        return isinstance(assess(policy, purchase, request, at), Entitlement)

    if "lines" not in offer.takes:
        return [] if allows() else None
    examples = [
        example
        for id, count in purchase.remaining.items()
        if (example := _example(purchase, id, count, offer))
    ]
    allowed = [line for line in examples[:LINES_TRIED] if allows(line)]
    if allowed:
        return [line.line_id for line in (*allowed, *examples[LINES_TRIED:])]
    # After a refund for no known item, only all the lines together can be assessed.
    return [line.line_id for line in examples] if len(examples) > 1 and allows(*examples) else None


def _example(purchase: Purchase, id: str, count: int, offer: Offer) -> LineTerms | None:
    if "variants" not in offer.takes:
        return LineTerms(line_id=id, quantity=count)
    line = purchase.order.lines_by_id[id]
    product = purchase.product_of(line)
    others = (v for v in (product.variants if product else ()) if v.id != line.variant_id)
    other = next((variant for variant in others if variant.available), None)
    return LineTerms(line_id=id, quantity=count, new_variant_id=other.id) if other else None
