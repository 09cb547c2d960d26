"""Answers questions from the help center, with citations."""
