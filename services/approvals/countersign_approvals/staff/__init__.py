"""The people who decide, and how they sign in."""
