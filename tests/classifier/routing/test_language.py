import pytest

from countersign_classifier.handlers import route_message
from countersign_classifier.settings import ClassifierSettings
from countersign_classifier.triage import Triage
from countersign_contracts.dispatch import MessageReceived, OrderIntentClassified
from countersign_contracts.language import LANGUAGES
from tests.classifier.turns import turn, which_order


@pytest.mark.parametrize("so_far", LANGUAGES)
@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Do you have the crème brûlée torch?", "en"),
        ("I want to return the Café de Olla mug", "en"),
        ("yes please", "en"),
        ("check the ETA of my order", "en"),
        ("Was kostet die Lampe?", "de"),
        ("sí", "es"),
        ("Quiero devolver el Wireless Gaming Mouse", "es"),
        ("donde esta mi pedido", "es"),
        ("Ja bitte", "de"),
        ("LM-4 stornieren", "de"),
        ("Où est ma commande ?", "fr"),
        ("oui", "fr"),
        ("Gdzie jest moja paczka?", "pl"),
        ("Voglio un rimborso per LM-4", "it"),
        ("Quero devolver o meu pedido, por favor", "pt"),
        ("注文はどこですか", "ja"),
    ],
)
def test_a_message_tells_its_language(reader, text, language, so_far):
    assert reader.language_of(text, so_far) == language


@pytest.mark.parametrize("so_far", LANGUAGES)
@pytest.mark.parametrize(
    "text",
    [
        "ok",
        "no",
        "U-22",
        "XL",
        "yoga mat",
        "non-stick",
        "the door mat",
        "👍",
        "12 Rue de la Paix, 75002 Paris",
        "Unter den Linden 5, Berlin",
        "Lampe de chevet en bois",
        "Desk lamp (brass, tall)",
    ],
)
def test_an_unclear_message_keeps_the_conversations(reader, text, so_far):
    assert reader.language_of(text, so_far) == so_far


@pytest.fixture
def route(reader):
    triage = Triage(ClassifierSettings(nats_password="unused", anthropic_api_key=None), reader)
    return lambda *said: route_message(triage, MessageReceived(turn=turn(*said)))


@pytest.mark.parametrize(
    "text",
    [
        "Я хочу повернути гроші за замовлення",
        "Де зараз моє замовлення?",
        "Ik wil mijn geld terug voor LM-4",
        "Vorrei restituire la lampada",
        "Chcę anulować zamówienie",
        "注文をキャンセルしたいです",
    ],
)
async def test_in_any_other_language_an_order_or_money_goes_to_a_person(route, text):
    event = await route(text)

    assert (event.reply.handoff.reason, event.language) == ("other_language", "en")


async def test_an_address_abroad_answers_the_question_that_was_asked(route):
    event = await route("Via Giuseppe Garibaldi 12, 20121 Milano, Italia", which_order())

    assert isinstance(event, OrderIntentClassified)
    assert event.turn.language == "en"
