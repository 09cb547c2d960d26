"""Orders, policies, refund requests, and the commands and payouts that follow them."""

from countersign_runtime.store.deliveries import DELIVERIES
from countersign_runtime.store.migrations import run_sql
from countersign_runtime.store.tables import FIRST_VERSION

revision = "0001"
down_revision = None

ORDERS = """
CREATE TABLE orders (
    id             text PRIMARY KEY,
    lookup_key     text NOT NULL,
    customer_email text NOT NULL,
    paid_minor     bigint NOT NULL CHECK (paid_minor >= 0),
    placed_at      timestamptz NOT NULL,
    document       jsonb NOT NULL,
    disputed       boolean NOT NULL DEFAULT false,
    refunded_in_export_minor bigint NOT NULL DEFAULT 0,
    refunded_at_provider_minor bigint NOT NULL DEFAULT 0
);
CREATE INDEX orders_by_key ON orders (lookup_key);
CREATE INDEX orders_by_customer ON orders (customer_email);
CREATE INDEX orders_by_payment ON orders USING gin ((document->'payments') jsonb_path_ops);

CREATE TABLE policies (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    version  text NOT NULL,
    toml     text NOT NULL,
    set_at   timestamptz NOT NULL DEFAULT now()
);
"""

REQUESTS = """
CREATE TABLE assessments (
    turn_id      uuid PRIMARY KEY,
    order_id     text NOT NULL REFERENCES orders,
    asked_at     timestamptz NOT NULL,
    purchase     jsonb NOT NULL,
    units        jsonb NOT NULL,
    verdict      text NOT NULL,
    amount_minor bigint NOT NULL
);

CREATE TABLE requests (
    approval_id     uuid PRIMARY KEY,
    turn_id         uuid NOT NULL UNIQUE REFERENCES assessments,
    conversation_id uuid NOT NULL,
    order_id        text NOT NULL REFERENCES orders,
    currency        text NOT NULL,
    amount_minor    bigint NOT NULL CHECK (amount_minor > 0),
    approved_minor  bigint,
    policy_version  text NOT NULL,
    state           text NOT NULL,
    "grant"         jsonb NOT NULL,
    asked_at        timestamptz NOT NULL,
    CONSTRAINT within_the_policy_amount CHECK (approved_minor BETWEEN 1 AND amount_minor),
    UNIQUE (approval_id, order_id, currency, policy_version, approved_minor)
);
CREATE INDEX requests_by_order ON requests (order_id);
"""

PAYOUTS = """
CREATE TABLE commands (
    approval_id    uuid PRIMARY KEY,
    order_id       text NOT NULL,
    currency       text NOT NULL,
    policy_version text NOT NULL,
    amount_minor   bigint NOT NULL,
    reviewer       text NOT NULL,
    signature      text NOT NULL,
    received_at    timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT matches_its_request
        FOREIGN KEY (approval_id, order_id, currency, policy_version, amount_minor)
        REFERENCES requests (approval_id, order_id, currency, policy_version, approved_minor),
    UNIQUE (approval_id, order_id, currency, amount_minor)
);

CREATE TABLE payouts (
    approval_id  uuid PRIMARY KEY,
    position     bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    order_id     text NOT NULL,
    currency     text NOT NULL,
    amount_minor bigint NOT NULL,
    status       text NOT NULL
        CHECK (status IN ('held', 'submitted', 'pending', 'succeeded', 'failed')),
    detail       text NOT NULL,
    revision     bigint NOT NULL,
    provider     text NOT NULL,
    manual_minor bigint NOT NULL DEFAULT 0 CHECK (manual_minor BETWEEN 0 AND amount_minor),
    reference    text,
    attempted    boolean NOT NULL DEFAULT false,
    created_at   timestamptz NOT NULL DEFAULT now(),
    released_at  timestamptz,
    provider_refund_id text UNIQUE,
    CONSTRAINT has_its_command FOREIGN KEY (approval_id, order_id, currency, amount_minor)
        REFERENCES commands (approval_id, order_id, currency, amount_minor)
);
CREATE INDEX payouts_by_order ON payouts (order_id);
CREATE INDEX payouts_by_release ON payouts (released_at);
CREATE INDEX payouts_unfinished ON payouts (status) WHERE status NOT IN ('succeeded', 'failed');

CREATE FUNCTION stay_within_what_was_paid() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE paid bigint;
BEGIN
    IF TG_OP = 'UPDATE' AND OLD.status <> 'failed' THEN
        RETURN NULL;
    END IF;
    SELECT paid_minor INTO paid FROM orders WHERE id = NEW.order_id FOR NO KEY UPDATE;
    IF paid < (SELECT sum(amount_minor) FROM payouts
               WHERE order_id = NEW.order_id AND status <> 'failed')
    THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'payouts would exceed what was paid';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER stay_within_what_was_paid AFTER INSERT OR UPDATE ON payouts
    FOR EACH ROW WHEN (NEW.status <> 'failed') EXECUTE FUNCTION stay_within_what_was_paid();

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation
        USING MESSAGE = format('this %s is not allowed on %s', TG_OP, TG_TABLE_NAME);
END $$;
CREATE TRIGGER terms_are_fixed BEFORE UPDATE OF amount_minor ON requests
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON commands
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER kept_for_good
    BEFORE UPDATE OF approval_id, order_id, currency, amount_minor OR DELETE OR TRUNCATE ON payouts
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER failure_is_final BEFORE UPDATE ON payouts
    FOR EACH ROW WHEN (OLD.status = 'failed') EXECUTE FUNCTION refuse_change();

CREATE TABLE payout_controls (
    paused     boolean NOT NULL,
    daily_caps jsonb NOT NULL,
    revision   bigint NOT NULL
);
CREATE UNIQUE INDEX payout_controls_has_one_row ON payout_controls ((true));
INSERT INTO payout_controls VALUES (false, '{}', -1);
"""

AT_PROVIDER = """
CREATE TABLE outside_refunds (
    id           text PRIMARY KEY,
    order_id     text NOT NULL REFERENCES orders,
    amount_minor bigint NOT NULL CHECK (amount_minor >= 0)
);
CREATE INDEX outside_refunds_by_order ON outside_refunds (order_id);

CREATE TABLE disputes (
    id       text PRIMARY KEY,
    order_id text NOT NULL REFERENCES orders,
    status   text NOT NULL
);
CREATE INDEX disputes_by_order ON disputes (order_id);
"""


def upgrade() -> None:
    for script in (FIRST_VERSION, DELIVERIES, ORDERS, REQUESTS, PAYOUTS, AT_PROVIDER):
        run_sql(script)
