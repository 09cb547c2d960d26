"""Articles, their embedded chunks, and the revision that tells replicas of a change."""

from countersign_runtime.store.migrations import run_sql
from countersign_runtime.store.tables import FIRST_VERSION

revision = "0001"
down_revision = None


def upgrade() -> None:
    run_sql(FIRST_VERSION)
    run_sql("""
        CREATE TABLE help_center (
            only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
            revision bigint NOT NULL,
            policy_revision bigint NOT NULL DEFAULT 0
        );
        INSERT INTO help_center (revision) VALUES (0);

        CREATE TABLE articles (
            id     text PRIMARY KEY,
            digest text NOT NULL UNIQUE,
            title  text NOT NULL,
            url    text,
            body   text NOT NULL
        );

        -- A recipe names the model and the chunker. While replicas change from one to another,
        -- both sets of chunks are here, and each replica reads only its own.
        CREATE TABLE chunks (
            article_digest text REFERENCES articles (digest) ON DELETE CASCADE,
            recipe         text,
            position       integer,
            headings       text[] NOT NULL,
            text           text NOT NULL,
            excerpt        text NOT NULL,
            vector         bytea NOT NULL,
            PRIMARY KEY (article_digest, recipe, position)
        );

        -- Weaviate's collections. For each recipe, one serves and at most one is being built.
        CREATE TABLE index_copies (
            name       text PRIMARY KEY,
            recipe     text NOT NULL,
            revision   bigint NOT NULL,
            state      text NOT NULL DEFAULT 'building'
                       CHECK (state IN ('building', 'ready', 'retired')),
            size       integer NOT NULL DEFAULT 0,
            touched_at timestamptz NOT NULL DEFAULT now()
        );
        CREATE UNIQUE INDEX ON index_copies (recipe, state) WHERE state <> 'retired';
    """)
