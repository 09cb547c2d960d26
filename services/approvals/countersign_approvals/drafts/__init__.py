"""Answers that a person sees before the customer does."""
