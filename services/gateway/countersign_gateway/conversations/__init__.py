"""Conversations, their turns and their messages, whichever channel they are on."""
