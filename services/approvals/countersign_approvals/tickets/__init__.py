"""Conversations and tasks that wait for a person."""
