"""Staff's second factors, their identities at an OIDC provider, and whether a factor is needed."""

from countersign_runtime.store.migrations import run_sql

revision = "0008"
down_revision = "0007"

SCRIPT = """
CREATE TABLE second_factors (
    reviewer        text PRIMARY KEY REFERENCES reviewers,
    sealed_secret   text NOT NULL,
    last_step       bigint NOT NULL,
    recovery_hashes text[] NOT NULL,
    wrong_codes     integer NOT NULL DEFAULT 0
);

CREATE TABLE identities (
    reviewer text PRIMARY KEY REFERENCES reviewers,
    issuer   text NOT NULL,
    subject  text NOT NULL,
    label    text NOT NULL,
    UNIQUE (issuer, subject)
);

-- Null until an admin has chosen.
CREATE TABLE sign_in_rules (second_factor_required boolean);
CREATE UNIQUE INDEX one_row_of_sign_in_rules ON sign_in_rules ((true));
INSERT INTO sign_in_rules VALUES (NULL);
"""


def upgrade() -> None:
    run_sql(SCRIPT)
