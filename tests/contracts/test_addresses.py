import sys

import pytest

from countersign_contracts.base import fold_case
from countersign_contracts.conversation import Customer


@pytest.mark.parametrize(
    ("lookalike", "owner"),
    [("\u212aim", "Kim"), ("\u212bsa", "Åsa"), ("\u2126mega", "Ωmega"), ("\u03f4eo", "Θeo")],
)
def test_a_sign_that_looks_like_a_letter_makes_another_address(lookalike, owner):
    assert Customer(email=f"{lookalike}@example.com") != Customer(email=f"{owner}@example.com")


@pytest.mark.parametrize(
    "name", ["KIM", "Åsa", "ÉLODIE", "İpek", "ΟΔΟΣ", "STRAẞE", "Ольга", "Ａda"]
)
def test_an_address_that_was_stored_in_lower_case_still_matches_its_owner(name):
    address = f"{name}@Example.com"

    assert Customer(email=address).email == address.lower()


def test_no_other_character_becomes_an_ascii_one():
    assert not [c for c in map(chr, range(128, sys.maxunicode)) if fold_case(c).isascii()]
