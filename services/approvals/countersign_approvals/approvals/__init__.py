"""Requests that wait for a decision, and the decisions."""
