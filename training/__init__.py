"""Teaches the second opinion's reader about help centers. See docs/answers.md."""
