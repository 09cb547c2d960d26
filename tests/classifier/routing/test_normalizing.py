import time

import pytest

from countersign_classifier.routing.normalizing import neutral


@pytest.mark.parametrize(
    "reference", ["BK-1042", "#1001", "#W2611340", "a-7", "bk 15", "BK1042", "88213", "ＢＫ－７"]
)
def test_references_of_any_shape_read_alike(reference):
    assert neutral(f"Where is {reference}?") == "where is #123?"


@pytest.mark.parametrize("amount", ["$300", "€1.200,50", "19.99", "30 euros", "USD 12", "¥6,000"])
def test_amounts_in_any_currency_read_alike(amount):
    assert neutral(f"I paid {amount}, I think") == "i paid $50, i think"


@pytest.mark.parametrize(
    "text", ["my 2 mugs", "the 2nd at 3pm", "a 30-day trial", "3-5 days", "on 2026-01-02", "2fa"]
)
def test_counts_times_and_dates_are_not_references(text):
    assert neutral(text) == text


@pytest.mark.parametrize("unit", ["1", "a-", "1,", "1.", "# ", "b 1 ", "$", " ", "order ", "\n"])
def test_repetitive_text_takes_linear_time(unit):
    started = time.process_time()

    neutral(unit * 100_000)

    assert time.process_time() - started < 3
