"""The web chat: its API, its event stream and its pages."""
