"""Teaches the second opinion's models about help centers. See docs/answers.md."""
