"""Decides where a customer's message goes."""
