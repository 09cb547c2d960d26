"""Breaks a replicated stack under traffic, then checks the promises. See docs/faults.md."""
