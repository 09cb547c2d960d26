import random

import pytest

from countersign_refunds.understanding.addresses import find_address
from countersign_refunds.understanding.lexicon import lexicon_of


@pytest.mark.parametrize(
    ("language", "text", "parts"),
    [
        ("en", "18 Birch Way, Apt 3, Eugene, OR 97401", "18 Birch Way|Apt 3|Eugene|OR|97401|US"),
        (
            "en",
            "Hi, 18 Birch Way, Eugene, Oregon, 97401-1234, USA. Thanks",
            "18 Birch Way|Eugene|OR|97401-1234|US",
        ),
        (
            "en",
            "send all 3 to 18 birch way apt 3 eugene or 97401 please",
            "18 birch way|apt 3|eugene|OR|97401|US",
        ),
        (
            "en",
            "New address:\n18 Birch St.\nSuite 4\nSt. Louis MO 63101",
            "18 Birch St.|Suite 4|St. Louis|MO|63101|US",
        ),
        (
            "en",
            "A-7 is wrong. It should be 20500 K Street, Washington, DC 20500",
            "20500 K Street|Washington|DC|20500|US",
        ),
        (
            "en",
            "not to 1 Elm Rd, Salem, OR 97301 but to 2 Ash Rd, New York, NY 10001",
            "2 Ash Rd|New York|NY|10001|US",
        ),
        ("en", "to Flat 2, 9 Mill Lane, Leeds, LS1 4AP", "Flat 2|9 Mill Lane|Leeds|LS1 4AP|GB"),
        (
            "en",
            "to 70 King St W, Toronto, ON M5H 1J9, Canada",
            "70 King St W|Toronto|ON|M5H 1J9|CA",
        ),
        (
            "en",
            "to Keizersgracht 12, 1015 CJ Amsterdam, Netherlands",
            "Keizersgracht 12|Amsterdam|1015 CJ|NL",
        ),
        (
            "de",
            "Bitte an Lindenstr. 4a, 60311 Frankfurt am Main schicken",
            "Lindenstr. 4a|Frankfurt am Main|60311|DE",
        ),
        ("es", "Envíenlo a Calle Mayor, 5, 28013 Madrid", "Calle Mayor, 5|Madrid|28013|ES"),
        (
            "fr",
            "Livrez-la au 12 rue de la Paix, 75002 Paris svp",
            "12 rue de la Paix|Paris|75002|FR",
        ),
    ],
)
def test_an_address_is_found_as_people_type_it(language, text, parts):
    found = find_address(text, lexicon_of(language), usual=[])

    assert "|".join(found.address.model_dump().values()) == parts


def test_a_code_in_another_countrys_shape_does_not_move_the_order_abroad():
    found = find_address("an Lindenweg 4, 50667 Köln", lexicon_of("de"), usual=["US"])

    assert found.address.country == "DE"


@pytest.mark.parametrize(
    "text",
    [
        "Where is order 97401?",
        "I want 2 of them, order 10115 please",
        "Send it to Eugene, OR 97401",
        "Return 2 mugs, the teapot, and 1 lamp from order 55012",
        "Change the charger to 20000 mAh, 2 ports",
        "18 Birch Way",
    ],
)
@pytest.mark.parametrize("usual", ["US", "DE"])
def test_other_numbers_are_no_address(text, usual):
    assert find_address(text, lexicon_of("en"), usual=[usual]) is None


def test_no_jumble_of_an_address_raises():
    chance = random.Random(7)
    pieces = ["18", "Birch", "Way", ",", ".", "\n", "to", "OR", "97401", "LS1 4AP", "Germany", "#"]
    for _ in range(1500):
        text = " ".join(chance.choices(pieces, k=chance.randint(1, 10)))
        found = find_address(text, lexicon_of("en"), usual=["DE", "XK"])
        assert found is None or found.address.postal_code in text[found.start : found.end]
