"""Visitors whom the shop has not signed in, and how one becomes a customer."""
