"""The providers, which carry out what is approved."""
