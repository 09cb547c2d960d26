"""Conversations with known right results, sent through a real stack and graded."""
