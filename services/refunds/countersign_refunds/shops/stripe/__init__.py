"""Refunds to cards, through Stripe's API."""
