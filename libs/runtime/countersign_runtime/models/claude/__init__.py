"""Calls to Claude: structured, bounded in time and tokens, and priced."""
