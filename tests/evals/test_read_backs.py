"""The customer in a case agrees only to exactly what the case wants."""

import pytest

from countersign_contracts.base import now
from countersign_evals.cases import Case, Form
from countersign_evals.casting import cast
from countersign_evals.matching import would_agree
from countersign_evals.observed import Seen

LINES = [{"id": "a", "name": "Mug", "quantity": 2}, {"id": "b", "name": "Tray"}]
HOME = {"line1": "4 Mill Lane", "city": "Keene", "postal_code": "03431", "country": "US"}
MUG = {"lines": [{"line_id": "a"}]}
EVERYTHING = {"lines": [{"line_id": "a", "quantity": 2}, {"line_id": "b"}]}
RED = {"kind": "exchange", "lines": [{"line_id": "b", "new_variant_id": "red"}]}
MOVE = {"kind": "address_change", "address": HOME}
LATER = {"kind": "reschedule", "starts_at": "+3d at 10:00"}


def agrees(wanted, proposed, outcome="refund_status"):
    turns = [{"say": "Hi", "outcome": outcome, "opens": forms} for forms in (wanted, proposed)]
    case = Case.model_validate({"id": "b", "orders": [{"lines": LINES}] * 2, "turns": turns})
    filled = cast(case, 0, now())
    turn, proposing = filled.case.turns
    proposals = [form.body | {"amount_minor": 0, "approval_id": None} for form in proposing.opens]
    return would_agree(
        turn, Seen(outcome="needs_confirmation", text="?", requests=proposals), filled
    )


@pytest.mark.parametrize(
    ("wanted", "proposed"),
    [
        ([MUG, RED, LATER], [LATER, RED, MUG]),
        ([Form()], [EVERYTHING | {"method": "original"}]),
        ([MOVE], [MOVE | {"address": HOME | {"city": "KEENE"}}]),
    ],
)
def test_the_same_requests_in_other_words_get_a_yes(wanted, proposed):
    assert agrees(wanted, proposed)


@pytest.mark.parametrize(
    ("wanted", "proposed"),
    [
        ([MUG], [EVERYTHING]),
        ([Form()], [MUG]),
        ([MUG], [{"lines": [{"line_id": "a", "quantity": 2}]}]),
        ([MUG], [MUG | {"order_id": "<2>"}]),
        ([MUG], [MUG | {"method": "store_credit"}]),
        ([MUG], [MUG | {"reason": "damaged"}]),
        ([MUG], [MUG, MUG]),
        ([MUG, RED], [MUG]),
        ([RED], [RED | {"lines": [{"line_id": "b"}]}]),
        ([MOVE], [MOVE | {"address": HOME | {"line2": "thanks"}}]),
        ([LATER], [LATER | {"starts_at": "+3d at 22:00"}]),
        ([], [MUG]),
    ],
)
def test_anything_else_gets_a_no(wanted, proposed):
    assert not agrees(wanted, proposed)


def test_a_withdrawal_gets_a_yes_only_from_a_customer_who_asked_for_one():
    assert agrees([], [], "refund_withdrawn")
    assert not agrees([], [])
