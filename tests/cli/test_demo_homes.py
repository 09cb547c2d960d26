import pytest

from countersign_cli.demo import homes
from countersign_cli.home import Home
from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS

POLICY = (REFUNDS, "INSERT INTO policies (version, toml) VALUES ('1', '')")
REVIEWER = (
    APPROVALS,
    "INSERT INTO reviewers (name, role, password_hash, token_hash, demo)"
    " VALUES ('lee', 'lead', '-', '-', false)",
)
CONVERSATION = (
    GATEWAY,
    "INSERT INTO conversations (id, customer_email) VALUES (gen_random_uuid(), 'al@shop.test')",
)
CREATED_AS_DEMO = {"created_as_demo": True}
SEEDED_BY_THE_FIRST_RELEASE = {"dated_at": "2026-12-01T00:00:00Z"}


def order_of(email):
    columns = "id, lookup_key, customer_email, paid_minor, placed_at, document"
    return REFUNDS, f"INSERT INTO orders ({columns}) VALUES ('1', '1', '{email}', 1, now(), '{{}}')"


def test_only_a_home_with_no_database_yet_is_claimed_for_the_demo(tmp_path):
    new, used = Home(tmp_path), Home(tmp_path / "used")
    used.postgres.mkdir(parents=True)

    homes.claim_if_new(new)
    homes.claim_if_new(used)

    assert (homes.read_record(new), homes.read_record(used)) == (CREATED_AS_DEMO, {})


@pytest.mark.parametrize(
    ("record", "rows", "is_demo"),
    [
        ({}, [], False),
        (CREATED_AS_DEMO, [POLICY, POLICY, REVIEWER, order_of("maya+4@example.com")], True),
        (CREATED_AS_DEMO, [order_of("al@example.com")], False),
        (SEEDED_BY_THE_FIRST_RELEASE, [POLICY, order_of("omar@example.com")], True),
        (SEEDED_BY_THE_FIRST_RELEASE, [POLICY, POLICY], False),
        (SEEDED_BY_THE_FIRST_RELEASE, [POLICY, REVIEWER], False),
        (SEEDED_BY_THE_FIRST_RELEASE, [POLICY, CONVERSATION], False),
    ],
)
async def test_in_doubt_a_home_is_a_real_shop_s(harness, tmp_path, record, rows, is_demo):
    home = Home(tmp_path)
    homes.note(home, **record)
    for service, statement in rows:
        await harness.sql(service, statement)

    assert (homes.why_not_the_demo(home, harness.database_url) is None) == is_demo
