"""Decides which service answers a message."""
