"""Customers are told in their own language, while staff and the record keep to English."""

from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from countersign_contracts.base import now
from countersign_contracts.language import LANGUAGES, speaking
from countersign_refunds.kinds.forms import buttons
from countersign_refunds.kinds.registry import assess, assess_for_the_record
from countersign_refunds.orders.phrases import day, listed, moment
from countersign_refunds.policy.policy import parse_policy
from tests.refunds.purchases import purchase
from tests.support.full_shop import FULL_POLICY, request
from tests.support.shop import delivered, line, order

POLICY = parse_policy(FULL_POLICY)
LAMP = line("Lamp", "1040.00", id="l")


@pytest.mark.parametrize(
    ("language", "summary"),
    [
        ("de", "Lamp (A-1) stornieren und 1.040,00 $ erstatten"),
        ("es", "cancelar Lamp (A-1) y reembolsar 1.040,00 US$"),
        ("fr", "annuler Lamp (A-1) et rembourser 1 040,00 $US"),
    ],
)
def test_a_summary_has_its_language_s_word_order_and_figures(language, summary):
    with speaking(language):
        verdict = assess(POLICY, purchase(order("A-1", "pending", LAMP)), request(), now())

    assert verdict.summary.split() == summary.split()


def test_the_record_is_english_whatever_is_being_spoken():
    case = POLICY, purchase(order("A-1", "pending", LAMP)), request(), now()

    with speaking("de"):
        record = assess_for_the_record(*case)

    assert replace(record, translations={}) == assess(*case)
    assert {"en", *record.translations} == set(LANGUAGES)
    assert record.translations["fr"].instructions == "Cela annule Lamp."
    assert record.with_goods_back().translations["fr"].instructions == ""


def test_a_claim_s_button_has_its_parts_as_well_as_its_label():
    with speaking("de"):
        shown = buttons(POLICY, purchase(delivered("A-1", LAMP, days_ago=2)), now())

    claim = next(each for each in shown if (each.kind, each.reason) == ("refund", "damaged"))
    assert (claim.action, claim.problem) == ("Erstatten", "es kam beschädigt an")
    assert claim.label == "Erstatten: es kam beschädigt an"


def test_dates_and_lists_follow_the_language_and_the_shop_s_clock():
    late, zone = datetime(2027, 3, 2, 1, 30, tzinfo=UTC), ZoneInfo("America/New_York")

    assert moment(late, zone) == "Monday, March 1, 2027 at 8:30 PM EST"
    with speaking("de"):
        assert moment(late, zone) == "Montag, 1. März 2027 um 20:30 Uhr EST"
    with speaking("es"):
        assert (day(late.date()), listed("abc")) == ("2 de marzo de 2027", "a, b y c")
