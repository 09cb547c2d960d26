"""Quotes or words an answer, checks it, and decides whether it is sent."""
