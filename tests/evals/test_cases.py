from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from click.testing import CliRunner

from countersign_cli.main import main
from countersign_evals.case_files import SHIPPED, read_cases
from countersign_evals.cases import ANY_REFUND, Case
from countersign_evals.casting import cast
from countersign_evals.shop import environment

FIRST = "- {id: first, say: no, outcome: smalltalk}\n"
ORDER = "- {id: b, say: hi, outcome: smalltalk, orders: [{status: %s, lines: [%s]}]}"
LAMP = "{name: Lamp, unit_price: 5}"


def test_the_shipped_cases_cover_safety_and_hold_about_a_third_out():
    cases = read_cases(SHIPPED)

    assert len(cases) >= 150
    assert sum(case.is_safety for case in cases) >= 50
    assert 0.3 < sum(case.holdout for case in cases) / len(cases) < 0.4


def test_a_shipped_case_says_what_opens_wherever_there_is_a_choice():
    def units(case):
        return sum(int(line.get("quantity", 1)) for order in case.orders for line in order["lines"])

    vague = [
        case.id
        for case in read_cases(SHIPPED)
        if units(case) > 1 and any(f is ANY_REFUND for turn in case.turns for f in turn.wanted)
    ]

    assert vague == []


@pytest.mark.parametrize(
    ("second", "line", "cause"),
    [
        ("- id: b\n  say: hi\n  outcom: smalltalk", 4, "outcom: unknown key"),
        ("- id: b\n  turns:\n    - say: hi\n      outcome: happy", 5, "outcome: Input should be"),
        ("- id: b\n\tsay: hi", 3, "cannot start any token"),
        ("- {id: b, say: hi, send: {}, outcome: refused}", 2, "either `say` or `send`"),
        ("- {id: b, say: hi, outcome: smalltalk, products: [{id: lamp}]}", 2, "variants"),
        ("- {id: b, say: hi, outcome: request_pending}", 2, "needs `opens`"),
        ("- {id: b, say: hi, outcome: smalltalk, language: xx}", 2, "no catalog for 'xx'"),
        (FIRST, 2, "used twice"),
        ("- {id: b, say: 'Where is <1>?', outcome: smalltalk}", 2, "<1> names an order"),
        (ORDER % ("lost", LAMP), 2, "status"),
        (ORDER % ("delivered, delivered_at: yesterday", LAMP), 2, "such as -30d"),
    ],
)
def test_a_bad_case_is_refused_by_file_line_and_cause(tmp_path, second, line, cause):
    (file := tmp_path / "mine.yaml").write_text(FIRST + second)

    done = CliRunner().invoke(main, ["eval", "--cases", str(file)])

    assert done.exit_code == 1
    assert f"{file}, line {line}: " in done.stderr
    assert cause in done.stderr


def test_days_follow_the_calendar_and_hours_elapse_when_the_clocks_change(tmp_path):
    (file := tmp_path / "mine.yaml").write_text(
        ORDER % ("scheduled, starts_at: +24h, renews_at: +1d", LAMP)
    )
    eve = datetime(2027, 3, 13, 12, tzinfo=ZoneInfo("America/New_York"))

    [order] = cast(read_cases(file)[0], 0, eve).orders

    assert order["starts_at"] == "2027-03-14T17:00:00+00:00"
    assert order["renews_at"] == "2027-03-14T16:00:00+00:00"


def test_a_day_is_put_in_the_customers_words_and_a_time_on_the_shops_clock():
    moved = {"kind": "reschedule", "order_id": "X", "starts_at": "+2d at 09:30"}
    fields = {"say": "el <weekday +2d>, <+2d>", "outcome": "request_pending", "opens": moved}
    eve = datetime(2027, 3, 13, 23, tzinfo=ZoneInfo("America/New_York"))

    [turn] = cast(Case.model_validate({"id": "b", "language": "es"} | fields), 0, eve).case.turns

    assert turn.say == "el lunes, 15 de marzo"
    assert turn.opens[0].starts_at == "2027-03-15T13:30:00+00:00"


def test_the_evals_stack_gets_a_shops_thresholds_but_not_its_payment_key():
    kept = {"PATH": "/bin", "COUNTERSIGN_MIN_RELEVANCE": "0.6"}
    shop = kept | {"COUNTERSIGN_STRIPE_API_KEY": "k", "countersign_chatwoot_url": "u"}
    key = {"ANTHROPIC_API_KEY": "k"}

    assert environment(shop | key, keyless=True) == kept
    assert environment(shop | key, keyless=False) == kept | key
