"""Looks back: search, history and a customer's story."""
