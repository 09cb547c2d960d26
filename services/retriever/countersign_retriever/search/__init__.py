"""Stores the articles, and finds the passages nearest to a text."""
