"""Chatwoot as a channel: its bot webhook in, and replies, notes and status changes out."""
