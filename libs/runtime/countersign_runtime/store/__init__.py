"""Postgres for the services that keep state: transactions, inbox, outbox and migrations."""
