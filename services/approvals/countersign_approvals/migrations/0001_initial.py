"""Reviewers, approvals, tickets, drafts and the audit log."""

from countersign_runtime.store.deliveries import DELIVERIES
from countersign_runtime.store.migrations import run_sql
from countersign_runtime.store.tables import FIRST_VERSION

revision = "0001"
down_revision = None

REVIEWERS = """
CREATE TABLE reviewers (
    name          text PRIMARY KEY,
    role          text NOT NULL CHECK (role IN ('reviewer', 'lead', 'admin')),
    password_hash text NOT NULL,
    token_hash    text NOT NULL UNIQUE,
    demo          boolean NOT NULL,
    disabled      boolean NOT NULL DEFAULT false,
    created_at    timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX reviewers_by_name ON reviewers (lower(name));

CREATE TABLE sessions (
    cookie_hash text PRIMARY KEY,
    reviewer    text NOT NULL REFERENCES reviewers,
    csrf_token  text NOT NULL,
    expires_at  timestamptz NOT NULL
);

CREATE TABLE sign_in_attempts (
    name    text NOT NULL,
    address text NOT NULL,
    at      timestamptz NOT NULL DEFAULT now()
);
"""

APPROVALS = """
CREATE TABLE approvals (
    id              uuid PRIMARY KEY,
    position        bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    status          text NOT NULL DEFAULT 'pending'
        CHECK (status IN ('pending', 'approved', 'rejected', 'withdrawn', 'expired')),
    conversation_id uuid NOT NULL,
    turn_id         uuid NOT NULL,
    order_id        text NOT NULL,
    customer_email  text NOT NULL,
    currency        text NOT NULL,
    amount_minor    bigint NOT NULL CHECK (amount_minor > 0),
    rule            text NOT NULL,
    breakdown       jsonb NOT NULL,
    policy_version  text NOT NULL,
    required_role   text NOT NULL,
    requested_at    timestamptz NOT NULL,
    traceparent     text NOT NULL,
    approved_minor  bigint,
    decided_by      text REFERENCES reviewers,
    decided_at      timestamptz,
    note            text NOT NULL DEFAULT '',
    payout_status   text,
    payout_detail   text NOT NULL DEFAULT '',
    payout_revision bigint NOT NULL DEFAULT 0,
    overdue         boolean NOT NULL DEFAULT false,
    CONSTRAINT within_the_policy_amount CHECK (approved_minor BETWEEN 1 AND amount_minor),
    CONSTRAINT only_approval_has_an_amount
        CHECK ((status = 'approved') = (approved_minor IS NOT NULL)),
    CONSTRAINT decided_by_a_person
        CHECK ((status IN ('approved', 'rejected')) = (decided_by IS NOT NULL))
);
CREATE INDEX approvals_by_status ON approvals (status, position);
CREATE INDEX approvals_by_conversation ON approvals (conversation_id);
CREATE INDEX approvals_by_customer ON approvals (customer_email);
CREATE INDEX approvals_by_order ON approvals (lower(order_id));
CREATE INDEX approvals_by_decision ON approvals (decided_at);
CREATE INDEX approvals_unpaid ON approvals (decided_at)
    WHERE status = 'approved' AND payout_status IS NULL;

CREATE FUNCTION keep_terms_and_decision() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF (NEW.id, NEW.order_id, NEW.currency, NEW.amount_minor, NEW.policy_version, NEW.required_role)
        <> (OLD.id, OLD.order_id, OLD.currency, OLD.amount_minor, OLD.policy_version,
            OLD.required_role)
    THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'the terms of an approval are fixed';
    END IF;
    IF OLD.status <> 'pending' AND (NEW.status, NEW.approved_minor, NEW.decided_by, NEW.decided_at)
        IS DISTINCT FROM (OLD.status, OLD.approved_minor, OLD.decided_by, OLD.decided_at)
    THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'a decision is final';
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER keep_terms_and_decision BEFORE UPDATE ON approvals
    FOR EACH ROW EXECUTE FUNCTION keep_terms_and_decision();
"""

TICKETS = """
CREATE TABLE tickets (
    id               uuid PRIMARY KEY,
    position         bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    status           text NOT NULL CHECK (status IN ('open', 'resolved')),
    conversation_id  uuid,
    turn_id          uuid,
    customer_email   text,
    reason           text NOT NULL,
    priority         text NOT NULL,
    note             text NOT NULL,
    closest_articles jsonb NOT NULL,
    silences_agent   boolean NOT NULL,
    opened_at        timestamptz NOT NULL,
    taken_by         text REFERENCES reviewers,
    resolved_by      text REFERENCES reviewers,
    resolved_at      timestamptz,
    overdue          boolean NOT NULL DEFAULT false
);
CREATE INDEX tickets_by_status ON tickets (status, position);
CREATE INDEX tickets_by_conversation ON tickets (conversation_id);
CREATE INDEX tickets_by_customer ON tickets (customer_email);
CREATE INDEX tickets_by_resolution ON tickets (resolved_at);
CREATE SEQUENCE hold_revisions;
"""

DRAFTS = """
CREATE TABLE drafts (
    id              uuid PRIMARY KEY,
    position        bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    status          text NOT NULL
        CHECK (status IN ('pending', 'approved', 'edited', 'rejected', 'expired')),
    conversation_id uuid NOT NULL,
    turn_id         uuid NOT NULL,
    customer_email  text NOT NULL,
    question        text NOT NULL,
    text            text NOT NULL,
    sources         jsonb NOT NULL,
    confidence      double precision NOT NULL,
    faithfulness    double precision,
    failed_checks   jsonb NOT NULL,
    proposed_at     timestamptz NOT NULL,
    sent_text       text,
    decided_by      text REFERENCES reviewers,
    decided_at      timestamptz,
    overdue         boolean NOT NULL DEFAULT false,
    CONSTRAINT a_failed_draft_is_not_sent CHECK (status <> 'approved' OR failed_checks = '[]')
);
CREATE INDEX drafts_by_status ON drafts (status, position);
CREATE INDEX drafts_by_conversation ON drafts (conversation_id);
CREATE INDEX drafts_by_customer ON drafts (customer_email);
CREATE INDEX drafts_by_decision ON drafts (decided_at);
"""

CONTROLS = """
CREATE TABLE payout_controls (
    paused     boolean NOT NULL,
    daily_caps jsonb NOT NULL,
    revision   bigint NOT NULL
);
CREATE UNIQUE INDEX one_set_of_controls ON payout_controls ((true));
INSERT INTO payout_controls VALUES (false, '{}', 0);
"""

AUDIT = """
CREATE TABLE audit_log (
    position bigint PRIMARY KEY,
    at       timestamptz NOT NULL,
    actor    text NOT NULL,
    action   text NOT NULL,
    subject  text NOT NULL,
    details  jsonb NOT NULL,
    reason   text NOT NULL,
    hash     text NOT NULL
);
CREATE INDEX audit_by_subject ON audit_log (subject);

CREATE TABLE audit_head (position bigint NOT NULL, seal text NOT NULL);
CREATE UNIQUE INDEX one_audit_head ON audit_head ((true));
INSERT INTO audit_head VALUES (0, '');

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation
        USING MESSAGE = format('%s is not allowed on %s', TG_OP, TG_TABLE_NAME);
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_log
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER kept_for_good BEFORE DELETE OR TRUNCATE ON approvals
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
"""


def upgrade() -> None:
    for script in (
        FIRST_VERSION,
        DELIVERIES,
        REVIEWERS,
        APPROVALS,
        TICKETS,
        DRAFTS,
        CONTROLS,
        AUDIT,
    ):
        run_sql(script)
