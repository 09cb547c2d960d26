import pytest

from countersign_retriever.ranking.spelling import respelled

PASSAGES = ["Reset your password under Account.", "Error G204 doesn't harm your cards."]
WORDS = {"forgot", "carts", "what", "about"}


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        ("Forgot my acount pasword!", "Forgot my account password!"),
        ("yuor passwrod", "your password"),
        ("What about carts?", "What about carts?"),  # a word in its own right
        ("error G205", "error G205"),
        ("ecards", "ecards"),
        ("it doesnt work", "it doesnt work"),
        ("pswrd", "pswrd"),
        ("", ""),
    ],
)
def test_only_an_unknown_word_one_slip_from_the_passages_is_mended(typed, mended):
    assert respelled(typed, PASSAGES, WORDS.__contains__) == mended
