import pytest

from countersign_approvals.drafts.citing import sources_for
from countersign_contracts.conversation import Draft, Source


def passage(id, text):
    return Source(article_id=id, title=id.title(), section="", text=text)


SHIPPING = passage("shipping", "Parcels reach every country in the EU within 5 working days.")
RETURNS = passage("returns", "Unused items can be returned within 30 days of delivery.")
REPAIRS = passage("repairs", "Our workshop repairs lamps and chairs free of charge.")
PARAPHRASE = "Expect it in Malta in 5 days or so, and you may send it back if you change your mind."


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        (f"Hello Ada! {PARAPHRASE}", ["shipping", "returns"]),
        (PARAPHRASE.replace("Expect", "You can expect"), ["shipping", "returns"]),
        (PARAPHRASE.replace("5", "9"), []),
        ("Parcels reach every EU country within 5 working days.", ["shipping"]),
        ("Unused items can be returned within 60 days of delivery.", []),
        ("Sorry for the wait.\nThe workshop repairs your chairs, free of charge.", ["repairs"]),
        ("I have asked our warehouse, and will write again tomorrow.", []),
        ("No.", []),
    ],
)
def test_sources_follow_the_text(text, cited):
    draft = Draft(text=PARAPHRASE, sources=[SHIPPING, RETURNS], confidence=0.5)

    assert [source.article_id for source in sources_for(text, draft, [REPAIRS, SHIPPING])] == cited


def test_touching_up_a_draft_that_failed_its_checks_keeps_no_source_on_trust():
    draft = Draft(text=PARAPHRASE, sources=[REPAIRS], confidence=0.5, failed_checks=["unfaithful"])

    assert sources_for(f"Hello! {PARAPHRASE}", draft, []) == ()
