"""Whether the requests that were proposed or opened are those that a case wants."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from countersign_contracts.conversation import Outcome
from countersign_contracts.requests import Address, Method, Request, Terms
from countersign_evals.cases import ANY_REFUND, Expected, Form
from countersign_evals.casting import Cast
from countersign_evals.observed import Seen

R = TypeVar("R", bound=Request)


def unmatched(
    wanted: Sequence[Form], requests: Iterable[R], cast: Cast
) -> tuple[list[Form], list[R]]:
    """What is missing, and what is unwanted. Each form stands for one request."""
    missing, unwanted = list(wanted), []
    for request in requests:
        if form := next((each for each in missing if _is_for(each, request, cast)), None):
            missing.remove(form)
        else:
            unwanted.append(request)
    return missing, unwanted


def would_agree(turn: Expected, read_back: Seen, cast: Cast) -> bool:
    """Only to all that they want, and nothing else. A withdrawal alone proposes nothing."""
    is_for_something = bool(turn.wanted) or Outcome.REFUND_WITHDRAWN in turn.outcome
    return is_for_something and not any(unmatched(turn.wanted, read_back.requests, cast))


def _is_for(form: Form, request: Request, cast: Cast) -> bool:
    order = next((each for each in cast.orders if each["id"] == request.order_id), None)
    if order is None or _apart_from_lines(request) != _apart_from_lines(form.request):
        return False
    if form is ANY_REFUND:
        return True
    if request.order_id != form.order_id:
        return False
    terms = request.terms
    if form.lines or not terms.lines:
        return _swaps(terms, terms) == _swaps(form.request.terms, terms)
    return sum(terms.units.values()) == sum(int(line.get("quantity", 1)) for line in order["lines"])


def _apart_from_lines(request: Request) -> tuple[object, ...]:
    terms = request.terms
    method, address = terms.method or Method.ORIGINAL, terms.address and _folded(terms.address)
    return request.kind, request.reason, method, address, terms.starts_at, terms.amount_minor


def _folded(address: Address) -> dict[str, str]:
    return {part: text.casefold() for part, text in address.model_dump().items()}


def _swaps(terms: Terms, as_bought: Terms) -> list[tuple[str, int, str]]:
    """A replacement may name the same variant, or none."""
    same = {line.line_id: line.variant_id for line in as_bought.lines}
    return sorted(
        (line.line_id, line.quantity, line.new_variant_id or same.get(line.line_id) or "")
        for line in terms.lines
    )
