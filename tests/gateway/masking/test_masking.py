import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import luhn

from countersign_contracts.team import HandoffRequested
from countersign_contracts.topology import GATEWAY
from countersign_gateway.masking import find_sensitive, for_a_person, mask
from tests.support.shop import booking, start_refunds


def masked(text, own=()):
    return mask(text, find_sensitive(text, "US"), own).text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pay with 4111 1111 1111 1111 12/29", "pay with [card ending 1111] 12/29"),
        ("5555_5555_5555_4444, cvv 123", "[card ending 4444], cvv [security code]"),
        ("amex 3782-822463-10005", "amex [card ending 0005]"),
        ("x４１１１１１１１１１１１１１１１x", "x[card ending 1111]x"),
        ("4111\u200b1111\n1111 – 1111", "[card ending 1111]"),
        ("my card is 4111 1111 1111 1112", "my card is [card ending 1112]"),
        ("to DE89 3704 0044 0532 0130 00 please", "to [IBAN ending 3000] please"),
        ("gb82west12345698765432.", "[IBAN ending 5432]."),
        ("I'm on +44 20 7946 0958 today", "I'm on [phone number] today"),
        ("(415) 555-0132 or 415.555.0199", "[phone number] or [phone number]"),
        ("call me on 4155550132", "call me on [phone number]"),
        ("Rufen Sie 030 901820 an", "Rufen Sie [phone number] an"),
        ("мій телефон 0671234567", "мій телефон [phone number]"),
        ("my passport number is X1234567", "my passport number is [passport number]"),
        ("Reisepass: C01X00T47", "Reisepass: [passport number]"),
        ("паспорт 45 06 123456", "паспорт [passport number]"),
        ("SSN 078-05-1120", "SSN [national id]"),
        ("my password is hunter2, can you log in?", "my password is [password], can you log in?"),
        ("My password is sunshine", "My password is [password]"),
        ('password: "blue horse staple"', 'password: "[password]"'),
        ("the password for my account is Tr0ub4dor&3", "the password for my account is [password]"),
        ("I changed my password to S3cret!", "I changed my password to [password]"),
        ("my PIN is 4821 can you check", "my PIN is [password] can you check"),
        ("my password is now Hunter22", "my password is now [password]"),
        ("пароль от аккаунта Qwerty123", "пароль от аккаунта [password]"),
        ("password: sunshine thanks", "password: [password] thanks"),
        ("About my order, phone 415-555-0132", "About my order, phone [phone number]"),
        ("mi número es 612 345 678", "mi número es [phone number]"),
        ("4111  -  1111  -  111  -  11111", "[card ending 1111]"),
        ("mi contraseña es gato1234", "mi contraseña es [password]"),
        ("мой пароль qwerty123", "мой пароль [password]"),
        ("login jo, pass: Otter55", "login jo, pass: [password]"),
        ("41 11 11 11 11 11 11 11", "[card ending 1111]"),
        ("card no. 4111 1111 1111 111", "card no. [card ending 1111]"),
        ("card 41111111111111111229", "card [card]"),
        ("my visa 4222222222222", "my visa [card ending 2222]"),
        (
            "the card for this order is 4111111111111111",
            "the card for this order is [card ending 1111]",
        ),
        ("the 3 digits on the back are 737", "the 3 digits on the back are [security code]"),
        ("IBAN: DE89 3704 0044 0532 0130 01 thanks", "IBAN: [IBAN] thanks"),
        ("sort code 20-00-00, 55779911", "sort code [bank details], [bank details]"),
        ("routing 021000021 acct# 9876543210", "routing [bank details] acct# [bank details]"),
        ("pay it into my account 12345678", "pay it into my account [bank details]"),
        ("BSB 062-000 account no 1234 5678", "BSB [bank details] account no [bank details]"),
        ("it's 078-05-1120", "it's [national id]"),
        ("my social is 078 05 1120", "my social is [national id]"),
        ("NI number: QQ 12 34 56 C", "NI number: [national id]"),
        ("driver's license D1234567", "driver's license [national id]"),
        ("driving licence MORGA657054SM9IJ", "driving licence [national id]"),
        ("mi DNI es 12345678Z", "mi DNI es [national id]"),
        ("my ID number is 8001015009087", "my ID number is [national id]"),
        ("Account: 31926819 Sort: 601613", "Account: [bank details] Sort: [bank details]"),
        ("order 2711 415-555-0132", "order 2711 [phone number]"),
        ("I paid by card. Tracking 4111111111111111", "I paid by card. Tracking [number]"),
        ("my passphrase is purple otter kettle, help", "my passphrase is [password], help"),
        ("password: correct horse battery staple", "password: [password]"),
        ("Aadhaar 2345 6789 0123", "Aadhaar [national id]"),
    ],
)
def test_personal_data_is_masked(text, expected):
    assert masked(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "my password is not working",
        "My password is incorrect.",
        "my password is being rejected",
        "Forgot password: what do I do?",
        "Is a password 12 characters? My password is 8 characters long",
        "How do I reset my password? BK-1042 is urgent",
        "I need the password to continue",
        "Where is 4155550132?",
        "The rolling pin is bent, I want to return it",
        "change password iPhone app",
        "password reset for BK-1042 gives 0x80070005",
        "the phone case SKU 88812345",
        "I called about order 4155550132",
        "call me on 2027-01-05",
        "tracking 9400 1118 9922 3197 4284 90",
        "order 112-1234567-1234567",
        "the number 4111 1111 1111 1112",
        "I paid 2049.99 + 310.00 + 45.50 on 03/04/2027",
        "Do I need a passport for BK-1042?",
        "X1234567 has not arrived",
        "the courier's slip says 612345678901232",
        "the box has 4006381333932 on it",
        "see https://shop.example/orders/5123456789012?ref=mail",
        "we are away 04/07-11/07, or call 01.08.-09.08.",
        "closed 22/06-28/06 20/07-26/07",
        "my card was charged for order 402-1234567-1234565",
        "the passport holder from order 88123456 is torn",
        "I need my passport, so where is BK-104233?",
        "password reset fails for order A7K2M9",
        "do you deliver to PIN code 560001?",
        "my password is wrong every single time",
        "my password is apparently too weak",
        "Forgot password: reset link never arrives",
        "password: reset link broken",
        "my account number is 48812345",
        "my bank account was charged 1200.50 on 2027-01-05 for order 88123456",
        "error 0x80070005 on 192.168.100.200, version 10.2.1.4",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    "template",
    [
        "tracking number is {}",
        "barcode: {}",
        "https://shop.example/o/{}?a=1",
        "order #{}",
        "IMEI {}",
    ],
)
@settings(derandomize=True, deadline=None, max_examples=40)
@given(body=st.from_regex(r"[2-6][0-9]{10,20}", fullmatch=True))
def test_a_number_that_is_given_as_something_else_brings_no_person(template, body):
    text = "Where is A-17? " + template.format(body + luhn.calc_check_digit(body))

    result = mask(text, find_sensitive(text, "US"))

    assert not for_a_person(result.kinds) and "A-17" in result.text


def test_a_card_that_is_given_as_something_else_is_still_hidden():
    assert masked("tracking 4111111111111111") == "tracking [number]"


def test_only_the_customers_own_references_are_spared():
    own = ["4012888888881881", "SO-415-555-0132", "1111"]
    text = "Where are 4012888888881881 and SO-415-555-0132?"

    assert masked(text, own) == text
    assert masked(text) == "Where are [card ending 1881] and SO-[phone number]?"
    assert masked("4111 1111 1111 1111", own) == "[card ending 1111]"


@settings(derandomize=True, deadline=None)
@given(
    st.from_regex(r"[2-6][0-9]{14}", fullmatch=True),
    st.text(" .-_/,*|\n\u00a0\u200b·", max_size=3),
    st.sampled_from(["", "order 17 ", "use ", "2 "]),
    st.sampled_from(["", " 12 29", ", thanks", " 123"]),
)
def test_no_valid_card_survives_whatever_surrounds_it(body, separator, before, after):
    number = body + luhn.calc_check_digit(body)
    typed = separator.join(number[place : place + 4] for place in range(0, 16, 4))

    result = masked(before + typed + after)

    assert "[card ending" in result and typed[: 8 + len(separator)] not in result


async def test_a_card_goes_to_a_person_and_is_kept_nowhere(harness, chat):
    reply = (await chat.send("Charge 4012 8888 8888 1881 instead")).json()

    handoff = await harness.event(HandoffRequested)
    assert (reply["outcome"], handoff.message) == ("handoff", "Charge [card ending 1881] instead")
    assert not await chat.dispatched()
    assert "8888 8888" not in str(
        await harness.sql(
            GATEWAY, "SELECT t::text, m::text, o::text FROM turns t, messages m, outbox o"
        )
    )


async def test_a_phone_number_is_hidden_and_the_agent_answers(chat):
    reply = chat.send("Where is A-17? Tel +1 202 555 0188")

    await chat.answer("Where is A-17? Tel [phone number]")

    assert (await reply).json()["outcome"] == "smalltalk"


async def test_an_order_id_that_looks_like_a_card_reaches_the_agent(harness, open_chat):
    chat = await open_chat(refunds=await start_refunds(harness, booking("4012888888881881")))

    await chat.exchange("When is 4012888888881881?")

    assert len(await chat.dispatched()) == 1
