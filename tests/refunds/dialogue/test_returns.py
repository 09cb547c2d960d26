"""Returns and cancellations in the customer's own words, and questions about orders."""

import random
from itertools import pairwise

import pytest

from tests.refunds.dialogue.orders import CANDLES, EVERYDAY, LAMP, OVEN
from tests.refunds.dialogue.talk import HELP_CENTER
from tests.support.shop import booking, delivered, line, order


async def result_of(talk, *texts):
    """The amount of the request that the last message opens, or else its outcome."""
    for text in texts:
        outcome = await talk.say(text)
    return talk.reply.requests[-1].amount_minor if outcome == "refund_pending" else outcome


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
        ("I don't need the lamp from L-3 any more", "needs_confirmation"),
        ("Return the red shirt, the jacket is fine", 2200),
        ("I don't want to return the jacket, only the belt", "needs_confirmation"),
        ("Refund the belt, not the jacket", 1500),
        ("The jacket doesn't fit so I want my money back", 7000),
        ("The jacket is too small. I want to return it and the belt", "needs_confirmation"),
        ("return both t-shirts", 4200),
        ("return two of them from N-4", 800),
        ("Refund L-3 to my card, you owe me $300", 3500),
        ("Cancel the order with the stool", 6500),
        ("Cancel just the cushion", 1500),
        ("I want to return order K-1, just the teapot", 3000),
        ("Return for order K-1. Please return the teapot", 3000),
        ("Refund K-1, the teapot is ugly", "needs_confirmation"),
        ("I can't make it, cancel the window washing", 7000),
        ("cancel my oven clean", 12000),
        ("Cancel my massage, BK-7", "needs_confirmation"),
        ("Cancel BK-7 but keep BK-8", 12000),
        ("Please don't cancel BK-7", "order_status"),
        (
            "I got a jacket and a belt. The belt is great but the jacket is big. Take it back",
            "needs_confirmation",
        ),
        ("The teapot is lovely, but I have to return it", 3000),
        ("I bought a jacket and a belt, and want to return it", "needs_details"),
        ("The stool and cushion order, please cancel it", "needs_confirmation"),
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
        ("Return the lamp and the teapot", "needs_confirmation"),
        ("Cancel BK-7 and BK-8", "needs_confirmation"),
        ("Cancel my booking", "needs_details"),
        ("I want my money back", "needs_details"),
        ("Return the lamp from L-33", "order_not_found"),
    ],
)
async def test_one_message(everyday, text, result):
    assert await result_of(everyday, text) == result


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
        (["Return a candle from N-44", "sorry, N-4", "yes"], 400),
        (["Return a candle", "and the other two"], 800),
        (["Return a candle", "return another candle"], 400),
        (["Return the teapot", "return the rest as well"], 11500),
    ],
)
async def test_a_follow_up_completes_the_request(everyday, texts, amount):
    assert await result_of(everyday, *texts) == amount


@pytest.mark.parametrize(
    "text",
    [
        "Why did you cancel P-5?",
        "My neighbour thinks I should return the teapot, but it has grown on me",
        "I'm keeping two of the candles and returning the third",
        "I return from Spain on Friday, will the stool be here by then?",
        "I don't need a refund, I'm sending the jacket back because I want the lined one",
        "Should I return the lamp?",
        "N'annulez pas la commande P-5",
        "Bitte stornieren Sie die Bestellung P-5 nicht",
        "Cancel order P-5 without the stool",
        "Return everything in K-1 under 20 dollars",
        "I want to return the teapot or the electric kettle",
        "Return the lid of the teapot",
        "Return the teapot box",
        "Who cancelled order P-5?",
        "If the stool hasn't shipped by Friday, cancel P-5.",
        "Si no llega el viernes, cancelen el pedido P-5",
        "Cancel BK-7 as long as I get a full refund",
        "Return the teapot. Actually no, wait.",
        "If it gets any worse I will return the lamp",
    ],
)
async def test_what_may_be_no_request_opens_nothing_by_itself(everyday, text):
    await everyday.say(text)

    assert not everyday.waiting


@pytest.mark.parametrize(
    ("texts", "amounts"),
    [
        (["Return all but one of the mugs"], [3000]),
        (["Return the mugs except one"], [3000]),
        (["Return the mugs, I'm keeping two"], [2000]),
        (["Cancel P-5 minus the cushion"], [4500]),
        (["Return three mugs", "actually I'll keep one"], [2000]),
    ],
)
async def test_what_is_kept_is_taken_off(everyday, texts, amounts):
    await everyday.ask_for(*texts)

    assert [request.amount_minor for request in everyday.waiting] == amounts


async def test_a_number_that_answers_a_question_is_no_order(talk_about):
    talk = talk_about(*EVERYDAY)

    assert await talk.ask_for("The mugs are broken", "2", "A refund") == [
        "refund K-1 Stoneware mug damaged"
    ]
    assert talk.waiting[0].amount_minor == 2000


async def test_more_than_can_be_read_back_goes_to_a_person(talk_about):
    mugs = [line(f"{n} oz mug", "5") for n in range(5, 45)]

    assert await talk_about(delivered("A-1", *mugs)).say("Return all the mugs") == "handoff"


async def test_a_problem_that_is_denied_makes_no_claim(everyday):
    text = "The teapot is not broken, I just never use it. Please refund it"

    assert await everyday.ask_for(text) == ["refund K-1 Teapot"]


async def test_a_refund_that_was_promised_elsewhere_goes_to_a_person(everyday):
    assert (
        await everyday.say("Your colleague promised me a refund on L-3 and nothing came")
        == "handoff"
    )


@pytest.mark.parametrize("text", ["Could I move a visit to the weekend?", "Can I swap sizes?"])
async def test_what_fits_nothing_on_the_account_is_a_question(talk_about, text):
    assert await talk_about().say(text) == "answered"


async def test_it_means_the_order_last_spoken_of(everyday):
    assert await result_of(everyday, "When is the window washing?", "Cancel it please") == 7000


async def test_an_item_that_is_on_no_order_is_not_taken_for_the_one_in_focus(everyday):
    texts = "When is BK-7?", "I want to return the toaster"

    assert await result_of(everyday, *texts) == "needs_details"


async def test_a_single_order_is_confirmed_unless_it_is_named(talk_about):
    assert await result_of(talk_about(OVEN), "Cancel my booking") == 12000
    assert await result_of(talk_about(LAMP), "Refund my order") == 3500
    talk = talk_about(LAMP)
    assert await result_of(talk, "I want a refund") == "needs_confirmation"
    assert await result_of(talk, "yes") == 3500


@pytest.mark.parametrize(
    ("answer", "result"),
    [
        ("Yes please", 2000),
        ("ok, go ahead", 2000),
        ("do it", 2000),
        ("ok", "refund_quote"),
        ("Right, I see", "refund_quote"),
        ("hmm, let me think", "smalltalk"),
        ("yes but what about the teapot?", "refund_quote"),
        ("and for BK-7?", "refund_quote"),
        ("no thanks", "smalltalk"),
    ],
)
async def test_a_quote_opens_nothing_until_a_clear_yes(everyday, answer, result):
    assert await everyday.say("What would I get back for two mugs?") == "refund_quote"
    assert "$20.00" in everyday.reply.text

    assert await result_of(everyday, answer) == result


async def test_a_refusal_is_a_quote_only_if_they_were_only_asking(talk_about):
    talk = talk_about(booking(hours=2))

    assert await talk.say("How much would I get if I cancelled BK-7?") == "refund_quote"
    assert await talk.say("Cancel my massage, BK-7") == "refund_declined"


@pytest.mark.parametrize("text", ["Refund BK-7", "Return a mug", "Return 4 mugs"])
async def test_asking_twice_opens_one_request(everyday, text):
    assert await result_of(everyday, text, f"Hello?? {text}") == "refund_status"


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
async def test_order_status(talk_about, text, outcome, includes):
    talk = talk_about(
        order("S-6", "shipped", line("Sofa", "900"), tracking_number="1Z55"),
        OVEN | {"starts_at": "2027-03-13T15:00Z"},
        order("M-9", "active", line("Care plan", "9"), renews_at="2027-04-01T02:00Z"),
    )

    assert await talk.say(text) == outcome
    assert all(part in talk.reply.text for part in includes), talk.reply.text


async def test_the_latest_order_is_the_one_placed_last(talk_about):
    assert await result_of(talk_about(LAMP, CANDLES), "Return my most recent order") == 1200


async def test_refund_status_states_each_amount(everyday):
    assert await everyday.say("Where is my refund?") == "refund_status"
    assert "No refund" in everyday.reply.text

    await result_of(everyday, "Cancel BK-7", "Where is my refund?")

    assert "$120.00" in everyday.reply.text and "waiting" in everyday.reply.text


WORDS = """return cancel refund keep not don't but except and the a of all both it one two 0 7 x3
    yes no first last mug mugs kettle tea blue t-shirt candle K-1 C-2 N-4 BK-7 #9 , . ? rest
    swap broken meant instead order 15% $5 never mind tomorrow""".split()  # noqa: SIM905


@pytest.mark.parametrize("seed", range(40))
async def test_no_conversation_claims_more_than_was_bought_or_repeats_itself(everyday, seed):
    chance, texts = random.Random(seed), []

    for _ in range(6):
        said = " ".join(chance.choices(WORDS, k=chance.randint(1, 8)))
        await everyday.say(chance.choice([said, said, *everyday.labels[:1]]) if texts else said)
        texts.append(everyday.reply.text)

    purchases = everyday.account.purchases.values()
    assert not any(p.contradicts_refunds or p.balance_minor < 0 for p in purchases)
    assert not any(one == other for one, other in pairwise(texts) if one != HELP_CENTER.text)
