import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from countersign_refunds.orders.references import find_references, lookup_key, possible_keys
from tests.refunds.purchases import purchase
from tests.support.shop import line, order

IDS = ["BK-1", "BK-15", "A-30", "#1001", "#W2611340", "2027/0042", "ord_9fA3", "SO-77-B", "XKQZPT"]


def references(text, ids=IDS):
    goods = line("WH-1000XM5 headphones", "1")
    orders = [purchase(order(id, "shipped", goods, tracking_number=f"1Z{id}")).order for id in ids]
    return find_references(text, orders)


@pytest.mark.parametrize(
    ("text", "id"),
    [
        ("bk15", "BK-15"),
        ("it's Bk 15.", "BK-15"),
        ("ＢＫ–１５", "BK-15"),
        ("BK-015?", "BK-15"),
        ("booking 15", "BK-15"),
        ("BK-1 5 days ago", "BK-1"),
        ("BK-1, 5 of them", "BK-1"),
        ("order#1001", "#1001"),
        ("order no. 1001", "#1001"),
        ("1001", "#1001"),
        ("where is w2611340", "#W2611340"),
        ("order 2611340", "#W2611340"),
        ("2027-42", "2027/0042"),
        ("20270042", "2027/0042"),
        ("ORD_9FA3", "ord_9fA3"),
        ("so77b", "SO-77-B"),
        ("xkqzpt please", "XKQZPT"),
        ("tracking 1ZBK15", "BK-15"),
        ("A-30, you owe me $1001", "A-30"),
        ("It has been 1001 minutes, any news on A-30?", "A-30"),
        ("A-30, bought with code SAVE20", "A-30"),
        ("the WH-1000XM5 on A-30", "A-30"),
        ("Any news of order 1001? The driver's slip says 883421907765", "#1001"),
        ("883421907765 is the parcel, 1001 the order", "#1001"),
        ("BK-15, tracking number 883421907765", "BK-15"),
        ("order 1001, parcel #883421907765 or RR123456785GB", "#1001"),
        ("order 1001 to 94110", "#1001"),
    ],
)
def test_a_reference_is_found_however_it_is_typed(text, id):
    found = references(text)

    assert (found.known, found.unknown) == ((id,), ())


@pytest.mark.parametrize(
    "typed", ["BK-2", "bk 150", "BK-1-2", "ZZ-15", "#7", "1002", "#W2611341", "QX9981"]
)
def test_a_near_miss_is_never_taken_for_one_of_their_own(typed):
    found = references(f"please refund {typed} today")

    assert (found.known, found.unknown) == ((), (typed,))


@pytest.mark.parametrize("other", ["1002", "#55", "order 883421907765", "BK-200"])
def test_a_second_order_that_is_not_theirs_is_still_noticed(other):
    found = references(f"refund order 1001 and {other}")

    assert (found.known, found.unknown) == (("#1001",), (other.removeprefix("order "),))


@pytest.mark.parametrize(
    "text",
    [
        "you promised a 30 day window",
        "I paid 1001.00 for it on 12/15/2026 at 3pm",
        "return 15 of them",
        "my PS5 from 2026",
        "the 2nd one",
    ],
)
def test_other_numbers_are_not_references(text):
    found = references(text)

    assert (found.known, found.unknown) == ((), ())


@settings(derandomize=True, deadline=None)
@given(st.from_regex(r"#?[B-H]{0,3}[-_/]?[1-9][0-9]{2,7}(-[A-Z0-9]{1,3})?", fullmatch=True))
def test_any_id_is_found_as_it_is_written(id):
    text = f"Hello, what about {id}?"

    assert references(text, [id]).known == (id,)
    assert lookup_key(id) in possible_keys(text)


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(codec="utf-8") | st.sampled_from("BK-15 #,.")))
def test_no_text_finds_an_order_that_is_not_theirs(text):
    assert set(references(text).known) <= set(IDS)
