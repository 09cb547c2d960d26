"""A connected shop: which orders are its, how far it has been read, and what it has been asked."""

from countersign_runtime.store.migrations import run_sql

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    run_sql("""
        CREATE TABLE shop_orders (
            order_id text PRIMARY KEY,
            shop     text NOT NULL,
            shop_id  text NOT NULL,
            read_at  timestamptz NOT NULL
        );
        CREATE INDEX shop_orders_by_shop_id ON shop_orders (shop_id);

        CREATE TABLE shop_left_out (
            shop    text,
            subject text,
            shop_id text,
            reason  text NOT NULL,
            PRIMARY KEY (shop, subject, shop_id)
        );

        CREATE TABLE shop_cursors (
            shop         text,
            subject      text,
            cursor       text,
            turn         bigint NOT NULL DEFAULT 0,
            not_before   timestamptz NOT NULL DEFAULT now(),
            began_at     timestamptz,
            caught_up_to timestamptz,
            read         bigint NOT NULL DEFAULT 0,
            remaining    bigint,
            failure      text,
            failed_at    timestamptz,
            PRIMARY KEY (shop, subject)
        );

        CREATE TABLE shop_attempts (
            approval_id uuid PRIMARY KEY REFERENCES payouts,
            number      bigint NOT NULL,
            progress    text,
            doubt       text,
            began_at    timestamptz NOT NULL
        );
    """)
