"""Judges which passage answers a message, and how surely."""
