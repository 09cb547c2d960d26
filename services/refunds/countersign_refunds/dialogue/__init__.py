"""From typed commands to requests and replies. Nothing here reads a language."""
