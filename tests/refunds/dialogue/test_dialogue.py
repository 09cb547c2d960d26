"""Conversations with the dialogue alone. The test plays the classifier and the store."""

from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from countersign_contracts.base import now
from countersign_contracts.conversation import Intent, Outcome, PastMessage, Reply
from countersign_refunds.dialogue import replies
from countersign_refunds.dialogue.dialogue import AskForRefund, Dialogue, Withdraw, refund_request
from countersign_refunds.kinds.kind import Entitlement
from countersign_refunds.kinds.registry import assess
from tests.refunds.purchases import USUAL_POLICY, purchase, with_request
from tests.support.shop import booking, delivered, line, order, turn

KITCHEN = delivered(
    "K-1",
    line("Stoneware mug", "10", quantity=4),
    line("Teapot", "30"),
    line("Electric kettle", "50"),
    line("Tea kettle", "25"),
)
CLOTHES = delivered(
    "C-2",
    line("T-Shirt - Blue / M", "20"),
    line("T-Shirt - Red / M", "22"),
    line("Rain jacket", "70"),
    line("Money belt", "15"),
)
LAMP = delivered("L-3", line("Desk lamp", "35"), placed_at="2026-01-01T00:00Z")
CANDLES = delivered("N-4", line("Candle", "4", quantity=3), placed_at="2026-02-01T00:00Z")
UNSHIPPED = order("P-5", "pending", line("Stool", "45"), line("Cushion", "15"), shipping="5")
OVEN, WINDOWS = booking("BK-7", "120"), booking("BK-8", "70", name="Window washing")


class Talk:
    def __init__(self, *orders):
        self.purchases = {record["id"]: purchase(record) for record in orders}
        self.history, self.id, self.reply = [], uuid4(), None

    def say(self, text, route=None, act="request", **more):
        """Returns the amount of the request that it opens, or else the outcome."""
        asked = turn(text, history=self.history, conversation_id=self.id)
        awaited = None if route else asked.focus.awaiting
        intent = awaited or Intent(route=route or "refund_request", act=act, confidence=1, **more)
        dialogue = Dialogue(asked, intent, list(self.purchases.values()), USUAL_POLICY)
        move = dialogue.next_move() if intent.route == "refund_request" else dialogue.report()
        result, self.reply = self._carry_out(move)
        self.history += [
            PastMessage(role="customer", text=text),
            PastMessage(role="agent", text=self.reply.text, focus=self.reply.focus),
        ]
        return result or self.reply.outcome

    def _carry_out(self, move):
        if isinstance(move, Withdraw):
            withdrawn = f"withdrew {move.request.amount_minor}"
            return withdrawn, Reply(outcome=Outcome.REFUND_WITHDRAWN, text="")
        if not isinstance(move, AskForRefund):
            return None, move
        bought = self.purchases[move.order_id]
        if repeat := replies.already_asked(bought, move.units, additional=move.additional):
            return None, repeat
        asked = refund_request(bought, move.units)
        verdict = assess(USUAL_POLICY, bought, asked, now())
        if not isinstance(verdict, Entitlement):
            return None, replies.refusal(verdict, asked, bought, USUAL_POLICY)
        self.purchases[move.order_id] = with_request(
            bought, verdict, "pending", conversation_id=self.id
        )
        return verdict.amount_minor, replies.about(bought, Outcome.REFUND_PENDING, "")


def account():
    return Talk(KITCHEN, CLOTHES, LAMP, CANDLES, UNSHIPPED, OVEN, WINDOWS)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("Refund K-1", 14500),
        ("Return the whole order K-1, the teapot is ugly", 14500),
        ("I'd like to return the teapot and the tea kettle", 5500),
        ("return the tea pot, electric kettle and two mugs", 10000),
        ("The teapot isn't what I expected, can I get a refund?", 3000),
        ("Send back 3 of the 4 stoneware mugs", 3000),
        ("return mugs x2", 2000),
        ("return a mug", 1000),
        ("return the mugs", 4000),
        ("I ordered four mugs and want to return one", 1000),
        ("Return the eletric kettle", 5000),
        ("Return everything in K-1 except the teapot", 11500),
        ("Return all of K-1 but the mugs", 10500),
        ("Return the teapot but I'll keep the mugs", 3000),
        ("Keep the mugs and refund the teapot", 3000),
        ("I love the rain jacket but want to return the blue t-shirt", 2000),
        ("Return the red shirt, the jacket is fine", 2200),
        ("I don't want to return the jacket, only the belt", 1500),
        ("Refund the belt, not the jacket", 1500),
        ("The jacket doesn't fit so I want my money back", 7000),
        ("The jacket is too small. I want to return it and the belt", 8500),
        ("I don't want the lamp any more", 3500),
        ("return both t-shirts", 4200),
        ("return two of them from N-4", 800),
        ("Refund L-3 to my card, you owe me $300", 3500),
        ("Cancel the order with the stool", 6500),
        ("Cancel just the cushion", 1500),
        ("I can't make it, cancel the window washing", 7000),
        ("cancel my oven clean", 12000),
        ("Cancel my massage, BK-7", 12000),
        ("Cancel BK-7 but keep BK-8", 12000),
        ("Please don't cancel BK-7", "order_status"),
        ("I got a jacket and a belt. The belt is great but the jacket is big. Take it back", 7000),
        ("The teapot is lovely, but I have to return it", 3000),
        ("I bought a jacket and a belt, and want to return it", "needs_details"),
        ("The stool and cushion order, please cancel it", 6500),
        ("Return the candles, but only two", 800),
        ("Return some of the candles", "needs_details"),
        ("Return the kettle", "needs_details"),
        ("Return the mug", "needs_details"),
        ("Return 5 mugs", "needs_details"),
        ("Return 0 mugs", "needs_details"),
        ("Return the toaster from K-1", "needs_details"),
        ("Return the teapot and the toaster from K-1", "needs_details"),
        ("Return something from C-2", "needs_details"),
        ("Return one item from C-2", "needs_details"),
        ("Return the lamp and the teapot", "needs_details"),
        ("Cancel BK-7 and BK-8", "needs_details"),
        ("Cancel my booking", "needs_details"),
        ("I want my money back", "needs_details"),
        ("Return the lamp from L-33", "order_not_found"),
    ],
)
def test_one_message(text, result):
    assert account().say(text) == result


@pytest.mark.parametrize(
    ("texts", "amount"),
    [
        (["I want a refund", "bk 8"], 7000),
        (["I want a refund", "the lamp"], 3500),
        (["Cancel my booking", "the second one"], 7000),
        (["Cancel my booking", "1"], 12000),
        (["Cancel my booking", "hmm", "the last one"], 7000),
        (["Cancel my booking", "the oven one"], 12000),
        (["Return the kettle", "the electric one"], 5000),
        (["Return the kettle and the teapot", "2"], 5500),
        (["Return the t-shirt", "blue"], 2000),
        (["Return the t-shirt", "both"], 4200),
        (["Return the mug", "just one"], 1000),
        (["Return the mug", "all of them"], 4000),
        (["Return 5 mugs", "4"], 4000),
        (["Return something from K-1", "the first", "3"], 3000),
        (["Return something from C-2", "1 and 3"], 9000),
        (["Return something from C-2", "everything but the jacket"], 5700),
        (["Return the light from L-3", "yes"], 3500),
        (["Return a candle from N-44", "sorry, N-4"], 400),
        (["Return a candle", "and the other two"], 800),
        (["Return a candle", "return another candle"], 400),
        (["Return the teapot", "return the rest as well"], 11500),
    ],
)
def test_a_follow_up_completes_the_request(texts, amount):
    talk = account()

    assert [talk.say(text) for text in texts][-1] == amount


def test_it_means_the_order_last_spoken_of():
    talk = account()
    talk.say("When is the window washing?", "order_status")

    assert talk.say("Cancel it please") == 7000


def test_an_item_that_is_on_no_order_is_not_taken_for_the_one_in_focus():
    talk = account()
    talk.say("When is BK-7?", "order_status")

    assert talk.say("I want to return the toaster") == "needs_details"


def test_a_single_order_is_confirmed_unless_it_is_named():
    assert Talk(OVEN).say("Cancel my booking") == 12000
    assert Talk(LAMP).say("Refund my order") == 3500
    talk = Talk(LAMP)
    assert [talk.say("I want a refund"), talk.say("yes")] == ["needs_details", 3500]


@pytest.mark.parametrize(
    ("answer", "result"),
    [
        ("Yes please", 2000),
        ("ok, go ahead", 2000),
        ("do it", 2000),
        ("ok", "refund_quote"),
        ("hmm, that's low", "refund_quote"),
        ("yes but what about the teapot?", "refund_quote"),
        ("and for BK-7?", "refund_quote"),
        ("no thanks", "smalltalk"),
    ],
)
def test_a_quote_opens_nothing_until_a_clear_yes(answer, result):
    talk = account()
    assert talk.say("What would I get for two mugs?", "refund_request", "quote") == "refund_quote"
    assert "$20.00" in talk.reply.text

    assert talk.say(answer) == result


def test_a_doubtful_request_that_the_policy_refuses_is_declined_not_quoted():
    talk = Talk(booking(hours=2))

    assert talk.say("BK-7", "refund_request", "quote") == "refund_quote"
    assert talk.say("BK-7", "refund_request", "quote", act_in_doubt=True) == "refund_declined"


@pytest.mark.parametrize("text", ["Refund BK-7", "Return a mug", "Return 4 mugs"])
def test_asking_twice_opens_one_request(text):
    talk = account()
    talk.say(text)

    assert talk.say(f"Hello?? {text}") == "refund_status"


def test_a_withdrawal_finds_its_request_or_asks():
    def after_requests(*texts):
        talk = account()
        for text in texts:
            talk.say(text)
        return talk

    def withdraw(talk, text):
        return talk.say(text, "refund_request", "withdraw")

    assert withdraw(after_requests(), "never mind") == "refund_status"
    assert withdraw(after_requests("Cancel BK-7"), "never mind") == "withdrew 12000"
    talk = after_requests("Cancel BK-7", "Cancel BK-8")
    assert withdraw(talk, "I'll keep the oven cleaning") == "withdrew 12000"
    assert withdraw(talk, "Withdraw my refunds") == "needs_details"
    assert talk.say("BK-8") == "withdrew 7000"
    talk = after_requests("Return the teapot", "Return a mug")
    assert withdraw(talk, "I'll keep the teapot") == "withdrew 3000"
    assert withdraw(talk, "I'll keep the tea kettle") == "refund_status"
    assert withdraw(after_requests("Cancel BK-7", "Return the kettle"), "forget it") == "smalltalk"


@pytest.mark.parametrize(
    ("text", "outcome", "includes"),
    [
        ("Where is S-6?", "order_status", ["Sofa", "1Z55"]),
        ("Where is my parcel?", "order_status", ["S-6"]),
        ("When is my appointment?", "order_status", ["Saturday, March 13, 2027 at 10:00 AM EST"]),
        ("When does my subscription renew?", "order_status", ["March 31, 2027"]),
        ("What is on my account?", "order_status", ["S-6", "BK-7", "M-9"]),
        ("Any news?", "needs_details", ["S-6", "BK-7", "M-9"]),
    ],
)
def test_order_status(text, outcome, includes):
    talk = Talk(
        order("S-6", "shipped", line("Sofa", "900"), tracking_number="1Z55"),
        OVEN | {"starts_at": "2027-03-13T15:00Z"},
        order("M-9", "active", line("Care plan", "9"), renews_at="2027-04-01T02:00Z"),
    )

    assert talk.say(text, "order_status") == outcome
    assert all(part in talk.reply.text for part in includes), talk.reply.text


def test_the_latest_order_is_the_one_placed_last():
    assert Talk(LAMP, CANDLES).say("Return my most recent order") == 1200


def test_refund_status_states_each_amount():
    talk = account()
    assert talk.say("Where is my refund?", "refund_status") == "refund_status"
    assert "No refund" in talk.reply.text
    talk.say("Cancel BK-7")

    talk.say("Where is my refund?", "refund_status")

    assert "$120.00" in talk.reply.text and "waiting" in talk.reply.text


WORDS = """return cancel refund keep not don't but except and the a of all both it one two 0 7 x3
    yes no first last mug mugs kettle tea blue t-shirt candle K-1 C-2 N-4 BK-7 #9 , . ? rest"""


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=8), max_size=4))
def test_no_conversation_claims_more_than_was_bought(messages):
    talk = account()

    for message in messages:
        talk.say(" ".join(message))

    assert not any(p.contradicts_refunds or p.balance_minor < 0 for p in talk.purchases.values())
