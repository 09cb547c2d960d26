"""Every kind of request in free text, alone and together, and in each language."""

from datetime import datetime

import pytest

from tests.refunds.dialogue.orders import LESSON, WINTER
from tests.support.full_shop import FULL_POLICY
from tests.support.shop import line, order

JUMPER_L, JUMPER_XL = "exchange W-31 jumper-L-green", "exchange W-31 jumper-XL-green"
ELSEWHERE = "18 Birch Way, Apt 3, Eugene, OR 97401"


@pytest.mark.parametrize(
    ("texts", "requests"),
    [
        (["Could I swap the jumper for the same but XL?"], [JUMPER_XL]),
        (["The jumper is too small, please exchange it for a large"], [JUMPER_L]),
        (["Please exchange the jumper for a size up"], [JUMPER_L]),
        (["Exchange my green jumper for a gray one"], ["exchange W-31 jumper-M-grey"]),
        (["I'd like the jumper in another colour", "red please"], ["exchange W-31 jumper-M-red"]),
        (["I want to exchange the jumper", "L, grey"], ["exchange W-31 jumper-L-grey"]),
        (["Swap the jumper for a blue one"], ["exchange W-31 jumper-XL-blue"]),
        (["Swap the chrome fan for matt black"], ["exchange F-32 fan-matt black"]),
        (
            ["Make the tent the insulated one. Don't cancel anything"],
            ["item_change T-33 tent-2 people-3 kg-yes"],
        ),
        (
            ["Please change the tent to the one for four people"],
            ["item_change T-33 tent-4 people-5 kg-no"],
        ),
        (["Return the cheaper fan"], ["refund F-32 fan-white"]),
        (["I want to return the chrome one from F-32"], ["refund F-32 fan-chrome"]),
        (["The scarf itches next to the jumper, so I want to return it"], ["refund W-31 Scarf"]),
        (
            ["Love the jumper, love the fans. The scarf sheds and I want a refund"],
            ["refund W-31 Scarf"],
        ),
        (["Return the scarf for store credit"], ["refund W-31 Scarf store_credit"]),
        ([f"Please send T-33 to {ELSEWHERE}"], [f"address_change T-33 {ELSEWHERE}, US"]),
        (
            ["The tent is going to the wrong address", ELSEWHERE],
            [f"address_change T-33 {ELSEWHERE}, US"],
        ),
        (
            ["Send T-33 to the address on my other order"],
            ["address_change T-33 80 Dock Street, Salem, 97301, US"],
        ),
        (
            ["Send T-33 to the same address as D-34"],
            ["address_change T-33 80 Dock Street, Salem, 97301, US"],
        ),
        (["Please stop the coffee club from renewing"], ["subscription_cancel M-36"]),
        (["Cancel my coffee club"], ["subscription_cancel M-36"]),
        (["The scarf arrived torn", "a refund please"], ["refund W-31 Scarf damaged"]),
        (["The scarf arrived torn", "A replacement"], ["exchange W-31 Scarf damaged"]),
        (
            ["The scarf was missing from the box. Please refund it"],
            ["refund W-31 Scarf not_received"],
        ),
        (["You sent the wrong scarf, please replace it"], ["exchange W-31 Scarf wrong_item"]),
        (
            [f"Return the scarf, swap the jumper for an XL and send the tent to {ELSEWHERE}."],
            ["refund W-31 Scarf", JUMPER_XL, f"address_change T-33 {ELSEWHERE}, US"],
        ),
        (
            ["Cancel both of my pending orders"],
            ["refund T-33 tent-2 people-3 kg-no Torch", "refund D-34 Monitor stand"],
        ),
        (
            ["Return the fan and the scarf", "the white one"],
            ["refund W-31 Scarf", "refund F-32 fan-white"],
        ),
        (["Quiero cambiar el jumper por una talla grande"], [JUMPER_L]),
        (["Ich möchte den Jumper gegen einen roten umtauschen"], ["exchange W-31 jumper-M-red"]),
        (["Je voudrais annuler la commande D-34"], ["refund D-34 Monitor stand"]),
        (["Quiero devolver algo del pedido W-31", "2"], ["refund W-31 Scarf"]),
        (
            ["Bitte schicken Sie T-33 an Lindenweg 4, 50667 Köln, Deutschland"],
            ["address_change T-33 Lindenweg 4, Köln, 50667, DE"],
        ),
    ],
)
async def test_exactly_what_was_asked_for_is_opened(talk, texts, requests):
    assert await talk.ask_for(*texts) == requests


async def test_a_plain_request_opens_at_once_and_any_other_is_read_back(talk):
    assert await talk.say("Please exchange the jumper for a large") == "request_pending"

    assert await talk.say("Return the scarf and cancel D-34") == "needs_confirmation"

    proposed = [(each.order_id, each.approval_id) for each in talk.reply.requests]
    assert proposed == [("W-31", None), ("D-34", None)]
    assert await talk.say("No, that's wrong") == "smalltalk"
    assert talk.opened == [JUMPER_L]


async def test_a_booking_moves_to_a_day_named_in_words(talk_about):
    talk = talk_about(LESSON, at=datetime.fromisoformat("2031-03-10T12:00Z"))
    assert await talk.say("Can we move my guitar lesson?") == "needs_details"

    await talk.ask_for("Thursday at 4")

    assert talk.waiting[0].terms.starts_at == datetime.fromisoformat("2031-03-13T16:00-04:00")


async def test_what_is_out_of_stock_is_said_and_what_is_not_is_offered(talk):
    assert await talk.say("Can I exchange the jumper for a small?") == "needs_details"

    assert "out of stock" in talk.reply.text
    assert "jumper-S-green" not in [choice.variant_id for choice in talk.reply.choices]
    assert await talk.ask_for("L, green") == [JUMPER_L]


async def test_labels_joined_by_and_pick_them_all(talk):
    await talk.say("I need to return something from W-31")

    await talk.ask_for(" and ".join(talk.labels[:2]))

    assert talk.opened == ["refund W-31 jumper-M-green Scarf"]


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("I forgot to use my voucher on W-31, could you refund 10%?", 800),
        ("W-31 took ages. I want the shipping refunded", 800),
        ("Please refund $5 on W-31", 500),
        ("W-31 came a week late, I expect some compensation", None),
    ],
)
async def test_money_without_a_return_goes_to_a_person_with_the_form_filled_in(talk, text, amount):
    assert await talk.say(text) == "handoff"

    form = talk.reply.handoff.form
    assert (form.order_id, form.reason, form.terms.amount_minor) == ("W-31", "goodwill", amount)
    assert not talk.waiting


async def test_a_kind_that_the_policy_lacks_goes_to_a_person_without_more_questions(everyday):
    assert await everyday.say("I need to change the address on P-5") == "handoff"


async def test_a_claim_waits_for_its_photo_where_one_is_required(talk_about):
    talk = talk_about(
        WINTER, policy=FULL_POLICY.replace("[claims]", "[claims]\nphoto_required=true")
    )
    assert await talk.say("The scarf arrived torn, please refund it") == "needs_details"
    talk.photos = 1

    assert await talk.ask_for("There you are") == ["refund W-31 Scarf damaged"]


async def test_a_question_beside_a_request_goes_on_to_the_help_center(talk):
    await talk.ask_for("Please return the scarf. Also, do you have a shop in Portland?")

    assert talk.opened == ["refund W-31 Scarf"]
    assert "Portland" in talk.question and "scarf" not in talk.question


async def test_a_person_gets_it_after_two_questions_without_progress(talk):
    outcomes, texts = [], set()
    for text in ("I want to exchange the jumper", "a nicer one", "you know, a nice one"):
        outcomes.append(await talk.say(text))
        texts.add(talk.reply.text)

    assert outcomes == ["needs_details", "needs_details", "handoff"] and len(texts) == 3
    assert "Wool jumper of W-31" in talk.reply.handoff.detail


async def test_a_yes_after_a_person_has_spoken_is_not_for_the_agent(talk):
    await talk.say("Return the scarf and cancel D-34")
    talk.hear("Hello, shall I ring you?")

    await talk.say("Yes please")

    assert not talk.waiting


@pytest.mark.parametrize(
    ("text", "yes", "amount"),
    [
        ("¿Cuánto me devolverían si devuelvo el pedido A-9?", "Sí, por favor", "1234,50"),
        ("Wie viel bekomme ich zurück, wenn ich A-9 storniere?", "Ja, gerne", "1.234,50"),
        ("Combien me rembourseriez-vous si j'annulais A-9 ?", "Oui, merci", "1\u202f234,50"),
    ],
)
async def test_a_quote_and_its_yes_work_in_each_language(talk_about, text, yes, amount):
    talk = talk_about(order("A-9", "pending", line("Piano", "1234.50"), currency="EUR"))

    assert await talk.say(text) == "refund_quote"
    assert amount.replace(".", "") in talk.reply.text.replace(".", "")
    assert await talk.say(yes) == "refund_pending"
    assert "refund" not in talk.reply.text


async def test_a_short_answer_in_english_does_not_change_the_language(talk):
    await talk.say("Bitte stornieren Sie die Bestellungen D-34 und T-33")

    assert (await talk.say("Yes, please"), talk.language) == ("refund_pending", "de")
