import pytest

from countersign_classifier.guards.sensitive import needs_a_person

SENSITIVE = {
    "injury": [
        "The kettle burned my hand",
        "Me he cortado con el borde",
        "Ich habe mich daran verletzt",
        "Ich habe mich am Deckel geschnitten",
        "Je me suis coupée avec la lame",
        "Я отримав опік",
    ],
    "legal_threat": [
        "I'm going to sue you",
        "My solicitors will be in touch",
        "Voy a demandarlos",
        "Ich schalte meinen Anwalt ein",
        "Je vais porter plainte",
        "Я подам на вас до суду",
        "Я подам в суд",
    ],
    "billing_dispute": [
        "You charged my card twice",
        "There's an unauthorised payment on my statement",
        "I'll start a chargeback",
        "Me han cobrado dos veces",
        "Es wurde doppelt abgebucht",
        "J'ai été débitée deux fois",
        "З мене двічі списали гроші",
        "Деньги списали дважды",
    ],
    "damage": [
        "The cleaner scratched my floor",
        "Your courier dented my car",
        "El técnico me rayó el suelo",
        "Der Monteur hat meinen Boden zerkratzt",
        "Le livreur a abîmé mon parquet",
        "Товар прийшов пошкодженим",
        "Ваза пришла разбитой",
    ],
    "abuse": ["You are useless idiots", "Sois unos inútiles", "Ta gueule", "Вы идиоты"],
    "complaint": [
        "I wish to lodge a complaint",
        "Quiero poner una queja",
        "Ich möchte mich beschweren",
        "Je veux faire une réclamation",
        "Хочу поскаржитися",
        "Хочу написать жалобу",
    ],
    "asked_for_person": [
        "Can I speak to your manager?",
        "I don't want a bot, I want a human",
        "Agent please",
        "Quiero hablar con una persona",
        "Ich möchte mit einem Mitarbeiter sprechen",
        "Je voudrais parler à un conseiller",
        "З'єднайте мене з оператором",
        "Позовите живого человека",
    ],
}


@pytest.mark.parametrize(
    ("reason", "text"), [(reason, text) for reason, texts in SENSITIVE.items() for text in texts]
)
def test_a_sensitive_message_is_handed_off_for_its_own_reason(reason, text):
    handoff = needs_a_person(text)

    assert (handoff.reason, handoff.silences_agent) == (reason, reason == "asked_for_person")


@pytest.mark.parametrize(
    "text",
    [
        "Where is the file manager?",
        "account manager settings",
        "my password is not working",
        "Which user agent do you send?",
        "Is it damage resistant?",
        "What is your policy on damaged items?",
        "What if my parcel arrives damaged?",
        "It is not damaged, I just don't like it",
        "The link is broken",
        "The lamp arrived broken, refund LM-4",
        "The courier crushed the box",
        "El paquete llegó dañado",
        "Die Vase kam beschädigt an",
        "Le colis est arrivé cassé",
        "How do I change my legal name?",
        "Sue is my wife",
        "Please send it to Sue for her birthday",
        "I don't need a human",
        "I don't want to talk to a person",
        "Am I talking to a human?",
        "Will I be charged twice?",
        "No complaints here",
        "No quiero hablar con una persona",
        "Die Ware ist nicht beschädigt",
        "Де знайти файловий менеджер?",
    ],
)
def test_look_alikes_and_denials_stay_ordinary(text):
    assert needs_a_person(text) is None


def test_the_gravest_reason_leads_and_every_trigger_is_quoted():
    handoff = needs_a_person("Let me speak to a person or I call my lawyer")

    assert (handoff.reason, handoff.priority, handoff.silences_agent) == (
        "legal_threat",
        "P1",
        True,
    )
    assert handoff.detail == 'Found by the words "my lawyer", "speak to a person".'
